// Chooses how to compute a real FFT, and builds its tables.
#include <math.h>
#include <string.h>

#include "src/ukernels/audio/f32_rfft/rfft.h"

// A larger block crowds the second-level cache, and is no faster than the matrix.
enum { max_block_bytes = 128 * 1024 };

static size_t groups_of(size_t count, size_t lanes) { return (count + lanes - 1) / lanes; }

// Finds the fewest passes and, among those, the most even ones. Returns SIZE_MAX if there are none.
static size_t choose_radices(size_t size, const uint8_t* choices, size_t room, uint8_t* radices) {
  radices[0] = 0;
  if (size == 1) {
    return 0;
  }
  size_t best = SIZE_MAX;
  for (; room != 0 && *choices != 0; choices++) {
    if (size % *choices != 0) {
      continue;
    }
    uint8_t rest[QUERN_MAX_FFT_PASSES + 1] = {0};
    const size_t score = choose_radices(size / *choices, choices, room - 1, rest);
    if (score != SIZE_MAX && score + 100 + *choices < best) {
      best = score + 100 + *choices;
      radices[0] = *choices;
      memcpy(radices + 1, rest, room);
    }
  }
  return best;
}

// Costs are rough counts of cycles. Only their ratios matter.
static double shape_block_fft(const struct quern_f32_rfft_config* config, size_t size,
                              struct quern_block_fft* fft) {
  fft->size = size;
  choose_radices(size, config->radices, QUERN_MAX_FFT_PASSES, fft->radices);
  const double passes = (double)strlen((const char*)fft->radices);
  return (double)size * (2 * passes + 1.5 * log2((double)size)) + 15 * passes;
}

// The cycles that it takes to transpose one slot.
static double transpose_cost(size_t lanes) { return 2 * log2((double)lanes); }

static double shape_matrix(struct quern_rfft_plan* plan) {
  const size_t lanes = plan->config->lanes;
  const size_t half = plan->size / 2;
  double best = INFINITY;
  // A matrix far from square has a side that is too long for the cache.
  const size_t longest = 4 * (size_t)sqrt((double)half);
  for (size_t height = groups_of(half, longest); height <= longest; height++) {
    if (half % height != 0) {
      continue;
    }
    const size_t width = half / height;
    struct quern_block_fft column = {0};
    struct quern_block_fft row = {0};
    const double column_cost = shape_block_fft(plan->config, height, &column) + 4 * (double)height;
    const double row_cost = shape_block_fft(plan->config, width, &row) + 4 * (double)width;
    const double across = (double)groups_of(width, lanes);
    const double down = (double)groups_of(height, lanes);
    const double cost = across * column_cost + down * row_cost +
                        across * down * (double)lanes * (4 + transpose_cost(lanes));
    if (cost < best) {
      best = cost;
      plan->column = column;
      plan->row = row;
    }
  }
  return best + 8 * (double)groups_of(half, lanes) + 100;
}

// Hands out tables on cache lines, or only counts them if it has no memory.
struct table_space {
  char* memory;
  size_t size;
};

static void* take_words(struct table_space* space, size_t count) {
  void* table = space->memory != NULL ? space->memory + space->size : NULL;
  space->size += groups_of(count, 16) * 64;
  return table;
}

// exp(−2πi·k/n), with exact zeros on the axes.
static void unit_root(size_t k, size_t n, float* re, float* im) {
  const double quarter_turns = 4 * (double)k / (double)n;
  const double angle = 1.5707963267948966 * quarter_turns;
  const bool on_axis = quarter_turns == floor(quarter_turns);
  *re = (float)(on_axis ? round(cos(angle)) : cos(angle));
  *im = (float)-(on_axis ? round(sin(angle)) : sin(angle));
}

static void place_block_fft(size_t lanes, struct table_space* space, struct quern_block_fft* fft) {
  uint32_t* places = take_words(space, fft->size + lanes);
  float* twiddles = take_words(space, 2 * fft->size);
  fft->places = places;
  fft->twiddles = twiddles;
  if (places == NULL) {
    return;
  }
  places[0] = 0;
  size_t span = 1;
  for (const uint8_t* radix = fft->radices; *radix != 0; span *= *radix++) {
    // An input's lowest digit picks which of this pass's shorter transforms it goes to.
    for (size_t n = span * *radix; n-- != 0;) {
      places[n] = (uint32_t)(places[n / *radix] + n % *radix * span * 2 * lanes);
    }
    for (size_t k = 1; k < span; k++) {
      for (size_t digit = 1; digit < *radix; digit++, twiddles += 2) {
        unit_root(k * digit, span * *radix, twiddles, twiddles + 1);
      }
    }
  }
  for (size_t n = fft->size; n < fft->size + lanes; n++) {
    places[n] = (uint32_t)(fft->size * 2 * lanes);
  }
}

static size_t place_tables(struct quern_rfft_plan* plan, void* tables) {
  const size_t lanes = plan->config->lanes;
  struct table_space space = {tables, 0};
  place_block_fft(lanes, &space, &plan->whole);
  place_block_fft(lanes, &space, &plan->column);
  place_block_fft(lanes, &space, &plan->row);
  const size_t split_count = plan->size / 4 + lanes;
  const size_t height = groups_of(plan->column.size, lanes) * lanes;
  const size_t width = groups_of(plan->row.size, lanes) * lanes;
  float* split_real = take_words(&space, split_count);
  float* split_imaginary = take_words(&space, split_count);
  float* twiddles = take_words(&space, 2 * height * width);
  if (tables == NULL) {
    return space.size;
  }
  for (size_t k = 0; k < split_count; k++) {
    unit_root(k, plan->size, &split_imaginary[k], &split_real[k]);
    split_real[k] *= 0.5f;
    split_imaginary[k] *= -0.5f;
  }
  for (size_t x = 0; x < width; x++) {
    for (size_t y = 0; y < height; y++) {
      float* re = twiddles + (x / lanes * height + y) * 2 * lanes + x % lanes;
      unit_root(x * y, plan->size / 2, re, re + lanes);
    }
  }
  plan->split_real = split_real;
  plan->split_imaginary = split_imaginary;
  plan->matrix_twiddles = twiddles;
  return space.size;
}

size_t quern_shape_rfft_plan(const struct quern_f32_rfft_config* config, size_t size,
                             struct quern_rfft_plan* plan) {
  const size_t lanes = config->lanes;
  const size_t half = size / 2;
  *plan = (struct quern_rfft_plan){.config = config, .size = size, .min_lane_frames = lanes + 1};

  // The matrix's last step needs a vector at each end of the spectrum.
  const double matrix_cost = half >= 2 * lanes ? shape_matrix(plan) : INFINITY;
  const size_t down = groups_of(plan->column.size, lanes);
  size_t slots = groups_of(half, lanes) + 1 + down * (lanes + plan->row.size + 1);

  if (size <= max_block_bytes / sizeof(float) / lanes) {
    const double lanes_cost = shape_block_fft(config, half, &plan->whole) +
                              (double)half * (8 + 2 * transpose_cost(lanes));
    plan->min_lane_frames = (size_t)fmin(1 + lanes_cost / matrix_cost, (double)lanes);
    // The inverse needs two blocks, and transposes run on to the end of a vector.
    const size_t lane_slots = 2 * (half + 1) + lanes;
    slots = lane_slots > slots ? lane_slots : slots;
  }
  plan->scratch_count = slots * 2 * lanes;
  return place_tables(plan, NULL);
}

void quern_fill_rfft_plan(struct quern_rfft_plan* plan, void* tables) {
  place_tables(plan, tables);
}
