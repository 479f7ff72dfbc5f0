#include "quern/binary.h"

#include "python/src/strided-rows.h"

namespace quern::python {
namespace {

// As in NumPy, a Python number takes the array's type.
Array Read(nb::handle value, const char* name) {
  if (PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr())) {
    return Floats(nb::float_(Number(value, name)), name);
  }
  return InputRows(value, name);
}

Result Combine(const quern_binary* op, const ArrayLike& first, const ArrayLike& second,
               const Out& out, Threads threads) {
  const Array a = Read(first, "a");
  const Array b = Read(second, "b");
  Shape shape(std::max(a.ndim(), b.ndim()));
  const size_t rank = std::max<size_t>(shape.size(), 1);
  const Shape a_shape = WithRank(a.shape(), rank);
  const Shape b_shape = WithRank(b.shape(), rank);
  for (size_t i = 0; i < shape.size(); i++) {
    shape[i] = a_shape[i] == 1 ? b_shape[i] : a_shape[i];
    if (b_shape[i] != 1 && b_shape[i] != shape[i]) {
      RefuseValue("a and b", "of shapes that broadcast",
                  Describe(a.shape()) + " and " + Describe(b.shape()));
    }
  }
  const Output y = OutputRows(out, shape, {&a, &b});
  RunOnThreads(threads, quern_run_binary, op, rank, a_shape.data(), b_shape.data(), a.data<float>(),
               RowStride(a), b.data<float>(), RowStride(b), y.data<float>(), RowStride(y));
  return y.Finish();
}

QUERN_BINDINGS(module) {
  const auto bind = [&](const char* name, quern_binary_operation operation,
                        const std::string& sign) {
    quern_binary_options options = quern_default_binary_options();
    options.operation = operation;
    const auto op = Create(quern_create_binary, quern_delete_binary, &options);
    const auto function = [=](const ArrayLike& a, const ArrayLike& b, const Out& out,
                              Threads threads) { return Combine(op.get(), a, b, out, threads); };
    const std::string docstring =
        "a " + sign +
        " b, for float32 arrays or Python numbers, with NumPy's broadcasting and bits.";
    module.def(name, function, "a"_a, "b"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
               docstring.c_str());
  };
  bind("add", quern_binary_operation_add, "+");
  bind("subtract", quern_binary_operation_subtract, "-");
  bind("multiply", quern_binary_operation_multiply, "*");
  bind("divide", quern_binary_operation_divide, "/");
}

}  // namespace
}  // namespace quern::python
