// Calls a probe from C++.
#ifndef QUERN_TEST_SIMD_OPERATION_H
#define QUERN_TEST_SIMD_OPERATION_H

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "test/simd/vocabulary.h"
#include "test/support/targets.h"

namespace quern::test {

struct Operation {
  // Aborts if the vocabulary lacks the name.
  Operation(const quern_vocabulary& of, const std::string& name) : vocabulary(of), lanes(of.lanes) {
    for (probe = of.probes; probe->name != nullptr; probe++) {
      if (probe->name == name) {
        return;
      }
    }
    std::fprintf(stderr, "%s has no %s\n", of.name, name.c_str());
    std::abort();
  }

  void operator()(const void* in, void* out, size_t n = 0) const { probe->run(in, out, n); }

  const quern_vocabulary& vocabulary;
  size_t lanes;
  const quern_probe* probe;
};

// The first ISA or extension that the vocabulary needs and cannot have here, or nullptr.
inline const char* FirstMissing(const quern_vocabulary& vocabulary) {
  return *std::find_if(std::begin(vocabulary.needs), std::end(vocabulary.needs),
                       [](const char* need) { return need == nullptr || !CanRun(need); });
}

}  // namespace quern::test

#endif
