#include "quern/activation-layer.h"

#include "python/src/strided-rows.h"

namespace quern::python {
namespace {

quern_activation_layer_options OptionsFor(quern_activation activation,
                                          const float* parameters = nullptr, size_t count = 0) {
  quern_activation_layer_options options = quern_default_activation_layer_options();
  options.activation = activation;
  options.activation_parameters = parameters;
  options.activation_parameter_count = count;
  return options;
}

Result Activate(const quern_activation_layer_options& options, const Array& x, const Out& out,
                Threads threads) {
  const auto op = Create(quern_create_activation_layer, quern_delete_activation_layer, &options);
  const Output y = OutputRows(out, x.shape(), {&x});
  RunOnThreads(threads, quern_run_activation_layer, op.get(), RowCount(x), RowLength(x),
               x.data<float>(), RowStride(x), y.data<float>(), RowStride(y));
  return y.Finish();
}

template <quern_activation kActivation>
Result Plain(const ArrayLike& x, const Out& out, Threads threads) {
  return Activate(OptionsFor(kActivation), InputRows(x, "x"), out, threads);
}

Result Gelu(const ArrayLike& x, const Word& approximate, const Out& out, Threads threads) {
  const auto form = Choice<quern_activation>(
      approximate, "approximate",
      {{"none", quern_activation_gelu}, {"tanh", quern_activation_gelu_tanh}});
  return Activate(OptionsFor(form), InputRows(x, "x"), out, threads);
}

Result Relu(const ArrayLike& x, const Out& out, Threads threads) {
  quern_activation_layer_options options = OptionsFor(quern_activation_none);
  options.output_min = 0;
  return Activate(options, InputRows(x, "x"), out, threads);
}

Result Hardsigmoid(const ArrayLike& x, const Real& slope, const Real& offset, const Out& out,
                   Threads threads) {
  const float line[] = {static_cast<float>(Number(slope, "slope", kFinite)),
                        static_cast<float>(Number(offset, "offset", kFinite))};
  return Activate(OptionsFor(quern_activation_hardsigmoid, line, 2), InputRows(x, "x"), out,
                  threads);
}

Result LeakyRelu(const ArrayLike& x, const Real& slope, const Out& out, Threads threads) {
  const auto leak = static_cast<float>(Number(slope, "slope", kFinite));
  return Activate(OptionsFor(quern_activation_leaky_relu, &leak, 1), InputRows(x, "x"), out,
                  threads);
}

Result Prelu(const ArrayLike& values, const ArrayLike& slope, const Out& out, Threads threads) {
  const Array x = InputRows(values, "x");
  const Array slopes = FloatVector(slope, "slope", {});
  if (slopes.size() != 1 && slopes.size() != RowLength(x)) {
    RefuseValue("slope",
                "one value, or " + std::to_string(RowLength(x)) + " for the last axis of x",
                "of shape " + Describe(slopes.shape()));
  }
  for (size_t i = 0; i < slopes.size(); i++) {
    InRange(slopes.data<float>()[i], "slope", kFinite);
  }
  return Activate(OptionsFor(quern_activation_prelu, slopes.data<float>(), slopes.size()), x, out,
                  threads);
}

Result Gate(const ArrayLike& gates, const ArrayLike& values, const Word& activation,
            const ArrayLike& activation_parameters, const Out& out, Threads threads) {
  const Array gate = InputRows(gates, "gate");
  const Array value = InputRows(values, "value");
  if (value.shape() != gate.shape()) {
    RefuseValue("value", "of the gate's shape, " + Describe(gate.shape()), Describe(value.shape()));
  }
  Recipe recipe;
  const Epilogue named(recipe, {activation, activation_parameters, nb::none(), nb::bool_(false)},
                       RowLength(gate));
  auto options = OptionsFor(named.activation, named.parameters, named.parameter_count);
  options.output_min = named.min;
  options.output_max = named.max;
  const auto op = Create(quern_create_activation_layer, quern_delete_activation_layer, &options);
  const Output y = OutputRows(out, gate.shape(), {&gate, &value});
  RunOnThreads(threads, quern_run_gated_activation_layer, op.get(), RowCount(gate), RowLength(gate),
               gate.data<float>(), RowStride(gate), value.data<float>(), RowStride(value),
               y.data<float>(), RowStride(y));
  return y.Finish();
}

QUERN_BINDINGS(module) {
  module.def(
      "gelu", Gelu, "x"_a, "approximate"_a = "none", nb::kw_only(), OutArgument(),
      ThreadsArgument(),
      "x / 2 * (1 + erf(x / sqrt(2))) of a float32 array, or with 'tanh', that form of it.\n\n"
      "It is within 10 ULP from -1 up, and within 2 ** -23 below.");
  module.def("silu", Plain<quern_activation_silu>, "x"_a, nb::kw_only(), OutArgument(),
             ThreadsArgument(),
             "x * sigmoid(x) of a float32 array, within 4 ULP, and 0 below -87.");
  module.def("hardswish", Plain<quern_activation_hardswish>, "x"_a, nb::kw_only(), OutArgument(),
             ThreadsArgument(), "x * clip(x / 6 + 1 / 2, 0, 1) of a float32 array.");
  module.def("relu", Relu, "x"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
             "max(x, 0) of a float32 array. NaN stays NaN.");
  module.def("hardsigmoid", Hardsigmoid, "x"_a, "slope"_a = 1.0 / 6, "offset"_a = 0.5,
             nb::kw_only(), OutArgument(), ThreadsArgument(),
             "clip(slope * x + offset, 0, 1) of a float32 array. The defaults are PyTorch's.");
  module.def("leaky_relu", LeakyRelu, "x"_a, "slope"_a = 0.01, nb::kw_only(), OutArgument(),
             ThreadsArgument(), "x, or slope * x where it is negative, of a float32 array.");
  module.def("prelu", Prelu, "x"_a, "slope"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
             "leaky_relu with a slope for each channel, along the last axis.");
  module.def(
      "gated_activation", Gate, "gate"_a, "value"_a, "activation"_a = "silu", nb::kw_only(),
      OptionalArgument("activation_parameters"), OutArgument(), ThreadsArgument(),
      "activation(gate) * value, for two float32 arrays of one shape.\n\n"
      "'silu' gives SwiGLU, 'gelu' and 'gelu_tanh' GEGLU, 'sigmoid' GLU and 'relu' ReGLU. Any\n"
      "activation of Conv2d will do. The two may be the halves of one array's last axis.");
}

}  // namespace
}  // namespace quern::python
