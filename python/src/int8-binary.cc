#include "quern/int8-binary.h"

#include "python/src/broadcast.h"
#include "python/src/int8-arguments.h"

namespace quern::python {
namespace {

template <quern_binary_operation kOperation>
class Int8Binary {
 public:
  Int8Binary(const Real& a_scale, const Integer& a_zero_point, const Real& b_scale,
             const Integer& b_zero_point, const Real& output_scale,
             const Integer& output_zero_point, const Clamp& clamp, const Word& rounding) {
    quern_int8_binary_options options = quern_default_int8_binary_options();
    options.operation = kOperation;
    SetQuantization(recipe_, options.a, "a", a_scale, a_zero_point);
    SetQuantization(recipe_, options.b, "b", b_scale, b_zero_point);
    SetQuantization(recipe_, options.output, "output", output_scale, output_zero_point);
    SetClamp(recipe_, options.output_min, options.output_max, clamp);
    SetRounding(recipe_, options.rounding, rounding);
    op_ = Explained(
        [&] { return Create(quern_create_int8_binary, quern_delete_int8_binary, &options); },
        [](quern_status) {
          return std::string("output_scale is too small beside a_scale and b_scale");
        });
  }

  Result Apply(const ArrayLike& first, const ArrayLike& second, const Out& out,
               Threads threads) const {
    const Array a = Input(first, "a", {quern_type_i8});
    const Array b = Input(second, "b", {quern_type_i8});
    const Broadcast shapes(a, b);
    const Output y(out, quern_type_i8, shapes.output, {&a, &b}, Layout::kContiguous, InPlace::kYes);
    RunOnThreads(threads, quern_run_int8_binary, op_.get(), shapes.rank, shapes.a.data(),
                 shapes.b.data(), a.data<int8_t>(), RowLength(a), b.data<int8_t>(), RowLength(b),
                 y.data<int8_t>(), shapes.output.empty() ? 1 : shapes.output.back());
    return y.Finish();
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  Recipe recipe_;
  std::shared_ptr<quern_int8_binary> op_;
};

template <quern_binary_operation kOperation>
void BindBinary(nb::module_& module, const char* name, const char* docstring) {
  BindOperator<Int8Binary<kOperation>>(module, name, docstring)
      .def(nb::init<const Real&, const Integer&, const Real&, const Integer&, const Real&,
                    const Integer&, const Clamp&, const Word&>(),
           nb::kw_only(), "a_scale"_a, "a_zero_point"_a, "b_scale"_a, "b_zero_point"_a,
           "output_scale"_a, "output_zero_point"_a, Int8ClampArgument(), RoundingArgument(),
           "`clamp` is in stored values. 'float' rounding has XNNPACK's bits, and 'fixed' TFLM's.")
      .def("__call__", &Int8Binary<kOperation>::Apply, "a"_a, "b"_a, nb::kw_only(), OutArgument(),
           ThreadsArgument(), "The operands broadcast as in NumPy.");
}

QUERN_BINDINGS(module) {
  BindBinary<quern_binary_operation_add>(module, "Int8Add", "The sum of two int8 tensors.");
  BindBinary<quern_binary_operation_multiply>(module, "Int8Multiply",
                                              "The element-wise product of two int8 tensors.");
}

}  // namespace
}  // namespace quern::python
