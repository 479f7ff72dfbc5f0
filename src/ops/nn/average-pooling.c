#include "quern/pooling.h"
#include "src/base/memory.h"
#include "src/ops/common/arguments.h"
#include "src/ops/nn/geometry.h"
#include "src/ukernels/channelwise/channelwise.h"

struct quern_average_pool2d {
  struct quern_window window;
  bool count_padding;
  quern_region_ukernel_fn ukernel;
};

// Its window is the image, so each run sizes it.
struct quern_global_average_pool2d {
  struct quern_average_pool2d pool;
};

static enum quern_status create(const struct quern_average_pool2d_options* o,
                                struct quern_average_pool2d** op) {
  QUERN_RETURN_IF_ERROR(quern_check_channels(o->channels, o->channels));
  const size_t pixel_size = size_mul(o->channels, sizeof(float));
  struct quern_window window = QUERN_WINDOW_OF(o, pixel_size, pixel_size);
  window.ceil_mode = o->ceil_mode;
  QUERN_RETURN_IF_ERROR(quern_check_window(&window));
  QUERN_RETURN_IF_ERROR(
      quern_set_pixel_strides(&window, o->input_pixel_stride, 0, o->output_pixel_stride));
  struct quern_average_pool2d* created = quern_allocate(1, sizeof *created);
  if (created == NULL) {
    return quern_status_out_of_memory;
  }
  *created = (struct quern_average_pool2d){window, o->count_padding,
                                           quern_get_f32_avgpool_config()->ukernel};
  *op = created;
  return quern_status_success;
}

enum quern_status quern_create_average_pool2d(const struct quern_average_pool2d_options* options,
                                              struct quern_average_pool2d** op) {
  struct quern_average_pool2d_options o = quern_default_average_pool2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_average_pool2d_options, count_padding), &o,
      sizeof o));
  return op == NULL ? quern_status_null_pointer : create(&o, op);
}

enum quern_status quern_get_average_pool2d_output_size(const struct quern_average_pool2d* op,
                                                       size_t height, size_t width,
                                                       size_t* output_height,
                                                       size_t* output_width) {
  return op == NULL ? quern_status_null_pointer
                    : quern_get_window_output_size(&op->window, height, width, output_height,
                                                   output_width);
}

// The taps of an output's window that lie on the input or its padding.
static size_t count_padded_taps(const struct quern_window_axis* axis, size_t size, size_t output) {
  const size_t padded = size_add(size_add(size, axis->padding_before), axis->padding_after);
  return size_min(axis->kernel, size_divide_up(padded - output * axis->stride, axis->dilation));
}

// The last row and the last column may reach beyond the padding, and then have smaller divisors.
static void redo_overhangs(const struct quern_average_pool2d* op, const struct quern_geometry* g,
                           const struct quern_region* whole) {
  const struct quern_window* window = &op->window;
  const size_t bottom = g->output_height - 1, right = g->output_width - 1;
  const struct quern_range rows[] = {{0, bottom}, {bottom, bottom + 1}};
  const struct quern_range columns[] = {{0, right}, {right, right + 1}};
  for (size_t part = 1; part < 4; part++) {
    const struct quern_block block = {{0, g->batch}, rows[part / 2], columns[part % 2]};
    const size_t height = count_padded_taps(&window->y, g->height, block.rows.first);
    const size_t width = count_padded_taps(&window->x, g->width, block.columns.first);
    if (height != window->y.kernel || width != window->x.kernel) {
      const float divisor = (float)((uint64_t)height * width);
      struct quern_region region = *whole;
      region.weights = &divisor;
      quern_run_block(g, op->ukernel, &region, &block);
    }
  }
}

enum quern_status quern_run_average_pool2d(const struct quern_average_pool2d* op, size_t batch,
                                           size_t height, size_t width, const float* input,
                                           float* output, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_window* window = &op->window;
  const float area = (float)((uint64_t)window->y.kernel * window->x.kernel);
  const struct quern_region whole = {
      .channels = window->input_pixel_size / sizeof(float),
      .input = input,
      .weights = op->count_padding ? &area : NULL,
      .output = output,
      .epilogue = quern_no_epilogue(),
  };
  QUERN_RETURN_IF_ERROR(
      quern_run_pooling(window, batch, height, width, op->ukernel, &whole, threads));
  if (window->ceil_mode && op->count_padding && batch != 0) {
    struct quern_geometry geometry;
    QUERN_RETURN_IF_ERROR(quern_make_geometry(window, batch, height, width, &geometry));
    redo_overhangs(op, &geometry, &whole);
  }
  return quern_status_success;
}

void quern_delete_average_pool2d(struct quern_average_pool2d* op) { quern_free(op); }

enum quern_status quern_create_global_average_pool2d(
    const struct quern_global_average_pool2d_options* options,
    struct quern_global_average_pool2d** op) {
  struct quern_global_average_pool2d_options o = quern_default_global_average_pool2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_global_average_pool2d_options, channels), &o,
      sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_average_pool2d_options windowed = quern_default_average_pool2d_options();
  windowed.channels = o.channels;
  windowed.input_pixel_stride = o.input_pixel_stride;
  windowed.output_pixel_stride = o.output_pixel_stride;
  struct quern_average_pool2d* created = NULL;
  QUERN_RETURN_IF_ERROR(create(&windowed, &created));
  *op = (struct quern_global_average_pool2d*)created;
  return quern_status_success;
}

enum quern_status quern_run_global_average_pool2d(const struct quern_global_average_pool2d* op,
                                                  size_t batch, size_t height, size_t width,
                                                  const float* input, float* output,
                                                  const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_average_pool2d pool = op->pool;
  pool.window.y.kernel = height;
  pool.window.x.kernel = width;
  return quern_run_average_pool2d(&pool, batch, height, width, input, output, threads);
}

void quern_delete_global_average_pool2d(struct quern_global_average_pool2d* op) { quern_free(op); }
