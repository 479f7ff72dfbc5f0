#include "python/src/support/tensors.h"

namespace quern::python {
namespace {

// What a PyTorch tensor may carry beside its memory. DLPack has no place for these, and PyTorch
// exports a tensor with the negative bit without complaint.
struct Mark {
  const char* attribute;
  const char* remover;
  const char* description;
};

constexpr Mark kMarks[] = {
    {"requires_grad", "detach", "one that requires grad"},
    {"is_conj", "resolve_conj", "one with the conjugate bit set"},
    {"is_neg", "resolve_neg", "one with the negative bit set"},
};

bool Carries(nb::handle tensor, const Mark& mark) {
  const nb::object value = nb::getattr(tensor, mark.attribute, nb::none());
  return (PyCallable_Check(value.ptr()) != 0 ? value() : value).ptr() == Py_True;
}

}  // namespace

nb::object PlainTensor(nb::handle tensor, const char* name, Access access) {
  nb::object plain = nb::borrow(tensor);
  for (const Mark& mark : kMarks) {
    if (!Carries(plain, mark)) {
      continue;
    }
    if (access == Access::kWrite || !nb::hasattr(plain, mark.remover)) {
      RefuseValue(name, "a plain tensor",
                  std::string(mark.description) + ": use " + name + "." + mark.remover + "()");
    }
    plain = plain.attr(mark.remover)();
  }
  return plain;
}

nb::object ExportTensor(nb::handle tensor) {
  const nb::object method = tensor.attr("__dlpack__");
  try {
    return method(nb::arg("max_version") = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    // A producer from before DLPack 1.0.
    if (!error.matches(PyExc_TypeError) && !error.matches(PyExc_BufferError)) {
      throw;
    }
  }
  return method();
}

}  // namespace quern::python
