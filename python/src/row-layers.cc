// Softmax, the norms and rotary embedding.
#include "python/src/strided-rows.h"
#include "quern/norm.h"
#include "quern/rotary.h"
#include "quern/softmax.h"

namespace quern::python {
namespace {

Result Softmax(const ArrayLike& values, const Integer& axis, const Out& out, Threads threads) {
  Array given = Input(values, "x", {quern_type_f32}, AtLeast(1), Layout::kStrided);
  const auto rank = static_cast<int64_t>(given.ndim());
  const auto along =
      static_cast<int>((WholeNumber(axis, "axis", -rank, rank - 1) + rank) % rank - rank);
  const Array x = (along == -1 ? std::move(given) : given.MoveAxis(along, -1)).As(Layout::kPixels);
  const Output y = along == -1 ? OutputRows(out, x.shape(), {&x})
                               : Output::Along(along, out, quern_type_f32, x.shape(), {&x});
  const quern_softmax_options options = quern_default_softmax_options();
  const auto op = Create(quern_create_softmax, quern_delete_softmax, &options);
  RunOnThreads(threads, quern_run_softmax, op.get(), RowCount(x), RowLength(x), x.data<float>(),
               RowStride(x), y.data<float>(), RowStride(y));
  return y.Finish();
}

// An absent array for None.
Array PerChannel(nb::handle value, const char* name, const Array& x) {
  Array vector = value.is_none() ? Array() : FloatVector(value, name);
  if (vector && vector.size() != x.shape(-1)) {
    RefuseValue(name, "of shape " + Describe(Shape{x.shape(-1)}) + ", as the last axis of x is",
                Describe(vector.shape()));
  }
  return vector;
}

template <typename Op, typename Options, typename Make, typename Apply, typename... Vectors>
Result Normalize(Options options, Make create, Apply run, void (*destroy)(Op*), const Array& x,
                 const Real& eps, const Out& out, Threads threads, const Vectors&... vectors) {
  options.channels = x.shape(-1);
  options.epsilon = static_cast<float>(Number(eps, "eps", kNotNegative));
  const Output y = OutputRows(out, x.shape(), {&x});
  if (x.size() != 0) {
    const auto op = Create(create, destroy, &options, vectors.template data<float>()...);
    RunOnThreads(threads, run, op.get(), RowCount(x), x.data<float>(), RowStride(x),
                 y.data<float>(), RowStride(y));
  }
  return y.Finish();
}

Result LayerNorm(const ArrayLike& values, const ArrayLike& weight, const ArrayLike& bias,
                 const Real& eps, const Out& out, Threads threads) {
  const Array x = InputRows(values, "x", AtLeast(1));
  return Normalize(quern_default_layer_norm_options(), quern_create_layer_norm,
                   quern_run_layer_norm, quern_delete_layer_norm, x, eps, out, threads,
                   PerChannel(weight, "weight", x), PerChannel(bias, "bias", x));
}

Result RmsNorm(const ArrayLike& values, const ArrayLike& weight, const Real& eps, const Out& out,
               Threads threads) {
  const Array x = InputRows(values, "x", AtLeast(1));
  return Normalize(quern_default_rms_norm_options(), quern_create_rms_norm, quern_run_rms_norm,
                   quern_delete_rms_norm, x, eps, out, threads, PerChannel(weight, "weight", x));
}

bool HasDenseHeads(const Array& x) {
  bool dense = x.stride(-1) == 1;
  for (int axis = 0; axis < static_cast<int>(x.ndim()); axis++) {
    dense = dense && x.stride(axis) >= 0;
  }
  return dense;
}

// Where an item of the batch starts. The batch is all but the last three axes.
float* Item(const Array& x, size_t index) {
  ptrdiff_t offset = 0;
  for (int axis = static_cast<int>(x.ndim()) - 4; axis >= 0; index /= x.shape(axis--)) {
    offset += static_cast<ptrdiff_t>(index % x.shape(axis)) * x.stride(axis);
  }
  return static_cast<float*>(x.At(offset));
}

void CheckTables(const Array& x, const Array& cosines, const Array& sines) {
  const size_t length = x.shape(-2);
  const size_t pairs = cosines.shape(-1);
  const bool is_shared = cosines.shape(-2) == length && cosines.Batch(2) == 1;
  const bool is_batched = x.ndim() > 3 && cosines.shape() == x.WithTail(3, {length, pairs});
  if ((!is_shared && !is_batched) || pairs == 0 || pairs > x.shape(-1) / 2) {
    RefuseValue("cos",
                "of shape (" + std::to_string(length) + ", 1 to " +
                    std::to_string(x.shape(-1) / 2) +
                    "), alone or after the batch's axes, for x of shape " + Describe(x.shape()),
                Describe(cosines.shape()));
  }
  if (sines.shape() != cosines.shape()) {
    RefuseValue("sin", "of shape " + Describe(cosines.shape()), Describe(sines.shape()));
  }
}

Result Rotate(const ArrayLike& values, const ArrayLike& cos, const ArrayLike& sin,
              const Flag& interleaved, const Out& out, Threads threads) {
  Array x = Input(values, "x", {quern_type_f32}, AtLeast(2), Layout::kStrided);
  if (!HasDenseHeads(x)) {
    x = std::move(x).As(Layout::kContiguous);
  }
  const Array cosines = Floats(cos, "cos", AtLeast(2));
  const Array sines = Floats(sin, "sin", AtLeast(2));
  CheckTables(x, cosines, sines);
  quern_rotary_options options = quern_default_rotary_options();
  options.depth = x.shape(-1);
  options.rotated_depth = 2 * cosines.shape(-1);
  options.pairing = Truth(interleaved, "interleaved") ? quern_rotary_pairing_interleaved
                                                      : quern_rotary_pairing_halves;
  const auto op = Create(quern_create_rotary, quern_delete_rotary, &options);
  Output y(out, quern_type_f32, x.shape(), {&x, &cosines, &sines}, Layout::kStrided, InPlace::kYes);
  if (!HasDenseHeads(y)) {
    y = Output(out, quern_type_f32, x.shape(), {&x, &cosines, &sines});
  }
  const int head_axis = x.ndim() > 2 ? -3 : -2;
  const size_t heads = x.ndim() > 2 ? x.shape(-3) : 1;
  const size_t batch = x.size() == 0 ? 0 : x.ndim() > 2 ? x.Batch(3) : 1;
  for (size_t i = 0; i < batch; i++) {
    const size_t table = cosines.Batch(2) == 1 ? 0 : i * cosines.shape(-2) * cosines.shape(-1);
    RunOnThreads(threads, quern_run_rotary, op.get(), x.shape(-2), heads, Item(x, i), x.stride(-2),
                 x.stride(head_axis), cosines.data<float>() + table, sines.data<float>() + table,
                 Item(y, i), y.stride(-2), y.stride(head_axis));
  }
  return y.Finish();
}

QUERN_HINTED_OBJECT(Tables, "tuple[quern.typing.Array, quern.typing.Array]");

Tables RotaryTables(const Integer& length, const Integer& depth, const Real& base,
                    const Integer& start) {
  const size_t rotated = Count(depth, "depth", 2);
  if (rotated % 2 != 0) {
    RefuseValue("depth", "even", std::to_string(rotated));
  }
  const Shape shape = {Count(length, "length"), rotated / 2};
  const size_t first = Count(start, "start");
  const double ratio = Number(base, "base", {1, DBL_MAX, "at least 1 and finite"});
  const Output cosines(nb::none(), quern_type_f32, shape, {});
  const Output sines(nb::none(), quern_type_f32, shape, {});
  Call(quern_fill_rotary_tables, shape[0], rotated, first, ratio, cosines.data<float>(),
       sines.data<float>());
  return nb::borrow<Tables>(nb::make_tuple(cosines.Finish(), sines.Finish()));
}

QUERN_BINDINGS(module) {
  module.def("softmax", Softmax, "x"_a, "axis"_a = -1, nb::kw_only(), OutArgument(),
             ThreadsArgument(),
             "exp(x) over its sum along an axis of a float32 array, without overflow.\n\n"
             "-inf masks an element. A row of only -inf, or with NaN or +inf, gives NaN.");
  module.def(
      "layer_norm", LayerNorm, "x"_a, OptionalArgument("weight"), OptionalArgument("bias"),
      "eps"_a = 1e-5, nb::kw_only(), OutArgument(), ThreadsArgument(),
      "(x - mean) / sqrt(variance + eps) * weight + bias, over the last axis of float32 x.\n\n"
      "Neither a large mean nor huge values cost accuracy.");
  module.def("rms_norm", RmsNorm, "x"_a, OptionalArgument("weight"), "eps"_a = 1e-6, nb::kw_only(),
             OutArgument(), ThreadsArgument(),
             "x / sqrt(mean(x * x) + eps) * weight, over the last axis of float32 x.\n\n"
             "Huge values cost no accuracy.");
  module.def(
      "rotary_embedding", Rotate, "x"_a, "cos"_a, "sin"_a, "interleaved"_a = false, nb::kw_only(),
      OutArgument(), ThreadsArgument(),
      "Turns the first 2 * pairs elements of each head of float32 [..., heads, length, depth].\n\n"
      "`cos` and `sin` are [length, pairs], or [..., length, pairs] for positions that differ "
      "over\n"
      "the batch. Element i pairs with i + pairs, as in Hugging Face's Llama, or if "
      "`interleaved`,\n"
      "2i with 2i + 1, as in GPT-J. x and `out` may be views with the heads and the length "
      "swapped.");
  module.def("rotary_tables", RotaryTables, "length"_a, "depth"_a, "base"_a = 10000.0,
             "start"_a = 0,
             "(cos, sin) of position * base ** (-2i / depth), each float32 [length, depth / 2].\n\n"
             "Positions count from `start`. The angles are computed in float64.");
}

}  // namespace
}  // namespace quern::python
