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
  struct quern_filter_mask vertical;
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
  const void** lines;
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
      .vertical = op->vertical,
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
  strip->lines = quern_carve(&scratch, plan->group, sizeof(void*));
  strip->line_stride = quern_spread_stride(line_width * plan->line_size + QUERN_CACHE_LINE);
  strip->line_memory = quern_carve(&scratch, plan->group, strip->line_stride);
  if (strip->zeros != NULL) {
    memset(strip->zeros, 0, line_width * job->image_size);
  }
  return scratch.size;
}

size_t quern_measure_filter_lines(const struct quern_filter_job* job) {
  const struct quern_filter2d* op = job->op;
  const bool is_f32 = op->vertical.height != 0 && op->options.type == quern_type_f32;
  if ((!is_f32 && op->folded.height == 0) || job->columns < op->kernels->tile) {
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

// The floats from `row` to a cache line's start, or 0 if that leaves less than a tile of `count`.
static size_t skew_of(const void* row, size_t count, size_t tile) {
  const size_t skew = -(uintptr_t)row % QUERN_CACHE_LINE / sizeof(float);
  return skew + tile <= count ? skew : 0;
}

// Vectors that straddle cache lines are slow, so a pass takes its first `skew` columns apart.
static void run_f32_pass(quern_filter_ukernel_fn ukernel, const struct quern_filter_mask* mask,
                         size_t row_count, size_t count, size_t skew, size_t tile,
                         const void* const* rows, float* output, size_t stride) {
  if (skew != 0) {
    ukernel(row_count, size_max(skew, tile), rows, 0, mask, quern_type_f32, output, stride);
  }
  ukernel(row_count, count - skew, rows, skew, mask, quern_type_f32, output + skew, stride);
}

static void filter_f32_rows(const struct strip* strip, size_t row_count, char* output) {
  const struct plan* plan = strip->plan;
  const struct quern_filter2d* op = plan->job->op;
  const struct quern_filter_span* span = &strip->span;
  const size_t tile = op->kernels->tile;
  const size_t skew = skew_of(strip->rows[0], span->inside, tile);
  char* lines = place_line(strip, span->before + skew);
  run_f32_pass(op->vertical_ukernel, &plan->vertical, row_count, span->inside, skew, tile,
               strip->rows, (float*)lines + span->before, strip->line_stride / sizeof(float));
  const float zero = 0;
  for (size_t i = 0; i < row_count; i++) {
    pad_line(strip, sizeof zero, &zero, lines + i * strip->line_stride);
    strip->lines[i] = lines + i * strip->line_stride;
  }
  run_f32_pass(op->ukernel, &plan->horizontal, row_count, strip->count,
               skew_of(output, strip->count, tile), tile, strip->lines, (float*)output,
               plan->job->output_stride);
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
      filter_f32_rows(&strip, size_min(plan->group, bottom - y), output);
    }
  }
}

void quern_run_filter_lines(const struct quern_filter_job* job,
                            const struct quern_workers* workers) {
  struct plan plan = plan_of(job);
  plan.folded.input_ahead = job->input_stride;
  plan.folded.output_ahead = job->output_stride;
  plan.vertical.input_ahead = quern_filter_lookahead(job, plan.group, job->input_stride);
  plan.horizontal.output_ahead = quern_filter_lookahead(job, plan.group, job->output_stride);
  plan.band_height = quern_filter_band_height(job, plan.strip_count, plan.group, workers->count);
  quern_run_tasks(workers, filter_strip, &plan,
                  size_divide_up(job->height, plan.band_height) * plan.strip_count);
}
