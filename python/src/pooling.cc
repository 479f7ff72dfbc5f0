#include "quern/pooling.h"

#include "python/src/nn-arguments.h"

namespace quern::python {
namespace {

Result MaxPool2d(const ArrayLike& images, const Integers& kernel_size, const Integers& stride,
                 const Padding& padding, const Integers& dilation, const Out& out,
                 Threads threads) {
  const Array x = Input(images, "x", {quern_type_f32}, AtLeast(3), Layout::kPixels);
  const Sliding sliding(Sides(kernel_size, "kernel_size"), stride.is_none() ? kernel_size : stride,
                        padding, dilation);
  quern_max_pool2d_options options = quern_default_max_pool2d_options();
  options.channels = x.shape(-1);
  sliding.Set(options, sliding.PaddingFor(x.shape(-3), x.shape(-2)));
  auto op = Create(quern_create_max_pool2d, quern_delete_max_pool2d, &options);
  const Output y(out, quern_type_f32,
                 Sliding::OutputShape(quern_get_max_pool2d_output_size, op.get(), x, x.shape(-1)),
                 {&x}, Layout::kPixels);
  if (SetPixelStrides(options, x, y)) {
    op = Create(quern_create_max_pool2d, quern_delete_max_pool2d, &options);
  }
  RunOnThreads(threads, quern_run_max_pool2d, op.get(), x.Batch(3), x.shape(-3), x.shape(-2),
               x.data<float>(), y.data<float>());
  return y.Finish();
}

Result GlobalAveragePool2d(const ArrayLike& images, const Out& out, Threads threads) {
  const Array x = Input(images, "x", {quern_type_f32}, AtLeast(3), Layout::kPixels);
  auto options = quern_default_global_average_pool2d_options();
  options.channels = x.shape(-1);
  const Output y(out, quern_type_f32, x.WithTail(3, {x.shape(-1)}), {&x}, Layout::kPixels);
  SetPixelStrides(options, x, y);
  const auto op =
      Create(quern_create_global_average_pool2d, quern_delete_global_average_pool2d, &options);
  RunOnThreads(threads, quern_run_global_average_pool2d, op.get(), x.Batch(3), x.shape(-3),
               x.shape(-2), x.data<float>(), y.data<float>());
  return y.Finish();
}

QUERN_BINDINGS(module) {
  module.def("max_pool2d", MaxPool2d, "x"_a, "kernel_size"_a, OptionalArgument("stride"),
             "padding"_a = 0, nb::kw_only(), "dilation"_a = 1, OutArgument(), ThreadsArgument(),
             "The maximum of each window of float32 [..., H, W, C]. Padding never wins.\n\n"
             "The stride is the kernel's size by default. `padding` is as in Conv2d.");
  module.def("global_average_pool2d", GlobalAveragePool2d, "x"_a, nb::kw_only(), OutArgument(),
             ThreadsArgument(), "Each channel's mean, from float32 [..., H, W, C] to [..., C].");
}

}  // namespace
}  // namespace quern::python
