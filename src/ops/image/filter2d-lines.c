// Runs a separable filter vertically first: from the image's own rows to a few lines, which stay in
// the L1 cache for the horizontal pass. It takes f32, and u8 with folded masks.
#include "src/ops/image/filter2d-borders.h"

enum {
  // A strip's lines fit the L1 cache, and the rows that it reads the L2.
  max_strip_width = 2048,
  min_strip_width = 512,
  rows_budget = 256 * 1024,
  // Strips start on a cache line of the output, if its rows do.
  strip_step = 64,
};

struct plan {
  const struct quern_filter_job* job;
  bool is_folded;
  // The lines that are made together, and the bytes of an element of one.
  size_t group;
  size_t line_size;
  size_t strip_count;
  // No strip is wider.
  size_t strip_width;
  size_t band_height;
  // The operator's masks, with this image's distances to prefetch.
  struct quern_folded_mask folded;
  struct quern_filter_mask horizontal;
};

struct strip {
  const struct plan* plan;
  struct quern_filter_borders borders;
  size_t first;
  size_t count;
  struct quern_filter_span span;
  // The rows that a group reads, from the span's start.
  const void** rows;
  char* zeros;
  char* line_memory;
  size_t line_stride;
};

static struct plan plan_of(const struct quern_filter_job* job) {
  const struct quern_filter2d* op = job->op;
  const bool is_folded = op->folded.height != 0;
  const size_t fitting = rows_budget / job->image_size / op->options.mask_height;
  const size_t widest = size_min(size_max(fitting, min_strip_width), max_strip_width);
  return (struct plan){
      .job = job,
      .is_folded = is_folded,
      .group = is_folded ? 1 : op->kernels->f32_rows,
      .line_size = is_folded ? sizeof(int16_t) : sizeof(float),
      .strip_count = size_divide_up(job->columns, widest),
      .strip_width = size_min(job->columns, widest) + strip_step,
      .folded = op->folded,
      .horizontal = op->mask,
  };
}

// Returns the bytes taken. With no memory, that is all it does.
static size_t carve_strip(const struct plan* plan, void* memory, struct strip* strip) {
  const struct quern_filter_job* job = plan->job;
  const size_t line_width = plan->strip_width + job->left + job->right;
  struct quern_scratch scratch = {memory, 0};
  strip->plan = plan;
  strip->borders = quern_map_filter_borders(job, NULL, &scratch);
  strip->rows = quern_carve(&scratch, job->op->options.mask_height + plan->group, sizeof(void*));
  strip->zeros = quern_carve(&scratch, line_width, job->image_size);
  strip->line_stride = quern_spread_stride(line_width * plan->line_size + QUERN_CACHE_LINE);
  strip->line_memory = quern_carve(&scratch, plan->group, strip->line_stride);
  if (strip->zeros != NULL) {
    memset(strip->zeros, 0, line_width * job->image_size);
  }
  return scratch.size;
}

size_t quern_measure_filter_lines(const struct quern_filter_job* job) {
  const struct quern_filter2d* op = job->op;
  const bool is_f32 = op->vertical.height != 0 && op->options.type == quern_type_f32 &&
                      op->ukernel != op->kernels->long_ukernel;
  if ((!is_f32 && op->folded.height == 0) || job->columns < 2 * op->kernels->tile) {
    return 0;
  }
  const struct plan plan = plan_of(job);
  struct strip strip;
  return carve_strip(&plan, NULL, &strip);
}

// A line's borders copy its own columns, which a strip that has a border always holds.
static inline void pad_line(const struct strip* strip, size_t size, const void* zero, char* line) {
  const struct quern_filter_span* span = &strip->span;
  const size_t* columns = strip->borders.columns + strip->plan->job->left - span->before;
  for (size_t i = 0; i < span->before + span->after; i++) {
    const size_t from = span->before + columns[i] - span->start;
    memcpy(line + (i < span->before ? i : span->inside + i) * size,
           columns[i] != SIZE_MAX ? line + from * size : zero, size);
  }
}

// Where in the memory a line starts, for its element `aligned` to start a cache line.
static char* place_line(const struct strip* strip, size_t aligned) {
  return strip->line_memory + -(aligned * strip->plan->line_size) % QUERN_CACHE_LINE;
}

static void filter_folded_row(const struct strip* strip, char* output) {
  const struct plan* plan = strip->plan;
  const struct quern_f32_filter_config* kernels = plan->job->op->kernels;
  int16_t* line = (int16_t*)place_line(strip, strip->span.before);
  kernels->fold_down(strip->span.inside, strip->rows, &plan->folded, line + strip->span.before);
  pad_line(strip, sizeof *line, &plan->folded.offset, (char*)line);
  kernels->fold_across(strip->count, line, &plan->folded, (uint8_t*)output);
}

// Vectors that straddle cache lines are slow, so a pass takes apart the floats before the first
// line starts in `row`. This counts them, unless that leaves fewer than `least` of `count`.
static size_t skew_of(const void* row, size_t count, size_t least) {
  const size_t skew = -(uintptr_t)row % QUERN_CACHE_LINE / sizeof(float);
  return skew + least <= count ? skew : 0;
}

// Returns where the first line starts.
static float* filter_f32_down(const struct strip* strip, size_t row_count) {
  const struct quern_filter2d* op = strip->plan->job->op;
  const struct quern_filter_span* span = &strip->span;
  const size_t skew = skew_of(strip->rows[0], span->inside, op->kernels->tile);
  const size_t stride = strip->line_stride / sizeof(float);
  float* lines = (float*)place_line(strip, span->before + skew);
  if (skew != 0) {
    op->vertical_ukernel(row_count, size_max(skew, op->kernels->tile), strip->rows, 0,
                         &op->vertical, quern_type_f32, lines + span->before, stride);
  }
  op->vertical_ukernel(row_count, span->inside - skew, strip->rows, skew, &op->vertical,
                       quern_type_f32, lines + span->before + skew, stride);
  return lines;
}

static void filter_f32_rows(const struct strip* strip, size_t row_count, float* output) {
  const struct plan* plan = strip->plan;
  const struct quern_f32_filter_config* kernels = plan->job->op->kernels;
  const void* const* newest_rows = strip->rows + plan->job->op->options.mask_height - 1;
  const size_t least = 2 * kernels->tile;
  const float zero = 0;
  float* lines = filter_f32_down(strip, row_count);
  for (size_t i = 0; i < row_count; i++) {
    float* line = lines + i * strip->line_stride / sizeof(float);
    float* row = output + i * plan->job->output_stride;
    const uintptr_t next_input = (uintptr_t)newest_rows[i] + plan->horizontal.input_ahead;
    const size_t skew = skew_of(row, strip->count, least);
    pad_line(strip, sizeof zero, &zero, (char*)line);
    if (skew != 0) {
      kernels->line_ukernel(size_max(skew, least), line, &plan->horizontal, next_input, row);
    }
    kernels->line_ukernel(strip->count - skew, line + skew, &plan->horizontal, next_input,
                          row + skew);
  }
}

static size_t strip_start(const struct plan* plan, size_t index) {
  const size_t columns = plan->job->columns;
  const size_t each = columns / plan->strip_count;
  const size_t start = index * each + size_min(index, columns % plan->strip_count);
  return index < plan->strip_count ? start / strip_step * strip_step : columns;
}

static void filter_strip(const void* context, size_t task, void* scratch) {
  const struct plan* plan = context;
  const struct quern_filter_job* job = plan->job;
  const size_t mask_height = job->op->options.mask_height;
  struct strip strip;
  carve_strip(plan, scratch, &strip);
  strip.first = strip_start(plan, task % plan->strip_count);
  strip.count = strip_start(plan, task % plan->strip_count + 1) - strip.first;
  strip.span = quern_filter_span_of(job, strip.first, strip.first + strip.count);

  const size_t top = task / plan->strip_count * plan->band_height;
  const size_t bottom = size_min(top + plan->band_height, job->height);
  for (size_t y = top; y < bottom; y += plan->group) {
    const size_t kept = y == top ? 0 : mask_height - 1;
    for (size_t i = 0; i < kept; i++) {
      strip.rows[i] = strip.rows[i + plan->group];
    }
    for (size_t i = kept; i < mask_height - 1 + plan->group; i++) {
      const char* row = quern_filter_row(job, (ptrdiff_t)(y + i) - (ptrdiff_t)(mask_height / 2));
      strip.rows[i] = row != NULL ? row + strip.span.start * job->image_size : strip.zeros;
    }
    char* output = job->output + (y * job->output_stride + strip.first) * job->image_size;
    if (plan->is_folded) {
      filter_folded_row(&strip, output);
    } else {
      filter_f32_rows(&strip, size_min(plan->group, bottom - y), (float*)output);
    }
  }
}

void quern_run_filter_lines(const struct quern_filter_job* job,
                            const struct quern_workers* workers) {
  struct plan plan = plan_of(job);
  plan.folded.input_ahead = job->input_stride;
  plan.folded.output_ahead = job->output_stride;
  plan.horizontal.input_ahead = quern_filter_lookahead(job, plan.group, job->input_stride);
  plan.horizontal.output_ahead = quern_filter_lookahead(job, plan.group, job->output_stride);
  plan.band_height = quern_filter_band_height(job, plan.strip_count, plan.group, workers->count);
  quern_run_tasks(workers, filter_strip, &plan,
                  size_divide_up(job->height, plan.band_height) * plan.strip_count);
}
