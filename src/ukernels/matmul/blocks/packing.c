// Deals the fields of blocks out to the lanes of panels, and gathers them again.
#include <string.h>

#include "src/base/sizes.h"
#include "src/ukernels/matmul/blocks/formats.h"

static size_t lane_size(const struct quern_block_format* format) {
  return 4 * format->words + format->bytes + 2 * format->halves;
}

size_t quern_packed_blocks_size(const struct quern_block_layout* layout, size_t channels,
                                size_t depth) {
  return size_mul3(size_round_up(channels, layout->lanes), depth / layout->format->depth,
                   lane_size(layout->format));
}

// Offsets in the packed weights, for one channel's first block.
struct place {
  size_t words, bytes, halves;
  // From an even word to the next, and from a block to the next.
  size_t odd_word, step;
};

static struct place place_of(const struct quern_block_layout* layout,
                             const struct quern_plain_weights* shape, size_t channel) {
  const struct quern_block_format* format = layout->format;
  const size_t lanes = layout->lanes, lane = channel % lanes;
  const size_t first = channel - channel % layout->panel_channels;
  const size_t width = size_min(shape->channels - first, layout->panel_channels);
  const size_t words = quern_packed_blocks_size(layout, first, shape->depth) +
                       (channel - lane - first) * lane_size(format);
  const size_t bytes = words + 4 * format->words * lanes;
  return (struct place){
      .words = words + lane * (layout->pairs_words ? 8 : 4),
      .bytes = bytes + lane,
      .halves = bytes + format->bytes * lanes + 2 * lane,
      .odd_word = layout->pairs_words ? 4 : 4 * lanes,
      .step = size_round_up(width, lanes) * lane_size(format),
  };
}

static size_t word_at(const struct place* place, size_t lanes, size_t word) {
  return place->words + word / 2 * 8 * lanes + word % 2 * place->odd_word;
}

void quern_pack_blocks(const struct quern_block_layout* layout,
                       const struct quern_plain_weights* shape, const void* blocks, void* packed) {
  const struct quern_block_format format = *layout->format;
  const size_t lanes = layout->lanes, count = shape->depth / format.depth;
  const uint32_t flip = layout->flip;
  // The lanes beyond the last channel hold blocks of zeros.
  static const uint8_t zeros[256];
  struct quern_block_fields fields = {0};
  for (size_t c = 0; c < size_round_up(shape->channels, lanes); c++) {
    const struct place at = place_of(layout, shape, c);
    for (size_t i = 0; i < count; i++) {
      const uint8_t* block =
          c < shape->channels ? (const uint8_t*)blocks + c * shape->channel_step + i * format.size
                              : zeros;
      uint8_t* to = (uint8_t*)packed + i * at.step;
      format.read(block, &fields);
      for (size_t w = 0; w < format.words; w++) {
        const uint32_t word = fields.words[w] ^ flip;
        memcpy(to + word_at(&at, lanes, w), &word, 4);
      }
      for (size_t b = 0; b < format.bytes; b++) {
        to[at.bytes + b * lanes] = fields.bytes[b];
      }
      for (size_t h = 0; h < format.halves; h++) {
        memcpy(to + at.halves + 2 * h * lanes, block + format.halves_at + 2 * h, 2);
      }
    }
  }
}

void quern_unpack_blocks(const struct quern_block_layout* layout,
                         const struct quern_plain_weights* shape, const void* packed,
                         void* blocks) {
  const struct quern_block_format format = *layout->format;
  const size_t lanes = layout->lanes;
  struct quern_block_fields fields;
  for (size_t c = 0; c < shape->channels; c++) {
    const struct place at = place_of(layout, shape, c);
    for (size_t i = 0; i < shape->depth / format.depth; i++) {
      uint8_t* block = (uint8_t*)blocks + c * shape->channel_step + i * format.size;
      const uint8_t* from = (const uint8_t*)packed + i * at.step;
      for (size_t w = 0; w < format.words; w++) {
        memcpy(&fields.words[w], from + word_at(&at, lanes, w), 4);
        fields.words[w] ^= layout->flip;
      }
      for (size_t b = 0; b < format.bytes; b++) {
        fields.bytes[b] = from[at.bytes + b * lanes];
      }
      for (size_t h = 0; h < format.halves; h++) {
        memcpy(block + format.halves_at + 2 * h, from + at.halves + 2 * h * lanes, 2);
      }
      format.write(&fields, block);
    }
  }
}
