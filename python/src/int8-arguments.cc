#include "python/src/int8-arguments.h"

namespace quern::python {

quern_quantization ReadQuantization(const std::string& prefix, nb::handle scale,
                                    nb::handle zero_point) {
  return {static_cast<float>(Number(scale, (prefix + "scale").c_str(), kPositive)),
          static_cast<int32_t>(
              WholeNumber(zero_point, (prefix + "zero_point").c_str(), INT8_MIN, INT8_MAX))};
}

void SetQuantization(Recipe& recipe, quern_quantization& field, const std::string& tensor,
                     nb::handle scale, nb::handle zero_point) {
  field = ReadQuantization(tensor + "_", scale, zero_point);
  recipe.Keep((tensor + "_scale").c_str(), field.scale);
  recipe.Keep((tensor + "_zero_point").c_str(), field.zero_point);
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
