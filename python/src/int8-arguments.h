// Arguments that the int8 layers share. Each Set function reads one into a field, and keeps it.
#ifndef QUERN_PYTHON_INT8_ARGUMENTS_H
#define QUERN_PYTHON_INT8_ARGUMENTS_H

#include "python/src/nn-arguments.h"
#include "quern/int8.h"

namespace quern::python {

// The arguments are named `prefix`scale and `prefix`zero_point.
quern_quantization ReadQuantization(const std::string& prefix, nb::handle scale,
                                    nb::handle zero_point);
// The arguments are named `tensor`_scale and `tensor`_zero_point.
void SetQuantization(Recipe& recipe, quern_quantization& field, const std::string& tensor,
                     nb::handle scale, nb::handle zero_point);
// In stored values. None is no bound.
void SetClamp(Recipe& recipe, int32_t& min, int32_t& max, nb::handle clamp);
void SetRounding(Recipe& recipe, quern_int8_rounding& field, nb::handle rounding);

inline auto Int8ClampArgument() { return nb::arg("clamp").none() = nb::make_tuple(-128, 127); }
inline auto RoundingArgument() { return "rounding"_a = "float"; }

}  // namespace quern::python

#endif
