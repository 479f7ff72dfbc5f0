// Filters the image in strips, from top to bottom. The kernels know nothing of borders: they read
// a ring of padded lines. If they take the image's own type, they read the middle of each row from
// the image, and only the ends of the lines are filled. Columns here count elements, not pixels.
#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"
#include "src/ops/image/filter2d.h"
#include "src/ops/image/image-spans.h"

enum {
  // Strips are narrow enough for the rows in use to stay in the L2 cache.
  ring_budget = 256 * 1024,
  min_strip_width = 512,
  // A smaller image may be in the L2 cache, where prefetching only costs time.
  min_prefetched_size = 1 << 20,
  min_task_products = 1 << 18,
};

struct job {
  const struct quern_filter2d* op;
  size_t height;
  size_t width;
  const char* input;
  size_t input_stride;
  char* output;
  size_t output_stride;
  // Bytes in an element of the image, and of a line.
  size_t image_size;
  size_t line_size;
  size_t columns;
  // The columns that the mask reaches to each side.
  size_t left;
  size_t right;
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
  const struct job* job;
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
  // For the `left` columns before a row and the `right` after it, the column to copy or SIZE_MAX.
  size_t* border_columns;
  char* border_values;
  // Output rows of a whole tile, for a narrower image.
  char* narrow_output;
};

// The index in [0, size) that `position` stands for, or SIZE_MAX for zero.
static size_t resolve(ptrdiff_t position, size_t size, enum quern_border border) {
  if (position >= 0 && (size_t)position < size) {
    return (size_t)position;
  }
  if (border == quern_border_zero) {
    return SIZE_MAX;
  }
  if (border == quern_border_replicate || size == 1) {
    return position < 0 ? 0 : size - 1;
  }
  const size_t repeats_edge = border == quern_border_reflect;
  const size_t period = 2 * (size - 1 + repeats_edge);
  const size_t phase =
      (position < 0 ? (size_t)-position - repeats_edge : (size_t)position) % period;
  return phase < size ? phase : period - repeats_edge - phase;
}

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
static size_t carve_strip(const struct job* job, void* memory, struct strip* strip) {
  const struct quern_filter2d* op = job->op;
  const size_t reach = job->left + job->right;
  const size_t line_count = is_separable(op) ? op->kernels->rows : rows_in_use(op);
  struct quern_scratch scratch = {memory, 0};
  strip->job = job;
  strip->lines = carve_ring(&scratch, line_count, (job->strip_width + reach) * job->line_size);
  strip->middles = quern_carve(&scratch, 2 * line_count, sizeof(void*));
  strip->sums = carve_ring(&scratch, is_separable(op) ? rows_in_use(op) : 0,
                           job->strip_width * sizeof(float));
  strip->border_columns = quern_carve(&scratch, reach, sizeof(size_t));
  strip->border_values = quern_carve(&scratch, reach, job->image_size);
  strip->narrow_output = quern_carve(&scratch, op->kernels->rows * op->kernels->tile, 4);
  return scratch.size;
}

static void copy_to_line(const struct job* job, size_t count, const char* from, char* to) {
  if (job->op->widen != NULL) {
    job->op->widen(count, from, to, quern_no_scaling());
  } else {
    memcpy(to, from, count * job->line_size);
  }
}

static inline void gather(size_t count, size_t size, const char* row, const size_t* columns,
                          char* to) {
  for (size_t i = 0; i < count; i++) {
    memcpy(to + i * size, columns[i] != SIZE_MAX ? row + columns[i] * size : "\0\0\0", size);
  }
}

static void copy_border(const struct strip* strip, const char* row, size_t first, size_t count,
                        char* to) {
  const struct job* job = strip->job;
  char* values = job->op->widen != NULL ? strip->border_values : to;
  if (job->image_size == 1) {
    gather(count, 1, row, strip->border_columns + first, values);
  } else if (job->image_size == 2) {
    gather(count, 2, row, strip->border_columns + first, values);
  } else {
    gather(count, 4, row, strip->border_columns + first, values);
  }
  if (values != to) {
    copy_to_line(job, count, values, to);
  }
}

// Fills the part of a line that output columns [first, last) read.
static void fill_line(const struct strip* strip, const char* row, size_t first, size_t last,
                      char* line) {
  if (first == last) {
    return;
  }
  const struct job* job = strip->job;
  const size_t before = size_sub(job->left, first);
  const size_t start = size_sub(first, job->left);
  const size_t inside = size_min(last + job->right, job->columns) - start;
  const size_t after = size_min(size_sub(last + job->right, job->columns), job->right);
  char* to = line + (first - strip->first) * job->line_size;
  copy_border(strip, row, job->left - before, before, to);
  copy_to_line(job, inside, row + start * job->image_size, to + before * job->line_size);
  copy_border(strip, row, job->left, after, to + (before + inside) * job->line_size);
}

// Runs the first pass over the first `row_count` rows of the newest group.
static void filter_lines(const struct strip* strip, size_t row_count, enum quern_type type,
                         char* output, size_t output_stride) {
  const struct quern_filter2d* op = strip->job->op;
  const size_t start = newest(&strip->lines, op->kernels->rows + op->mask.height - 1);
  const size_t ends[4] = {strip->first, strip->middle_first, strip->middle_last, strip->last};
  for (size_t part = 0; part < 3; part++) {
    const size_t at = ends[part] - strip->first;
    if (ends[part] < ends[part + 1]) {
      op->ukernel(row_count, ends[part + 1] - ends[part],
                  (part == 1 ? strip->middles : strip->lines.rows) + start, part == 1 ? 0 : at,
                  &strip->job->mask, type, output + at * size_of_type(type), output_stride);
    }
  }
}

// Takes in row y, which may lie outside the image.
static void push_row(struct strip* strip, ptrdiff_t y) {
  const struct job* job = strip->job;
  const size_t source = resolve(y, job->height, job->op->options.border);
  const size_t slot = rotate(&strip->lines);
  char* line = strip->lines.memory + slot * strip->lines.stride;
  const char* middle = line + (strip->middle_first - strip->first) * job->line_size;
  if (source == SIZE_MAX) {
    memset(line, 0, strip->lines.stride);
  } else {
    const char* row = job->input + source * job->input_stride * job->image_size;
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
  const struct job* job = strip->job;
  const struct quern_filter2d* op = job->op;
  const size_t count = strip->last - strip->first;
  const bool narrow = strip->last > job->columns;
  char* output = job->output + (y * job->output_stride + strip->first) * job->image_size;
  char* result = narrow ? strip->narrow_output : output;
  const size_t result_stride = narrow ? count : job->output_stride;
  if (is_separable(op)) {
    const size_t start = newest(&strip->sums, op->kernels->rows + op->vertical.height - 1);
    op->vertical_ukernel(row_count, count, strip->sums.rows + start, 0, &job->vertical,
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
  const struct job* job = strip->job;
  const size_t tile = job->op->kernels->tile;
  const size_t tiles = size_max(job->columns / tile, 1);
  const size_t each = tiles / job->strip_count;
  const size_t longer = tiles % job->strip_count;
  strip->first = (index * each + size_min(index, longer)) * tile;
  strip->last = index + 1 < job->strip_count ? strip->first + (each + (index < longer)) * tile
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

static void map_borders(const struct strip* strip) {
  const struct job* job = strip->job;
  const size_t channels = job->op->options.channels;
  for (size_t i = 0; i < job->left + job->right; i += channels) {
    const ptrdiff_t column =
        (ptrdiff_t)(i < job->left ? i : job->columns + i) - (ptrdiff_t)job->left;
    const size_t x = resolve(column / (ptrdiff_t)channels, job->width, job->op->options.border);
    for (size_t c = 0; c < channels; c++) {
      strip->border_columns[i + c] = x != SIZE_MAX ? x * channels + c : SIZE_MAX;
    }
  }
}

static void filter_strip(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  struct strip strip;
  carve_strip(job, scratch, &strip);
  place_strip(&strip, task % job->strip_count);
  map_borders(&strip);
  if (strip.last > job->columns) {
    // The unused columns could otherwise hold slow subnormal values.
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a run has its workspace.
    memset(strip.lines.memory, 0, strip.lines.count * strip.lines.stride);
  }

  const size_t group = job->op->kernels->rows;
  const size_t top = task / job->strip_count * job->band_height;
  const size_t bottom = size_min(top + job->band_height, job->height);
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

// Fills in what depends on the sizes alone.
static enum quern_status plan(const struct quern_filter2d* op, size_t height, size_t width,
                              struct job* job, size_t* scratch_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_filter2d_options* o = &op->options;
  const size_t image_size = size_of_type(o->type);
  if (!size_fits(size_mul3(size_max(height, 1), width, o->channels), image_size)) {
    return quern_status_size_overflow;
  }
  *job = (struct job){
      .op = op,
      .height = height,
      .width = width,
      .image_size = image_size,
      .line_size = op->widen != NULL ? sizeof(float) : image_size,
      .columns = width * o->channels,
      .left = o->mask_width / 2 * o->channels,
      .right = (o->mask_width - 1) / 2 * o->channels,
  };
  const size_t tile = op->kernels->tile;
  const size_t tiles = size_max(job->columns / tile, 1);
  const size_t widest = size_max(ring_budget / sizeof(float) / rows_in_use(op), min_strip_width);
  job->strip_count = size_divide_up(tiles, widest / tile);
  // The last strip also takes what is left of a tile. A wider image never needs less workspace.
  job->strip_width = (size_min(tiles, widest / tile) + 1) * tile;
  struct strip strip;
  *scratch_size = carve_strip(job, NULL, &strip);
  return quern_status_success;
}

enum quern_status quern_get_filter2d_workspace_size(const struct quern_filter2d* op, size_t height,
                                                    size_t width, size_t thread_count,
                                                    size_t* workspace_size) {
  struct job job;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(plan(op, height, width, &job, &scratch_size));
  return quern_size_workspace(scratch_size, thread_count, workspace_size);
}

// Each band takes in a mask's height of rows again, so there are only enough to keep threads busy.
static size_t band_height(const struct job* job, size_t thread_count) {
  const struct quern_filter2d* op = job->op;
  const size_t products = op->mask.height * op->mask.width + op->vertical.height;
  const size_t least = min_task_products / products / job->columns + op->vertical.height;
  const size_t bands = thread_count > 1 ? size_divide_up(4 * thread_count, job->strip_count) : 1;
  return size_round_up(size_max(size_divide_up(job->height, bands), least), op->kernels->rows);
}

// While it works on a group of rows, the kernel asks for the next. Narrower types take long enough
// over each cache line for the hardware to keep up.
static void place_masks(struct job* job) {
  const struct quern_filter2d* op = job->op;
  job->mask = op->mask;
  job->vertical = op->vertical;
  if (job->image_size == 4 && job->height * job->columns * 4 >= min_prefetched_size) {
    const size_t group_size = op->kernels->rows * job->image_size;
    job->mask.input_ahead = op->widen == NULL ? group_size * job->input_stride : 0;
    (is_separable(op) ? &job->vertical : &job->mask)->output_ahead =
        group_size * job->output_stride;
  }
}

enum quern_status quern_run_filter2d(const struct quern_filter2d* op, size_t height, size_t width,
                                     const void* input, size_t input_stride, void* output,
                                     size_t output_stride, void* workspace, size_t workspace_size,
                                     const struct quern_threads* threads) {
  struct job job;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(plan(op, height, width, &job, &scratch_size));
  const bool is_empty = height == 0 || width == 0;
  const size_t row_size = is_empty ? 0 : job.columns * job.image_size;
  struct quern_span spans[] = {quern_input_span(input, row_size),
                               quern_output_span(output, row_size)};
  if (!is_empty) {
    QUERN_RETURN_IF_ERROR(quern_repeat_row(&spans[0], height, input_stride, job.image_size));
    QUERN_RETURN_IF_ERROR(quern_repeat_row(&spans[1], height, output_stride, job.image_size));
  }
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size, workspace,
                                        workspace_size, threads, &workers));
  if (is_empty) {
    return quern_status_success;
  }

  job.input = input;
  job.input_stride = input_stride;
  job.output = output;
  job.output_stride = output_stride;
  place_masks(&job);
  job.band_height = band_height(&job, workers.count);
  quern_run_tasks(&workers, filter_strip, &job,
                  size_divide_up(height, job.band_height) * job.strip_count);
  return quern_status_success;
}
