// Loops that do nothing but multiply and add, or move memory, for `python -m quern bench`.
#ifndef QUERN_PYTHON_PEAKS_PEAKS_H
#define QUERN_PYTHON_PEAKS_PEAKS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  // A cache line.
  quern_peak_line_words = 16,
  // What the arithmetic loops read and write, so that no compiler can leave them out.
  quern_peak_state_words = 32 * quern_peak_line_words,
};

struct quern_peak_loops {
  const char* isa;
  // Up to a NULL.
  const char* const* extensions;
  // Each gives the count of its multiply-adds.
  uint64_t (*f32)(size_t turns, float* state);
  uint64_t (*int8)(size_t turns, uint32_t* state);
  // These go through `streams` runs of `lines` lines at once. The first gives the words' XOR.
  uint32_t (*read)(size_t streams, size_t lines, const uint32_t* input);
  void (*copy)(size_t streams, size_t lines, const uint32_t* input, uint32_t* output);
};

// All that this build has, up to a NULL.
extern const struct quern_peak_loops* const quern_all_peak_loops[];

#ifdef __cplusplus
}
#endif

#endif
