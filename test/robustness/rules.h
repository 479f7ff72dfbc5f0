// How a trial holds the library to its rules.
#ifndef QUERN_TEST_ROBUSTNESS_RULES_H
#define QUERN_TEST_ROBUSTNESS_RULES_H

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace quern::test {

// What an output holds before a call.
constexpr uint8_t kUnwritten = 0xA5;

inline void Require(bool condition, const char* rule) {
  if (!condition) {
    std::fprintf(stderr, "Broken rule: %s\n", rule);
    std::abort();
  }
}

}  // namespace quern::test

#endif
