#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "python/src/support/binding.h"
#include "quern/fully-connected.h"
#include "quern/gemm.h"
#include "quern/pooling.h"

namespace quern::python {
namespace {

using Clamp = std::optional<std::pair<float, float>>;

const std::initializer_list<std::pair<const char*, quern_conv2d_algorithm>> kAlgorithms = {
    {"auto", quern_conv2d_algorithm_auto},
    {"direct", quern_conv2d_algorithm_direct},
    {"winograd23", quern_conv2d_algorithm_winograd23},
    {"winograd43", quern_conv2d_algorithm_winograd43},
    {"winograd63", quern_conv2d_algorithm_winograd63},
};

// For the options of a convolution or of a pooling.
template <typename Options>
void SetWindow(Options& options, nb::handle stride, nb::handle padding, nb::handle dilation) {
  const auto strides = Counts(stride, "stride", 2, 1);
  const auto dilations = Counts(dilation, "dilation", 2, 1);
  const auto sides = Counts(padding, "padding", nb::len_hint(padding) > 2 ? 4 : 2);
  options.stride_height = strides[0];
  options.stride_width = strides[1];
  options.dilation_height = dilations[0];
  options.dilation_width = dilations[1];
  options.padding_top = sides[0];
  options.padding_left = sides[1];
  options.padding_bottom = sides[sides.size() - 2];
  options.padding_right = sides.back();
}

template <typename Options>
void SetClamp(Options& options, const Clamp& clamp) {
  if (clamp) {
    std::tie(options.output_min, options.output_max) = *clamp;
  }
}

Array Weights(nb::handle weight, size_t rank) {
  Array weights = Input(weight, "weight", {quern_type_f32}, rank);
  if (weights.size() == 0) {
    RefuseValue("weight", "of a shape with no 0", Describe(weights.shape()));
  }
  return weights;
}

Array OptionalInput(nb::handle value, const char* name, const Shape& shape) {
  if (value.is_none()) {
    return {};
  }
  Array array = Input(value, name, {quern_type_f32});
  if (array.shape() != shape) {
    RefuseValue(name, "of shape " + Describe(shape), Describe(array.shape()));
  }
  return array;
}

Array InputOfChannels(nb::handle value, Rank rank, size_t channels) {
  Array x = Input(value, "x", {quern_type_f32}, rank);
  if (x.shape(-1) != channels) {
    RefuseValue("x", "of " + std::to_string(channels) + " channels on its last axis",
                Describe(x.shape()));
  }
  return x;
}

// The output may be the residual itself, unless that is also the input.
Output OutputWithResidual(const Out& out, const Shape& shape, const Array& x,
                          const Array& residual) {
  Output y(out, quern_type_f32, shape, {&x, &residual}, Layout::kContiguous, InPlace::kYes);
  return y.data() == x.data() ? Output(out, quern_type_f32, shape, {&x}) : y;
}

template <typename Function, typename Op>
Shape WindowOutputShape(Function get_output_size, const Op* op, const Array& x, size_t channels) {
  size_t height = 0;
  const size_t width = Ask(get_output_size, op, x.shape(-3), x.shape(-2), &height);
  return x.WithTail(3, {height, width, channels});
}

// For the operators that take threads and no workspace.
template <typename Function, typename... Arguments>
void RunOnThreads(Threads threads, Function run, Arguments... arguments) {
  const Resources resources(threads, 0);
  Call(run, arguments..., resources.threads());
}

class Conv2d {
 public:
  Conv2d(const ArrayLike& weight, const ArrayLike& bias, const IntOrInts& stride,
         const IntOrInts& padding, const std::string& algorithm, const IntOrInts& dilation,
         int64_t groups, const Clamp& clamp) {
    const Array weights = Weights(weight, 4);
    const Array biases = OptionalInput(bias, "bias", {weights.shape(0)});
    options_.kernel_height = weights.shape(2);
    options_.kernel_width = weights.shape(3);
    options_.algorithm = Choice(algorithm, "algorithm", kAlgorithms);
    SetWindow(options_, stride, padding, dilation);
    SetClamp(options_, clamp);
    // An operator of one channel shows now what the first call would refuse.
    options_.input_channels = options_.output_channels = 1;
    Create(quern_create_conv2d, quern_delete_conv2d, &options_, weights.data<float>(), nullptr);

    options_.groups = Count(groups, "groups", 1);
    if (weights.shape(0) % options_.groups != 0) {
      RefuseValue("groups", "a divisor of the " + std::to_string(weights.shape(0)) + " outputs",
                  std::to_string(groups));
    }
    options_.output_channels = weights.shape(0);
    options_.input_channels = weights.shape(1) * options_.groups;
    weights_.assign(weights.data<float>(), weights.data<float>() + weights.size());
    bias_.assign(biases.data<float>(), biases.data<float>() + biases.size());
  }

  Result Apply(const ArrayLike& images, const ArrayLike& residual, const Out& out,
               Threads threads) {
    const Array x = InputOfChannels(images, AtLeast(3), options_.input_channels);
    const quern_conv2d* op = OperatorFor(x);
    const Shape shape =
        WindowOutputShape(quern_get_conv2d_output_size, op, x, options_.output_channels);
    const Array addend = OptionalInput(residual, "residual", shape);
    const Output y = OutputWithResidual(out, shape, x, addend);
    const size_t batch = x.Batch(3);
    Run(threads,
        Ask(quern_get_conv2d_workspace_size, op, batch, x.shape(-3), x.shape(-2), threads.count),
        quern_run_conv2d, op, batch, x.shape(-3), x.shape(-2), x.data<float>(),
        addend.data<float>(), y.data<float>());
    return y.Finish();
  }

  std::string Algorithm() {
    const auto lock = Lock(mutex_);
    quern_conv2d_algorithm algorithm = options_.algorithm;
    if (op_) {
      Check(quern_get_conv2d_algorithm(op_.get(), &algorithm));
    }
    return std::data(kAlgorithms)[algorithm].first;
  }

 private:
  const quern_conv2d* OperatorFor(const Array& x) {
    const auto lock = Lock(mutex_);
    if (!op_) {
      options_.expected_batch = x.Batch(3);
      options_.expected_height = x.shape(-3);
      options_.expected_width = x.shape(-2);
      op_ = Create(quern_create_conv2d, quern_delete_conv2d, &options_, weights_.data(),
                   bias_.empty() ? nullptr : bias_.data());
      weights_ = std::vector<float>();
    }
    return op_.get();
  }

  quern_conv2d_options options_ = quern_default_conv2d_options();
  std::vector<float> weights_, bias_;
  std::mutex mutex_;
  std::shared_ptr<quern_conv2d> op_;
};

class FullyConnected {
 public:
  FullyConnected(const ArrayLike& weight, const ArrayLike& bias, const Clamp& clamp) {
    const Array weights = Weights(weight, 2);
    const Array biases = OptionalInput(bias, "bias", {weights.shape(0)});
    options_.output_channels = weights.shape(0);
    options_.input_channels = weights.shape(1);
    SetClamp(options_, clamp);
    op_ = Create(quern_create_fully_connected, quern_delete_fully_connected, &options_,
                 weights.data<float>(), biases.data<float>());
  }

  Result Apply(const ArrayLike& rows, const ArrayLike& residual, const Out& out,
               Threads threads) const {
    const Array x = InputOfChannels(rows, AtLeast(1), options_.input_channels);
    const Shape shape = x.WithTail(1, {options_.output_channels});
    const Array addend = OptionalInput(residual, "residual", shape);
    const Output y = OutputWithResidual(out, shape, x, addend);
    RunOnThreads(threads, quern_run_fully_connected, op_.get(), x.Batch(1), x.data<float>(),
                 addend.data<float>(), y.data<float>());
    return y.Finish();
  }

 private:
  quern_fully_connected_options options_ = quern_default_fully_connected_options();
  std::shared_ptr<quern_fully_connected> op_;
};

Result Gemm(const ArrayLike& left, const ArrayLike& right, bool transpose_a, bool transpose_b,
            const Out& out, Threads threads) {
  const Array a = Input(left, "a", {quern_type_f32}, 2, Layout::kRows);
  const Array b = Input(right, "b", {quern_type_f32}, 2, Layout::kRows);
  const size_t m = a.shape(transpose_a ? 1 : 0);
  const size_t k = a.shape(transpose_a ? 0 : 1);
  const size_t n = b.shape(transpose_b ? 0 : 1);
  if (b.shape(transpose_b ? 1 : 0) != k) {
    RefuseValue("b", "of shape " + Describe(transpose_b ? Shape{n, k} : Shape{k, n}),
                Describe(b.shape()));
  }
  quern_gemm_options options = quern_default_gemm_options();
  options.transpose_a = transpose_a;
  options.transpose_b = transpose_b;
  const auto op = Create(quern_create_gemm, quern_delete_gemm, &options);
  const Output c(out, quern_type_f32, {m, n}, {&a, &b}, Layout::kRows);
  Run(threads, Ask(quern_get_gemm_workspace_size, op.get(), m, n, k, threads.count), quern_run_gemm,
      op.get(), m, n, k, a.data<float>(), a.stride(0), b.data<float>(), b.stride(0),
      c.data<float>(), c.stride(0));
  return c.Finish();
}

Result MaxPool2d(const ArrayLike& images, const IntOrInts& kernel_size, const IntOrInts& stride,
                 const IntOrInts& padding, const IntOrInts& dilation, const Out& out,
                 Threads threads) {
  const Array x = Input(images, "x", {quern_type_f32}, AtLeast(3));
  quern_max_pool2d_options options = quern_default_max_pool2d_options();
  const auto kernel = Counts(kernel_size, "kernel_size", 2, 1);
  options.channels = x.shape(-1);
  options.kernel_height = kernel[0];
  options.kernel_width = kernel[1];
  SetWindow(options, stride.is_none() ? kernel_size : stride, padding, dilation);
  const auto op = Create(quern_create_max_pool2d, quern_delete_max_pool2d, &options);
  const Output y(out, quern_type_f32,
                 WindowOutputShape(quern_get_max_pool2d_output_size, op.get(), x, x.shape(-1)),
                 {&x});
  RunOnThreads(threads, quern_run_max_pool2d, op.get(), x.Batch(3), x.shape(-3), x.shape(-2),
               x.data<float>(), y.data<float>());
  return y.Finish();
}

Result GlobalAveragePool2d(const ArrayLike& images, const Out& out, Threads threads) {
  const Array x = Input(images, "x", {quern_type_f32}, AtLeast(3));
  auto options = quern_default_global_average_pool2d_options();
  options.channels = x.shape(-1);
  const auto op =
      Create(quern_create_global_average_pool2d, quern_delete_global_average_pool2d, &options);
  const Output y(out, quern_type_f32, x.WithTail(3, {x.shape(-1)}), {&x});
  RunOnThreads(threads, quern_run_global_average_pool2d, op.get(), x.Batch(3), x.shape(-3),
               x.shape(-2), x.data<float>(), y.data<float>());
  return y.Finish();
}

QUERN_BINDINGS(module) {
  nb::class_<Conv2d>(module, "Conv2d",
                     "clamp(x ⋆ weight + bias + residual), over float32 NHWC images.")
      .def(nb::init<const ArrayLike&, const ArrayLike&, const IntOrInts&, const IntOrInts&,
                    const std::string&, const IntOrInts&, int64_t, const Clamp&>(),
           "weight"_a, "bias"_a.none() = nb::none(), "stride"_a = 1, "padding"_a = 0,
           "algorithm"_a = "auto", nb::kw_only(), "dilation"_a = 1, "groups"_a = 1,
           "clamp"_a.none() = nb::none(),
           "The weight is float32 OIHW, as in PyTorch.\n\n"
           "`padding` is one number, (height, width) or (top, left, bottom, right). `clamp` is\n"
           "(min, max): (0, inf) is ReLU. `algorithm` is 'auto', 'direct', 'winograd23',\n"
           "'winograd43' or 'winograd63'. Winograd's spread a NaN or an Inf over its tile.")
      .def("__call__", &Conv2d::Apply, "x"_a, "residual"_a.none() = nb::none(), nb::kw_only(),
           OutArgument(), ThreadsArgument(),
           "From [..., H, W, C] to [..., H', W', O]. `residual` has the result's shape.\n\n"
           "The first call picks the algorithm for its size, and packs the weights.")
      .def_prop_ro("algorithm", &Conv2d::Algorithm,
                   "The algorithm that runs. It is 'auto' until the first call picks one.");

  nb::class_<FullyConnected>(module, "FullyConnected",
                             "clamp(x @ weight.T + bias + residual), in float32.")
      .def(nb::init<const ArrayLike&, const ArrayLike&, const Clamp&>(), "weight"_a,
           "bias"_a.none() = nb::none(), nb::kw_only(), "clamp"_a.none() = nb::none(),
           "The weight is [outputs, inputs], and is packed once. `clamp` is (min, max).")
      .def("__call__", &FullyConnected::Apply, "x"_a, "residual"_a.none() = nb::none(),
           nb::kw_only(), OutArgument(), ThreadsArgument(),
           "From [..., inputs] to [..., outputs]. `residual` has the result's shape.");

  module.def("gemm", Gemm, "a"_a, "b"_a, nb::kw_only(), "transpose_a"_a = false,
             "transpose_b"_a = false, OutArgument(), ThreadsArgument(),
             "The product of two float32 matrices. For a constant b, FullyConnected is faster.");
  module.def("max_pool2d", MaxPool2d, "x"_a, "kernel_size"_a, "stride"_a.none() = nb::none(),
             "padding"_a = 0, nb::kw_only(), "dilation"_a = 1, OutArgument(), ThreadsArgument(),
             "The maximum of each window of float32 [..., H, W, C]. Padding never wins.\n\n"
             "The stride is the kernel's size by default. `padding` is as in Conv2d.");
  module.def("global_average_pool2d", GlobalAveragePool2d, "x"_a, nb::kw_only(), OutArgument(),
             ThreadsArgument(), "Each channel's mean, from float32 [..., H, W, C] to [..., C].");
}

}  // namespace
}  // namespace quern::python
