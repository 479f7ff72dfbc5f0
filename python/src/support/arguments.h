// Checks of plain arguments, which raise an error that says what was expected.
#ifndef QUERN_PYTHON_SUPPORT_ARGUMENTS_H
#define QUERN_PYTHON_SUPPORT_ARGUMENTS_H

#include <nanobind/nanobind.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

// Declares a type that takes any Python object, and that the stubs spell as `hint`.
#define QUERN_HINTED_OBJECT(Type, hint)                \
  class Type : public nb::object {                     \
    NB_OBJECT_DEFAULT(Type, object, hint, IsAnyObject) \
  }

namespace quern::python {

namespace nb = nanobind;

inline bool IsAnyObject(nb::handle /*object*/) { return true; }

// ValueError or TypeError: "<name> must be <expected>, not <actual>".
[[noreturn]] void RefuseValue(const char* name, const std::string& expected,
                              const std::string& actual);
[[noreturn]] void RefuseType(const char* name, const std::string& expected,
                             const std::string& actual);

// "a, b or c".
std::string Alternatives(const std::vector<std::string>& words);

// Take integers as int64_t and pass them through this, so that a negative one is a ValueError.
size_t Count(int64_t value, const char* name, int64_t min = 0, int64_t max = INT64_MAX);

// An int, repeated `count` times, or a sequence of `count` of them.
QUERN_HINTED_OBJECT(IntOrInts, "int | collections.abc.Sequence[int]");
std::vector<size_t> Counts(nb::handle value, const char* name, size_t count, int64_t min = 0);

// The value that goes with a string.
template <typename T>
T Choice(const std::string& value, const char* name,
         std::initializer_list<std::pair<const char*, T>> choices) {
  for (const auto& [word, meaning] : choices) {
    if (value == word) {
      return meaning;
    }
  }
  std::vector<std::string> words;
  for (const auto& choice : choices) {
    words.push_back(std::string("'") + choice.first + "'");
  }
  RefuseValue(name, Alternatives(words), "'" + value + "'");
}

}  // namespace quern::python

#endif
