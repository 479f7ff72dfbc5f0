// What every layer's kernel does to a sum as it stores it:
//
//   output = clamp(activation(sum + bias + addend), min, max)
//
// NaN stays NaN. templates/epilogue.j2 is the code.
#ifndef QUERN_UKERNELS_EPILOGUE_H
#define QUERN_UKERNELS_EPILOGUE_H

#include <math.h>
#include <string.h>

#include "quern/activation.h"
#include "quern/int8.h"

struct quern_epilogue {
  // One value for each of the layer's channels, or NULL.
  const void* bias;
  // Which of the layer's channels the kernel's first is.
  size_t channel;
  // Of the output's type, from the kernel's first output on, or NULL. It may be the output.
  const void* addend;
  enum quern_activation activation;
  float min, max;
  // int8 outputs have these in place of the first four, and bounds that lack the zero point. Their
  // bias is packed with their scales: see requantize.h.
  int32_t zero_point;
  enum quern_int8_rounding rounding;
};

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
