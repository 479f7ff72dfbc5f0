// Plain arguments. Each is taken in any spelling that has one meaning, and is otherwise refused
// with an error that names it and says what was expected.
#ifndef QUERN_PYTHON_SUPPORT_ARGUMENTS_H
#define QUERN_PYTHON_SUPPORT_ARGUMENTS_H

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <cfloat>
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

// "0.5" or "1e-10", for messages.
std::string Describe(double number);

// 3, 3.0, or a NumPy scalar or an array that holds one of them.
QUERN_HINTED_OBJECT(Integer, "quern.typing.Integer");
int64_t WholeNumber(nb::handle value, const char* name, int64_t min, int64_t max);
inline size_t Count(nb::handle value, const char* name, int64_t min = 0, int64_t max = INT64_MAX) {
  return static_cast<size_t>(WholeNumber(value, name, min, max));
}

// True, False, 1 or 0, in the same spellings.
QUERN_HINTED_OBJECT(Flag, "quern.typing.Flag");
bool Truth(nb::handle value, const char* name);

struct Range {
  double min;
  double max;
  const char* words;
};
// Finite means as a float.
inline constexpr Range kFinite = {-FLT_MAX, FLT_MAX, "finite"};
inline constexpr Range kNotNegative = {0, FLT_MAX, "at least 0 and finite"};
inline constexpr Range kPositive = {FLT_TRUE_MIN, FLT_MAX, "above 0 and finite"};
inline constexpr Range kZeroToOne = {0, 1, "from 0 to 1"};
double InRange(double number, const char* name, const Range& range);

QUERN_HINTED_OBJECT(Real, "typing.SupportsFloat");
double Number(nb::handle value, const char* name);
inline double Number(nb::handle value, const char* name, const Range& range) {
  return InRange(Number(value, name), name, range);
}

// The items of a short sequence, or the value alone if it is no sequence.
std::vector<nb::object> Items(nb::handle value, const char* name);

// One whole number or a sequence of them, each from `min` to `limit`.
QUERN_HINTED_OBJECT(Integers, "quern.typing.Integers");
std::vector<size_t> CountList(nb::handle value, const char* name, int64_t min, int64_t limit);
// `count` of them, where one stands for all.
std::vector<size_t> Counts(nb::handle value, const char* name, size_t count, int64_t min,
                           int64_t limit);

// A string, in lower case.
QUERN_HINTED_OBJECT(Word, "str");
std::string LowerCase(nb::handle value, const char* name);

template <typename T>
using Choices = std::initializer_list<std::pair<const char*, T>>;

// The value that goes with a word.
template <typename T>
T Choice(nb::handle value, const char* name, Choices<T> choices) {
  const std::string given = LowerCase(value, name);
  for (const auto& [word, meaning] : choices) {
    if (given == word) {
      return meaning;
    }
  }
  std::vector<std::string> words;
  for (const auto& choice : choices) {
    words.push_back(std::string("'") + choice.first + "'");
  }
  RefuseValue(name, Alternatives(words), nb::repr(value).c_str());
}

}  // namespace quern::python

#endif
