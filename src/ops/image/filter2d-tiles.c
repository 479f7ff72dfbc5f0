// Runs a large mask through the FFT, on pairs of tiles that lie side by side and overlap by the
// mask's reach. The FFT's error follows a pair's largest input, where that of a direct sum follows
// its own terms. So an f32 output whose terms are far smaller is summed again, directly.
#include <math.h>

#include "src/ops/image/filter2d-borders.h"

struct pair {
  const struct quern_filter_job* job;
  struct quern_filter_borders borders;
  // The outputs that are in the image.
  size_t height;
  size_t width;
  // Of all three arrays, in floats.
  size_t stride;
  float* inputs;
  // Integers need their inputs no longer, and so write over them.
  float* sums;
  // For f32: the sums of the terms' magnitudes, and the inputs' rows.
  float* magnitudes;
  const void** rows;
  float* work;
  float* column;
};

// Returns the bytes taken. With no memory, that is all it does.
static size_t carve_pair(const struct quern_filter_job* job, void* memory, struct pair* pair) {
  const struct quern_filter_tiles* tiles = &job->op->tiles;
  const enum quern_type type = job->op->options.type;
  const size_t stride = quern_spread_stride((tiles->width + tiles->fft.width) * sizeof(float));
  struct quern_scratch scratch = {memory, 0};
  *pair = (struct pair){.job = job, .stride = stride / sizeof(float)};
  pair->borders = quern_map_filter_borders(
      job, type != quern_type_f32 ? quern_get_f32_convert_config()->to_f32[type] : NULL, &scratch);
  pair->sums = pair->inputs = quern_carve(&scratch, tiles->fft.height, stride);
  if (type == quern_type_f32) {
    pair->sums = quern_carve(&scratch, tiles->height, stride);
    pair->magnitudes = quern_carve(&scratch, tiles->height, stride);
    pair->rows = quern_carve(&scratch, tiles->fft.height, sizeof(void*));
  }
  pair->work = quern_carve(&scratch, quern_tile_spectrum_count(&tiles->fft), sizeof(float));
  pair->column =
      quern_carve(&scratch, quern_tile_column_count(tiles->kernels, &tiles->fft), sizeof(float));
  return scratch.size;
}

static double direct_cost(const struct quern_filter_job* job) {
  const struct quern_filter2d_options* o = &job->op->options;
  return (double)job->height * (double)job->columns * (double)(o->mask_height * o->mask_width);
}

static size_t pairs_across(const struct quern_filter_job* job) {
  return size_divide_up(job->columns, 2 * job->op->tiles.width);
}

static size_t count_pairs(const struct quern_filter_job* job) {
  return size_divide_up(job->height, job->op->tiles.height) * pairs_across(job);
}

size_t quern_measure_filter_tiles(const struct quern_filter_job* job) {
  const struct quern_filter_tiles* tiles = &job->op->tiles;
  struct pair pair;
  return tiles->memory != NULL && direct_cost(job) > tiles->cost ? carve_pair(job, NULL, &pair) : 0;
}

bool quern_filter_tiles_pay(const struct quern_filter_job* job) {
  const struct quern_filter_tiles* tiles = &job->op->tiles;
  return tiles->memory != NULL && direct_cost(job) > (double)count_pairs(job) * tiles->cost;
}

// What no output reads is zero.
static void read_inputs(const struct pair* pair, size_t top, size_t first) {
  const struct quern_filter_job* job = pair->job;
  const size_t mask_height = job->op->options.mask_height;
  for (size_t i = 0; i < job->op->tiles.fft.height; i++) {
    const ptrdiff_t y = (ptrdiff_t)(top + i) - (ptrdiff_t)(mask_height / 2);
    const char* row = i < pair->height + mask_height - 1 ? quern_filter_row(job, y) : NULL;
    const size_t filled = row != NULL ? job->left + pair->width + job->right : 0;
    float* line = pair->inputs + i * pair->stride;
    if (row != NULL) {
      quern_fill_filter_line(&pair->borders, row, first, first + pair->width, (char*)line);
    }
    memset(line + filled, 0, (pair->stride - filled) * sizeof(float));
  }
}

// Returns the largest magnitude among the inputs.
static float correlate(const struct pair* pair, bool magnitudes) {
  const struct quern_filter_tiles* tiles = &pair->job->op->tiles;
  const struct quern_tile_pair inputs = {pair->inputs, pair->stride, tiles->width, magnitudes};
  const struct quern_tile_outputs outputs = {magnitudes ? pair->magnitudes : pair->sums,
                                             pair->stride, pair->height, tiles->width,
                                             tiles->rounder};
  return tiles->kernels->correlate(&tiles->fft, &inputs,
                                   magnitudes ? tiles->magnitude_spectrum : tiles->spectrum,
                                   &outputs, pair->work, pair->column);
}

// Sums again each block in which some output's terms have magnitudes of less than `least` in all.
static void sum_directly(const struct pair* pair, float least) {
  const struct quern_filter2d* op = pair->job->op;
  const size_t tile = op->kernels->tile;
  for (size_t i = 0; i < op->tiles.fft.height; i++) {
    pair->rows[i] = pair->inputs + i * pair->stride;
  }
  for (size_t y = 0; y < pair->height; y += op->kernels->f32_rows) {
    const size_t rows = size_min(op->kernels->f32_rows, pair->height - y);
    for (size_t x = 0; x < pair->width; x += tile) {
      if (isinf(least) || op->tiles.kernels->least_magnitude(
                              rows, size_min(tile, pair->width - x),
                              pair->magnitudes + y * pair->stride + x, pair->stride) < least) {
        const size_t first = size_min(x, 2 * op->tiles.width - tile);
        op->ukernel(rows, tile, pair->rows + y, first, &op->mask, quern_type_f32,
                    pair->sums + y * pair->stride + first, pair->stride);
      }
    }
  }
}

// Holds f32 sums to the bound of direct ones.
static void check_sums(const struct pair* pair, float largest) {
  const struct quern_filter2d* op = pair->job->op;
  if (largest != 0 && !(largest >= 0x1p-60f && largest <= 0x1p60f)) {
    sum_directly(pair, INFINITY);
    return;
  }
  const size_t terms = size_min(op->mask.height * op->mask.width, QUERN_FILTER_F32_TERMS);
  const double error = largest * op->tiles.error;
  const float least = (float)(error / ((double)terms * 0x1p-24));
  // The magnitudes of a sum's terms add up to at least its own, which often settles it.
  if (op->tiles.kernels->least_magnitude(pair->height, pair->width, pair->sums, pair->stride) <
      least) {
    correlate(pair, true);
    sum_directly(pair, least);
  }
}

static void filter_pair(const void* context, size_t task, void* scratch) {
  const struct quern_filter_job* job = context;
  const struct quern_filter_tiles* tiles = &job->op->tiles;
  const enum quern_type type = job->op->options.type;
  const size_t top = task / pairs_across(job) * tiles->height;
  const size_t first = task % pairs_across(job) * 2 * tiles->width;
  struct pair pair;
  carve_pair(job, scratch, &pair);
  pair.height = size_min(tiles->height, job->height - top);
  pair.width = size_min(2 * tiles->width, job->columns - first);

  read_inputs(&pair, top, first);
  const float largest = correlate(&pair, false);
  if (type == quern_type_f32) {
    check_sums(&pair, largest);
  }
  const quern_f32_convert_ukernel_fn narrow = quern_get_f32_convert_config()->from_f32[type];
  for (size_t y = 0; y < pair.height; y++) {
    narrow(pair.width, pair.sums + y * pair.stride,
           job->output + ((top + y) * job->output_stride + first) * job->image_size,
           quern_no_scaling());
  }
}

void quern_run_filter_tiles(const struct quern_filter_job* job,
                            const struct quern_workers* workers) {
  quern_run_tasks(workers, filter_pair, job, count_pairs(job));
}
