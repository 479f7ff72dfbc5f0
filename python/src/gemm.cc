#include "quern/gemm.h"

#include <algorithm>
#include <array>

#include "python/src/support/binding.h"
#include "python/src/support/broadcast.h"

namespace quern::python {
namespace {

// Matrices as C takes them.
struct Operand {
  Array stored;
  bool transposed;
};

bool LiesByRows(const Array& matrices) {
  return HasForwardRows(matrices) && static_cast<size_t>(matrices.stride(-2)) >= matrices.shape(-1);
}

// One that lies by columns, as W.T does, is the transpose of one that lies by rows.
Operand ByRows(Array matrices, bool transpose) {
  if (LiesByRows(matrices)) {
    return {std::move(matrices), transpose};
  }
  Array flipped = matrices.MoveAxis(-2, -1);
  if (LiesByRows(flipped)) {
    return {std::move(flipped), !transpose};
  }
  return {std::move(matrices).As(Layout::kContiguous), transpose};
}

Shape ProductShape(const Array& a, const Array& b, size_t m, size_t n) {
  Shape shape = (a.ndim() >= b.ndim() ? a : b).WithTail(2, {m, n});
  for (int axis = -static_cast<int>(shape.size()); axis < -2; axis++) {
    const size_t left = ExtentOf(a, axis), right = ExtentOf(b, axis);
    if (left != right && left != 1 && right != 1) {
      RefuseValue("b", "of a batch that broadcasts with a's " + Describe(a.WithTail(2, {})),
                  Describe(b.WithTail(2, {})));
    }
    shape.end()[axis] = left == 1 ? right : left;
  }
  return shape;
}

// One axis of the batch, with its steps in a, b and c.
struct Axis {
  size_t count = 1;
  std::array<size_t, 3> steps = {};
};

// Joins the axes that follow on in all three, and puts the longest first.
std::vector<Axis> BatchAxes(const Array& a, const Array& b, const Array& c) {
  std::vector<Axis> axes(1);
  for (int i = -3; i >= -static_cast<int>(c.ndim()); i--) {
    const Axis axis = {c.shape(i), {StepOf(a, i), StepOf(b, i), StepOf(c, i)}};
    Axis& last = axes.back();
    const auto follows = [&](size_t inner, size_t outer) { return inner * last.count == outer; };
    if (std::equal(last.steps.begin(), last.steps.end(), axis.steps.begin(), follows)) {
      last.count *= axis.count;
    } else if (axis.count != 1) {
      axes.push_back(axis);
    }
  }
  const auto shorter = [](const Axis& x, const Axis& y) { return x.count < y.count; };
  std::iter_swap(axes.begin(), std::max_element(axes.begin(), axes.end(), shorter));
  return axes;
}

// C takes the longest axis of the batch, once for each place along the others.
void MultiplyBatch(const quern_gemm* op, size_t k, const Array& a, const Array& b, const Array& c,
                   Threads threads) {
  const size_t m = c.shape(-2), n = c.shape(-1);
  const size_t workspace_size = Ask(quern_get_gemm_workspace_size, op, m, n, k, threads.count);
  if (c.ndim() == 2) {
    Run(threads, workspace_size, quern_run_gemm, op, m, n, k, a.data<float>(), a.stride(0),
        b.data<float>(), b.stride(0), c.data<float>(), c.stride(0));
    return;
  }
  const std::vector<Axis> axes = BatchAxes(a, b, c);
  const Axis& inner = axes.front();
  const size_t places = c.size() == 0 ? 0 : c.Batch(2) / inner.count;
  for (size_t place = 0; place < places; place++) {
    std::array<size_t, 3> at = {};
    for (size_t i = 1, rest = place; i < axes.size(); rest /= axes[i++].count) {
      for (size_t t = k == 0 ? 2 : 0; t < at.size(); t++) {
        at[t] += rest % axes[i].count * axes[i].steps[t];
      }
    }
    Run(threads, workspace_size, quern_run_gemm_batch, op, inner.count, m, n, k,
        a.data<float>() + at[0], inner.steps[0], a.stride(-2), b.data<float>() + at[1],
        inner.steps[1], b.stride(-2), c.data<float>() + at[2], inner.steps[2], c.stride(-2));
  }
}

Result Gemm(const ArrayLike& left, const ArrayLike& right, const Flag& transpose_left,
            const Flag& transpose_right, const Flag& accumulate, const Out& out, Threads threads) {
  Array given_a = Input(left, "a", {quern_type_f32}, AtLeast(2), Layout::kStrided);
  Array given_b = Input(right, "b", {quern_type_f32}, AtLeast(2), Layout::kStrided);
  const bool transpose_a = Truth(transpose_left, "transpose_a");
  const bool transpose_b = Truth(transpose_right, "transpose_b");
  const size_t m = given_a.shape(transpose_a ? -1 : -2);
  const size_t k = given_a.shape(transpose_a ? -2 : -1);
  const size_t n = given_b.shape(transpose_b ? -2 : -1);
  if (given_b.shape(transpose_b ? -1 : -2) != k) {
    const Shape shape = given_b.WithTail(2, {transpose_b ? n : k, transpose_b ? k : n});
    RefuseValue("b", "of shape " + Describe(shape), Describe(given_b.shape()));
  }
  const Shape shape = ProductShape(given_a, given_b, m, n);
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
  const Output c = ForwardRowsOutput(out, quern_type_f32, shape, {&a.stored, &b.stored});
  if (options.accumulate) {
    c.Load();
  }
  MultiplyBatch(op.get(), k, a.stored, b.stored, c, threads);
  return c.Finish();
}

QUERN_BINDINGS(module) {
  module.def("gemm", Gemm, "a"_a, "b"_a, nb::kw_only(), "transpose_a"_a = false,
             "transpose_b"_a = false, "accumulate"_a = false, OutArgument(), ThreadsArgument(),
             "The product of two float32 matrices. For a constant b, FullyConnected is faster.\n\n"
             "Axes before the last two are a batch, which broadcasts as in numpy.matmul.\n"
             "A view such as b.T is not copied. With `accumulate`, the product is added to `out`.");
}

}  // namespace
}  // namespace quern::python
