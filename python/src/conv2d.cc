#include "quern/conv2d.h"

#include "python/src/convolution.h"
#include "quern/conv2d-chain.h"

namespace quern::python {
namespace {

const Choices<quern_conv2d_algorithm> kAlgorithms = {
    {"auto", quern_conv2d_algorithm_auto},
    {"direct", quern_conv2d_algorithm_direct},
    {"winograd23", quern_conv2d_algorithm_winograd23},
    {"winograd43", quern_conv2d_algorithm_winograd43},
    {"winograd63", quern_conv2d_algorithm_winograd63},
};

class Conv2d final
    : public Convolution<quern_conv2d, quern_conv2d_options, quern_get_conv2d_output_size> {
 public:
  Conv2d(const Array& weights, const ArrayLike& bias, const Integers& stride,
         const Padding& padding, const Word& algorithm, const Integers& dilation,
         const Integer& groups, const EpilogueArguments& epilogue, const Integers& expected_shape)
      : Convolution(quern_default_conv2d_options(), weights, stride, padding, dilation, groups) {
    recipe_.SetChoice(options_.algorithm, algorithm, "algorithm", kAlgorithms);
    Epilogue(recipe_, epilogue, weights.shape(0)).Set(options_);
    bias_ = recipe_.KeepArray<float>("bias", Bias(bias, weights.shape(0)));
    weights_ = recipe_.KeepArray<float>("weight", weights);
    Prepare(expected_shape, [](quern_status status) {
      return status == quern_status_unsupported_algorithm
                 ? "Winograd's need a 3 by 3 kernel, with a stride and a dilation of 1"
                 : "";
    });
  }

  Result Apply(const ArrayLike& images, const ArrayLike& residual, const Out& out,
               Threads threads) {
    const Array x = InputOfChannels(images, AtLeast(3), options_.input_channels, quern_type_f32,
                                    Layout::kPixels);
    Plan plan = PlanFor(x.shape());
    const Array addend = Residual(residual, plan.output_shape, Layout::kPixels);
    const Output y = OutputWithResidual(out, plan.output_shape, x, addend, Layout::kPixels);
    plan.strides = {x.PixelStride(), addend.PixelStride(), y.PixelStride()};
    RunOn(x, plan, threads, quern_get_conv2d_workspace_size, quern_run_conv2d, x.data<float>(),
          addend.data<float>(), y.data<float>());
    return y.Finish();
  }

  static Result ApplyChain(const nb::typed<nb::sequence, Conv2d>& sequence, const ArrayLike& images,
                           const ArrayLike& residual, const Out& out, Threads threads) {
    // The tuple keeps the layers alive while the GIL is released.
    const nb::tuple kept(sequence);
    const std::vector<Conv2d*> layers = ChainOf(kept);
    const Array x = InputOfChannels(images, AtLeast(3), layers[0]->options_.input_channels,
                                    quern_type_f32, Layout::kPixels);
    std::vector<Plan> plans;
    plans.reserve(layers.size());
    for (const Conv2d* layer : layers) {
      plans.push_back(layer->PlanFor(plans.empty() ? x.shape() : plans.back().output_shape));
    }
    const Shape& shape = plans.back().output_shape;
    const Array addend = Residual(residual, shape, Layout::kPixels);
    const Output y = OutputWithResidual(out, shape, x, addend, Layout::kPixels);
    plans.front().strides[0] = x.PixelStride();
    plans.back().strides[1] = addend.PixelStride();
    plans.back().strides[2] = y.PixelStride();
    const size_t batch = x.Batch(3), height = x.shape(-3), width = x.shape(-2);
    if (batch == 0) {
      return y.Finish();
    }
    std::vector<Operator> owners;
    std::vector<const quern_conv2d*> ops;
    for (size_t i = 0; i < layers.size(); i++) {
      const auto sides = (i == 0 ? x.shape() : plans[i - 1].output_shape).end() - 3;
      owners.push_back(layers[i]->OperatorFor(plans[i], {batch, sides[0], sides[1]}));
      ops.push_back(owners.back().get());
    }
    Run(threads,
        Ask(quern_get_conv2d_chain_workspace_size, ops.data(), ops.size(), batch, height, width,
            threads.count),
        quern_run_conv2d_chain, ops.data(), ops.size(), batch, height, width, x.data<float>(),
        addend.data<float>(), y.data<float>());
    return y.Finish();
  }

  std::string Algorithm() const {
    quern_conv2d_algorithm algorithm = options_.algorithm;
    if (const quern_conv2d* op = AnyOperator()) {
      Check(quern_get_conv2d_algorithm(op, &algorithm));
    }
    return std::data(kAlgorithms)[algorithm].first;
  }

 private:
  static std::vector<Conv2d*> ChainOf(const nb::tuple& items) {
    if (items.size() == 0 || items.size() > QUERN_MAX_CHAIN_LAYERS) {
      RefuseValue("layers", "1 to " + std::to_string(QUERN_MAX_CHAIN_LAYERS) + " layers",
                  std::to_string(items.size()));
    }
    std::vector<Conv2d*> layers;
    for (const nb::handle item : items) {
      Conv2d* layer = nullptr;
      if (!nb::try_cast(item, layer, false) || layer == nullptr) {
        throw nb::type_error("layers must each be a Conv2d");
      }
      const size_t inputs = layer->options_.input_channels;
      if (!layers.empty() && inputs != layers.back()->options_.output_channels) {
        RefuseValue("layers", "a chain whose channels agree",
                    std::to_string(inputs) + " inputs after " +
                        std::to_string(layers.back()->options_.output_channels) + " outputs");
      }
      layers.push_back(layer);
    }
    return layers;
  }

  Operator CreateWith(const quern_conv2d_options& given) const override {
    quern_conv2d_options options = given;
    if (options.activation == quern_activation_prelu) {
      // A probe has fewer channels than the layer.
      options.activation_parameter_count =
          std::min(options.activation_parameter_count, options.output_channels);
    }
    return Create(quern_create_conv2d, quern_delete_conv2d, &options, weights_, bias_);
  }

  void SetPixelStrides(quern_conv2d_options& options, const PixelStrides& strides) const override {
    options.input_pixel_stride = strides[0];
    options.residual_pixel_stride = strides[1];
    options.output_pixel_stride = strides[2];
  }

  // Both are in the recipe.
  const float* weights_;
  const float* bias_;
};

void InitConv2d(Conv2d* self, const ArrayLike& weight, const ArrayLike& bias,
                const Integers& stride, const Padding& padding, const Word& algorithm,
                const Integers& dilation, const Integer& groups, const Word& activation,
                const ArrayLike& activation_parameters, const Clamp& clamp,
                const Flag& residual_last, const Integers& expected_shape) {
  new (self)
      Conv2d(Weights(weight, {quern_type_f32}, 4), bias, stride, padding, algorithm, dilation,
             groups, {activation, activation_parameters, clamp, residual_last}, expected_shape);
}

QUERN_BINDINGS(module) {
  BindOperator<Conv2d>(module, "Conv2d",
                       "clamp(activation(x ⋆ weight + bias + residual)), over float32 NHWC images.")
      .def(
          "__init__", InitConv2d, "weight"_a, OptionalArgument("bias"), "stride"_a = 1,
          "padding"_a = 0, "algorithm"_a = "auto", nb::kw_only(), "dilation"_a = 1, "groups"_a = 1,
          OptionalArgument("activation"), OptionalArgument("activation_parameters"),
          OptionalArgument("clamp"), "residual_last"_a = false, OptionalArgument("expected_shape"),
          "The weight is float32 OIHW, as in PyTorch.\n\n"
          "`padding` is one number, (height, width), (top, left, bottom, right), 'valid' or\n"
          "'same', which gives ceil(side/stride) outputs.\n\n"
          "`activation` is 'relu', 'relu6', or a name from <quern/activation.h>, such as 'silu'.\n"
          "`activation_parameters` is the slope of 'leaky_relu' (0.01), the slopes of 'prelu', or\n"
          "the slope and offset of 'hardsigmoid' (1/6, 1/2). `clamp` is (min, max), where None is\n"
          "no bound. With `residual_last`, the residual is added after both.\n\n"
          "`algorithm` is 'auto', 'direct', 'winograd23', 'winograd43' or 'winograd63'.\n"
          "Winograd's spread a NaN or an Inf over its tile. 'auto' picks for `expected_shape`,\n"
          "which is the shape of x or its (height, width), or else for the first call.")
      .def("__call__", &Conv2d::Apply, "x"_a, OptionalArgument("residual"), nb::kw_only(),
           OutArgument(), ThreadsArgument(),
           "From [..., H, W, C] to [..., H', W', O]. `residual` has the result's shape.\n\n"
           "x, residual and out may each be a slice of a wider array's channels, with no copy.\n"
           "Without expected_shape, the first call that is neither empty nor refused picks the\n"
           "algorithm for its size, and packs the weights.")
      .def_prop_ro("algorithm", &Conv2d::Algorithm,
                   "The algorithm that runs. It is 'auto' until one is picked.");
  module.def("conv2d_chain", &Conv2d::ApplyChain, "layers"_a, "x"_a, OptionalArgument("residual"),
             nb::kw_only(), OutArgument(), ThreadsArgument(),
             "Applies each Conv2d of `layers` in turn, and gives the last one `residual`.\n\n"
             "The bits are those of separate calls. A large image goes through in bands of rows,\n"
             "so that what lies between the layers stays in the cache.");
}

}  // namespace
}  // namespace quern::python
