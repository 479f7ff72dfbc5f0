#include "python/src/support/arguments.h"

namespace quern::python {
namespace {

std::string Complaint(const char* name, const std::string& expected, const std::string& actual) {
  return std::string(name) + " must be " + expected + ", not " + actual;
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

size_t Count(int64_t value, const char* name, int64_t min, int64_t max) {
  if (value < min || value > max) {
    RefuseValue(name,
                max == INT64_MAX ? "at least " + std::to_string(min)
                                 : "from " + std::to_string(min) + " to " + std::to_string(max),
                std::to_string(value));
  }
  return static_cast<size_t>(value);
}

std::vector<size_t> Counts(nb::handle value, const char* name, size_t count, int64_t min) {
  const auto expected = [&] { return "an int or " + std::to_string(count) + " of them"; };
  std::vector<size_t> counts;
  const auto append = [&](nb::handle item) {
    int64_t number = 0;
    if (!nb::try_cast(item, number)) {
      RefuseType(name, expected(), nb::repr(value).c_str());
    }
    counts.push_back(Count(number, name, min));
  };
  if (PySequence_Check(value.ptr()) == 0) {
    append(value);
    counts.resize(count, counts[0]);
    return counts;
  }
  for (nb::handle item : value) {
    append(item);
  }
  if (counts.size() != count) {
    RefuseValue(name, expected(), nb::repr(value).c_str());
  }
  return counts;
}

}  // namespace quern::python
