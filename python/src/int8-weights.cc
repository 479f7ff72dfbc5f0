// The int8 layers that have weights.
#include <algorithm>

#include "python/src/convolution.h"
#include "python/src/int8-arguments.h"
#include "quern/int8-conv2d.h"
#include "quern/int8-fully-connected.h"

namespace quern::python {
namespace {

// The arguments that turn both layers' sums into outputs.
struct Requantization {
  nb::handle bias;
  nb::handle input_scale;
  nb::handle input_zero_point;
  nb::handle weight_scale;
  nb::handle output_scale;
  nb::handle output_zero_point;
  nb::handle clamp;
  nb::handle rounding;
};

// What create takes for each output. The bias is in the recipe.
struct Channels {
  std::vector<float> scales;
  const int32_t* bias;
};

Array Int8Weights(nb::handle weight, size_t rank) {
  Array weights = Weights(weight, {quern_type_i8}, rank);
  if (weights.size() / weights.shape(0) > QUERN_MAX_INT8_DEPTH) {
    RefuseValue("weight",
                "of at most " + std::to_string(QUERN_MAX_INT8_DEPTH) + " values for each output",
                Describe(weights.shape()));
  }
  return weights;
}

std::vector<float> ReadWeightScales(Recipe& recipe, nb::handle weight_scale, size_t outputs) {
  const Array given = FloatVector(weight_scale, "weight_scale", {});
  if (given.size() != 1 && given.size() != outputs) {
    RefuseValue("weight_scale", "one number or " + std::to_string(outputs) + " of them",
                "of shape " + Describe(given.shape()));
  }
  const auto* values = recipe.KeepArray<float>("weight_scale", given);
  std::vector<float> scales(values, values + given.size());
  for (const float scale : scales) {
    InRange(scale, "weight_scale", kPositive);
  }
  scales.resize(outputs, values[0]);
  return scales;
}

template <typename Options>
Channels SetRequantization(Recipe& recipe, Options& options, const Requantization& given) {
  SetQuantization(recipe, options.input, "input", given.input_scale, given.input_zero_point);
  SetQuantization(recipe, options.output, "output", given.output_scale, given.output_zero_point);
  SetClamp(recipe, options.output_min, options.output_max, given.clamp);
  SetRounding(recipe, options.rounding, given.rounding);
  const size_t outputs = options.output_channels;
  return {ReadWeightScales(recipe, given.weight_scale, outputs),
          recipe.KeepArray<int32_t>("bias", Bias(given.bias, outputs, quern_type_i32))};
}

// Each scale alone has been checked by then.
const char* ExplainScales(quern_status status) {
  return status == quern_status_invalid_scale
             ? "input_scale * weight_scale / output_scale must be finite in float32"
             : "";
}

class Int8Conv2d final : public Convolution<quern_int8_conv2d, quern_int8_conv2d_options,
                                            quern_get_int8_conv2d_output_size> {
 public:
  Int8Conv2d(const Array& weights, const Requantization& requantization, const Integers& stride,
             const Padding& padding, const Integers& dilation, const Integer& groups,
             const Integers& expected_shape)
      : Convolution(quern_default_int8_conv2d_options(), weights, stride, padding, dilation,
                    groups),
        channels_(SetRequantization(recipe_, options_, requantization)),
        weights_(recipe_.KeepArray<int8_t>("weight", weights)) {
    Prepare(expected_shape, ExplainScales);
  }

  Result Apply(const ArrayLike& images, const Out& out, Threads threads) {
    const Array x = InputOfChannels(images, AtLeast(3), options_.input_channels, quern_type_i8);
    const Plan plan = PlanFor(x.shape());
    const Output y(out, quern_type_i8, plan.output_shape, {&x});
    RunOn(x, plan, threads, quern_get_int8_conv2d_workspace_size, quern_run_int8_conv2d,
          x.data<int8_t>(), y.data<int8_t>());
    return y.Finish();
  }

 private:
  Operator CreateWith(const quern_int8_conv2d_options& options) const override {
    const std::vector<float>& all = channels_.scales;
    // A probe has one channel. With the largest scale, it overflows if any would.
    const float* scales =
        options.output_channels == 1 ? &*std::max_element(all.begin(), all.end()) : all.data();
    return Create(quern_create_int8_conv2d, quern_delete_int8_conv2d, &options, weights_, scales,
                  channels_.bias);
  }

  Channels channels_;
  // They are in the recipe.
  const int8_t* weights_;
};

class Int8FullyConnected {
 public:
  Int8FullyConnected(const Array& weights, const Requantization& requantization) {
    options_.output_channels = weights.shape(0);
    options_.input_channels = weights.shape(1);
    const Channels channels = SetRequantization(recipe_, options_, requantization);
    op_ = Explained(
        [&] {
          return Create(quern_create_int8_fully_connected, quern_delete_int8_fully_connected,
                        &options_, weights.data<int8_t>(), channels.scales.data(), channels.bias);
        },
        ExplainScales);
  }

  Result Apply(const ArrayLike& rows, const Out& out, Threads threads) const {
    const Array x = InputOfChannels(rows, AtLeast(1), options_.input_channels, quern_type_i8);
    const Output y(out, quern_type_i8, x.WithTail(1, {options_.output_channels}), {&x});
    const size_t batch = x.Batch(1);
    Run(threads,
        Ask(quern_get_int8_fully_connected_workspace_size, op_.get(), batch, threads.count),
        quern_run_int8_fully_connected, op_.get(), batch, x.data<int8_t>(), y.data<int8_t>());
    return y.Finish();
  }

  // The weights are unpacked when they are asked for, so that a layer holds them only once.
  nb::dict Arguments() const {
    const Shape shape = {options_.output_channels, options_.input_channels};
    const nb::bytes data(static_cast<const void*>(nullptr), Product(shape));
    Call(quern_get_int8_fully_connected_weights, op_.get(),
         static_cast<int8_t*>(const_cast<void*>(data.data())));
    nb::dict arguments = recipe_.Arguments();
    arguments["weight"] = Recipe::StoredArray(quern_type_i8, shape, data);
    return arguments;
  }

 private:
  Recipe recipe_;
  quern_int8_fully_connected_options options_ = quern_default_int8_fully_connected_options();
  std::shared_ptr<quern_int8_fully_connected> op_;
};

// Binds a constructor of `kRank`-D weights, whose last keywords, `more`, have the types `More`.
template <typename Layer, size_t kRank, typename... More, typename... Keywords>
nb::class_<Layer> BindLayer(nb::module_& module, const char* name, const char* docstring,
                            const Keywords&... more) {
  const auto init = [](Layer* self, const ArrayLike& weight, const ArrayLike& bias,
                       const Real& input_scale, const Integer& input_zero_point,
                       const ArrayLike& weight_scale, const Real& output_scale,
                       const Integer& output_zero_point, const Clamp& clamp, const Word& rounding,
                       const More&... rest) {
    new (self) Layer(Int8Weights(weight, kRank),
                     {bias, input_scale, input_zero_point, weight_scale, output_scale,
                      output_zero_point, clamp, rounding},
                     rest...);
  };
  return BindOperator<Layer>(module, name, docstring)
      .def("__init__", init, "weight"_a, OptionalArgument("bias"), nb::kw_only(), "input_scale"_a,
           "input_zero_point"_a, "weight_scale"_a, "output_scale"_a, "output_zero_point"_a,
           Int8ClampArgument(), RoundingArgument(), more...);
}

QUERN_BINDINGS(module) {
  BindLayer<Int8Conv2d, 4, Integers, Padding, Integers, Integer, Integers>(
      module, "Int8Conv2d", "A convolution of int8 NHWC images, exact for every int8 value.",
      "stride"_a = 1, "padding"_a = 0, "dilation"_a = 1, "groups"_a = 1,
      OptionalArgument("expected_shape"),
      "The weight is int8 OIHW, and the geometry is as in Conv2d.\n\n"
      "Padding holds the input's zero point. The other arguments are as in Int8FullyConnected.\n"
      "The weights are packed for `expected_shape`, or else for the first call. That changes\n"
      "the speed alone.")
      .def("__call__", &Int8Conv2d::Apply, "x"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
           "From int8 [..., H, W, C] to int8 [..., H', W', O].");

  BindLayer<Int8FullyConnected, 2>(
      module, "Int8FullyConnected", "x @ weight.T + bias in int8, exact for every int8 value.",
      "The weight is int8 [outputs, inputs], and is packed once.\n\n"
      "A stored q means scale * (q - zero_point). `weight_scale` is one number, or one for each\n"
      "output, and weights have no zero point. `bias` is int32, in units of\n"
      "input_scale * weight_scale. `clamp` is in stored values: (output_zero_point, None) is\n"
      "ReLU. `rounding` is 'float' for XNNPACK's and ONNX Runtime's bits, or 'fixed' for TFLM's.")
      .def("__call__", &Int8FullyConnected::Apply, "x"_a, nb::kw_only(), OutArgument(),
           ThreadsArgument(), "From int8 [..., inputs] to int8 [..., outputs].");
}

}  // namespace
}  // namespace quern::python
