#include "quern/pooling.h"

#include "python/src/nn-arguments.h"

namespace quern::python {
namespace {

template <auto kCreate, auto kDelete, auto kGetOutputSize, auto kRun, typename Options>
Result Pool(Options options, nb::handle images, const Sliding& sliding, nb::handle ceil_mode,
            const Out& out, Threads threads) {
  const Array x = Input(images, "x", {quern_type_f32}, AtLeast(3), Layout::kPixels);
  options.channels = x.shape(-1);
  options.ceil_mode = Truth(ceil_mode, "ceil_mode");
  sliding.Set(options, sliding.PaddingFor(x.shape(-3), x.shape(-2)));
  auto op = Create(kCreate, kDelete, &options);
  const Output y(out, quern_type_f32,
                 Sliding::OutputShape(kGetOutputSize, op.get(), x, x.shape(-1)), {&x},
                 Layout::kPixels);
  if (SetPixelStrides(options, x, y)) {
    op = Create(kCreate, kDelete, &options);
  }
  RunOnThreads(threads, kRun, op.get(), x.Batch(3), x.shape(-3), x.shape(-2), x.data<float>(),
               y.data<float>());
  return y.Finish();
}

Result MaxPool2d(const ArrayLike& images, const Integers& kernel_size, const Integers& stride,
                 const Padding& padding, const Integers& dilation, const Flag& ceil_mode,
                 const Out& out, Threads threads) {
  const Sliding sliding(Sides(kernel_size, "kernel_size"), stride.is_none() ? kernel_size : stride,
                        padding, dilation);
  return Pool<quern_create_max_pool2d, quern_delete_max_pool2d, quern_get_max_pool2d_output_size,
              quern_run_max_pool2d>(quern_default_max_pool2d_options(), images, sliding, ceil_mode,
                                    out, threads);
}

Result AveragePool2d(const ArrayLike& images, const Integers& kernel, const Integers& stride,
                     const Padding& padding, const Integers& kernel_size, const Integers& dilation,
                     const Flag& ceil_mode, const Flag& count_padding, const Out& out,
                     Threads threads) {
  if (kernel.is_none() == kernel_size.is_none()) {
    throw nb::type_error("average_pool2d takes one of kernel and kernel_size");
  }
  const Integers& sides = kernel.is_none() ? kernel_size : kernel;
  const Sliding sliding(Sides(sides, kernel.is_none() ? "kernel_size" : "kernel"),
                        stride.is_none() ? sides : stride, padding, dilation);
  quern_average_pool2d_options options = quern_default_average_pool2d_options();
  options.count_padding = Truth(count_padding, "count_padding");
  return Pool<quern_create_average_pool2d, quern_delete_average_pool2d,
              quern_get_average_pool2d_output_size, quern_run_average_pool2d>(
      options, images, sliding, ceil_mode, out, threads);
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
             "padding"_a = 0, nb::kw_only(), "dilation"_a = 1, "ceil_mode"_a = false, OutArgument(),
             ThreadsArgument(),
             "The maximum of each window of float32 [..., H, W, C]. Padding never wins.\n\n"
             "The stride is the kernel's size by default. `padding` is as in Conv2d.\n"
             "`ceil_mode` rounds the result's sides up, as in PyTorch.");
  module.def("average_pool2d", AveragePool2d, "x"_a, OptionalArgument("kernel"),
             OptionalArgument("stride"), "padding"_a = 0, nb::kw_only(),
             OptionalArgument("kernel_size"), "dilation"_a = 1, "ceil_mode"_a = false,
             "count_padding"_a = true, OutArgument(), ThreadsArgument(),
             "The mean of each window of float32 [..., H, W, C].\n\n"
             "The options are as in max_pool2d, and `kernel_size` is another name for `kernel`.\n"
             "The padding counts as zeros, as in PyTorch, unless `count_padding` is false.");
  module.def("global_average_pool2d", GlobalAveragePool2d, "x"_a, nb::kw_only(), OutArgument(),
             ThreadsArgument(), "Each channel's mean, from float32 [..., H, W, C] to [..., C].");
}

}  // namespace
}  // namespace quern::python
