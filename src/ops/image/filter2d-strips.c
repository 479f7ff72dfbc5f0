// Sums directly, in strips, from top to bottom. The kernels read a ring of padded lines. If they
// take the image's own type, they read the middle of each row from the image, and only the ends of
// the lines are filled. A separable filter goes horizontally first.
#include "src/ops/image/filter2d-borders.h"

enum {
  // Strips are narrow enough for the rows in use to stay in the L2 cache.
  ring_budget = 256 * 1024,
  min_strip_width = 512,
};

struct plan {
  const struct quern_filter_job* job;
  // Bytes in an element of a line.
  size_t line_size;
  size_t strip_width;
  size_t strip_count;
  size_t band_height;
  // The operator's masks, with this image's distances to prefetch.
  struct quern_filter_mask mask;
  struct quern_filter_mask vertical;
};

// Rows in use. `rows` lists them twice over, so that they lie in order from any `oldest`.
struct ring {
  const void** rows;
  size_t count;
  size_t oldest;
  char* memory;
  size_t stride;
};

struct strip {
  const struct plan* plan;
  struct quern_filter_borders borders;
  // At least a tile of columns, so past the end of a narrower image.
  size_t first;
  size_t last;
  // The columns that are read from the image. Without any, both are `last`.
  size_t middle_first;
  size_t middle_last;
  struct ring lines;
  // For each of the lines, where the middle's input starts.
  const void** middles;
  // Results of the horizontal pass of a separable filter.
  struct ring sums;
  // Output rows of a whole tile, for a narrower image.
  char* narrow_output;
};

static struct ring carve_ring(struct quern_scratch* scratch, size_t count, size_t row_size) {
  const size_t stride = quern_spread_stride(row_size);
  struct ring ring = {.count = count, .stride = stride};
  ring.rows = quern_carve(scratch, 2 * count, sizeof(void*));
  ring.memory = quern_carve(scratch, count, stride);
  for (size_t i = 0; ring.rows != NULL && i < count; i++) {
    ring.rows[i] = ring.rows[i + count] = ring.memory + i * stride;
  }
  return ring;
}

// Gives up the oldest row, and returns its slot for the newest.
static size_t rotate(struct ring* ring) {
  const size_t slot = ring->oldest;
  ring->oldest = slot + 1 < ring->count ? slot + 1 : 0;
  return slot;
}

// Where the newest `count` rows start in the ring's list.
static size_t newest(const struct ring* ring, size_t count) {
  return ring->oldest + ring->count - count;
}

static bool is_separable(const struct quern_filter2d* op) { return op->vertical.height != 0; }

static size_t rows_in_use(const struct quern_filter2d* op) {
  // A separable filter's first pass takes whole groups of rows.
  const size_t rows = op->options.mask_height + op->kernels->rows - 1;
  return is_separable(op) ? size_round_up(rows, op->kernels->rows) : rows;
}

// Returns the bytes taken. With no memory, that is all it does.
static size_t carve_strip(const struct plan* plan, void* memory, struct strip* strip) {
  const struct quern_filter_job* job = plan->job;
  const struct quern_filter2d* op = job->op;
  const size_t reach = job->left + job->right;
  const size_t line_count = is_separable(op) ? op->kernels->rows : rows_in_use(op);
  struct quern_scratch scratch = {memory, 0};
  strip->plan = plan;
  strip->borders = quern_map_filter_borders(job, op->widen, &scratch);
  strip->lines = carve_ring(&scratch, line_count, (plan->strip_width + reach) * plan->line_size);
  strip->middles = quern_carve(&scratch, 2 * line_count, sizeof(void*));
  strip->sums = carve_ring(&scratch, is_separable(op) ? rows_in_use(op) : 0,
                           plan->strip_width * sizeof(float));
  strip->narrow_output = quern_carve(&scratch, op->kernels->rows * op->kernels->tile, 4);
  return scratch.size;
}

// Fills the part of a line that output columns [first, last) read.
static void fill_line(const struct strip* strip, const char* row, size_t first, size_t last,
                      char* line) {
  if (first != last) {
    quern_fill_filter_line(&strip->borders, row, first, last,
                           line + (first - strip->first) * strip->plan->line_size);
  }
}

// Runs the first pass over the first `row_count` rows of the newest group.
static void filter_lines(const struct strip* strip, size_t row_count, enum quern_type type,
                         char* output, size_t output_stride) {
  const struct quern_filter2d* op = strip->plan->job->op;
  const size_t start = newest(&strip->lines, op->kernels->rows + op->mask.height - 1);
  const size_t ends[4] = {strip->first, strip->middle_first, strip->middle_last, strip->last};
  for (size_t part = 0; part < 3; part++) {
    const size_t at = ends[part] - strip->first;
    if (ends[part] < ends[part + 1]) {
      op->ukernel(row_count, ends[part + 1] - ends[part],
                  (part == 1 ? strip->middles : strip->lines.rows) + start, part == 1 ? 0 : at,
                  &strip->plan->mask, type, output + at * size_of_type(type), output_stride);
    }
  }
}

// Takes in row y, which may lie outside the image.
static void push_row(struct strip* strip, ptrdiff_t y) {
  const struct quern_filter_job* job = strip->plan->job;
  const char* row = quern_filter_row(job, y);
  const size_t slot = rotate(&strip->lines);
  char* line = strip->lines.memory + slot * strip->lines.stride;
  const char* middle = line + (strip->middle_first - strip->first) * strip->plan->line_size;
  if (row == NULL) {
    memset(line, 0, strip->lines.stride);
  } else {
    fill_line(strip, row, strip->first, strip->middle_first, line);
    fill_line(strip, row, strip->middle_last, strip->last, line);
    if (strip->middle_first < strip->middle_last) {
      middle = row + (strip->middle_first - job->left) * job->image_size;
    }
  }
  strip->middles[slot] = strip->middles[slot + strip->lines.count] = middle;
  if (is_separable(job->op)) {
    const size_t sum = rotate(&strip->sums);
    if (slot + 1 == strip->lines.count) {
      filter_lines(strip, strip->lines.count, quern_type_f32,
                   strip->sums.memory + (sum - slot) * strip->sums.stride,
                   strip->sums.stride / sizeof(float));
    }
  }
}

static void write_rows(const struct strip* strip, size_t y, size_t row_count) {
  const struct quern_filter_job* job = strip->plan->job;
  const struct quern_filter2d* op = job->op;
  const size_t count = strip->last - strip->first;
  const bool narrow = strip->last > job->columns;
  char* output = job->output + (y * job->output_stride + strip->first) * job->image_size;
  char* result = narrow ? strip->narrow_output : output;
  const size_t result_stride = narrow ? count : job->output_stride;
  if (is_separable(op)) {
    const size_t start = newest(&strip->sums, op->kernels->rows + op->vertical.height - 1);
    op->vertical_ukernel(row_count, count, strip->sums.rows + start, 0, &strip->plan->vertical,
                         op->options.type, result, result_stride);
  } else {
    filter_lines(strip, row_count, op->options.type, result, result_stride);
  }
  for (size_t i = 0; narrow && i < row_count; i++) {
    memcpy(output + i * job->output_stride * job->image_size, result + i * count * job->image_size,
           job->columns * job->image_size);
  }
}

// Strips and their three parts start on whole tiles, and each has at least one.
static void place_strip(struct strip* strip, size_t index) {
  const struct quern_filter_job* job = strip->plan->job;
  const size_t tile = job->op->kernels->tile;
  const size_t tiles = size_max(job->columns / tile, 1);
  const size_t count = strip->plan->strip_count;
  const size_t each = tiles / count;
  const size_t longer = tiles % count;
  strip->first = (index * each + size_min(index, longer)) * tile;
  strip->last = index + 1 < count ? strip->first + (each + (index < longer)) * tile
                                  : size_max(job->columns, tile);

  strip->middle_first = size_max(strip->first, size_round_up(job->left, tile));
  strip->middle_last = strip->last;
  if (strip->last + job->right > job->columns) {
    const size_t end = size_min(size_sub(job->columns, job->right), strip->last - tile);
    strip->middle_last = end / tile * tile;
  }
  if (job->op->widen != NULL || strip->middle_first + tile > strip->middle_last) {
    strip->middle_first = strip->middle_last = strip->last;
  }
}

static void filter_strip(const void* context, size_t task, void* scratch) {
  const struct plan* plan = context;
  const struct quern_filter_job* job = plan->job;
  struct strip strip;
  carve_strip(plan, scratch, &strip);
  place_strip(&strip, task % plan->strip_count);
  if (strip.last > job->columns) {
    // The unused columns could otherwise hold slow subnormal values.
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a run has its workspace.
    memset(strip.lines.memory, 0, strip.lines.count * strip.lines.stride);
  }

  const size_t group = job->op->kernels->rows;
  const size_t top = task / plan->strip_count * plan->band_height;
  const size_t bottom = size_min(top + plan->band_height, job->height);
  // A group of output rows ends its input here, counting from its first row.
  const size_t reach = group + (job->op->options.mask_height - 1) / 2;
  ptrdiff_t next = (ptrdiff_t)(top + reach) - (ptrdiff_t)rows_in_use(job->op);
  for (size_t y = top; y < bottom; y += group) {
    while (next < (ptrdiff_t)(y + reach)) {
      push_row(&strip, next++);
    }
    write_rows(&strip, y, size_min(group, bottom - y));
  }
}

static struct plan plan_of(const struct quern_filter_job* job) {
  const struct quern_filter2d* op = job->op;
  const size_t tile = op->kernels->tile;
  const size_t tiles = size_max(job->columns / tile, 1);
  const size_t widest = size_max(ring_budget / sizeof(float) / rows_in_use(op), min_strip_width);
  return (struct plan){
      .job = job,
      .line_size = op->widen != NULL ? sizeof(float) : job->image_size,
      // The last strip also takes what is left of a tile.
      .strip_width = (size_min(tiles, widest / tile) + 1) * tile,
      .strip_count = size_divide_up(tiles, widest / tile),
      .mask = op->mask,
      .vertical = op->vertical,
  };
}

size_t quern_measure_filter_strips(const struct quern_filter_job* job) {
  const struct plan plan = plan_of(job);
  struct strip strip;
  return carve_strip(&plan, NULL, &strip);
}

void quern_run_filter_strips(const struct quern_filter_job* job,
                             const struct quern_workers* workers) {
  const struct quern_filter2d* op = job->op;
  const size_t group = op->kernels->rows;
  struct plan plan = plan_of(job);
  plan.mask.input_ahead =
      op->widen == NULL ? quern_filter_lookahead(job, group, job->input_stride) : 0;
  (is_separable(op) ? &plan.vertical : &plan.mask)->output_ahead =
      quern_filter_lookahead(job, group, job->output_stride);
  plan.band_height = quern_filter_band_height(job, plan.strip_count, group, workers->count);
  quern_run_tasks(workers, filter_strip, &plan,
                  size_divide_up(job->height, plan.band_height) * plan.strip_count);
}
