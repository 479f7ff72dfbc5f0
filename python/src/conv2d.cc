#include "quern/conv2d.h"

#include <map>

#include "python/src/nn-arguments.h"

namespace quern::python {
namespace {

const Choices<quern_conv2d_algorithm> kAlgorithms = {
    {"auto", quern_conv2d_algorithm_auto},
    {"direct", quern_conv2d_algorithm_direct},
    {"winograd23", quern_conv2d_algorithm_winograd23},
    {"winograd43", quern_conv2d_algorithm_winograd43},
    {"winograd63", quern_conv2d_algorithm_winograd63},
};

// The GIL guards its members. It has no lock that a fork could leave held: threads that make the
// first call together each pack the weights, and all go on with the first to finish.
class Conv2d {
 public:
  Conv2d(const Array& weights, const ArrayLike& bias, const Integers& stride,
         const Padding& padding, const Word& algorithm, const Integers& dilation,
         const Integer& groups, const Word& activation, const Clamp& clamp,
         const Integers& expected_shape)
      : sliding_({weights.shape(2), weights.shape(3)}, stride, padding, dilation) {
    sliding_.KeepIn(recipe_);
    recipe_.SetChoice(options_.algorithm, algorithm, "algorithm", kAlgorithms);
    recipe_.SetCount(options_.groups, groups, "groups", 1, QUERN_MAX_NN_DIMENSION);
    SetActivation(recipe_, options_.activation, activation);
    SetClamp(recipe_, options_.output_min, options_.output_max, clamp);
    if (weights.shape(0) % options_.groups != 0) {
      RefuseValue("groups", "a divisor of the " + std::to_string(weights.shape(0)) + " outputs",
                  std::to_string(options_.groups));
    }
    options_.output_channels = weights.shape(0);
    options_.input_channels = weights.shape(1) * options_.groups;
    bias_ = recipe_.KeepArray<float>("bias", Bias(bias, weights.shape(0)));
    weights_ = recipe_.KeepArray<float>("weight", weights);
    Explained([&] { return Probe(sliding_.PaddingFor(1, 1)); },
              [](quern_status status) {
                return status == quern_status_unsupported_algorithm
                           ? "Winograd's need a 3 by 3 kernel, with a stride and a dilation of 1"
                           : "";
              });
    if (!expected_shape.is_none()) {
      const Shape size = ExpectedSize(expected_shape);
      Pack(sliding_.PaddingFor(size[1], size[2]), size);
    }
  }

  Result Apply(const ArrayLike& images, const ArrayLike& residual, const Out& out,
               Threads threads) {
    const Array x = InputOfChannels(images, AtLeast(3), options_.input_channels);
    const size_t batch = x.Batch(3);
    const size_t height = x.shape(-3);
    const size_t width = x.shape(-2);
    const Shape padding = sliding_.PaddingFor(height, width);
    const auto found = operators_.find(padding);
    Operator op = found != operators_.end() ? found->second : nullptr;
    const Shape shape =
        Sliding::OutputShape(quern_get_conv2d_output_size, (op ? op : Probe(padding)).get(), x,
                             options_.output_channels);
    const Array addend = Residual(residual, shape);
    const Output y = OutputWithResidual(out, shape, x, addend);
    if (batch == 0) {
      return y.Finish();
    }
    if (!op) {
      const Shape size = {batch, height, width};
      op = x.size() == 0 ? Make(padding, size) : Pack(padding, size);
    }
    Run(threads,
        Ask(quern_get_conv2d_workspace_size, op.get(), batch, height, width, threads.count),
        quern_run_conv2d, op.get(), batch, height, width, x.data<float>(), addend.data<float>(),
        y.data<float>());
    return y.Finish();
  }

  std::string Algorithm() const {
    quern_conv2d_algorithm algorithm = options_.algorithm;
    if (!operators_.empty()) {
      Check(quern_get_conv2d_algorithm(operators_.begin()->second.get(), &algorithm));
    }
    return std::data(kAlgorithms)[algorithm].first;
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  using Operator = std::shared_ptr<quern_conv2d>;

  // (batch, height, width).
  Shape ExpectedSize(const Integers& expected_shape) const {
    Shape sides = CountList(expected_shape, "expected_shape", 1, QUERN_MAX_NN_DIMENSION);
    if (sides.size() > 2 && sides.back() == options_.input_channels) {
      sides.pop_back();
    } else if (sides.size() != 2) {
      RefuseValue("expected_shape",
                  "(height, width) or (..., height, width, " +
                      std::to_string(options_.input_channels) + ")",
                  nb::repr(expected_shape).c_str());
    }
    size_t batch = 1;
    for (size_t i = 0; i + 2 < sides.size(); i++) {
      batch = std::min<uint64_t>(uint64_t{batch} * sides[i], QUERN_MAX_NN_DIMENSION);
    }
    return {batch, sides.end()[-2], sides.back()};
  }

  // An operator of one channel: it refuses what the whole would, and gives the same sizes.
  Operator Probe(const Shape& padding) const {
    quern_conv2d_options options = options_;
    sliding_.Set(options, padding);
    options.input_channels = options.output_channels = options.groups = 1;
    return Create(quern_create_conv2d, quern_delete_conv2d, &options, weights_, nullptr);
  }

  Operator Make(const Shape& padding, const Shape& size) const {
    quern_conv2d_options options = options_;
    sliding_.Set(options, padding);
    options.expected_batch = size[0];
    options.expected_height = size[1];
    options.expected_width = size[2];
    return Create(quern_create_conv2d, quern_delete_conv2d, &options, weights_, bias_);
  }

  // Makes the operator that all later calls with this padding use. A copy picks as the first did.
  Operator Pack(const Shape& padding, const Shape& size) {
    const Operator made = Make(padding, size);
    if (operators_.empty()) {
      recipe_.KeepCounts("expected_shape", {std::min<size_t>(size[0], QUERN_MAX_NN_DIMENSION),
                                            size[1], size[2], options_.input_channels});
    }
    return operators_.emplace(padding, made).first->second;
  }

  Recipe recipe_;
  Sliding sliding_;
  quern_conv2d_options options_ = quern_default_conv2d_options();
  // Both are in the recipe.
  const float* weights_;
  const float* bias_;
  // By padding. Only 'same' with a stride has more than one.
  std::map<Shape, Operator> operators_;
};

void InitConv2d(Conv2d* self, const ArrayLike& weight, const ArrayLike& bias,
                const Integers& stride, const Padding& padding, const Word& algorithm,
                const Integers& dilation, const Integer& groups, const Word& activation,
                const Clamp& clamp, const Integers& expected_shape) {
  new (self) Conv2d(Weights(weight, {quern_type_f32}, 4), bias, stride, padding, algorithm,
                    dilation, groups, activation, clamp, expected_shape);
}

QUERN_BINDINGS(module) {
  BindOperator<Conv2d>(module, "Conv2d",
                       "clamp(activation(x ⋆ weight + bias + residual)), over float32 NHWC images.")
      .def("__init__", InitConv2d, "weight"_a, OptionalArgument("bias"), "stride"_a = 1,
           "padding"_a = 0, "algorithm"_a = "auto", nb::kw_only(), "dilation"_a = 1, "groups"_a = 1,
           OptionalArgument("activation"), OptionalArgument("clamp"),
           OptionalArgument("expected_shape"),
           "The weight is float32 OIHW, as in PyTorch.\n\n"
           "`padding` is one number, (height, width), (top, left, bottom, right), 'valid' or\n"
           "'same', which gives ceil(side/stride) outputs. `activation` is a name from\n"
           "<quern/activation.h>, such as 'sigmoid'. `clamp` is (min, max): (0, None) is ReLU.\n"
           "`algorithm` is 'auto', 'direct', 'winograd23', 'winograd43' or 'winograd63'.\n"
           "Winograd's spread a NaN or an Inf over its tile. 'auto' picks for `expected_shape`,\n"
           "which is the shape of x or its (height, width), or else for the first call.")
      .def("__call__", &Conv2d::Apply, "x"_a, OptionalArgument("residual"), nb::kw_only(),
           OutArgument(), ThreadsArgument(),
           "From [..., H, W, C] to [..., H', W', O]. `residual` has the result's shape.\n\n"
           "Without expected_shape, the first call that is neither empty nor refused picks the\n"
           "algorithm for its size, and packs the weights.")
      .def_prop_ro("algorithm", &Conv2d::Algorithm,
                   "The algorithm that runs. It is 'auto' until one is picked.");
}

}  // namespace
}  // namespace quern::python
