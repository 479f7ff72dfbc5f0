/* Rotary position embedding. Pair i of each head, (a, b), turns by its token's angle i:
 *
 *   (a·cos − b·sin, b·cos + a·sin)
 *
 * Each result is within 2^−23 of the sum of its two terms' magnitudes, plus 2^−149. What is not
 * finite spoils its own pair alone. The caller gives the cosines and sines, so any scaling of the
 * frequencies or order of the positions will do. */
#ifndef QUERN_ROTARY_H
#define QUERN_ROTARY_H

#include <string.h>

#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

/* Turns the first 2·pairs elements of `heads` heads, all by the same angles. A stride leads from
 * one head to the next. The output may be the input, with the same stride. */
typedef void (*quern_f32_rotary_ukernel_fn)(size_t heads, size_t pairs, const float* input,
                                            size_t input_stride, const float* cosines,
                                            const float* sines, float* output,
                                            size_t output_stride);
struct quern_f32_rotary_config {
  const char* name;
  quern_f32_rotary_ukernel_fn halves;
  quern_f32_rotary_ukernel_fn interleaved;
};
QUERN_API const struct quern_f32_rotary_config* quern_get_f32_rotary_config(void);
QUERN_API const struct quern_f32_rotary_config* quern_list_f32_rotary_config(size_t index);

enum quern_rotary_pairing {
  /* Elements i and i + rotated_depth/2: GPT-NeoX, and Llama as Hugging Face stores it. */
  quern_rotary_pairing_halves = 0,
  /* Elements 2i and 2i + 1: GPT-J, and Llama as GGUF stores it. */
  quern_rotary_pairing_interleaved = 1
};

struct quern_rotary_options {
  size_t struct_size;
  /* Of one head, at least 1. No default. */
  size_t depth;
  /* How many of a head's first elements turn: even, and at most `depth`. The others are copied. The
   * default of 0 means `depth`. */
  size_t rotated_depth;
  /* Default halves. */
  enum quern_rotary_pairing pairing;
};

static inline struct quern_rotary_options quern_default_rotary_options(void) {
  struct quern_rotary_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

struct quern_rotary;

QUERN_API enum quern_status quern_create_rotary(const struct quern_rotary_options* options,
                                                struct quern_rotary** op);

/* Head h of token t starts at t·token_stride + h·head_stride, so either axis may be the outer one,
 * and the output may lie in a key-value cache. Its heads must not overlap each other, or the status
 * is quern_status_invalid_stride. It may be the input, with the same strides. `cosines` and `sines`
 * are [tokens][rotated_depth/2]. A size of 0 does nothing. */
QUERN_API enum quern_status quern_run_rotary(const struct quern_rotary* op, size_t tokens,
                                             size_t heads, const float* input,
                                             size_t input_token_stride, size_t input_head_stride,
                                             const float* cosines, const float* sines,
                                             float* output, size_t output_token_stride,
                                             size_t output_head_stride,
                                             const struct quern_threads* threads);

QUERN_API void quern_delete_rotary(struct quern_rotary* op);

/* Fills two tables of [tokens][rotated_depth/2] for the usual angles, which are
 * (first_position + t)·base^(−2i/rotated_depth). They are computed in f64, and rounded once. The
 * depth is even and at least 2, and the base is finite and at least 1. */
QUERN_API enum quern_status quern_fill_rotary_tables(size_t tokens, size_t rotated_depth,
                                                     size_t first_position, double base,
                                                     float* cosines, float* sines);

QUERN_END_DECLARATIONS

#endif
