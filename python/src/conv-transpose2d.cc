#include "quern/conv-transpose2d.h"

#include "python/src/sliced-layer.h"

namespace quern::python {
namespace {

class ConvTranspose2d final
    : public SlicedLayer<quern_conv_transpose2d, quern_conv_transpose2d_options,
                         quern_create_conv_transpose2d, quern_delete_conv_transpose2d> {
 public:
  ConvTranspose2d(const Array& weights, const ArrayLike& bias, const Integers& stride,
                  const Padding& padding, const Integers& output_padding, const Integers& dilation,
                  const Integer& groups, const EpilogueArguments& epilogue)
      : SlicedLayer(quern_default_conv_transpose2d_options()) {
    SetGroups(groups, weights.shape(0), "inputs");
    options_.input_channels = weights.shape(0);
    options_.output_channels = weights.shape(1) * options_.groups;
    const Sliding sliding({weights.shape(2), weights.shape(3)}, stride, padding, dilation);
    sliding.KeepIn(recipe_);
    sliding.Set(options_, sliding.PaddingFor(1, 1));
    const Shape extra = Counts(output_padding, "output_padding", 2, 0, QUERN_MAX_NN_DIMENSION);
    auto& o = options_;
    if (extra[0] >= std::max(o.stride_height, o.dilation_height) ||
        extra[1] >= std::max(o.stride_width, o.dilation_width)) {
      RefuseValue("output_padding", "less than the stride or the dilation", Describe(extra));
    }
    recipe_.KeepCounts("output_padding", extra);
    o.output_padding_height = extra[0];
    o.output_padding_width = extra[1];
    if (sliding.IsSame()) {
      FitToStride((o.kernel_height - 1) * o.dilation_height + 1, o.stride_height, o.padding_top,
                  o.padding_bottom, o.output_padding_height);
      FitToStride((o.kernel_width - 1) * o.dilation_width + 1, o.stride_width, o.padding_left,
                  o.padding_right, o.output_padding_width);
    }
    SetValues(weights, bias, epilogue);
    OperatorFor(options_);
  }

  Result Apply(const ArrayLike& images, const ArrayLike& residual, const Out& out,
               Threads threads) {
    const Array x = ReadInput(images, 3);
    const Shape shape =
        Sliding::OutputShape(quern_get_conv_transpose2d_output_size, OperatorFor(options_).get(), x,
                             options_.output_channels);
    const Array addend = Residual(residual, shape, Layout::kPixels);
    const Output y = OutputWithResidual(out, shape, x, addend, Layout::kPixels);
    const Operator op = OperatorFor(WithStrides(options_, x, addend, y));
    const size_t batch = x.Batch(3), height = x.shape(-3), width = x.shape(-2);
    Run(threads,
        Ask(quern_get_conv_transpose2d_workspace_size, op.get(), batch, height, width,
            threads.count),
        quern_run_conv_transpose2d, op.get(), batch, height, width, x.data<float>(),
        addend.data<float>(), y.data<float>());
    return y.Finish();
  }

 private:
  // Leaves `stride` outputs for each input. An odd one is cut from the end.
  static void FitToStride(size_t window, size_t stride, size_t& before, size_t& after,
                          size_t& extra) {
    extra = std::max(window + extra, stride) - window;
    const size_t total = window + extra - stride;
    before = total / 2;
    after = total - before;
  }
};

void InitConvTranspose2d(ConvTranspose2d* self, const ArrayLike& weight, const ArrayLike& bias,
                         const Integers& stride, const Padding& padding,
                         const Integers& output_padding, const Integers& dilation,
                         const Integer& groups, const Word& activation,
                         const ArrayLike& activation_parameters, const Clamp& clamp,
                         const Flag& residual_last) {
  new (self)
      ConvTranspose2d(Weights(weight, {quern_type_f32}, 4), bias, stride, padding, output_padding,
                      dilation, groups, {activation, activation_parameters, clamp, residual_last});
}

QUERN_BINDINGS(module) {
  BindOperator<ConvTranspose2d>(module, "ConvTranspose2d",
                                "Transposed convolution over float32 NHWC images.")
      .def("__init__", InitConvTranspose2d, "weight"_a, OptionalArgument("bias"), "stride"_a = 1,
           "padding"_a = 0, "output_padding"_a = 0, nb::kw_only(), "dilation"_a = 1, "groups"_a = 1,
           OptionalArgument("activation"), OptionalArgument("activation_parameters"),
           OptionalArgument("clamp"), "residual_last"_a = false,
           "The weight is float32 [inputs, outputs / groups, height, width], as in PyTorch.\n\n"
           "`padding` is cut from the result. It is one number, (height, width), (top, left,\n"
           "bottom, right), 'valid' or 'same', which gives side·stride outputs. `output_padding`\n"
           "adds rows and columns at the end. The last four options are as in Conv2d.")
      .def("__call__", &ConvTranspose2d::Apply, "x"_a, OptionalArgument("residual"), nb::kw_only(),
           OutArgument(), ThreadsArgument(),
           "From [..., H, W, C] to [..., H', W', O]. `residual` has the result's shape.\n\n"
           "x, residual and out may each be a slice of a wider array's channels, with no copy.");
}

}  // namespace
}  // namespace quern::python
