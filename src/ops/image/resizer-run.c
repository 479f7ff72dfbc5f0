// Resizes in bands, from top to bottom. Rows here count from the first that is read or kept.
#include "src/ops/common/arguments.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"
#include "src/ops/image/resizer.h"

enum { min_task_elements = 1 << 16 };

struct job {
  const struct quern_resizer* resizer;
  struct quern_resize_plan plan;
  struct quern_image input;
  // The rows that the horizontal pass takes at once.
  size_t group;
  const struct quern_row_sink* sink;
  size_t band_count;
  // The bytes of workspace for weights, and for each thread.
  size_t tables_size;
  size_t scratch_size;
};

// Row y is in slot y mod count.
struct ring {
  uint8_t* memory;
  size_t stride;
  size_t count;
};

struct band {
  const struct job* job;
  struct quern_image_reader reader;
  struct quern_sampler sampler;
  // Results of the first of two passes, and of the last.
  struct ring middle;
  struct ring results;
  const uint8_t** window;
  void* kernel_scratch;
  void* sink_scratch;
};

static struct ring carve_ring(struct quern_scratch* scratch, size_t count, size_t row_size) {
  const size_t stride = quern_spread_stride(row_size);
  return (struct ring){quern_carve(scratch, count, stride), stride, count};
}

static uint8_t* ring_row(const struct ring* ring, size_t y) {
  return ring->memory + y % ring->count * ring->stride;
}

static bool ends_horizontally(const struct quern_resize_plan* plan) {
  return plan->columns.windows.taps != 0 && (plan->vertical_first || plan->rows.windows.taps == 0);
}

static void start_reading(struct band* band, struct quern_scratch* scratch) {
  const struct job* job = band->job;
  const struct quern_resize_plan* plan = &job->plan;
  const struct quern_resize_windows* across = &plan->columns.windows;
  const size_t taps = plan->rows.windows.taps;
  const bool starts_horizontally = across->taps != 0 && (taps == 0 || !plan->vertical_first);
  band->reader = (struct quern_image_reader){
      .image = &job->input,
      .top = plan->rows.first_input,
      .left = plan->columns.first_input,
      .count = across->input_count,
  };
  quern_start_image_reader(&band->reader, starts_horizontally ? job->group : size_max(taps, 1),
                           scratch);
  if (plan->is_sampled) {
    band->sampler = (struct quern_sampler){
        .kernels = job->resizer->kernels,
        .rows = &plan->rows,
        .tables = &plan->samples,
        .input_size = across->input_count * job->input.channels,
        .output_size = across->output_count * job->input.channels,
    };
    quern_start_sampler(&band->sampler, scratch);
  }
}

// Returns the bytes taken. With no memory, that is all it does.
static size_t carve_band(const struct job* job, void* memory, struct band* band) {
  const struct quern_resizer* resizer = job->resizer;
  const struct quern_resize_windows* across = &job->plan.columns.windows;
  const size_t channels = resizer->options.channels;
  const size_t group = job->group;
  const size_t taps = job->plan.rows.windows.taps;
  struct quern_scratch scratch = {memory, 0};
  *band = (struct band){.job = job};
  start_reading(band, &scratch);
  if (taps != 0 && across->taps != 0) {
    band->middle = job->plan.vertical_first
                       ? carve_ring(&scratch, group, across->input_count * channels)
                       : carve_ring(&scratch, taps + group, across->output_count * channels);
  }
  if (resizer->sink_scratch_size != 0) {
    band->results = carve_ring(&scratch, ends_horizontally(&job->plan) ? group : 1,
                               across->output_count * channels);
  }
  band->window = quern_carve(&scratch, taps, sizeof(uint8_t*));
  if (across->taps != 0) {
    band->kernel_scratch = quern_carve(
        &scratch, quern_resize_scratch_size(resizer->kernels, across->taps, channels), 1);
  }
  band->sink_scratch = quern_carve(&scratch, resizer->sink_scratch_size, 1);
  return scratch.size;
}

static uint8_t* result_row(const struct band* band, size_t y) {
  const struct quern_row_sink* sink = band->job->sink;
  return sink->write != NULL ? ring_row(&band->results, y)
                             : (uint8_t*)sink->output + y * sink->output_stride;
}

static void deliver(const struct band* band, size_t y, const uint8_t* row) {
  const struct job* job = band->job;
  const struct quern_resize_axis* columns = &job->plan.columns;
  if (job->sink->write != NULL) {
    job->sink->write(job->sink, job->plan.rows.first_output + y, columns->first_output,
                     columns->windows.output_count, row, band->sink_scratch);
  } else if (row != result_row(band, y)) {
    memcpy(result_row(band, y), row,
           columns->windows.output_count * job->resizer->options.channels);
  }
}

// The horizontal pass over rows [first, last), at most a kernel's group. It reads `from`, or else
// the input, and writes `to`, or else the results.
static void resize_across(struct band* band, size_t first, size_t last, const struct ring* from,
                          const struct ring* to) {
  const struct job* job = band->job;
  const struct quern_u8_resize_config* kernels = job->resizer->kernels;
  const uint8_t* inputs[QUERN_RESIZE_MAX_ROWS];
  uint8_t* outputs[QUERN_RESIZE_MAX_ROWS];
  for (size_t i = 0; i < job->group; i++) {
    const size_t y = size_min(first + i, last - 1);
    inputs[i] = from != NULL ? ring_row(from, y) : quern_read_image_row(&band->reader, y);
    outputs[i] = to != NULL ? ring_row(to, y) : result_row(band, y);
  }
  kernels->horizontal(&job->plan.columns.windows, job->resizer->options.channels, inputs, outputs,
                      band->kernel_scratch);
}

static size_t window_end(const struct quern_resize_windows* windows, size_t y) {
  return windows->each[y].start + windows->each[y].taps;
}

// The vertical pass for row y. It reads `from`, or else the input.
static void resize_down(struct band* band, size_t y, size_t width, const struct ring* from,
                        uint8_t* output) {
  const struct job* job = band->job;
  const struct quern_resize_windows* windows = &job->plan.rows.windows;
  const uint32_t* weights = windows->weights + y * windows->taps;
  const size_t start = windows->each[y].start;
  const size_t count = windows->each[y].taps;
  size_t slot = from != NULL ? start % from->count : 0;
  for (size_t i = 0; i < count; i++) {
    if (from != NULL) {
      band->window[i] = from->memory + slot * from->stride;
      slot = slot + 1 < from->count ? slot + 1 : 0;
    } else {
      band->window[i] = quern_read_image_row(&band->reader, start + i);
    }
  }
  size_t taps = count;
  if (taps % 2 != 0) {
    band->window[taps++] = band->window[0];
  }
  job->resizer->kernels->vertical(width * job->resizer->options.channels, taps, band->window,
                                  weights, output);
}

static void run_ending_horizontally(struct band* band, size_t top, size_t bottom) {
  const struct quern_resize_plan* plan = &band->job->plan;
  const size_t group = band->job->group;
  const struct ring* middle = plan->rows.windows.taps != 0 ? &band->middle : NULL;
  for (size_t first = top; first < bottom; first += group) {
    const size_t last = size_min(first + group, bottom);
    for (size_t y = first; middle != NULL && y < last; y++) {
      resize_down(band, y, plan->columns.windows.input_count, NULL, ring_row(middle, y));
    }
    resize_across(band, first, last, middle, NULL);
    for (size_t y = first; y < last; y++) {
      deliver(band, y, result_row(band, y));
    }
  }
}

static void run_ending_vertically(struct band* band, size_t top, size_t bottom) {
  const struct quern_resize_plan* plan = &band->job->plan;
  const struct quern_resize_windows* windows = &plan->rows.windows;
  const size_t group = band->job->group;
  const struct ring* middle = plan->columns.windows.taps != 0 ? &band->middle : NULL;
  const size_t end = window_end(windows, bottom - 1);
  size_t next = windows->each[top].start;
  for (size_t y = top; y < bottom; y++) {
    for (; middle != NULL && next < window_end(windows, y); next += group) {
      resize_across(band, next, size_min(next + group, end), NULL, middle);
    }
    uint8_t* row = result_row(band, y);
    resize_down(band, y, plan->columns.windows.output_count, middle, row);
    deliver(band, y, row);
  }
}

static void run_sampled(struct band* band, size_t top, size_t bottom) {
  for (size_t y = top; y < bottom; y++) {
    deliver(band, y, quern_sample_row(&band->sampler, &band->reader, y, result_row(band, y)));
  }
}

static void run_unresized(struct band* band, size_t top, size_t bottom) {
  const struct job* job = band->job;
  const struct quern_resize_options* o = &job->resizer->options;
  if (job->sink->joins_rows && job->plan.columns.input_size == o->output_width &&
      quern_is_read_as_stored(job->input.storage) &&
      job->input.planes->stride == o->output_width * o->channels) {
    job->sink->write(job->sink, job->plan.rows.first_output + top, 0,
                     (bottom - top) * o->output_width, quern_read_image_row(&band->reader, top),
                     band->sink_scratch);
    return;
  }
  for (size_t y = top; y < bottom; y++) {
    deliver(band, y, quern_read_image_row(&band->reader, y));
  }
}

// Where part `index` of `count` nearly equal ones starts.
static size_t share(size_t total, size_t index, size_t count) {
  return (size_t)((uint64_t)total * index / count);
}

static void run_band(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const struct quern_resize_axis* rows = &job->plan.rows;
  struct band band;
  carve_band(job, scratch, &band);
  const size_t kept = rows->windows.output_count;
  const size_t top = share(kept, task, job->band_count);
  const size_t bottom = share(kept, task + 1, job->band_count);
  if (job->plan.is_sampled) {
    run_sampled(&band, top, bottom);
  } else if (ends_horizontally(&job->plan)) {
    run_ending_horizontally(&band, top, bottom);
  } else if (rows->windows.taps != 0) {
    run_ending_vertically(&band, top, bottom);
  } else {
    run_unresized(&band, top, bottom);
  }

  const size_t padding = job->resizer->options.output_height - kept;
  const size_t last = share(padding, task + 1, job->band_count);
  for (size_t i = share(padding, task, job->band_count); i < last; i++) {
    job->sink->write(job->sink, i < rows->first_output ? i : kept + i, 0, 0, NULL, NULL);
  }
}

// Each band takes in a window of rows again, and may leave lanes idle, so there are only enough to
// keep the threads busy.
static size_t count_bands(const struct job* job, size_t thread_count) {
  const struct quern_resize_windows* down = &job->plan.rows.windows;
  const struct quern_resize_windows* across = &job->plan.columns.windows;
  const size_t height = size_max(down->input_count, down->output_count);
  const size_t elements = size_mul3(height, size_max(across->input_count, across->output_count),
                                    job->resizer->options.channels);
  const size_t overhead = down->taps + job->group;
  const size_t each = thread_count > 1 && height / thread_count >= 32 * overhead ? 2 : 1;
  return size_min(size_min(each * thread_count, down->output_count),
                  size_divide_up(elements, min_task_elements));
}

// Fills in what depends on the sizes alone.
static enum quern_status plan_job(const struct quern_resizer* resizer, size_t height, size_t width,
                                  size_t thread_count, struct job* job, size_t* workspace_size) {
  const size_t channels = resizer->options.channels;
  *job = (struct job){
      .resizer = resizer,
      .input = {.storage = &resizer->storage,
                .channels = channels,
                .height = height,
                .width = width},
  };
  QUERN_RETURN_IF_ERROR(quern_plan_resize(resizer, height, width, &job->plan));
  job->group =
      job->plan.columns.windows.taps != 0 ? quern_resize_rows(resizer->kernels, channels) : 1;
  if (!job->plan.is_weighed) {
    QUERN_RETURN_IF_ERROR(
        quern_size_workspace(quern_weigh_resize(resizer, &job->plan, NULL), 1, &job->tables_size));
  }
  struct band band;
  job->scratch_size = carve_band(job, NULL, &band);
  size_t size = 0;
  QUERN_RETURN_IF_ERROR(quern_size_workspace(job->scratch_size, thread_count, &size));
  size = size_add(size, job->tables_size);
  if (!size_fits(size, 1)) {
    return quern_status_size_overflow;
  }
  *workspace_size = size;
  return quern_status_success;
}

enum quern_status quern_get_resizer_workspace_size(const struct quern_resizer* resizer,
                                                   size_t height, size_t width, size_t thread_count,
                                                   size_t* workspace_size) {
  struct job job;
  return workspace_size == NULL
             ? quern_status_null_pointer
             : plan_job(resizer, height, width, thread_count, &job, workspace_size);
}

enum quern_status quern_run_resizer(const struct quern_resizer* resizer, size_t height,
                                    size_t width, const struct quern_image_plane* planes,
                                    const struct quern_row_sink* sink, void* workspace,
                                    size_t workspace_size, const struct quern_threads* threads) {
  struct job job;
  size_t needed = 0;
  QUERN_RETURN_IF_ERROR(
      plan_job(resizer, height, width, quern_count_threads(threads), &job, &needed));
  if (workspace_size < needed) {
    return quern_status_workspace_too_small;
  }
  if (workspace == NULL && needed != 0) {
    return quern_status_null_pointer;
  }
  // The threads' scratch comes first, and then the weights.
  const size_t tables_start = needed - job.tables_size;
  char* tables = job.tables_size != 0 ? (char*)workspace + tables_start : NULL;
  memcpy(job.input.planes, planes, quern_count_image_planes(&resizer->storage) * sizeof *planes);
  struct quern_span spans[2 + QUERN_MAX_IMAGE_PLANES] = {
      sink->span, quern_output_span(tables, job.tables_size)};
  QUERN_RETURN_IF_ERROR(quern_span_image(&job.input, spans + 2));
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, job.scratch_size, workspace,
                                        tables_start, threads, &workers));

  if (tables != NULL) {
    quern_weigh_resize(resizer, &job.plan, quern_align_scratch(tables));
  }
  job.sink = sink;
  job.band_count = count_bands(&job, workers.count);
  quern_run_tasks(&workers, run_band, &job, job.band_count);
  return quern_status_success;
}
