#include "python/src/support/binding.h"
#include "quern/unary.h"
#include "quern/vlog.h"

namespace quern::python {

void BindUnary(nb::module_& module, const char* name, void (*ukernel)(size_t, const float*, float*),
               const char* docstring) {
  const auto apply = [ukernel](const ArrayLike& values, const Out& out) {
    const Array x = Input(values, "x", {quern_type_f32});
    const Output y(out, quern_type_f32, x.shape(), {&x}, Layout::kContiguous, InPlace::kYes);
    WithoutGil([&] { ukernel(x.size(), x.data<float>(), y.data<float>()); });
    return y.Finish();
  };
  module.def(name, apply, "x"_a, nb::kw_only(), OutArgument(), docstring);
}

namespace {

Result VLog(const ArrayLike& values, const Integer& input_lshift, const Integer& output_scale,
            const Flag& xnn2022, const Out& out) {
  const Array x = Input(values, "x", {quern_type_u32});
  const size_t shift = Count(input_lshift, "input_lshift", 0, 31);
  const size_t scale = Count(output_scale, "output_scale", 0, UINT32_MAX);
  const Output y(out, quern_type_u16, x.shape(), {&x});
  const auto ukernel = Truth(xnn2022, "xnn2022") ? quern_get_u32_vlog_xnn2022_config()->ukernel
                                                 : quern_get_u32_vlog_config()->ukernel;
  WithoutGil([&] { ukernel(x.size(), x.data<uint32_t>(), y.data<uint16_t>(), shift, scale); });
  return y.Finish();
}

QUERN_BINDINGS(module) {
  BindUnary(module, "tanh", quern_get_f32_vtanh_config()->ukernel,
            "tanh of a float32 array, within 5 ULP and never outside [-1, 1].");
  BindUnary(module, "log", quern_get_f32_vlog_config()->ukernel,
            "The natural logarithm of a float32 array, within 2 ULP.");
  BindUnary(module, "exp", quern_get_f32_vexp_config()->ukernel,
            "The exponential of a float32 array, within 2 ULP.");
  BindUnary(module, "sigmoid", quern_get_f32_vsigmoid_config()->ukernel,
            "1 / (1 + exp(-x)) of a float32 array, within 4 ULP and never outside [0, 1].");
  module.def(
      "vlog", VLog, "x"_a, "input_lshift"_a = 0, "output_scale"_a = 64, "xnn2022"_a = false,
      nb::kw_only(), OutArgument(),
      "The fixed-point logarithm of TensorFlow Lite Micro's audio front end, uint32 to uint16.\n\n"
      "It is about output_scale * ln(x << input_lshift), at most 32767, and 0 for 0. With xnn2022\n"
      "it has the bits of XNNPACK's first kernel, which is too high on 55% of inputs.");
}

}  // namespace
}  // namespace quern::python
