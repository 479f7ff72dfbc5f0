// GGUF's block formats, in the file and in the kernels' panels.
//
// A panel has, for each block of the depth, each of its vectors of channels. Such a vector is the
// words of a `quern_block_fields`, then its bytes, then the block's halves: its f16 scale, and for
// Q4_K that of its minimums. Each of these fields has one element for each lane.
#ifndef QUERN_UKERNELS_MATMUL_BLOCKS_FORMATS_H
#define QUERN_UKERNELS_MATMUL_BLOCKS_FORMATS_H

#include "src/ukernels/matmul/matmul.h"

QUERN_BEGIN_DECLARATIONS

// One block, arranged for the kernels. A quad is four consecutive weights, a byte each, and every
// 32 weights take as many words as a weight has bits:
//
//   8 bits  Word q is quad q.
//   4 bits  Words 2i and 2i + 1 have quads 4i and 4i + 1 in their low nibbles, and the next two
//           quads in their high ones.
//   6 bits  Word q has quad q in its low bits. The top bits of words t, 2 + t and 4 + t are those
//           of quad 6 + t, lowest first.
struct quern_block_fields {
  // The weights, and for Q4_K then two quads of minimums.
  uint32_t words[48];
  // The scales of a K format's parts.
  uint8_t bytes[16];
};

struct quern_block_format {
  // The weights in a block, and its bytes in the file.
  size_t depth, size;
  // The fields in use.
  size_t words, bytes, halves;
  // Where the file has the halves.
  size_t halves_at;
  // These two leave the halves alone, and are each other's inverse.
  void (*read)(const uint8_t* block, struct quern_block_fields* fields);
  void (*write)(const struct quern_block_fields* fields, uint8_t* block);
};

extern const struct quern_block_format quern_q8_0_format, quern_q4_0_format, quern_q4_k_format,
    quern_q6_k_format;

// How one variant wants its panels.
struct quern_block_layout {
  const struct quern_block_format* format;
  size_t lanes, panel_channels;
  // Each word is stored xor this.
  uint32_t flip;
  // Whether two vectors of words hold both words of two channels each, and not one word of four.
  bool pairs_words;
};

// As in quern_matmul_config.
size_t quern_packed_blocks_size(const struct quern_block_layout* layout, size_t channels,
                                size_t depth);
void quern_pack_blocks(const struct quern_block_layout* layout,
                       const struct quern_plain_weights* shape, const void* blocks, void* packed);
void quern_unpack_blocks(const struct quern_block_layout* layout,
                         const struct quern_plain_weights* shape, const void* packed, void* blocks);

bool quern_block_scales_are_finite(const struct quern_block_format* format, size_t count,
                                   const void* blocks);

QUERN_END_DECLARATIONS

#endif
