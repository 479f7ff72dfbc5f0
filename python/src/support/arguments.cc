#include "python/src/support/arguments.h"

#include <algorithm>
#include <cmath>

namespace quern::python {
namespace {

std::string Complaint(const char* name, const std::string& expected, const std::string& actual) {
  return std::string(name) + " must be " + expected + ", not " + actual;
}

// As a Python float, which is exact up to 2^53: beyond any size that could be run.
double AsDouble(nb::handle value, const char* name, const char* expected) {
  try {
    const bool is_plain = PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr());
    const nb::object scalar =
        !is_plain && nb::hasattr(value, "item") ? value.attr("item")() : nb::borrow(value);
    const double number = PyFloat_AsDouble(scalar.ptr());
    if (number == -1 && PyErr_Occurred() != nullptr) {
      throw nb::python_error();
    }
    return number;
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) {
      throw;
    }
  }
  RefuseType(name, expected, nb::repr(value).c_str());
}

double AsWhole(nb::handle value, const char* name) {
  const double number = AsDouble(value, name, "a whole number");
  if (number != std::trunc(number) || std::isinf(number)) {
    RefuseValue(name, "a whole number", nb::str(value).c_str());
  }
  return number;
}

int64_t Saturate(double whole) {
  return whole >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(std::max(whole, -0x1p63));
}

}  // namespace

void RefuseValue(const char* name, const std::string& expected, const std::string& actual) {
  throw nb::value_error(Complaint(name, expected, actual).c_str());
}

void RefuseType(const char* name, const std::string& expected, const std::string& actual) {
  throw nb::type_error(Complaint(name, expected, actual).c_str());
}

std::string Alternatives(const std::vector<std::string>& words) {
  std::string text;
  for (size_t i = 0; i < words.size(); i++) {
    if (i != 0) {
      text += i + 1 == words.size() ? " or " : ", ";
    }
    text += words[i];
  }
  return text;
}

std::string Describe(double number) { return nb::str("{:.7g}").format(number).c_str(); }

int64_t WholeNumber(nb::handle value, const char* name, int64_t min, int64_t max) {
  const int64_t number = Saturate(AsWhole(value, name));
  if (number < min || number > max) {
    RefuseValue(name,
                max == INT64_MAX ? "at least " + std::to_string(min)
                                 : "from " + std::to_string(min) + " to " + std::to_string(max),
                nb::str(value).c_str());
  }
  return number;
}

bool Truth(nb::handle value, const char* name) {
  const double number = AsDouble(value, name, "True or False");
  if (number != 0 && number != 1) {
    RefuseValue(name, "True or False", nb::str(value).c_str());
  }
  return number == 1;
}

double InRange(double number, const char* name, const Range& range) {
  if (!(number >= range.min && number <= range.max)) {
    RefuseValue(name, range.words, Describe(number));
  }
  return number;
}

double Number(nb::handle value, const char* name) { return AsDouble(value, name, "a number"); }

std::vector<nb::object> Items(nb::handle value, const char* name) {
  const bool is_sequence = PySequence_Check(value.ptr()) != 0 && !nb::isinstance<nb::str>(value);
  const Py_ssize_t length = is_sequence ? PySequence_Size(value.ptr()) : -1;
  if (length < 0) {
    // A 0-D array is a sequence without a length.
    PyErr_Clear();
    return {nb::borrow(value)};
  }
  if (length > 64) {
    RefuseValue(name, "a few numbers", std::to_string(length) + " of them");
  }
  std::vector<nb::object> items;
  for (const nb::handle item : value) {
    items.push_back(nb::borrow(item));
  }
  return items;
}

std::vector<size_t> CountList(nb::handle value, const char* name, int64_t min, int64_t limit) {
  std::vector<size_t> counts;
  for (const nb::object& item : Items(value, name)) {
    const int64_t number = Saturate(AsWhole(item, name));
    if (number < min || number > limit) {
      RefuseValue(name,
                  min == 0 ? "from 0 to " + std::to_string(limit)
                           : "at least " + std::to_string(min) + " and within the limit of " +
                                 std::to_string(limit),
                  nb::str(item).c_str());
    }
    counts.push_back(static_cast<size_t>(number));
  }
  return counts;
}

std::vector<size_t> Counts(nb::handle value, const char* name, size_t count, int64_t min,
                           int64_t limit) {
  std::vector<size_t> counts = CountList(value, name, min, limit);
  if (counts.size() != 1 && counts.size() != count) {
    RefuseValue(name, "an int or " + std::to_string(count) + " of them", nb::repr(value).c_str());
  }
  counts.resize(count, counts[0]);
  return counts;
}

std::string LowerCase(nb::handle value, const char* name) {
  if (!nb::isinstance<nb::str>(value)) {
    RefuseType(name, "a string", nb::repr(value).c_str());
  }
  std::string word;
  if (!nb::try_cast(value, word)) {
    RefuseValue(name, "valid text", nb::repr(value).c_str());
  }
  for (char& letter : word) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return word;
}

}  // namespace quern::python
