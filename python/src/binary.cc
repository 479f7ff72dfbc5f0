#include "quern/binary.h"

#include "python/src/broadcast.h"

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
  const Broadcast shapes(a, b);
  const Output y = OutputRows(out, shapes.output, {&a, &b});
  RunOnThreads(threads, quern_run_binary, op, shapes.rank, shapes.a.data(), shapes.b.data(),
               a.data<float>(), RowStride(a), b.data<float>(), RowStride(b), y.data<float>(),
               RowStride(y));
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
