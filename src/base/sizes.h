// Size arithmetic. Products and sums saturate, so a chain of them needs one check at its end.
#ifndef QUERN_BASE_SIZES_H
#define QUERN_BASE_SIZES_H

#include <stdbool.h>

#include "quern/base.h"

static inline size_t size_mul(size_t a, size_t b) {
  size_t product;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t size_mul3(size_t a, size_t b, size_t c) { return size_mul(size_mul(a, b), c); }

static inline size_t size_add(size_t a, size_t b) {
  size_t sum;
  return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

static inline size_t size_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t size_max(size_t a, size_t b) { return a > b ? a : b; }
// a − b, or 0 if b is larger.
static inline size_t size_sub(size_t a, size_t b) { return a > b ? a - b : 0; }
static inline size_t size_divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }
static inline size_t size_round_up(size_t a, size_t b) { return size_mul(size_divide_up(a, b), b); }
// The size of each of the fewest even parts of `size` that are at most `most`. `size` is not 0.
static inline size_t size_even_part(size_t size, size_t most) {
  return size_divide_up(size, size_divide_up(size, size_max(most, 1)));
}

// Whether `count` elements stay within QUERN_MAX_BUFFER_SIZE.
static inline bool size_fits(size_t count, size_t element_size) {
  return size_mul(count, element_size) <= QUERN_MAX_BUFFER_SIZE;
}

// 0 for a value that names no type.
static inline size_t size_of_type(enum quern_type type) {
  switch (type) {
    case quern_type_u8:
    case quern_type_i8:
      return 1;
    case quern_type_u16:
    case quern_type_i16:
    case quern_type_f16:
    case quern_type_bf16:
      return 2;
    case quern_type_u32:
    case quern_type_i32:
    case quern_type_f32:
      return 4;
  }
  return 0;
}

#endif
