// Each tensor between two layers is a buffer of a few rows, which rolls down the image. A layer is
// run on a band as on a short image, with only the padding that the band has.
#include "quern/conv2d-chain.h"
#include "src/init/dispatch.h"
#include "src/ops/nn/conv2d/convolution.h"
#include "src/ops/nn/matmul.h"

// Fewer pixels in a band would not repay reading the weights again.
enum { least_band_pixels = 96 };

struct stage {
  const struct quern_convolution* layer;
  struct quern_geometry geometry;
  // Of its output within the workspace, unless it is the last.
  size_t offset;
};

struct chain {
  struct stage stages[QUERN_MAX_CHAIN_LAYERS];
  size_t count;
  // The last layer's rows in a band, or 0 if the layers run whole.
  size_t band_rows;
  // In bytes: all the tensors between the layers, and the most that one layer's driver needs.
  size_t tensors_size, scratch_size;
  // A task is one of these parts of an image.
  size_t parts;
  const void *input, *residual;
  void* output;
};

static const struct quern_geometry* last_geometry(const struct chain* chain) {
  return &chain->stages[chain->count - 1].geometry;
}

static size_t reach_of(const struct quern_window_axis* y) { return (y->kernel - 1) * y->dilation; }

static size_t output_row_size(const struct quern_geometry* g) {
  return g->output_width * g->window.output_step;
}

// Whether every band reads some input, and gets the bits that it has in the whole image.
static bool takes_bands(const struct quern_convolution* layer) {
  const struct quern_window* w = &layer->window;
  const bool may_sum_by_tap = layer->method->driver == &quern_direct_driver &&
                              (w->y.kernel | w->x.kernel) != 1 &&
                              w->input_pixel_size >= quern_least_depth_by_tap * sizeof(float);
  return layer->method->algorithm == quern_conv2d_algorithm_direct && !may_sum_by_tap &&
         size_max(w->y.padding_before, w->y.padding_after) <= reach_of(&w->y);
}

// Places the tensors between the layers, for bands of `rows` or else whole, and gives their size.
static size_t lay_out(struct chain* chain, size_t rows) {
  struct quern_scratch scratch = {NULL, 0};
  for (size_t i = chain->count - 1; i-- != 0;) {
    const struct quern_geometry *g = &chain->stages[i].geometry,
                                *next = &chain->stages[i + 1].geometry;
    if (rows != 0) {
      const size_t read =
          size_add(size_mul(rows - 1, next->window.y.stride), reach_of(&next->window.y));
      rows = size_min(size_add(read, 1), next->height);
    }
    chain->stages[i].offset = scratch.size;
    quern_carve(&scratch, rows != 0 ? rows : g->batch * g->output_height, output_row_size(g));
  }
  return scratch.size;
}

// As many as leave the buffers in half of L2, or 0 if bands gain nothing.
static size_t choose_band_rows(struct chain* chain, size_t threads) {
  const struct quern_geometry* g = last_geometry(chain);
  const size_t cache = quern_get_cpu()->l2_size;
  for (size_t i = 0; i < chain->count; i++) {
    if (!takes_bands(chain->stages[i].layer)) {
      return 0;
    }
  }
  // Each part of an image computes the rows around it again, so parts must not be short.
  if (lay_out(chain, 0) / threads <= cache || g->batch * g->output_height < 8 * threads) {
    return 0;
  }
  const size_t one = lay_out(chain, 1), each = size_max(lay_out(chain, 2) - one, 1);
  const size_t rows = size_max(1 + size_sub(cache / 2, one) / each,
                               size_divide_up(least_band_pixels, g->output_width));
  return rows < g->output_height ? rows : 0;
}

// Between layers, pixels are dense, unless they would then share a few sets of the cache.
static size_t inner_step(size_t pixel_size) {
  return pixel_size % 1024 == 0 ? pixel_size + QUERN_CACHE_LINE : pixel_size;
}

static enum quern_status add_stage(struct chain* chain, const struct quern_conv2d* op, bool is_last,
                                   size_t batch, size_t height, size_t width) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct stage* stage = &chain->stages[chain->count];
  stage->layer = &op->convolution;
  struct quern_window window = stage->layer->window;
  if (chain->count != 0) {
    const struct quern_geometry* before = last_geometry(chain);
    if (before->window.output_pixel_size != window.input_pixel_size) {
      return quern_status_invalid_channels;
    }
    window.input_step = before->window.output_step;
    height = before->output_height;
    width = before->output_width;
  }
  if (!is_last) {
    window.addend_step = window.output_step = inner_step(window.output_pixel_size);
  }
  QUERN_RETURN_IF_ERROR(quern_make_geometry(&window, batch, height, width, &stage->geometry));
  const struct quern_conv2d_driver* driver = stage->layer->method->driver;
  if (batch != 0 && driver->scratch_size != NULL) {
    chain->scratch_size =
        size_max(chain->scratch_size, driver->scratch_size(stage->layer->plan, &stage->geometry));
  }
  chain->count++;
  return quern_status_success;
}

static enum quern_status plan(const struct quern_conv2d* const* layers, size_t count, size_t batch,
                              size_t height, size_t width, size_t threads, struct chain* chain) {
  if (count == 0 || count > QUERN_MAX_CHAIN_LAYERS) {
    return quern_status_invalid_parameter;
  }
  if (layers == NULL) {
    return quern_status_null_pointer;
  }
  if (threads == 0 || threads > QUERN_MAX_THREADS) {
    return quern_status_invalid_threads;
  }
  chain->count = chain->scratch_size = 0;
  for (size_t i = 0; i < count; i++) {
    QUERN_RETURN_IF_ERROR(add_stage(chain, layers[i], i + 1 == count, batch, height, width));
  }
  chain->band_rows = choose_band_rows(chain, threads);
  chain->tensors_size = lay_out(chain, chain->band_rows);
  return quern_status_success;
}

// Bands have buffers for each thread. Whole tensors are shared, and each thread brings a part.
static size_t thread_scratch_size(const struct chain* chain, size_t threads) {
  return chain->band_rows != 0 ? chain->tensors_size
                               : size_add(size_divide_up(chain->tensors_size, threads),
                                          quern_scratch_stride(chain->scratch_size));
}

static void run_stage(const struct stage* stage, struct quern_conv2d_job* job, const void* residual,
                      const struct quern_workers* workers) {
  job->epilogue = stage->layer->epilogue;
  job->epilogue.addend = residual;
  stage->layer->method->driver->run(stage->layer->plan, job, workers);
}

static void run_whole(const struct chain* chain, struct quern_workers workers) {
  char* tensors = workers.scratch;
  if (tensors != NULL) {
    workers.scratch += chain->tensors_size;
    workers.scratch_stride = quern_scratch_stride(chain->scratch_size);
  }
  struct quern_conv2d_job job;
  job.input = chain->input;
  for (size_t i = 0; i < chain->count; i++, job.input = job.output) {
    const bool is_last = i + 1 == chain->count;
    job.geometry = chain->stages[i].geometry;
    job.output = is_last ? chain->output : tensors + chain->stages[i].offset;
    run_stage(&chain->stages[i], &job, is_last ? chain->residual : NULL, &workers);
  }
}

// The rows of the input that these rows of the output read.
static struct quern_range rows_read(const struct quern_geometry* g, struct quern_range rows) {
  const struct quern_window_axis* y = &g->window.y;
  const size_t end = (rows.end - 1) * y->stride + reach_of(y) + 1 - y->padding_before;
  return (struct quern_range){size_sub(rows.first * y->stride, y->padding_before),
                              size_min(end, g->height)};
}

// One task's way down one image.
struct descent {
  const struct chain* chain;
  size_t image;
  char* buffers;
  // The rows that each buffer holds, from its start.
  struct quern_range held[QUERN_MAX_CHAIN_LAYERS];
};

// Computes `rows` of one layer, once the buffer before it holds what they read.
static void run_rows(const struct descent* descent, size_t index, struct quern_range rows) {
  const struct chain* chain = descent->chain;
  const struct stage* stage = &chain->stages[index];
  const struct quern_geometry* g = &stage->geometry;
  const struct quern_range read = rows_read(g, rows);
  struct quern_conv2d_job job;
  job.geometry = *g;
  job.geometry.batch = 1;
  job.geometry.height = range_count(read);
  job.geometry.output_height = range_count(rows);
  job.geometry.window.y.padding_before =
      size_sub(g->window.y.padding_before, rows.first * g->window.y.stride);
  const size_t input_row = (descent->image * g->height + read.first) * g->width;
  job.input = index == 0 ? (const char*)chain->input + input_row * g->window.input_step
                         : descent->buffers + stage[-1].offset;
  const char* residual = NULL;
  if (index + 1 == chain->count) {
    const size_t pixel = (descent->image * g->output_height + rows.first) * g->output_width;
    job.output = (char*)chain->output + pixel * g->window.output_step;
    if (chain->residual != NULL) {
      residual = (const char*)chain->residual + pixel * g->window.addend_step;
    }
  } else {
    job.output = descent->buffers + stage->offset +
                 (rows.first - descent->held[index].first) * output_row_size(g);
  }
  run_stage(stage, &job, residual, &(struct quern_workers){.count = 1});
}

// Rolls a buffer on to `wanted`, and gives the rows of those that are still to compute.
static struct quern_range roll(struct descent* descent, size_t index, struct quern_range wanted) {
  const struct stage* stage = &descent->chain->stages[index];
  const struct quern_range held = descent->held[index];
  const size_t kept = size_sub(held.end, wanted.first),
               row_size = output_row_size(&stage->geometry);
  if (kept != 0) {
    char* buffer = descent->buffers + stage->offset;
    memmove(buffer, buffer + (wanted.first - held.first) * row_size, kept * row_size);
  }
  descent->held[index] = wanted;
  return (struct quern_range){wanted.first + kept, wanted.end};
}

static void run_band(struct descent* descent, struct quern_range rows) {
  const struct chain* chain = descent->chain;
  struct quern_range fresh[QUERN_MAX_CHAIN_LAYERS];
  size_t index = chain->count - 1;
  // Near the bottom, a buffer may already hold all that is left.
  for (fresh[index] = rows; index != 0 && range_count(fresh[index]) != 0; index--) {
    fresh[index - 1] =
        roll(descent, index - 1, rows_read(&chain->stages[index].geometry, fresh[index]));
  }
  for (; index < chain->count; index++) {
    if (range_count(fresh[index]) != 0) {
      run_rows(descent, index, fresh[index]);
    }
  }
}

static void run_task(const void* context, size_t task, void* scratch) {
  const struct chain* chain = context;
  struct descent descent = {.chain = chain, .image = task / chain->parts, .buffers = scratch};
  const size_t height = last_geometry(chain)->output_height;
  const struct quern_range part =
      range_part(height, size_divide_up(height, chain->parts), task % chain->parts);
  for (size_t row = part.first, rows = 0; row < part.end; row += rows) {
    rows = size_even_part(part.end - row, chain->band_rows);
    run_band(&descent, (struct quern_range){row, row + rows});
  }
}

enum quern_status quern_get_conv2d_chain_workspace_size(const struct quern_conv2d* const* layers,
                                                        size_t layer_count, size_t batch,
                                                        size_t height, size_t width,
                                                        size_t thread_count,
                                                        size_t* workspace_size) {
  struct chain chain;
  QUERN_RETURN_IF_ERROR(plan(layers, layer_count, batch, height, width, thread_count, &chain));
  return quern_size_workspace(thread_scratch_size(&chain, thread_count), thread_count,
                              workspace_size);
}

enum quern_status quern_run_conv2d_chain(const struct quern_conv2d* const* layers,
                                         size_t layer_count, size_t batch, size_t height,
                                         size_t width, const float* input, const float* residual,
                                         float* output, void* workspace, size_t workspace_size,
                                         const struct quern_threads* threads) {
  const size_t thread_count = quern_count_threads(threads);
  struct chain chain;
  QUERN_RETURN_IF_ERROR(plan(layers, layer_count, batch, height, width, thread_count, &chain));
  // The first layer's input, and the last one's output.
  const struct quern_geometry* first = &chain.stages[0].geometry;
  struct quern_geometry ends = *last_geometry(&chain);
  ends.height = first->height;
  ends.width = first->width;
  ends.window.input_pixel_size = first->window.input_pixel_size;
  ends.window.input_step = first->window.input_step;
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_convolution_run(&ends, input, residual, output,
                                                    thread_scratch_size(&chain, thread_count),
                                                    workspace, workspace_size, threads, &workers));
  if (batch == 0) {
    return quern_status_success;
  }
  chain.input = input;
  chain.residual = residual;
  chain.output = output;
  if (chain.band_rows == 0) {
    run_whole(&chain, workers);
  } else {
    // Whole images, if they come out even among the threads.
    chain.parts =
        batch % thread_count == 0 ? 1 : size_min(thread_count, ends.output_height / 8 + 1);
    quern_run_tasks(&workers, run_task, &chain, batch * chain.parts);
  }
  return quern_status_success;
}
