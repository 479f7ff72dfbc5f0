#include "quern/gemm.h"

#include "python/src/support/binding.h"

namespace quern::python {
namespace {

// A matrix as C takes it.
struct Operand {
  Array stored;
  bool transposed;
};

// One that lies by columns, as W.T does, is the transpose of one that lies by rows.
Operand ByRows(Array matrix, bool transpose) {
  if (!matrix.Has(Layout::kRows)) {
    Array flipped = matrix.MoveAxis(0, 1);
    if (flipped.Has(Layout::kRows)) {
      return {std::move(flipped), !transpose};
    }
  }
  return {std::move(matrix).As(Layout::kRows), transpose};
}

Result Gemm(const ArrayLike& left, const ArrayLike& right, const Flag& transpose_left,
            const Flag& transpose_right, const Flag& accumulate, const Out& out, Threads threads) {
  Array given_a = Input(left, "a", {quern_type_f32}, 2, Layout::kStrided);
  Array given_b = Input(right, "b", {quern_type_f32}, 2, Layout::kStrided);
  const bool transpose_a = Truth(transpose_left, "transpose_a");
  const bool transpose_b = Truth(transpose_right, "transpose_b");
  const size_t m = given_a.shape(transpose_a ? 1 : 0);
  const size_t k = given_a.shape(transpose_a ? 0 : 1);
  const size_t n = given_b.shape(transpose_b ? 0 : 1);
  if (given_b.shape(transpose_b ? 1 : 0) != k) {
    RefuseValue("b", "of shape " + Describe(transpose_b ? Shape{n, k} : Shape{k, n}),
                Describe(given_b.shape()));
  }
  quern_gemm_options options = quern_default_gemm_options();
  options.accumulate = Truth(accumulate, "accumulate");
  if (options.accumulate && out.is_none()) {
    RefuseValue("out", "the array that accumulate=True adds to", "None");
  }
  const Operand a = ByRows(std::move(given_a), transpose_a);
  const Operand b = ByRows(std::move(given_b), transpose_b);
  options.transpose_a = a.transposed;
  options.transpose_b = b.transposed;
  const auto op = Create(quern_create_gemm, quern_delete_gemm, &options);
  const Output c(out, quern_type_f32, {m, n}, {&a.stored, &b.stored}, Layout::kRows);
  if (options.accumulate) {
    c.Load();
  }
  Run(threads, Ask(quern_get_gemm_workspace_size, op.get(), m, n, k, threads.count), quern_run_gemm,
      op.get(), m, n, k, a.stored.data<float>(), a.stored.stride(0), b.stored.data<float>(),
      b.stored.stride(0), c.data<float>(), c.stride(0));
  return c.Finish();
}

QUERN_BINDINGS(module) {
  module.def("gemm", Gemm, "a"_a, "b"_a, nb::kw_only(), "transpose_a"_a = false,
             "transpose_b"_a = false, "accumulate"_a = false, OutArgument(), ThreadsArgument(),
             "The product of two float32 matrices. For a constant b, FullyConnected is faster.\n\n"
             "A view such as b.T is not copied. With `accumulate`, the product is added to `out`.");
}

}  // namespace
}  // namespace quern::python
