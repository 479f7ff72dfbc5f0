#include "quern/int8-pooling.h"

#include "python/src/int8-arguments.h"

namespace quern::python {
namespace {

// Only a call knows the channels, so each creates its operator, which is a copy of the options.
template <typename Options, typename Op>
std::shared_ptr<Op> CreateFor(size_t channels, Options options,
                              quern_status (*create)(const Options*, Op**), void (*destroy)(Op*)) {
  options.channels = channels;
  return Explained([&] { return Create(create, destroy, &options); },
                   [](quern_status status) {
                     return std::string(status == quern_status_invalid_scale
                                            ? "output_scale is too small beside input_scale"
                                            : "");
                   });
}

template <typename Options>
void SetMean(Recipe& recipe, Options& options, nb::handle input_scale, nb::handle input_zero_point,
             nb::handle output_scale, nb::handle output_zero_point, nb::handle rounding) {
  SetQuantization(recipe, options.input, "input", input_scale, input_zero_point);
  SetQuantization(recipe, options.output, "output", output_scale, output_zero_point);
  SetRounding(recipe, options.rounding, rounding);
}

// `kCreate` and the rest are the C calls of one operator.
template <typename Options, auto kCreate, auto kOutputSize, auto kRun, auto kDelete>
class WindowPooling {
 public:
  Result Apply(const ArrayLike& images, const Out& out, Threads threads) const {
    const Array x = Input(images, "x", {quern_type_i8}, AtLeast(3));
    const auto op = OperatorFor(x.shape(-3), x.shape(-2), x.shape(-1));
    const Output y(out, quern_type_i8, Sliding::OutputShape(kOutputSize, op.get(), x, x.shape(-1)),
                   {&x});
    RunOnThreads(threads, kRun, op.get(), x.Batch(3), x.shape(-3), x.shape(-2), x.data<int8_t>(),
                 y.data<int8_t>());
    return y.Finish();
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 protected:
  WindowPooling(const Options& defaults, const Integers& kernel_size, const Integers& stride,
                const Padding& padding, const Integers& dilation, const Clamp& clamp)
      : sliding_(Sides(kernel_size, "kernel_size"), stride.is_none() ? kernel_size : stride,
                 padding, dilation),
        options_(defaults) {
    recipe_.KeepCounts("kernel_size", Sides(kernel_size, "kernel_size"));
    sliding_.KeepIn(recipe_);
    SetClamp(recipe_, options_.output_min, options_.output_max, clamp);
  }

  auto OperatorFor(size_t height, size_t width, size_t channels) const {
    Options options = options_;
    sliding_.Set(options, sliding_.PaddingFor(height, width));
    return CreateFor(channels, options, kCreate, kDelete);
  }

  Recipe recipe_;
  Sliding sliding_;
  Options options_;
};

class Int8MaxPool2d
    : public WindowPooling<quern_int8_max_pool2d_options, quern_create_int8_max_pool2d,
                           quern_get_int8_max_pool2d_output_size, quern_run_int8_max_pool2d,
                           quern_delete_int8_max_pool2d> {
 public:
  Int8MaxPool2d(const Integers& kernel_size, const Integers& stride, const Padding& padding,
                const Integers& dilation, const Clamp& clamp)
      : WindowPooling(quern_default_int8_max_pool2d_options(), kernel_size, stride, padding,
                      dilation, clamp) {}
};

class Int8AveragePool2d
    : public WindowPooling<quern_int8_average_pool2d_options, quern_create_int8_average_pool2d,
                           quern_get_int8_average_pool2d_output_size, quern_run_int8_average_pool2d,
                           quern_delete_int8_average_pool2d> {
 public:
  Int8AveragePool2d(const Integers& kernel_size, const Integers& stride, const Padding& padding,
                    const Real& input_scale, const Integer& input_zero_point,
                    const Real& output_scale, const Integer& output_zero_point,
                    const Flag& count_padding, const Integers& dilation, const Clamp& clamp,
                    const Word& rounding)
      : WindowPooling(quern_default_int8_average_pool2d_options(), kernel_size, stride, padding,
                      dilation, clamp) {
    recipe_.SetFlag(options_.count_padding, count_padding, "count_padding");
    SetMean(recipe_, options_, input_scale, input_zero_point, output_scale, output_zero_point,
            rounding);
    // Refuses bad options now, and not at the first call.
    OperatorFor(1, 1, 1);
  }
};

class Int8GlobalAveragePool2d {
 public:
  Int8GlobalAveragePool2d(const Real& input_scale, const Integer& input_zero_point,
                          const Real& output_scale, const Integer& output_zero_point,
                          const Clamp& clamp, const Word& rounding) {
    SetMean(recipe_, options_, input_scale, input_zero_point, output_scale, output_zero_point,
            rounding);
    SetClamp(recipe_, options_.output_min, options_.output_max, clamp);
    OperatorFor(1);
  }

  Result Apply(const ArrayLike& images, const Out& out, Threads threads) const {
    const Array x = Input(images, "x", {quern_type_i8}, AtLeast(3));
    const auto op = OperatorFor(x.shape(-1));
    const Output y(out, quern_type_i8, x.WithTail(3, {x.shape(-1)}), {&x});
    RunOnThreads(threads, quern_run_int8_global_average_pool2d, op.get(), x.Batch(3), x.shape(-3),
                 x.shape(-2), x.data<int8_t>(), y.data<int8_t>());
    return y.Finish();
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  std::shared_ptr<quern_int8_global_average_pool2d> OperatorFor(size_t channels) const {
    return CreateFor(channels, options_, quern_create_int8_global_average_pool2d,
                     quern_delete_int8_global_average_pool2d);
  }

  Recipe recipe_;
  quern_int8_global_average_pool2d_options options_ =
      quern_default_int8_global_average_pool2d_options();
};

template <typename Class>
nb::class_<Class> BindPooling(nb::module_& module, const char* name, const char* docstring) {
  return BindOperator<Class>(module, name, docstring)
      .def("__call__", &Class::Apply, "x"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
           "x is int8 [..., H, W, C].");
}

QUERN_BINDINGS(module) {
  BindPooling<Int8MaxPool2d>(module, "Int8MaxPool2d",
                             "The maximum of each window, in the input's quantisation.")
      .def(nb::init<const Integers&, const Integers&, const Padding&, const Integers&,
                    const Clamp&>(),
           "kernel_size"_a, OptionalArgument("stride"), "padding"_a = 0, nb::kw_only(),
           "dilation"_a = 1, Int8ClampArgument(),
           "The window is as in max_pool2d. `clamp` is in stored values.");
  BindPooling<Int8AveragePool2d>(module, "Int8AveragePool2d", "The mean of each window.")
      .def(nb::init<const Integers&, const Integers&, const Padding&, const Real&, const Integer&,
                    const Real&, const Integer&, const Flag&, const Integers&, const Clamp&,
                    const Word&>(),
           "kernel_size"_a, OptionalArgument("stride"), "padding"_a = 0, nb::kw_only(),
           "input_scale"_a, "input_zero_point"_a, "output_scale"_a, "output_zero_point"_a,
           "count_padding"_a = false, "dilation"_a = 1, Int8ClampArgument(), RoundingArgument(),
           "The window is as in max_pool2d. With count_padding, padding counts as zeros.\n\n"
           "If the input and the output have one quantisation, either rounding has the bits of\n"
           "LiteRT's AVERAGE_POOL_2D. Otherwise it rounds as Int8GlobalAveragePool2d does.");
  BindPooling<Int8GlobalAveragePool2d>(module, "Int8GlobalAveragePool2d",
                                       "Each channel's mean, from [..., H, W, C] to [..., C].")
      .def(nb::init<const Real&, const Integer&, const Real&, const Integer&, const Clamp&,
                    const Word&>(),
           nb::kw_only(), "input_scale"_a, "input_zero_point"_a, "output_scale"_a,
           "output_zero_point"_a, Int8ClampArgument(), RoundingArgument(),
           "LiteRT's MEAN: 'float' rounding has XNNPACK's bits, and 'fixed' TFLM's.");
}

}  // namespace
}  // namespace quern::python
