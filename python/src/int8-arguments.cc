#include "python/src/int8-arguments.h"

namespace quern::python {

void SetQuantization(Recipe& recipe, quern_quantization& field, const std::string& tensor,
                     nb::handle scale, nb::handle zero_point) {
  const std::string scale_name = tensor + "_scale";
  const std::string zero_name = tensor + "_zero_point";
  field.scale = static_cast<float>(Number(scale, scale_name.c_str(), kPositive));
  field.zero_point =
      static_cast<int32_t>(WholeNumber(zero_point, zero_name.c_str(), INT8_MIN, INT8_MAX));
  recipe.Keep(scale_name.c_str(), field.scale);
  recipe.Keep(zero_name.c_str(), field.zero_point);
}

void SetClamp(Recipe& recipe, int32_t& min, int32_t& max, nb::handle clamp) {
  SetBounds(recipe, min, max, clamp, [](nb::handle bound, const char* name) {
    return WholeNumber(bound, name, INT8_MIN, INT8_MAX);
  });
}

void SetRounding(Recipe& recipe, quern_int8_rounding& field, nb::handle rounding) {
  recipe.SetChoice(field, rounding, "rounding",
                   {{"float", quern_int8_rounding_float}, {"fixed", quern_int8_rounding_fixed}});
}

}  // namespace quern::python
