// One ISA's vocabulary, as functions that code for any other ISA can call.
#ifndef QUERN_TEST_SIMD_VOCABULARY_H
#define QUERN_TEST_SIMD_VOCABULARY_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Runs one operation. operations.h says what each takes from `in` and `n`, and leaves in `out`.
struct quern_probe {
  const char* name;
  void (*run)(const void* in, void* out, size_t n);
};

struct quern_vocabulary {
  const char* name;
  // The ISA and its extension, if any, and then NULL.
  const char* needs[3];
  size_t lanes;
  bool is_fused;
  // The last has no name.
  const struct quern_probe* probes;
};

// Those that this build has: scalar first, and NULL last.
extern const struct quern_vocabulary* const quern_vocabularies[];

#ifdef __cplusplus
}
#endif

#endif
