// The walk takes a band of panels at a time, as many as stay near the core, over all the pixels. So
// a deep layer goes panel by panel, and a shallow one writes its pixels whole and in order.
#include "src/ukernels/matmul/tiles.h"

#include "src/base/sizes.h"

enum {
  // The bytes of a band's weights, and of the inputs and sums of a run of pixels.
  band_size = 128 << 10,
  run_size = 16 << 10,
  // The buffer of bare sums holds two tiles of a band.
  widest_band = 256,
  buffer_sums = 2 * quern_tallest_tile * widest_band,
  sum_size = 4,
  deepest_shallow = 96,
  // A band's last few tiles each fetch a share of the next band.
  fetching_tiles = 8,
};

_Static_assert(run_size <= buffer_sums * sum_size, "The buffer holds a run's sums");

// Calls would show in a small product.
#define WALK_INLINE static inline __attribute__((always_inline))

// In bytes.
struct offsets {
  size_t input, output, addend;
};

// Where the rows of a tile over windows are.
struct list {
  size_t inputs[quern_tallest_tile], outputs[quern_tallest_tile], addends[quern_tallest_tile];
};

// The pixels that a band takes at once: whole tiles along one row, or else a single tile.
struct run {
  size_t count;
  struct offsets first;
  // Unless it is NULL, the pixels are there, and `first` is 0.
  const struct list* scattered;
};

// Panels of one width. A band is one part, or two if it ends in a narrower panel.
struct part {
  struct quern_tile_work work;
  // [rows − 1].
  const quern_tile_fn* tiles;
  size_t end;
  // Whether its tiles of full height finish their sums, and whether bare ones go to the output.
  bool finishes, writes_output;
  // Whether it suits the shallow tile.
  bool is_shallow;
  size_t buffer_rows[quern_tallest_tile];
};

struct walk {
  const struct quern_tiling* tiling;
  const struct quern_region* region;
  enum quern_finishing finishing;
  size_t pixels;
  // The units of depth in a sum: in one tap, and in all.
  size_t depth, steps;
  bool fetches;
  struct list even;
  _Alignas(64) uint32_t buffer[buffer_sums];
};

static size_t round_to_vectors(const struct quern_tiling* tiling, size_t channels) {
  return (channels + tiling->lanes - 1) & ~(tiling->lanes - 1);
}

// The `channels` from `channel` on, whose panels are `width` wide and start at `weights`.
WALK_INLINE void start_part(const struct walk* walk, size_t channel, size_t channels, size_t width,
                            size_t weights, struct part* part) {
  const struct quern_tiling* tiling = walk->tiling;
  const struct quern_region* region = walk->region;
  const size_t padded_width = round_to_vectors(tiling, width);
  const size_t vectors = padded_width >> __builtin_ctz((unsigned)tiling->lanes);
  const size_t row_size = padded_width * tiling->weight_size;
  const bool is_whole = padded_width == width;
  struct quern_tile_work* work = &part->work;
  work->region = region;
  work->depth = walk->depth;
  work->depth_step = region->depth_step != 0 ? region->depth_step : row_size;
  work->channel = channel;
  work->channels = is_whole ? channels : padded_width;
  work->weights = weights;
  work->ahead = work->ahead_pixel_step = work->ahead_step = 0;
  part->tiles = tiling->tiles + (vectors - 1) * tiling->rows;
  part->end = channel + channels;
  part->is_shallow = false;
  part->finishes = is_whole && walk->finishing == quern_finish_in_registers &&
                   vectors >= tiling->least_finishing_vectors;
  part->writes_output =
      is_whole && tiling->output_size == sum_size && region->epilogue.addend != region->output;
  if (tiling->windows) {
    // Taps whose inputs and weights both follow each other in memory are one deeper tap.
    const struct quern_tap_axis* taps = &region->tap_columns;
    const bool merges = taps->input_step == region->depth * sizeof(float) &&
                        taps->weight_step == region->depth * row_size;
    work->depth = merges ? region->depth * taps->count : region->depth;
    work->tap_columns = merges ? 1 : taps->count;
    work->taps = region->tap_rows.count * work->tap_columns;
    const size_t back = work->tap_columns - 1;
    work->tap_steps[0] =
        (struct quern_tap_step){taps->input_step / sizeof(float), (ptrdiff_t)taps->weight_step};
    work->tap_steps[1] = (struct quern_tap_step){
        region->tap_rows.input_step / sizeof(float) - back * work->tap_steps[0].input,
        (ptrdiff_t)(region->tap_rows.weight_step - back * taps->weight_step)};
    for (size_t i = 0; i < tiling->rows; i++) {
      part->buffer_rows[i] = i * work->channels * sum_size;
    }
  }
}

static bool suits_shallow_tile(const struct walk* walk, const struct quern_tile_work* work,
                               size_t width) {
  const struct quern_tiling* tiling = walk->tiling;
  const struct quern_region* region = walk->region;
  const size_t row_size = width * tiling->weight_size;
  const bool rows_follow =
      !tiling->windows ||
      (work->tap_columns == 1 && region->tap_rows.weight_step == work->depth * row_size);
  return tiling->shallow_tile != NULL && width == tiling->channels && walk->steps != 0 &&
         walk->steps <= deepest_shallow && region->epilogue.addend == NULL && rows_follow &&
         work->depth_step == row_size && region->panel_step == walk->steps * row_size &&
         (unsigned)work->depth % (unsigned)tiling->shallow_turns == 0;
}

// The epilogue of evenly spaced pixels, whose sums are those of the last call from its row `row`.
WALK_INLINE void finish_pixels(const struct walk* walk, const struct part* part, size_t row,
                               size_t pixels, size_t output, size_t addend) {
  const struct quern_tile_work* work = &part->work;
  const struct quern_pixel_axis* columns = &walk->region->columns;
  char* outputs = (char*)walk->region->output + output;
  const void* sums = work->output == walk->buffer
                         ? (const void*)(walk->buffer + row * work->channels)
                         : outputs + work->channel * sum_size;
  walk->tiling->finish(
      work, &(struct quern_sums){pixels, work->channel, part->end, sums, work->output_step, outputs,
                                 columns->output_step, addend, columns->addend_step});
}

static void finish_scattered(const struct walk* walk, const struct part* part,
                             const struct list* list, size_t count) {
  const size_t step = walk->region->columns.output_step;
  const size_t addend_step = walk->region->columns.addend_step;
  for (size_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && list->outputs[end] == list->outputs[end - 1] + step &&
           list->addends[end] == list->addends[end - 1] + addend_step) {
      end++;
    }
    finish_pixels(walk, part, first, end - first, list->outputs[first], list->addends[first]);
  }
}

// One call of a tile.
WALK_INLINE void run_tile(struct walk* walk, struct part* part, const struct run* run,
                          quern_tile_fn tile) {
  const struct quern_tiling* tiling = walk->tiling;
  const struct quern_region* region = walk->region;
  struct quern_tile_work* work = &part->work;
  work->finishes = part->finishes && run->count >= tiling->rows;
  const bool direct = work->finishes || part->writes_output;
  work->pixels = run->count;
  work->input = run->first.input;
  work->addend = run->first.addend;
  work->output =
      direct ? (char*)region->output + run->first.output + work->channel * tiling->output_size
             : (char*)walk->buffer;
  work->output_step = direct ? region->columns.output_step : work->channels * sum_size;
  if (tiling->windows) {
    const struct list* list = run->scattered != NULL ? run->scattered : &walk->even;
    work->inputs = list->inputs;
    work->outputs = direct ? list->outputs : part->buffer_rows;
    work->addends = list->addends;
  }
  tile(work);
  if (work->finishes || (direct && walk->finishing == quern_finish_nothing)) {
    return;
  }
  if (run->scattered != NULL) {
    finish_scattered(walk, part, run->scattered, run->count);
  } else {
    finish_pixels(walk, part, 0, run->count, run->first.output, run->first.addend);
  }
}

static void move_along(const struct quern_pixel_axis* axis, size_t count, struct offsets* at) {
  at->input += count * axis->input_step;
  at->output += count * axis->output_step;
  at->addend += count * axis->addend_step;
}

// Only a matrix's tiles may be missing, so the run is not scattered.
__attribute__((noinline)) static void run_lower_tiles(struct walk* walk, struct part* part,
                                                      const struct run* whole) {
  struct run run = *whole;
  for (size_t left = run.count; left != 0; left -= run.count) {
    run.count = size_min(left, walk->tiling->rows);
    while (part->tiles[run.count - 1] == NULL) {
      run.count--;
    }
    run_tile(walk, part, &run, part->tiles[run.count - 1]);
    move_along(&walk->region->columns, run.count, &run.first);
  }
}

WALK_INLINE void run_part(struct walk* walk, struct part* part, const struct run* run) {
  const struct quern_tiling* tiling = walk->tiling;
  const bool is_shallow = part->is_shallow && run->count > tiling->rows &&
                          (run->count & (tiling->shallow_rows - 1)) == 0;
  const quern_tile_fn tile =
      is_shallow ? tiling->shallow_tile : part->tiles[size_min(run->count, tiling->rows) - 1];
  if (tile != NULL) {
    run_tile(walk, part, run, tile);
  } else {
    run_lower_tiles(walk, part, run);
  }
}

struct cursor {
  size_t image, row, column;
  struct offsets at;
};

// It goes no further than the start of the next row.
static inline void advance(const struct walk* walk, size_t count, struct cursor* cursor) {
  const struct quern_region* region = walk->region;
  move_along(&region->columns, count, &cursor->at);
  cursor->column += count;
  if (cursor->column == region->columns.count && walk->tiling->windows) {
    const bool ends_image = cursor->row + 1 == region->rows.count;
    *cursor = (struct cursor){cursor->image + ends_image, ends_image ? 0 : cursor->row + 1, 0, {0}};
    move_along(&region->images, cursor->image, &cursor->at);
    move_along(&region->rows, cursor->row, &cursor->at);
  }
}

// Takes the next run of the `left` pixels, of at most `most`.
static inline struct run next_run(const struct walk* walk, size_t left, size_t most,
                                  struct cursor* cursor, struct list* list) {
  const size_t rows = walk->tiling->rows;
  const size_t in_row = walk->region->columns.count - cursor->column;
  // The last two tiles share their rows evenly: a very short tile would wait on its own sums.
  size_t count = left <= rows ? left : left < 2 * rows ? (left + 1) / 2 : rows;
  if (count <= in_row) {
    // Whole tiles go in pairs, and leave the last one a tile to share with.
    const size_t room = size_min(size_min(most, in_row), size_sub(left, rows));
    for (size_t pairs = 2 * rows; pairs <= room; pairs += 2 * rows) {
      count = pairs;
    }
    count = left == 2 * rows && in_row == left ? left : count;
    const struct run run = {count, cursor->at, NULL};
    advance(walk, count, cursor);
    return run;
  }
  for (size_t i = 0; i < count; i++) {
    list->inputs[i] = cursor->at.input;
    list->outputs[i] = cursor->at.output;
    list->addends[i] = cursor->at.addend;
    advance(walk, 1, cursor);
  }
  return (struct run){count, {0}, list};
}

// The first part has `panels` panels, whose weights take `row_size` bytes for a unit of depth.
static inline void run_band(struct walk* walk, struct part* parts, size_t part_count, size_t panels,
                            size_t row_size) {
  const struct quern_tiling* tiling = walk->tiling;
  const struct quern_region* region = walk->region;
  struct quern_tile_work* work = &parts[0].work;
  const size_t rows = tiling->rows, end = parts[part_count - 1].end;
  // Pairs of tiles, since activations go four pixels at a time.
  const size_t pixel_size =
      (round_to_vectors(tiling, end - work->channel) + walk->steps) * sum_size;
  size_t most = 2 * rows;
  while (most < walk->pixels && (most + 2 * rows) * pixel_size <= run_size) {
    most += 2 * rows;
  }
  // Large panels of windows come one to a call, so the next call is likely to go on.
  const size_t panel_size = tiling->windows ? walk->steps * row_size : region->panel_step;
  const bool goes_on = region->weights_follow || (tiling->windows && panel_size >= 4096);
  const bool fetches = walk->fetches && (end != region->channels || goes_on);
  const size_t fetching_pixels = fetches ? fetching_tiles * rows : 0;
  struct cursor cursor = {0};
  struct list list;
  for (size_t left = walk->pixels; left != 0;) {
    const struct run run = next_run(walk, left, most, &cursor, &list);
    if (left - run.count < fetching_pixels) {
      if (work->ahead_step == 0) {
        work->ahead = (panels - 1) * region->panel_step + panel_size;
        work->ahead_pixel_step = panel_size / left;
        work->ahead_step = size_min(size_divide_up(row_size * rows, left), row_size);
      } else {
        work->ahead += work->pixels * work->ahead_pixel_step;
      }
    }
    for (size_t i = 0; i < part_count; i++) {
      run_part(walk, &parts[i], &run);
    }
    left -= run.count;
  }
}

// A matrix that is one tile tall reads each weight once, so there is nothing to keep in L1.
static void cover_few_rows(struct walk* walk) {
  const struct quern_tiling* tiling = walk->tiling;
  const struct quern_region* region = walk->region;
  // Fetching does not pay for wide weights that fit L2: they are likely to be there already, and
  // the fetches would compete with the loads.
  const bool resident =
      region->channels > 128 && walk->steps * region->channels * tiling->weight_size <= (384 << 10);
  size_t crossed =
      region->panel_channels == tiling->channels ? tiling->crossed_panels[walk->pixels - 1] : 0;
  for (size_t channel = 0, weights = 0; channel < region->channels;) {
    const size_t left = region->channels - channel, width = size_min(left, region->panel_channels);
    crossed = crossed * tiling->channels <= left ? crossed : 0;
    const size_t step = size_max(crossed, 1), most = size_min(left, 2 * widest_band);
    size_t panels = step;
    while ((panels + step) * width <= most) {
      panels += step;
    }
    struct part part;
    start_part(walk, channel, panels * width, width, weights, &part);
    if (crossed != 0) {
      part.tiles = tiling->crossing_tiles;
      part.finishes = false;
    } else if (walk->fetches && !resident) {
      part.work.ahead = region->panel_step;
      part.work.ahead_step = part.work.depth_step;
    }
    run_part(walk, &part, &(struct run){walk->pixels, {0}, NULL});
    channel = part.end;
    weights += panels * region->panel_step;
  }
}

static void cover_in_bands(struct walk* walk) {
  const struct quern_tiling* tiling = walk->tiling;
  const struct quern_region* region = walk->region;
  for (size_t channel = 0, weights = 0; channel < region->channels;) {
    const size_t left = region->channels - channel, width = size_min(left, region->panel_channels);
    const size_t row_size = round_to_vectors(tiling, width) * tiling->weight_size;
    // Weights that come from beyond L2 are fetched most evenly a panel at a time.
    const size_t widest = region->weights_follow ? 0 : size_min(left, widest_band);
    size_t panels = 1;
    while ((panels + 1) * width <= widest && (panels + 1) * walk->steps * row_size <= band_size) {
      panels++;
    }
    struct part parts[2];
    start_part(walk, channel, panels * width, width, weights, &parts[0]);
    parts[0].is_shallow = suits_shallow_tile(walk, &parts[0].work, width);
    channel = parts[0].end;
    weights += panels * region->panel_step;
    // A narrower last panel would take a pass over the inputs for little work.
    const size_t rest = region->channels - channel;
    const bool has_rest = rest != 0 && rest < width;
    if (has_rest) {
      start_part(walk, channel, rest, rest, weights, &parts[1]);
      channel += rest;
    }
    run_band(walk, parts, has_rest ? 2 : 1, panels, row_size);
  }
}

void quern_cover_region(const struct quern_tiling* tiling, const struct quern_region* region,
                        enum quern_finishing finishing) {
  struct walk walk;
  walk.tiling = tiling;
  walk.region = region;
  walk.finishing = finishing;
  walk.pixels = region->columns.count;
  walk.depth = (region->depth + tiling->unit - 1) >> __builtin_ctz((unsigned)tiling->unit);
  walk.steps = walk.depth;
  if (tiling->windows) {
    walk.pixels *= region->images.count * region->rows.count;
    walk.steps *= region->tap_rows.count * region->tap_columns.count;
    for (size_t i = 0; i < tiling->rows; i++) {
      walk.even.inputs[i] = i * region->columns.input_step;
      walk.even.outputs[i] = i * region->columns.output_step;
      walk.even.addends[i] = i * region->columns.addend_step;
    }
  }
  // Fetching the next panel needs L2 to hold two.
  walk.fetches =
      region->depth_step == 0 && walk.steps * tiling->channels * tiling->weight_size <= (256 << 10);
  if (walk.pixels == 0) {
    return;
  }
  if (walk.pixels <= tiling->rows && !tiling->windows) {
    cover_few_rows(&walk);
  } else {
    cover_in_bands(&walk);
  }
}
