#ifndef QUERN_TEST_SUPPORT_BEST_CHOICE_H
#define QUERN_TEST_SUPPORT_BEST_CHOICE_H

#include <string>

namespace quern::test {

// Expects dispatch to have picked all that the CPU has, by the tests' own check, within these
// limits.
void ExpectBestChoice(const std::string& max_isa = "", const std::string& disabled = "");

}  // namespace quern::test

#endif
