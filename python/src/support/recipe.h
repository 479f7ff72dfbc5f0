#ifndef QUERN_PYTHON_SUPPORT_RECIPE_H
#define QUERN_PYTHON_SUPPORT_RECIPE_H

#include "python/src/support/arrays.h"

namespace quern::python {

// The keyword arguments that make an operator again, as plain values that nobody can change. They
// are what its pickle stores: see quern/_pickling.py. A class gives them from Arguments().
class Recipe {
 public:
  // Each of these reads an argument into a field, and keeps it. None changes nothing.
  template <typename T>
  void SetCount(T& field, nb::handle value, const char* name, int64_t min,
                int64_t max = INT64_MAX) {
    if (!value.is_none()) {
      arguments_[name] = field = static_cast<T>(Count(value, name, min, max));
    }
  }
  template <typename T, typename... OptionalRange>
  void SetNumber(T& field, nb::handle value, const char* name, const OptionalRange&... range) {
    if (!value.is_none()) {
      arguments_[name] = field = static_cast<T>(Number(value, name, range...));
    }
  }
  void SetFlag(bool& field, nb::handle value, const char* name) {
    if (!value.is_none()) {
      arguments_[name] = field = Truth(value, name);
    }
  }
  template <typename T>
  void SetChoice(T& field, nb::handle value, const char* name, Choices<T> choices) {
    if (!value.is_none()) {
      field = Choice(value, name, choices);
      arguments_[name] = LowerCase(value, name);
    }
  }

  // Numbers, strings and tuples of them.
  template <typename T>
  void Keep(const char* name, const T& value) {
    arguments_[name] = value;
  }
  void KeepCounts(const char* name, const Shape& counts) { arguments_[name] = AsTuple(counts); }

  // Keeps a copy of a contiguous array, and returns its elements, which last as long as any copy of
  // the recipe. An absent array gives null.
  template <typename T = void>
  const T* KeepArray(const char* name, const Array& array) {
    if (!array) {
      return nullptr;
    }
    const nb::bytes data(array.data(), array.bytes());
    arguments_[name] = StoredArray(array.type(), array.shape(), data);
    return static_cast<const T*>(data.data());
  }

  static nb::dict StoredArray(quern_type type, const Shape& shape, const nb::bytes& data) {
    nb::dict stored;
    stored["dtype"] = NameOf(type);
    stored["shape"] = AsTuple(shape);
    stored["data"] = data;
    return stored;
  }

  nb::dict Arguments() const { return nb::borrow<nb::dict>(arguments_.attr("copy")()); }

 private:
  static nb::tuple AsTuple(const Shape& counts) {
    nb::list list;
    for (const size_t count : counts) {
      list.append(count);
    }
    return nb::tuple(list);
  }

  nb::dict arguments_;
};

// A class that pickles.
template <typename Class>
nb::class_<Class> BindOperator(nb::module_& module, const char* name, const char* docstring) {
  return nb::class_<Class>(module, name, docstring).def("_arguments", &Class::Arguments);
}

}  // namespace quern::python

#endif
