// All that a binding needs. To add one, add python/src/<topic>.cc: it is found by a glob, and its
// names, docstrings and type stubs appear in `quern`.
//
//   Result Blur(const ArrayLike& image, const Word& edge, const Out& out, Threads threads) {
//     const Array x = Input(image, "image", {quern_type_u8, quern_type_f32}, 2, Layout::kRows);
//     quern_blur_options options = quern_default_blur_options();
//     options.border = Choice<quern_border>(edge, "edge", {{"zero", quern_border_zero}});
//     const auto op = Create(quern_create_blur, quern_delete_blur, &options);
//     Output y(out, x.type(), x.shape(), {&x}, Layout::kRows);
//     Run(threads, Ask(quern_get_blur_workspace_size, op.get(), x.shape(1), threads.count),
//         quern_run_blur, op.get(), x.shape(0), x.shape(1), x.data(), x.stride(0), y.data(),
//         y.stride(0));
//     return y.Finish();
//   }
//
//   QUERN_BINDINGS(module) {
//     module.def("blur", Blur, "image"_a, "edge"_a = "zero", nb::kw_only(), OutArgument(),
//                ThreadsArgument(), "The docstring.");
//   }
//
// A class keeps a Recipe, so that it pickles. Keep everything in an unnamed namespace within
// quern::python.
#ifndef QUERN_PYTHON_SUPPORT_BINDING_H
#define QUERN_PYTHON_SUPPORT_BINDING_H

#include "python/src/support/arguments.h"
#include "python/src/support/arrays.h"
#include "python/src/support/calls.h"

namespace quern::python {

using namespace nb::literals;

using Binder = void (*)(nb::module_&);
bool Register(Binder binder) noexcept;

inline auto OptionalArgument(const char* name) { return nb::arg(name).none() = nb::none(); }
inline auto OutArgument() { return OptionalArgument("out"); }
inline auto ThreadsArgument() { return "threads"_a = 1; }

// Binds name(x, *, out=None) to the kernel of an element-wise f32 family.
void BindUnary(nb::module_& module, const char* name, void (*ukernel)(size_t, const float*, float*),
               const char* docstring);

}  // namespace quern::python

// Opens the function that adds this file's names to the module.
#define QUERN_BINDINGS(module)                             \
  void Bind(nb::module_&);                                 \
  [[maybe_unused]] const bool registered = Register(Bind); \
  void Bind(nb::module_&(module))

#endif
