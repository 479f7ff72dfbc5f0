/* The formats of quantised weights. A matrix of them is a row of bytes for each output channel.
 *
 *   Format  A block                  A weight is
 *   int8    1 weight in 1 byte       its channel's f32 scale times the byte
 *   q8_0    32 weights in 34 bytes   as GGUF's Q8_0
 *   q4_0    32 weights in 18 bytes   as GGUF's Q4_0
 *   q4_k    256 weights in 144 bytes as GGUF's Q4_K
 *   q6_k    256 weights in 210 bytes as GGUF's Q6_K
 *
 * GGUF's rows are taken as the file holds them, at any alignment. They carry their own scales, so
 * every `scales` argument is for int8 alone, and may otherwise be NULL. */
#ifndef QUERN_WEIGHT_FORMATS_H
#define QUERN_WEIGHT_FORMATS_H

#include "quern/int8.h"

QUERN_BEGIN_DECLARATIONS

enum quern_weight_format {
  quern_weight_format_int8 = 1,
  quern_weight_format_q8_0 = 2,
  quern_weight_format_q4_0 = 3,
  quern_weight_format_q4_k = 4,
  quern_weight_format_q6_k = 5
};

/* The weights in one block, and its bytes. */
QUERN_API enum quern_status quern_get_weight_block(enum quern_weight_format format,
                                                   size_t* block_depth, size_t* block_size);

/* Makes int8, q8_0 or q4_0 from `weights`, which is [output_channels][input_channels]. The other
 * formats give quern_status_invalid_type.
 *
 * q8_0 and q4_0 get the bytes that GGUF's own quantiser writes. For int8, a channel's scale is its
 * largest magnitude over 127, and at least FLT_MIN, and its weights round to nearest-even.
 *
 * A weight that is not finite, or so large that a block's f16 scale would not be, gives
 * quern_status_invalid_scale. */
QUERN_API enum quern_status quern_quantize_weights(enum quern_weight_format format,
                                                   size_t output_channels, size_t input_channels,
                                                   const float* weights, void* blocks,
                                                   float* scales);

QUERN_END_DECLARATIONS

#endif
