// The matrix products: each output is the sum, over a region's taps and their depth, of an input
// times a weight. Every number format has this config, so that one driver serves them all.
//
// An output's bits do not depend on the region's size or on its place there.
#ifndef QUERN_UKERNELS_MATMUL_MATMUL_H
#define QUERN_UKERNELS_MATMUL_MATMUL_H

#include "quern/int8-gemm-ukernel.h"
#include "quern/quantized-gemm-ukernel.h"
#include "src/base/sizes.h"
#include "src/ukernels/region.h"

QUERN_BEGIN_DECLARATIONS

// Weights as the caller has them. Steps are in bytes.
struct quern_plain_weights {
  size_t channels, depth;
  size_t channel_step, depth_step;
  // Only int8 reads the rest. The depth is [input][tap] here, and [tap][input] once packed.
  size_t taps;
  // The first of these weights belongs to its channel `channel`.
  const struct quern_requantization* requantization;
  size_t channel;
};

static inline struct quern_plain_weights quern_plain_matrix(size_t channels, size_t depth,
                                                            size_t channel_step,
                                                            size_t depth_step) {
  struct quern_plain_weights shape;
  memset(&shape, 0, sizeof shape);
  shape.channels = channels;
  shape.depth = depth;
  shape.channel_step = channel_step;
  shape.depth_step = depth_step;
  shape.taps = 1;
  return shape;
}

struct quern_matmul_config {
  const char* name;
  quern_region_ukernel_fn ukernel;
  // The bytes that the panels of one tap take, saturating.
  size_t (*packed_size)(size_t channels, size_t depth);
  // Makes a panel of each `channels` outputs. The last may be narrower.
  void (*pack)(const struct quern_plain_weights* shape, const void* weights, void* packed);
  // The inverse, exactly.
  void (*unpack)(const struct quern_plain_weights* shape, const void* packed, void* weights);
  // Unless these are NULL, the kernel reads rows that `prepare` made, each `prepared_size` bytes.
  size_t (*prepared_size)(size_t depth);
  void (*prepare)(size_t rows, size_t depth, const void* input, size_t input_step, void* prepared);
  // The register tile. A region's panels may be narrower than it, by whole `lanes`.
  size_t pixels, channels, lanes;
  // The bytes of one element. An input's and a weight's are those that the caller has, and a
  // weight's hold `block_depth` of them.
  size_t input_size, weight_size, output_size, block_depth;
  // Inner products only: the lanes that share the depth of one sum.
  size_t depth_lanes;
  // Whether an output can hold a partial sum, to come back as the addend of a later call.
  bool output_holds_sums;
  // The same kernel as a public microkernel, for the families that quantise an f32 input.
  const struct quern_quantized_gemm_config* face;
};

// The width of the fewest even panels that are no wider than the tile. A last panel of one vector
// would run at half speed.
static inline size_t quern_even_panel(const struct quern_matmul_config* config, size_t channels) {
  return size_round_up(size_even_part(channels, config->channels), config->lanes);
}

// Windows at least this deep may be summed a tap at a time. The order of their sums then depends on
// the image's size.
enum { quern_least_depth_by_tap = 128 };

// For a matrix that was just started. `epilogue` may be NULL.
static inline void quern_set_gemm_epilogue(struct quern_region* region,
                                           const struct quern_f32_gemm_epilogue* epilogue) {
  if (epilogue) {
    region->columns.addend_step = epilogue->addend_stride * sizeof(float);
    region->epilogue.bias = epilogue->bias;
    region->epilogue.addend = epilogue->addend;
    region->epilogue.min = epilogue->min;
    region->epilogue.max = epilogue->max;
  }
}

// These take a matrix: only `columns` counts the pixels, and there is one tap. Each sum goes in
// order of depth, in f32. f32_matmul can also read weights in place, where each input's are
// consecutive and make whole vectors.
QUERN_DECLARE_FAMILY(f32_matmul, quern_matmul_config);
QUERN_DECLARE_FAMILY(f16_matmul, quern_matmul_config);
QUERN_DECLARE_FAMILY(bf16_matmul, quern_matmul_config);

// int8 inputs, weights and outputs, by quern/int8.h.
QUERN_DECLARE_FAMILY(i8_matmul, quern_matmul_config);
// f32 inputs and outputs over int8 weights. Of the requantization, packing takes the weights'
// scales, and the rest must be the default. With s = max|x| / 127 over a row, and q = x·(127 /
// max|x|) rounded to nearest-even, an output is (f32(Σ q·w)·weight scale)·s. So every ISA gives the
// same bits. A NaN or an infinity makes its whole row NaN.
QUERN_DECLARE_FAMILY(qi8_matmul, quern_matmul_config);
// The same over GGUF's blocks, each of which meets inputs with a scale of their own.
QUERN_DECLARE_FAMILY(q8_0_matmul, quern_matmul_config);
QUERN_DECLARE_FAMILY(q4_0_matmul, quern_matmul_config);
QUERN_DECLARE_FAMILY(q4_k_matmul, quern_matmul_config);
QUERN_DECLARE_FAMILY(q6_k_matmul, quern_matmul_config);

// int16 inputs and weights, and int32 outputs that wrap, with no epilogue. A row of inputs starts
// on 4 bytes, and is read up to an even depth.
QUERN_DECLARE_FAMILY(i16_matmul, quern_matmul_config);

// f32_matmul over any region. A tap's weights are a packed panel.
QUERN_DECLARE_FAMILY(f32_igemm, quern_matmul_config);

// For a matrix of few pixels or few channels. The lanes run along the depth, so a panel is one
// channel's weights in order, and those of a transposed matrix need no packing. Of the epilogue,
// it takes only the addend.
QUERN_DECLARE_FAMILY(f32_inner_product, quern_matmul_config);

QUERN_END_DECLARATIONS

#endif
