#include "quern/int8-binary.h"

#include <optional>

#include "python/src/int8-arguments.h"
#include "python/src/strided-rows.h"

namespace quern::python {
namespace {

// How one operand repeats over the other, in the sizes of quern_run_int8_binary.
struct Broadcast {
  Shape shape;
  size_t batch, repeats, count;
};

std::optional<Broadcast> BroadcastOnto(const Array& whole, const Array& part) {
  size_t axis = std::max(whole.ndim(), part.ndim());
  const Shape shape = WithRank(whole.shape(), axis);
  const Shape sides = WithRank(part.shape(), axis);
  // The size of the next axes, from the last, along which `part` repeats or else does not.
  const auto take = [&](bool repeated) {
    size_t size = 1;
    for (; axis > 0 && sides[axis - 1] == (repeated ? 1 : shape[axis - 1]); axis--) {
      size *= shape[axis - 1];
    }
    return size;
  };
  const size_t count = take(false);
  const size_t repeats = take(true);
  const size_t batch = take(false);
  return axis == 0 ? std::optional(Broadcast{shape, batch, repeats, count}) : std::nullopt;
}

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
    std::swap(options.a, options.b);
    swapped_ = Create(quern_create_int8_binary, quern_delete_int8_binary, &options);
  }

  Result Apply(const ArrayLike& first, const ArrayLike& second, const Out& out,
               Threads threads) const {
    const Array a = Input(first, "a", {quern_type_i8});
    const Array b = Input(second, "b", {quern_type_i8});
    if (const auto broadcast = BroadcastOnto(a, b)) {
      return Run(op_.get(), *broadcast, a, b, out, threads);
    }
    if (const auto broadcast = BroadcastOnto(b, a)) {
      return Run(swapped_.get(), *broadcast, b, a, out, threads);
    }
    RefuseValue("a and b", "of one shape, except that one may have 1 on a run of adjacent axes",
                Describe(a.shape()) + " and " + Describe(b.shape()));
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  static Result Run(const quern_int8_binary* op, const Broadcast& broadcast, const Array& whole,
                    const Array& part, const Out& out, Threads threads) {
    const Output y(out, quern_type_i8, broadcast.shape, {&whole, &part}, Layout::kContiguous,
                   InPlace::kYes);
    RunOnThreads(threads, quern_run_int8_binary, op, broadcast.batch, broadcast.repeats,
                 broadcast.count, whole.data<int8_t>(), part.data<int8_t>(), y.data<int8_t>());
    return y.Finish();
  }

  Recipe recipe_;
  std::shared_ptr<quern_int8_binary> op_;
  // With the operands' quantisations exchanged, for an `a` that repeats over `b`.
  std::shared_ptr<quern_int8_binary> swapped_;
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
           ThreadsArgument(),
           "Either operand may repeat over a run of adjacent axes, as NumPy broadcasts it.\n\n"
           "So [N, H, W, C] goes with [N, 1, 1, C], [C], [N, H, W, 1] or a single value.");
}

QUERN_BINDINGS(module) {
  BindBinary<quern_binary_operation_add>(module, "Int8Add", "The sum of two int8 tensors.");
  BindBinary<quern_binary_operation_multiply>(module, "Int8Multiply",
                                              "The element-wise product of two int8 tensors.");
}

}  // namespace
}  // namespace quern::python
