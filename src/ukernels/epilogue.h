// What every layer's kernel does to a sum as it stores it. quern/activation.h has the formula, with
// the addend as its residual, and templates/epilogue.j2 is the code.
#ifndef QUERN_UKERNELS_EPILOGUE_H
#define QUERN_UKERNELS_EPILOGUE_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "quern/activation.h"
#include "quern/int8.h"

// Bare f32 sums of evenly spaced pixels, for the kernel's channels from `first` up to `end`. Steps
// are in bytes.
struct quern_sums {
  size_t pixels, first, end;
  // Of the channel `first`. They may lie in the output, unless the addend does.
  const float* sums;
  size_t sums_step;
  // The first pixel's channel 0, and its offset in the epilogue's addend.
  void* output;
  size_t output_step, addend, addend_step;
};

struct quern_epilogue;
typedef void (*quern_activate_fn)(const struct quern_epilogue* epilogue,
                                  const struct quern_sums* block);

struct quern_epilogue {
  // One value for each of the layer's channels, or NULL.
  const void* bias;
  // Which of the layer's channels the kernel's first is.
  size_t channel;
  // Of the output's type, from the kernel's first output on, or NULL. It may be the output.
  const void* addend;
  float min, max;
  enum quern_activation activation;
  // Whether the addend comes after the clamp.
  bool addend_last;
  // The activation's parameters. Only PReLU has `slopes`, which are laid out as the bias is.
  float slope, offset;
  const float* slopes;
  // The kernel of f32_activation, for an epilogue that needs it.
  quern_activate_fn activate;
  // int8 outputs have only these, and bounds that lack the zero point. Their bias is packed with
  // their scales: see requantize.h.
  int32_t zero_point;
  enum quern_int8_rounding rounding;
};

static inline bool quern_clamps(const struct quern_epilogue* epilogue) {
  return epilogue->min != -INFINITY || epilogue->max != INFINITY;
}

// Then the output cannot hold partial sums: it may also be the addend, which is still to be read.
static inline bool quern_adds_last(const struct quern_epilogue* epilogue) {
  return epilogue->addend_last && epilogue->addend;
}

// Whether it takes more than a tile does in its registers: the bias, an addend and then the clamp.
static inline bool quern_needs_activate(const struct quern_epilogue* epilogue) {
  return epilogue->activation != quern_activation_none || quern_adds_last(epilogue);
}

// Stores the sums as they are.
static inline struct quern_epilogue quern_no_epilogue(void) {
  struct quern_epilogue none;
  memset(&none, 0, sizeof none);
  none.min = -INFINITY;
  none.max = INFINITY;
  return none;
}

// For the outputs that start `channels` channels later, whose addend is `offset` bytes further on.
static inline void quern_advance_epilogue(struct quern_epilogue* epilogue, size_t channels,
                                          size_t offset) {
  epilogue->channel += channels;
  if (epilogue->addend) {
    epilogue->addend = (const char*)epilogue->addend + offset;
  }
}

#endif
