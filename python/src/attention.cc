#include "quern/attention.h"

#include "python/src/support/binding.h"
#include "python/src/support/broadcast.h"

namespace quern::python {
namespace {

constexpr int kBatch = -4, kHeads = -3, kRows = -2, kColumns = -1;

quern_attention_strides StridesOf(const Array& array) {
  return {StepOf(array, kBatch), StepOf(array, kHeads), StepOf(array, kRows)};
}

void CheckShapes(const Array& q, const Array& k, const Array& v) {
  const size_t heads = ExtentOf(q, kHeads), key_heads = ExtentOf(k, kHeads);
  for (const auto& [name, array] : {std::pair("q", &q), std::pair("v", &v)}) {
    for (const size_t extent : {ExtentOf(*array, kHeads), array->shape(kColumns)}) {
      if (extent == 0 || extent > QUERN_MAX_ATTENTION_DIMENSION) {
        RefuseValue(name,
                    "of a shape whose heads and depth are from 1 to " +
                        std::to_string(QUERN_MAX_ATTENTION_DIMENSION),
                    Describe(array->shape()));
      }
    }
  }
  const bool shares_batch = ExtentOf(k, kBatch) == ExtentOf(q, kBatch) || ExtentOf(k, kBatch) == 1;
  if (k.ndim() != q.ndim() || !shares_batch || k.shape(kColumns) != q.shape(kColumns)) {
    RefuseValue("k", "of the rank, batch and depth of q's " + Describe(q.shape()),
                Describe(k.shape()));
  }
  if (key_heads == 0 || heads % key_heads != 0) {
    RefuseValue("k", "of a shape whose heads divide q's " + std::to_string(heads),
                Describe(k.shape()));
  }
  if (const Shape shape = k.WithTail(1, {v.shape(kColumns)}); v.shape() != shape) {
    RefuseValue("v", "of shape " + Describe(shape), Describe(v.shape()));
  }
}

Array ReadMask(const ArrayLike& mask, const Shape& scores) {
  Array given = BooleansOrFloats(mask, "mask", {1, scores.size()});
  for (int axis = -static_cast<int>(given.ndim()); axis < 0; axis++) {
    if (given.shape(axis) != 1 && given.shape(axis) != scores.end()[axis]) {
      RefuseValue("mask", "of a shape that broadcasts to " + Describe(scores),
                  Describe(given.shape()));
    }
  }
  return AsForwardRows(given.shape(kColumns) == scores.back() ? std::move(given)
                                                              : given.Stretch(scores.back()));
}

Result Attention(const ArrayLike& queries, const ArrayLike& keys, const ArrayLike& values,
                 const ArrayLike& mask, const Flag& causal, const Real& scale, const Out& out,
                 Threads threads) {
  const Rank rank = {2, 4};
  const Array q = AsForwardRows(Input(queries, "q", {quern_type_f32}, rank, Layout::kStrided));
  const Array k =
      AsForwardRows(Input(keys, "k", {quern_type_f32, quern_type_f16}, rank, Layout::kStrided));
  const Array v = AsForwardRows(Input(values, "v", {k.type()}, rank, Layout::kStrided));
  CheckShapes(q, k, v);
  const Array m = mask.is_none() ? Array() : ReadMask(mask, q.WithTail(1, {k.shape(kRows)}));

  quern_attention_options options = quern_default_attention_options();
  options.heads = ExtentOf(q, kHeads);
  options.key_heads = ExtentOf(k, kHeads);
  options.depth = q.shape(kColumns);
  options.value_depth = v.shape(kColumns);
  options.key_value_type = k.type();
  if (m) {
    options.mask =
        m.type() == quern_type_u8 ? quern_attention_mask_boolean : quern_attention_mask_additive;
  }
  options.causal = Truth(causal, "causal");
  if (!scale.is_none()) {
    options.scale = static_cast<float>(Number(scale, "scale", kFinite));
  }
  const auto op = Create(quern_create_attention, quern_delete_attention, &options);

  const Output y = ForwardRowsOutput(out, quern_type_f32, q.WithTail(1, {options.value_depth}),
                                     {&q, &k, &v, &m});
  const quern_attention_strides strides[] = {StridesOf(q), StridesOf(k), StridesOf(v), StridesOf(m),
                                             StridesOf(y)};
  Run(threads, Ask(quern_get_attention_workspace_size, op.get(), threads.count),
      quern_run_attention, op.get(), ExtentOf(q, kBatch), q.shape(kRows), k.shape(kRows),
      q.data<float>(), &strides[0], k.data(), &strides[1], v.data(), &strides[2], m.data(),
      &strides[3], y.data<float>(), &strides[4]);
  return y.Finish();
}

QUERN_BINDINGS(module) {
  module.def(
      "attention", Attention, "q"_a, "k"_a, "v"_a, OptionalArgument("mask"), "causal"_a = false,
      OptionalArgument("scale"), nb::kw_only(), OutArgument(), ThreadsArgument(),
      "softmax(scale * q @ k.T + mask) @ v, without ever storing the scores.\n\n"
      "Each is [batch, heads, length, depth], or lacks the first one or two axes. q is float32. k\n"
      "and v are both float32 or both float16, and may have a batch of 1 and fewer heads. Views\n"
      "are not copied, nor is `out`, while their last axis is contiguous.\n\n"
      "`mask` broadcasts to [batch, heads, queries, keys]: True attends, or a float is added.\n"
      "`causal` hides later keys, with the last query level with the last key. A query that\n"
      "attends to nothing gives zeros. `scale` is 1/sqrt(depth) by default.");
}

}  // namespace
}  // namespace quern::python
