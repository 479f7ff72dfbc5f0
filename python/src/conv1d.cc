#include "quern/conv1d.h"

#include "python/src/sliced-layer.h"

namespace quern::python {
namespace {

class Conv1d final : public SlicedLayer<quern_conv1d, quern_conv1d_options, quern_create_conv1d,
                                        quern_delete_conv1d> {
 public:
  Conv1d(const Array& weights, const ArrayLike& bias, const Integers& stride,
         const Padding& padding, const Integers& dilation, const Integer& groups,
         const EpilogueArguments& epilogue)
      : SlicedLayer(quern_default_conv1d_options()) {
    SetGroups(groups, weights.shape(0), "outputs");
    options_.output_channels = weights.shape(0);
    options_.input_channels = weights.shape(1) * options_.groups;
    options_.kernel_size = weights.shape(2);
    options_.stride = ReadStep(stride, "stride");
    options_.dilation = ReadStep(dilation, "dilation");
    ReadPadding(padding);
    SetValues(weights, bias, epilogue);
    PaddedOperator(OptionsFor(options_.stride));
  }

  Result Apply(const ArrayLike& sequences, const ArrayLike& residual, const Out& out,
               Threads threads) {
    const Array x = ReadInput(sequences, 2);
    const size_t batch = x.Batch(2), length = x.shape(-2);
    const quern_conv1d_options options = OptionsFor(length);
    const size_t outputs =
        Ask(quern_get_conv1d_output_length, PaddedOperator(options).get(), length);
    const Shape shape = x.WithTail(2, {outputs, options.output_channels});
    const Array addend = Residual(residual, shape, Layout::kPixels);
    const Output y = OutputWithResidual(out, shape, x, addend, Layout::kPixels);
    const Operator op = PaddedOperator(WithStrides(options, x, addend, y));
    Run(threads, Ask(quern_get_conv1d_workspace_size, op.get(), batch, length, threads.count),
        quern_run_conv1d, op.get(), batch, length, x.data<float>(), addend.data<float>(),
        y.data<float>());
    return y.Finish();
  }

 private:
  // PyTorch's modules hold it in a tuple of one.
  size_t ReadStep(nb::handle value, const char* name) {
    const size_t step = Counts(value, name, 1, 1, QUERN_MAX_NN_DIMENSION)[0];
    recipe_.Keep(name, step);
    return step;
  }

  void ReadPadding(nb::handle padding) {
    if (nb::isinstance<nb::str>(padding)) {
      recipe_.SetChoice(is_same_, padding, "padding", {{"same", true}, {"valid", false}});
      return;
    }
    const Shape sides = Counts(padding, "padding", 2, 0, QUERN_MAX_NN_DIMENSION);
    recipe_.KeepCounts("padding", sides);
    options_.padding_before = sides[0];
    options_.padding_after = sides[1];
  }

  quern_conv1d_options OptionsFor(size_t length) const {
    quern_conv1d_options options = options_;
    if (is_same_) {
      const size_t total =
          SamePadding(length, options.kernel_size, options.stride, options.dilation);
      options.padding_before = total / 2;
      options.padding_after = total - total / 2;
    }
    return options;
  }

  Operator PaddedOperator(const quern_conv1d_options& options) {
    return OperatorFor(options, options.padding_before + options.padding_after);
  }

  bool is_same_ = false;
};

void InitConv1d(Conv1d* self, const ArrayLike& weight, const ArrayLike& bias,
                const Integers& stride, const Padding& padding, const Integers& dilation,
                const Integer& groups, const Word& activation,
                const ArrayLike& activation_parameters, const Clamp& clamp,
                const Flag& residual_last) {
  new (self) Conv1d(Weights(weight, {quern_type_f32}, 3), bias, stride, padding, dilation, groups,
                    {activation, activation_parameters, clamp, residual_last});
}

QUERN_BINDINGS(module) {
  BindOperator<Conv1d>(module, "Conv1d",
                       "Convolution over float32 sequences, with the channels last.")
      .def("__init__", InitConv1d, "weight"_a, OptionalArgument("bias"), "stride"_a = 1,
           "padding"_a = 0, nb::kw_only(), "dilation"_a = 1, "groups"_a = 1,
           OptionalArgument("activation"), OptionalArgument("activation_parameters"),
           OptionalArgument("clamp"), "residual_last"_a = false,
           "The weight is float32 [outputs, inputs / groups, kernel], as in PyTorch.\n\n"
           "`padding` is one number, (before, after), 'valid' or 'same', which gives\n"
           "ceil(length/stride) outputs. The last four options are as in Conv2d.")
      .def("__call__", &Conv1d::Apply, "x"_a, OptionalArgument("residual"), nb::kw_only(),
           OutArgument(), ThreadsArgument(),
           "From [..., L, C] to [..., L', O]. `residual` has the result's shape.\n\n"
           "x, residual and out may each be a slice of a wider array's channels, with no copy.");
}

}  // namespace
}  // namespace quern::python
