// Initialisation happens once in a process, so each case that needs it runs in a child of its own.
// A program that uses this must not initialise Quern in the parent.
#ifndef QUERN_TEST_SUPPORT_FRESH_PROCESS_H
#define QUERN_TEST_SUPPORT_FRESH_PROCESS_H

#include <functional>

namespace quern::test {

// NULL leaves a variable unset.
struct Environment {
  const char* max_isa = nullptr;
  const char* disabled_extensions = nullptr;
};

// Fails if the child fails, crashes or prints anything.
void InFreshProcess(const Environment& environment, const std::function<void()>& body);

}  // namespace quern::test

#endif
