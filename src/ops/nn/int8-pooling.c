#include "quern/int8-pooling.h"

#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/geometry.h"
#include "src/ops/nn/quantization.h"
#include "src/ukernels/channelwise/i8_pool/pool.h"

struct pool {
  struct quern_pool_options options;
  enum quern_pool_method method;
  const struct quern_i8_pool_config* kernels;
};

struct quern_int8_max_pool2d {
  struct pool pool;
};

struct quern_int8_average_pool2d {
  struct pool pool;
};

// Its window is the image, so each run sizes it.
struct quern_int8_global_average_pool2d {
  struct pool pool;
};

// Initialisers of a quern_pool_options, from public options.
#define CHANNELS_AND_CLAMP_OF(o) \
  .channels = (o).channels, .output_min = (o).output_min, .output_max = (o).output_max
#define MEAN_OF(o) .input = (o).input, .output = (o).output, .rounding = (o).rounding
#define WINDOW_OF(o)                                                            \
  .kernel_height = (o).kernel_height, .kernel_width = (o).kernel_width,         \
  .stride_height = (o).stride_height, .stride_width = (o).stride_width,         \
  .dilation_height = (o).dilation_height, .dilation_width = (o).dilation_width, \
  .padding_top = (o).padding_top, .padding_left = (o).padding_left,             \
  .padding_bottom = (o).padding_bottom, .padding_right = (o).padding_right

static struct quern_window window_of(const struct quern_pool_options* o) {
  return QUERN_WINDOW_OF(o, o->channels, o->channels);
}

static enum quern_status check_area(size_t height, size_t width) {
  return size_mul(height, width) > QUERN_MAX_INT8_MEAN_AREA ? quern_status_size_overflow
                                                            : quern_status_success;
}

static enum quern_status check_options(const struct quern_pool_options* o) {
  QUERN_RETURN_IF_ERROR(quern_check_int8_rounding(o->rounding));
  QUERN_RETURN_IF_ERROR(quern_check_channels(o->channels, o->channels));
  const struct quern_window window = window_of(o);
  QUERN_RETURN_IF_ERROR(quern_check_window(&window));
  if (o->pooling != quern_pooling_max) {
    QUERN_RETURN_IF_ERROR(check_area(o->kernel_height, o->kernel_width));
    QUERN_RETURN_IF_ERROR(quern_check_rescale(o->input, o->output));
  }
  return quern_check_int8_clamp(o->output_min, o->output_max);
}

// A mean's constants depend on how many taps its region has. The operator comes as the weights.
static void run_region(const struct quern_region* region) {
  const struct pool* op = region->weights;
  const struct quern_pool_plan plan =
      quern_plan_pool(&op->options, op->method, region->tap_rows.count * region->tap_columns.count);
  op->kernels->ukernels[op->method](region, &plan);
}

static enum quern_status get_output_size(const struct pool* pool, size_t height, size_t width,
                                         size_t* output_height, size_t* output_width) {
  const struct quern_window window = window_of(&pool->options);
  return quern_get_window_output_size(&window, height, width, output_height, output_width);
}

static enum quern_status run(const struct pool* pool, size_t batch, size_t height, size_t width,
                             const int8_t* input, int8_t* output,
                             const struct quern_threads* threads) {
  const struct quern_window window = window_of(&pool->options);
  const struct quern_region whole = {
      .channels = pool->options.channels, .input = input, .weights = pool, .output = output};
  return quern_run_pooling(&window, batch, height, width, run_region, &whole, threads);
}

enum quern_status quern_create_int8_max_pool2d(const struct quern_int8_max_pool2d_options* options,
                                               struct quern_int8_max_pool2d** op) {
  struct quern_int8_max_pool2d_options o = quern_default_int8_max_pool2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_max_pool2d_options, output_max), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_pool_options wanted = {
      .pooling = quern_pooling_max,
      CHANNELS_AND_CLAMP_OF(o),
      WINDOW_OF(o),
  };
  QUERN_RETURN_IF_ERROR(check_options(&wanted));
  struct quern_int8_max_pool2d* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  created->pool = (struct pool){wanted, quern_window_method(&wanted), quern_get_i8_pool_config()};
  *op = created;
  return quern_status_success;
}

enum quern_status quern_get_int8_max_pool2d_output_size(const struct quern_int8_max_pool2d* op,
                                                        size_t height, size_t width,
                                                        size_t* output_height,
                                                        size_t* output_width) {
  return op == NULL ? quern_status_null_pointer
                    : get_output_size(&op->pool, height, width, output_height, output_width);
}

enum quern_status quern_run_int8_max_pool2d(const struct quern_int8_max_pool2d* op, size_t batch,
                                            size_t height, size_t width, const int8_t* input,
                                            int8_t* output, const struct quern_threads* threads) {
  return op == NULL ? quern_status_null_pointer
                    : run(&op->pool, batch, height, width, input, output, threads);
}

void quern_delete_int8_max_pool2d(struct quern_int8_max_pool2d* op) { quern_free(op); }

enum quern_status quern_create_int8_average_pool2d(
    const struct quern_int8_average_pool2d_options* options,
    struct quern_int8_average_pool2d** op) {
  struct quern_int8_average_pool2d_options o = quern_default_int8_average_pool2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_average_pool2d_options, count_padding), &o,
      sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_pool_options wanted = {
      .pooling = o.count_padding ? quern_pooling_average_with_padding : quern_pooling_average,
      CHANNELS_AND_CLAMP_OF(o),
      MEAN_OF(o),
      WINDOW_OF(o),
  };
  QUERN_RETURN_IF_ERROR(check_options(&wanted));
  struct quern_int8_average_pool2d* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  created->pool = (struct pool){wanted, quern_window_method(&wanted), quern_get_i8_pool_config()};
  *op = created;
  return quern_status_success;
}

enum quern_status quern_get_int8_average_pool2d_output_size(
    const struct quern_int8_average_pool2d* op, size_t height, size_t width, size_t* output_height,
    size_t* output_width) {
  return op == NULL ? quern_status_null_pointer
                    : get_output_size(&op->pool, height, width, output_height, output_width);
}

enum quern_status quern_run_int8_average_pool2d(const struct quern_int8_average_pool2d* op,
                                                size_t batch, size_t height, size_t width,
                                                const int8_t* input, int8_t* output,
                                                const struct quern_threads* threads) {
  return op == NULL ? quern_status_null_pointer
                    : run(&op->pool, batch, height, width, input, output, threads);
}

void quern_delete_int8_average_pool2d(struct quern_int8_average_pool2d* op) { quern_free(op); }

enum quern_status quern_create_int8_global_average_pool2d(
    const struct quern_int8_global_average_pool2d_options* options,
    struct quern_int8_global_average_pool2d** op) {
  struct quern_int8_global_average_pool2d_options o =
      quern_default_int8_global_average_pool2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_int8_global_average_pool2d_options, rounding), &o,
      sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_pool_options wanted = {
      .pooling = quern_pooling_average,
      CHANNELS_AND_CLAMP_OF(o),
      MEAN_OF(o),
      .kernel_height = 1,
      .kernel_width = 1,
      .stride_height = 1,
      .stride_width = 1,
      .dilation_height = 1,
      .dilation_width = 1,
  };
  QUERN_RETURN_IF_ERROR(check_options(&wanted));
  struct quern_int8_global_average_pool2d* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  created->pool = (struct pool){wanted, quern_mean_method(o.rounding), quern_get_i8_pool_config()};
  *op = created;
  return quern_status_success;
}

enum quern_status quern_run_int8_global_average_pool2d(
    const struct quern_int8_global_average_pool2d* op, size_t batch, size_t height, size_t width,
    const int8_t* input, int8_t* output, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(check_area(height, width));
  struct pool pool = op->pool;
  pool.options.kernel_height = height;
  pool.options.kernel_width = width;
  return run(&pool, batch, height, width, input, output, threads);
}

void quern_delete_int8_global_average_pool2d(struct quern_int8_global_average_pool2d* op) {
  quern_free(op);
}
