// What this CPU can run, by the tests' own check, so that a fault in dispatch cannot excuse itself.
#ifndef QUERN_TEST_SUPPORT_TARGETS_H
#define QUERN_TEST_SUPPORT_TARGETS_H

#include <string>
#include <vector>

#include "src/simd/isa.h"

namespace quern::test {

struct Target {
  enum Kind { kIsa, kExtension };

  std::string name;
  // The ISA that it adds to. Scalar has none.
  std::string base;
  Kind kind;
  // The build has it, and the CPU has what it adds.
  bool is_present;
};

// This architecture's ISAs, narrowest first, and then the extensions that this build has.
std::vector<Target> Targets();

// The names of those that can run, in the same order. The last two arguments stand for
// QUERN_MAX_ISA and QUERN_DISABLE_EXTENSIONS.
std::vector<std::string> Runnable(Target::Kind kind, const std::string& max_isa = "",
                                  const std::string& disabled = "");

// Whether the CPU and the environment allow an ISA or an extension.
bool CanRun(const std::string& name);

// An environment variable, or "".
std::string Variable(const char* name);

}  // namespace quern::test

#endif
