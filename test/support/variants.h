// Finds the variant that a generated case tests.
#ifndef QUERN_TEST_SUPPORT_VARIANTS_H
#define QUERN_TEST_SUPPORT_VARIANTS_H

#include <gtest/gtest.h>

#include <cstring>

#include "src/simd/isa.h"

namespace quern::test {

// Skips the test if the CPU or the environment rules out one of `needs`, an ISA and its extensions.
// Otherwise the variant should have been listed, and the test fails.
void ReportMissingVariant(const char* name, const char* needs);

template <typename Config>
const Config* FindVariant(const Config* (*list)(size_t), const char* name, const char* needs) {
  for (size_t i = 0; list(i) != nullptr; i++) {
    if (std::strcmp(list(i)->name, name) == 0) {
      return list(i);
    }
  }
  ReportMissingVariant(name, needs);
  return nullptr;
}

}  // namespace quern::test

// Declares `config`.
#define QUERN_CONFIG_OR_SKIP(family, name, needs)                              \
  const auto* config = FindVariant(quern_list_##family##_config, name, needs); \
  if (config == nullptr)                                                       \
  return

#endif
