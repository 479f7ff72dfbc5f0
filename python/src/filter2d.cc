#include "quern/filter2d.h"

#include "python/src/support/binding.h"
#include "python/src/support/images.h"

namespace quern::python {
namespace {

Array Weights(const ArrayLike& values, const char* name, size_t rank) {
  Array weights = rank == 1 ? FloatVector(values, name) : Floats(values, name, rank);
  for (const size_t side : weights.shape()) {
    if (side == 0 || side > QUERN_MAX_MASK_SIDE) {
      RefuseValue(name, "1 to " + std::to_string(QUERN_MAX_MASK_SIDE) + " long on each axis",
                  "of shape " + Describe(weights.shape()));
    }
  }
  return weights;
}

quern_filter2d_options Options(const Array& image, size_t mask_height, size_t mask_width,
                               const Word& border) {
  quern_filter2d_options options = quern_default_filter2d_options();
  options.type = image.type();
  options.channels = ChannelsOf(image);
  options.mask_height = mask_height;
  options.mask_width = mask_width;
  options.border = Choice<quern_border>(border, "border",
                                        {{"zero", quern_border_zero},
                                         {"replicate", quern_border_replicate},
                                         {"reflect", quern_border_reflect},
                                         {"reflect101", quern_border_reflect101}});
  return options;
}

Result Apply(const quern_filter2d* op, const Array& x, const Out& out, Threads threads) {
  const Output y(out, x.type(), x.shape(), {&x}, Layout::kRows);
  Run(threads, Ask(quern_get_filter2d_workspace_size, op, x.shape(0), x.shape(1), threads.count),
      quern_run_filter2d, op, x.shape(0), x.shape(1), x.data(), x.stride(0), y.data(), y.stride(0));
  return y.Finish();
}

Result Filter(const ArrayLike& image, const ArrayLike& weights, const Word& border, const Out& out,
              Threads threads) {
  const Array x =
      InputImage(image, {quern_type_u8, quern_type_u16, quern_type_u32, quern_type_f32});
  const Array mask = Weights(weights, "mask", 2);
  const quern_filter2d_options options = Options(x, mask.shape(0), mask.shape(1), border);
  const auto op =
      Create(quern_create_filter2d, quern_delete_filter2d, &options, mask.data<float>());
  return Apply(op.get(), x, out, threads);
}

Result SeparableFilter(const ArrayLike& image, const ArrayLike& down, const ArrayLike& across,
                       const Word& border, const Out& out, Threads threads) {
  const Array x = InputImage(image, {quern_type_u8, quern_type_u16, quern_type_f32});
  const Array vertical = Weights(down, "vertical", 1);
  const Array horizontal = Weights(across, "horizontal", 1);
  const quern_filter2d_options options = Options(x, vertical.size(), horizontal.size(), border);
  const auto op = Create(quern_create_separable_filter2d, quern_delete_filter2d, &options,
                         vertical.data<float>(), horizontal.data<float>());
  return Apply(op.get(), x, out, threads);
}

QUERN_BINDINGS(module) {
  module.def("filter2d", Filter, "image"_a, "mask"_a, "border"_a = "zero", nb::kw_only(),
             OutArgument(), ThreadsArgument(),
             "Correlates an image, [H, W] or [H, W, 1 to 4], with a 2-D mask, as OpenCV does.\n\n"
             "The image is uint8, uint16, uint32 or float32, and the result has its shape and\n"
             "dtype. The border is 'zero', 'replicate', 'reflect' or 'reflect101'.");
  module.def("separable_filter2d", SeparableFilter, "image"_a, "vertical"_a, "horizontal"_a,
             "border"_a = "zero", nb::kw_only(), OutArgument(), ThreadsArgument(),
             "filter2d() with the mask numpy.outer(vertical, horizontal), in two 1-D passes.\n\n"
             "It does not take uint32.");
}

}  // namespace
}  // namespace quern::python
