// What a variant of a matrix product has of its own: tiles, each of a fixed height and width. The
// walk that covers a region with them is the same for all, and is compiled once.
#ifndef QUERN_UKERNELS_MATMUL_TILES_H
#define QUERN_UKERNELS_MATMUL_TILES_H

#include "src/ukernels/matmul/matmul.h"

enum { quern_tallest_tile = 8 };

// In units of input and in bytes of weights. Either may go back.
struct quern_tap_step {
  size_t input;
  ptrdiff_t weights;
};

// One call of a tile's function. Offsets and steps are in bytes.
struct quern_tile_work {
  const struct quern_region* region;
  // Of one tap, in the format's units.
  size_t depth, depth_step;
  // For windows: the taps in all and in a row, and the steps to the next tap and to the next row.
  // Taps that merge count as one.
  size_t taps, tap_columns;
  struct quern_tap_step tap_steps[2];
  // The tile repeats over `channels`, which make whole tiles, from the region's `channel` on. One
  // of full height also repeats over `pixels`, along the region's columns.
  size_t channel, channels, pixels;
  // The offsets of the first panel, and of the first pixel's input and addend.
  size_t weights, input, addend;
  // The first pixel's first sum, or its first output if the tile `finishes` it.
  void* output;
  size_t output_step;
  bool finishes;
  // For windows, where each row of the tile is from its first pixel.
  const size_t *inputs, *outputs, *addends;
  // What the loop fetches for later tiles: where it starts from the panel in hand, and how far on
  // it moves for each pixel, and for each unit of depth.
  size_t ahead, ahead_pixel_step, ahead_step;
};

typedef void (*quern_tile_fn)(const struct quern_tile_work* work);

struct quern_tiling {
  // The largest tile.
  size_t rows, channels, lanes;
  // The inputs in a unit of depth. It is a power of two, as `lanes` is.
  size_t unit;
  // In bytes: one channel's weights for a unit, and an output.
  size_t weight_size, output_size;
  // Whether it takes any region, or a matrix alone.
  bool windows;
  // [vectors − 1][rows − 1]. Lower tiles stand in for one that is NULL.
  const quern_tile_fn* tiles;
  // Tiles of full height that are at least this wide can finish their sums in registers.
  size_t least_finishing_vectors;
  // [rows − 1], for a matrix of few rows: tiles that cross several panels, and how many, or 0.
  const quern_tile_fn* crossing_tiles;
  unsigned char crossed_panels[quern_tallest_tile];
  // NULL, or a widest tile that repeats and finishes as one of full height does, but has no addend.
  // It takes consecutive weights, one tap in a row, and a depth that is a multiple of its turns.
  quern_tile_fn shallow_tile;
  size_t shallow_rows, shallow_turns;
  // Does the epilogue for the sums that `work` left bare, which are 4 bytes each.
  void (*finish)(const struct quern_tile_work* work, const struct quern_sums* block);
};

// What an epilogue asks of a variant.
enum quern_finishing {
  quern_finish_nothing,
  quern_finish_in_registers,
  quern_finish_afterwards,
};

void quern_cover_region(const struct quern_tiling* tiling, const struct quern_region* region,
                        enum quern_finishing finishing);

#endif
