#include "src/ukernels/audio/f32_rfft/plan.h"

#include <math.h>
#include <string.h>

#include "src/base/sizes.h"

// A larger block crowds the second-level cache.
enum { max_block_bytes = 128 * 1024, l1_bytes = 32 * 1024 };

void quern_unit_root(uint64_t k, uint64_t n, float* re, float* im) {
  const double quarter_turns = 4 * (double)(k % n) / (double)n;
  const double angle = 1.5707963267948966 * quarter_turns;
  const bool on_axis = quarter_turns == floor(quarter_turns);
  *re = (float)(on_axis ? round(cos(angle)) : cos(angle));
  *im = (float)-(on_axis ? round(sin(angle)) : sin(angle));
}

static bool has_butterfly(const struct quern_f32_rfft_config* config, size_t radix) {
  return strchr((const char*)config->radices, (int)radix) != NULL;
}

// Costs are rough counts of cycles, and only their ratios matter. This is a pass's, for a slot.
static double pass_cost(const struct quern_f32_rfft_config* config, size_t radix) {
  if (!has_butterfly(config, radix)) {
    return 6 + 0.55 * (double)radix;
  }
  const bool is_power_of_2 = (radix & (radix - 1)) == 0;
  return fmax(0.4 + log2((double)radix) * (is_power_of_2 ? 1.3 : 1.6), 2.5);
}

// Finds the cheapest passes among the choices. Returns infinity if there are none. The first pass
// has no twiddles, and so a lower `weight`.
static double choose_radices(const struct quern_f32_rfft_config* config, size_t size, double weight,
                             const uint8_t* choices, size_t room, uint8_t* radices) {
  radices[0] = 0;
  double best = size == 1 ? 0 : INFINITY;
  for (; size != 1 && room != 0 && *choices != 0; choices++) {
    if (size % *choices != 0) {
      continue;
    }
    uint8_t rest[QUERN_MAX_FFT_PASSES + 1] = {0};
    const double cost = weight * pass_cost(config, *choices) +
                        choose_radices(config, size / *choices, 1, choices, room - 1, rest);
    if (cost < best - 1e-9) {
      best = cost;
      radices[0] = *choices;
      memcpy(radices + 1, rest, room);
    }
  }
  return best;
}

static double shape_block_fft(const struct quern_f32_rfft_config* config, size_t size,
                              struct quern_block_fft* fft) {
  *fft = (struct quern_block_fft){.size = size};
  size_t passes = 0;
  size_t smooth = 1;
  double cost = 0;
  for (size_t prime = 2, rest = size; rest != 1; prime++) {
    if (prime > QUERN_MAX_FFT_RADIX) {
      return INFINITY;
    }
    for (; rest % prime == 0; rest /= prime) {
      if (has_butterfly(config, prime)) {
        smooth *= prime;
      } else {
        fft->radices[passes++] = (uint8_t)prime;
        fft->spare_slots = prime;
        cost += pass_cost(config, prime);
      }
    }
  }
  cost += choose_radices(config, smooth, passes == 0 ? 0.7 : 1, config->radices,
                         QUERN_MAX_FFT_PASSES - passes, fft->radices + passes);
  passes = strlen((const char*)fft->radices);
  fft->leaf_count = passes != 0 ? size / fft->radices[0] : 0;
  const bool leaves_l1 = size * 2 * config->lanes * sizeof(float) > l1_bytes;
  return (double)size * (cost + (leaves_l1 ? 2 * (double)passes : 0)) + 20 * (double)passes;
}

// The cycles that it takes to transpose one slot.
static double transpose_cost(size_t lanes) { return 1 + log2((double)lanes); }

// Hands out tables on cache lines, or only counts them if it has no memory.
struct table_space {
  char* memory;
  size_t size;
};

static void* take_words(struct table_space* space, size_t count) {
  void* table = space->memory != NULL ? space->memory + space->size : NULL;
  space->size += size_round_up(count, 16) * 4;
  return table;
}

static void place_block_fft(const struct quern_f32_rfft_config* config, struct table_space* space,
                            struct quern_block_fft* fft) {
  const size_t slot = 2 * config->lanes;
  uint32_t* places = take_words(space, fft->size + config->lanes);
  float* twiddles = take_words(space, 2 * (fft->size + QUERN_MAX_FFT_PASSES * fft->spare_slots));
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
      places[n] = (uint32_t)(places[n / *radix] + n % *radix * span * slot);
    }
    for (size_t k = 0; !has_butterfly(config, *radix) && k < *radix; k++, twiddles += 2) {
      quern_unit_root(k, *radix, twiddles, twiddles + 1);
    }
    for (size_t k = 0; span != 1 && k < span; k++) {
      for (size_t digit = 1; digit < *radix; digit++, twiddles += 2) {
        quern_unit_root(k * digit, span * *radix, twiddles, twiddles + 1);
      }
    }
  }
  for (size_t n = fft->size; n < fft->size + config->lanes; n++) {
    places[n] = (uint32_t)(fft->size * slot);
  }
}

void quern_fill_lanes_fft(struct quern_lanes_fft* plan, void* tables) {
  struct table_space space = {tables, 0};
  place_block_fft(plan->config, &space, &plan->whole);
  const size_t split_count = plan->whole.size != plan->size ? plan->size / 4 + 1 : 0;
  float* split = take_words(&space, 2 * split_count);
  for (size_t k = 0; split != NULL && k < split_count; k++) {
    quern_unit_root(k, plan->size, &split[2 * k + 1], &split[2 * k]);
    split[2 * k] *= 0.5f;
    split[2 * k + 1] *= -0.5f;
  }
  plan->split_twiddles = split;
  plan->table_size = space.size;
}

struct quern_lanes_fft quern_shape_lanes_fft(const struct quern_f32_rfft_config* config,
                                             size_t size, bool is_complex) {
  struct quern_lanes_fft plan = {config, size, is_complex, .cost = INFINITY};
  const size_t lanes = config->lanes;
  const size_t slots = is_complex || size % 2 != 0 ? size : size / 2;
  if (slots > max_block_bytes / sizeof(float) / 2 / lanes) {
    return plan;
  }
  // The frames and their spectra pass through the cache beside the block.
  const bool crowds_l1 = slots * 2 * lanes * sizeof(float) > l1_bytes / 2;
  const double slot_cost = 3 * transpose_cost(lanes) + (is_complex ? 0 : 3) + (crowds_l1 ? 2 : 0);
  plan.cost = shape_block_fft(config, slots, &plan.whole) + (double)slots * slot_cost + 100;
  // Real frames may need their rows in a second block, and transposes run on to a vector's end.
  const size_t second_block = is_complex ? 0 : size / 2 + 1;
  plan.scratch_count = (slots + 1 + plan.whole.spare_slots + second_block + lanes) * 2 * lanes;
  quern_fill_lanes_fft(&plan, NULL);
  return plan;
}

// The columns that one block holds.
static size_t group_width(const struct quern_matrix_fft* plan) {
  return (plan->is_complex ? 1 : 2) * plan->config->lanes;
}

static size_t group_height(const struct quern_matrix_fft* plan) {
  return plan->config->lanes / (plan->is_narrow ? 2 : 1);
}

// A slot for each of the rows from k on, for the columns from x on. A real frame's are halved, for
// the separation of each lane's two columns. Returns their end.
static float* fill_twiddle_slots(const struct quern_matrix_fft* plan, size_t k, size_t x,
                                 float* twiddles) {
  const size_t lanes = plan->config->lanes;
  const float scale = plan->is_complex ? 1 : 0.5f;
  for (size_t i = 0; i < group_height(plan); i++, twiddles += 2 * lanes) {
    for (size_t lane = 0; lane < lanes; lane++) {
      float* re = twiddles + lane;
      quern_unit_root((uint64_t)(x + lane) * (k + i), plan->size, re, re + lanes);
      re[0] *= scale;
      re[lanes] *= scale;
    }
  }
  return twiddles;
}

static void fill_matrix_twiddles(const struct quern_matrix_fft* plan, float* twiddles) {
  const size_t lanes = plan->config->lanes;
  const size_t group = group_width(plan);
  for (size_t next_k = plan->first_row; next_k < plan->end_row; next_k += group_height(plan)) {
    const size_t k = quern_group_start(next_k, group_height(plan), plan->end_row);
    if (plan->is_narrow) {
      twiddles = fill_twiddle_slots(plan, k, 0, twiddles);
      twiddles = fill_twiddle_slots(plan, k + plan->column.size, 0, twiddles);
      for (size_t i = 0; i < lanes; i++, twiddles += 2) {
        quern_unit_root(k + i, 2 * plan->column.size, twiddles, twiddles + 1);
      }
      continue;
    }
    for (size_t next_x = 0; next_x < plan->row.size; next_x += group) {
      for (size_t part = 0; part < group; part += lanes) {
        const size_t x = quern_group_start(next_x, group, plan->row.size) + part;
        twiddles = fill_twiddle_slots(plan, k, x, twiddles);
      }
    }
  }
}

// Slot x has the factors of element x in the even bins and then in the odd. The inverse's slot i
// has those of float i of the even bins and then of the odd, in each element.
static void fill_row_zero_tables(size_t lanes, float* forward) {
  const size_t slot = 2 * lanes;
  float* inverse = forward + lanes * slot;
  for (size_t x = 0; x < lanes; x++) {
    float* row = forward + x * slot;
    for (size_t j = 0; j < lanes; j++) {
      float* bin = row + j % 2 * lanes + j / 2 * 2;
      quern_unit_root(x * j, slot, bin, bin + 1);
    }
    row[1] = x % 2 == 0 ? 1 : -1;
    for (size_t i = 0; i < slot; i++) {
      inverse[i % lanes * slot + i / lanes * lanes + x] = i < 2 ? row[i] / 2 : row[i];
    }
  }
}

void quern_fill_matrix_fft(struct quern_matrix_fft* plan, void* tables) {
  struct table_space space = {tables, 0};
  const size_t width = size_round_up(plan->row.size, group_width(plan));
  const size_t height = size_round_up(plan->end_row - plan->first_row, group_height(plan));
  place_block_fft(plan->config, &space, &plan->column);
  place_block_fft(plan->config, &space, &plan->row);
  float* twiddles = take_words(&space, 2 * height * (width + (plan->is_narrow ? 2 : 0)));
  float* row_zero_tables = take_words(&space, plan->first_row * width * width);
  plan->twiddles = twiddles;
  plan->row_zero_tables = row_zero_tables;
  plan->table_size = space.size;
  if (tables == NULL) {
    return;
  }
  fill_matrix_twiddles(plan, twiddles);
  if (plan->first_row != 0) {
    fill_row_zero_tables(plan->config->lanes, row_zero_tables);
  }
}

// Gives the plan this height, and returns its cost.
static double shape_matrix(size_t height, struct quern_matrix_fft* plan) {
  const size_t lanes = plan->config->lanes;
  const size_t width = plan->size / height;
  const size_t group = group_width(plan);
  const double gather_cost = plan->is_complex || width < group ? 2.5 : 0;
  const double column_cost =
      shape_block_fft(plan->config, height, &plan->column) + gather_cost * (double)height;
  const double row_cost = shape_block_fft(plan->config, width, &plan->row) + 4 * (double)width + 20;
  plan->is_narrow = !plan->is_complex && width == group && lanes > 1;
  const size_t rows = group_height(plan);
  plan->first_row = plan->is_narrow && height >= lanes && height / 2 % rows == 0;
  plan->end_row = plan->is_complex ? height : height / 2 + 1;
  // Rows beyond the middle give the same bins again.
  plan->end_row = plan->is_narrow ? size_max(plan->end_row, rows) : plan->end_row;
  if (width < 2 || plan->end_row - plan->first_row < rows || height < rows) {
    return INFINITY;
  }
  const size_t across = size_divide_up(width, group);
  const size_t down = size_divide_up(plan->end_row - plan->first_row, rows);
  const size_t spare = size_max(plan->column.spare_slots, plan->row.spare_slots);
  const size_t work = size_max(2 * size_max(width, group), height);
  plan->scratch_count = (across * (height + 1) + work + spare) * 2 * lanes;
  const double turn_cost = (double)(across * group) * (1 + transpose_cost(lanes));
  const double group_cost = (row_cost + turn_cost) * (plan->is_narrow ? 0.4 : 1);
  return (double)across * column_cost + (double)down * group_cost +
         (double)(plan->first_row * 3 * lanes) + 60;
}

struct quern_matrix_fft quern_shape_matrix_fft(const struct quern_f32_rfft_config* config,
                                               size_t size, bool is_complex) {
  struct quern_matrix_fft best = {config, size, is_complex, .cost = INFINITY,
                                  .inverse_scale = 2 / (float)size};
  // A large matrix far from square has a side that is too long for the cache.
  const size_t longest = size_max(16 * (size_t)sqrt((double)size), 1024);
  for (size_t height = size_max(size / longest, 2); height <= size_min(size, longest); height++) {
    if (size % height == 0) {
      struct quern_matrix_fft plan = best;
      plan.cost = shape_matrix(height, &plan);
      best = plan.cost < best.cost ? plan : best;
    }
  }
  quern_fill_matrix_fft(&best, NULL);
  return best;
}
