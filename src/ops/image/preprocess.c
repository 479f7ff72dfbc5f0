// The resizer hands over rows in the input's channel order. This reorders, normalises and pads
// them.
#include "quern/preprocess.h"

#include <math.h>

#include "src/ops/common/arguments.h"
#include "src/ops/image/pixel-normalizer.h"
#include "src/ops/image/resizer.h"
#include "src/ukernels/image/interleave/interleave.h"

// Rows are reordered this many pixels at a time: whole tiles of each kernel, whose planes stay in
// the L1 cache.
enum { block_width = 768 };

struct quern_preprocess {
  struct quern_preprocess_options options;
  struct quern_resizer resizer;
  const struct quern_interleave_config* interleave;
  size_t channels;
  // The channels in NCHW, and 1 in NHWC.
  size_t plane_count;
  // The bytes of a pixel in one plane.
  size_t pixel_size;
  struct quern_pixel_normalizer normalizers[4];
  // A row of padding for each plane.
  _Alignas(QUERN_CACHE_LINE) char padding[];
};

struct row_scratch {
  float tile[QUERN_NORMALIZER_TILE];
  uint8_t split[4][block_width];
  uint8_t ordered[4][block_width];
  uint8_t merged[4 * block_width];
};

static size_t channels_of(enum quern_channel_order order) {
  if (order == quern_channel_order_grey) {
    return 1;
  }
  return order == quern_channel_order_rgba || order == quern_channel_order_bgra ? 4 : 3;
}

static bool blue_first(enum quern_channel_order order) {
  return order == quern_channel_order_bgr || order == quern_channel_order_bgra;
}

// Points `planes` at each of the output's channels.
static void reorder(const struct quern_preprocess* op, size_t count, const uint8_t* pixels,
                    struct row_scratch* scratch, const uint8_t* planes[4]) {
  const struct quern_preprocess_options* o = &op->options;
  const size_t input_channels = op->resizer.options.channels;
  planes[0] = planes[1] = planes[2] = pixels;
  planes[3] = scratch->split[3];
  if (input_channels > 1) {
    op->interleave->split(count, input_channels, 1, pixels, scratch->split, block_width);
    const bool swaps = blue_first(o->input_order) != blue_first(o->output_order);
    for (size_t c = 0; c < 3; c++) {
      planes[c] = scratch->split[swaps ? 2 - c : c];
    }
  }
  if (op->channels == 1 && input_channels > 1) {
    op->normalizers->kernels->to_grey(count, planes[0], planes[1], planes[2], scratch->split[0]);
    planes[0] = scratch->split[0];
  } else if (op->channels == 4 && input_channels < 4) {
    memset(scratch->split[3], UINT8_MAX, count);
  }
}

// `plane_stride` is in bytes.
static void write_block(const struct quern_preprocess* op, size_t count, const uint8_t* pixels,
                        char* output, size_t plane_stride, struct row_scratch* scratch) {
  const uint8_t* planes[4];
  reorder(op, count, pixels, scratch, planes);
  if (op->plane_count < op->channels) {
    for (size_t c = 0; c < op->channels; c++) {
      memcpy(scratch->ordered[c], planes[c], count);
    }
    op->interleave->merge(count, op->channels, 1, scratch->merged, scratch->ordered, block_width);
    planes[0] = scratch->merged;
  }
  for (size_t p = 0; p < op->plane_count; p++) {
    quern_normalize_pixels(&op->normalizers[p], count, planes[p], output + p * plane_stride,
                           scratch->tile);
  }
}

static void write_row(const struct quern_row_sink* sink, size_t y, size_t first, size_t count,
                      const uint8_t* pixels, void* scratch) {
  const struct quern_preprocess* op = sink->context;
  const struct quern_preprocess_options* o = &op->options;
  const size_t row_stride = sink->output_stride * op->normalizers->element_size;
  const size_t plane_stride = o->output_height * row_stride;
  const size_t row_size = o->output_width * op->pixel_size;
  const size_t start = first * op->pixel_size;
  const size_t end = start + count * op->pixel_size;
  char* row = (char*)sink->output + y * row_stride;
  for (size_t p = 0; count < o->output_width && p < op->plane_count; p++) {
    memcpy(row + p * plane_stride, op->padding + p * row_size, start);
    memcpy(row + p * plane_stride + end, op->padding + p * row_size, row_size - end);
  }
  if (count != 0 && op->plane_count == 1 && o->input_order == o->output_order) {
    quern_normalize_pixels(op->normalizers, count, pixels, row + start,
                           ((struct row_scratch*)scratch)->tile);
    return;
  }
  for (size_t x = 0; x < count; x += block_width) {
    write_block(op, size_min(count - x, block_width), pixels + x * op->resizer.options.channels,
                row + start + x * op->pixel_size, plane_stride, scratch);
  }
}

static bool is_positive(float x) { return x > 0 && isfinite(x); }

static enum quern_status check_values(const struct quern_preprocess_options* o) {
  if ((unsigned)o->input_order > quern_channel_order_grey ||
      (unsigned)o->output_order > quern_channel_order_grey ||
      (unsigned)o->layout > quern_image_layout_nchw) {
    return quern_status_invalid_enum;
  }
  const bool quantized = o->type == quern_type_u8 || o->type == quern_type_i8;
  if (!quantized && o->type != quern_type_f32 && o->type != quern_type_f16 &&
      o->type != quern_type_bf16) {
    return quern_status_invalid_type;
  }
  const int32_t lowest = o->type == quern_type_i8 ? INT8_MIN : 0;
  bool valid = !quantized || (is_positive(o->scale) && o->zero_point >= lowest &&
                              o->zero_point <= lowest + UINT8_MAX);
  for (size_t c = 0; c < channels_of(o->output_order); c++) {
    if (!isfinite(o->mean[c])) {
      return quern_status_invalid_parameter;
    }
    valid &= is_positive(o->deviation[c]);
  }
  return valid && is_positive(o->divisor) ? quern_status_success : quern_status_invalid_scale;
}

static void fill_with_mean(struct quern_preprocess_options* o) {
  o->fit = quern_fit_letterbox;
  for (size_t c = 0; c < channels_of(o->output_order); c++) {
    o->fill[c] = (uint8_t)fminf(fmaxf(rintf(o->divisor * o->mean[c]), 0), UINT8_MAX);
  }
}

static struct quern_resizer resizer_of(const struct quern_preprocess_options* o) {
  return (struct quern_resizer){
      .options =
          {
              .channels = channels_of(o->input_order),
              .output_height = o->output_height,
              .output_width = o->output_width,
              .expected_height = o->expected_height,
              .expected_width = o->expected_width,
              .interpolation = o->interpolation,
              .pass_order = o->pass_order,
          },
      .fit = o->fit,
      .box_height = o->resize_height != 0 ? o->resize_height : o->output_height,
      .box_width = o->resize_width != 0 ? o->resize_width : o->output_width,
      .sink_scratch_size = sizeof(struct row_scratch),
  };
}

static void prepare_planes(struct quern_preprocess* op) {
  const size_t row_size = op->options.output_width * op->pixel_size;
  for (size_t p = 0; p < op->plane_count; p++) {
    quern_init_pixel_normalizer(&op->options, p, op->channels / op->plane_count,
                                &op->normalizers[p]);
    char* padding = op->padding + p * row_size;
    float tile[4];
    quern_normalize_pixels(&op->normalizers[p], 1, op->options.fill + p, padding, tile);
    for (size_t done = op->pixel_size; done < row_size; done *= 2) {
      memcpy(padding + done, padding, size_min(done, row_size - done));
    }
  }
}

enum quern_status quern_create_preprocess(const struct quern_preprocess_options* options,
                                          struct quern_preprocess** op) {
  struct quern_preprocess_options o = quern_default_preprocess_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_preprocess_options, expected_width), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  QUERN_RETURN_IF_ERROR(check_values(&o));
  if (o.fit == quern_fit_letterbox_mean) {
    fill_with_mean(&o);
  }
  if (o.input_format != quern_pixel_format_interleaved) {
    o.input_order = quern_channel_order_rgb;
  }
  const size_t channels = channels_of(o.output_order);
  const size_t row_size = size_mul(o.output_width, channels * size_of_type(o.type));
  if (!size_fits(o.output_height, row_size)) {
    return quern_status_size_overflow;
  }
  struct quern_resizer resizer = resizer_of(&o);
  QUERN_RETURN_IF_ERROR(quern_init_image_storage(&o, &resizer.storage));
  QUERN_RETURN_IF_ERROR(quern_init_resizer(&resizer));
  struct quern_preprocess* made = quern_allocate(1, sizeof *made + row_size);
  if (made == NULL) {
    quern_release_resizer(&resizer);
    return quern_status_out_of_memory;
  }
  made->options = o;
  made->resizer = resizer;
  made->interleave = quern_get_interleave_config();
  made->channels = channels;
  made->plane_count = o.layout == quern_image_layout_nchw ? channels : 1;
  made->pixel_size = channels / made->plane_count * size_of_type(o.type);
  prepare_planes(made);
  *op = made;
  return quern_status_success;
}

enum quern_status quern_get_preprocess_placement(const struct quern_preprocess* op, size_t height,
                                                 size_t width, struct quern_placement* placement) {
  if (op == NULL || placement == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_resize_plan plan;
  QUERN_RETURN_IF_ERROR(quern_plan_resize(&op->resizer, height, width, &plan));
  *placement = (struct quern_placement){
      .top = (ptrdiff_t)plan.rows.first_output - (ptrdiff_t)plan.rows.first_kept,
      .left = (ptrdiff_t)plan.columns.first_output - (ptrdiff_t)plan.columns.first_kept,
      .height = plan.rows.resized_size,
      .width = plan.columns.resized_size,
  };
  return quern_status_success;
}

enum quern_status quern_get_preprocess_workspace_size(const struct quern_preprocess* op,
                                                      size_t height, size_t width,
                                                      size_t thread_count, size_t* workspace_size) {
  return op == NULL ? quern_status_null_pointer
                    : quern_get_resizer_workspace_size(&op->resizer, height, width, thread_count,
                                                       workspace_size);
}

enum quern_status quern_run_preprocess(const struct quern_preprocess* op, size_t height,
                                       size_t width, const uint8_t* input, size_t input_stride,
                                       void* output, size_t output_stride, void* workspace,
                                       size_t workspace_size, const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_image_plane planes[QUERN_MAX_IMAGE_PLANES];
  quern_locate_image_planes(&op->resizer.storage, height, input, input_stride, planes);
  return quern_run_preprocess_planes(op, height, width, planes, output, output_stride, workspace,
                                     workspace_size, threads);
}

enum quern_status quern_run_preprocess_planes(const struct quern_preprocess* op, size_t height,
                                              size_t width, const struct quern_image_plane* planes,
                                              void* output, size_t output_stride, void* workspace,
                                              size_t workspace_size,
                                              const struct quern_threads* threads) {
  if (op == NULL || planes == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_preprocess_options* o = &op->options;
  const size_t row_elements = o->output_width * op->normalizers->channels;
  struct quern_row_sink sink = {
      .span = quern_output_span(output, o->output_width * op->pixel_size),
      .output = output,
      .output_stride = output_stride,
      .write = write_row,
      .context = op,
      .joins_rows = output_stride == row_elements,
  };
  QUERN_RETURN_IF_ERROR(quern_repeat_row(&sink.span, o->output_height * op->plane_count,
                                         output_stride, op->normalizers->element_size));
  return quern_run_resizer(&op->resizer, height, width, planes, &sink, workspace, workspace_size,
                           threads);
}

void quern_delete_preprocess(struct quern_preprocess* op) {
  if (op != NULL) {
    quern_release_resizer(&op->resizer);
    quern_free(op);
  }
}
