// A row is made in steps, each over one channel at a time: split or transpose its lines, turn YUV
// into RGB, reverse, and interleave. Until it is reversed, it runs the way that it is stored.
#include "src/ops/image/image-reader.h"

#include <math.h>

#include "src/ops/image/image-spans.h"

// Columns are transposed up to a cache line's worth at a time.
enum { strip_bytes = 64 };

static int32_t fixed(double weight) {
  return (int32_t)lrint(weight * (1 << QUERN_YUV_FRACTION_BITS));
}

static struct quern_yuv_weights yuv_weights(enum quern_yuv_matrix matrix,
                                            enum quern_yuv_range range) {
  const bool limited = range == quern_yuv_range_limited;
  if (matrix == quern_yuv_matrix_bt601 && limited) {
    // OpenCV's, which come from weights of three decimals.
    return (struct quern_yuv_weights){16, 1220542, 1673527, -409993, -852492, 2116026};
  }
  const double red = matrix == quern_yuv_matrix_bt601 ? 0.299 : 0.2126;
  const double blue = matrix == quern_yuv_matrix_bt601 ? 0.114 : 0.0722;
  const double green = 1 - red - blue;
  const double chroma = limited ? 2 * 255.0 / 224 : 2;
  return (struct quern_yuv_weights){
      .black = limited ? 16 : 0,
      .luma = fixed(limited ? 255.0 / 219 : 1),
      .red_v = fixed(chroma * (1 - red)),
      .green_u = fixed(-chroma * (1 - blue) * blue / green),
      .green_v = fixed(-chroma * (1 - red) * red / green),
      .blue_u = fixed(chroma * (1 - blue)),
  };
}

enum quern_status quern_init_image_storage(const struct quern_preprocess_options* options,
                                           struct quern_image_storage* storage) {
  const enum quern_rotation rotation = options->rotation;
  if ((unsigned)options->input_format > quern_pixel_format_i420 ||
      (unsigned)options->yuv_matrix > quern_yuv_matrix_bt709 ||
      (unsigned)options->yuv_range > quern_yuv_range_full ||
      (unsigned)rotation > quern_rotation_270) {
    return quern_status_invalid_enum;
  }
  *storage = (struct quern_image_storage){
      .format = options->input_format,
      .transposed = rotation == quern_rotation_90 || rotation == quern_rotation_270,
      .flips_rows = rotation == quern_rotation_180 || rotation == quern_rotation_270,
      .flips_columns =
          (rotation == quern_rotation_90 || rotation == quern_rotation_180) != options->mirror,
      .yuv = yuv_weights(options->yuv_matrix, options->yuv_range),
      .moves = quern_get_interleave_config(),
      .colours = quern_get_u8_normalize_config(),
  };
  return quern_status_success;
}

static bool is_yuv(const struct quern_image_storage* storage) {
  return storage->format != quern_pixel_format_interleaved;
}

size_t quern_count_image_planes(const struct quern_image_storage* storage) {
  return storage->format == quern_pixel_format_i420 ? 3 : is_yuv(storage) ? 2 : 1;
}

static size_t channels_of(const struct quern_image* image, size_t plane) {
  if (!is_yuv(image->storage)) {
    return image->channels;
  }
  return plane == 0 || image->storage->format == quern_pixel_format_i420 ? 1 : 2;
}

// The samples of a plane that cover `pixels`. Every plane but the first holds chroma.
static size_t samples_of(size_t plane, size_t pixels) {
  return plane == 0 ? pixels : size_divide_up(pixels, 2);
}

void quern_locate_image_planes(const struct quern_image_storage* storage, size_t height,
                               const uint8_t* data, size_t stride,
                               struct quern_image_plane planes[QUERN_MAX_IMAGE_PLANES]) {
  const size_t count = quern_count_image_planes(storage);
  planes[0] = (struct quern_image_plane){data, stride};
  for (size_t p = 1; p < count; p++) {
    const uintptr_t start =
        (uintptr_t)planes[p - 1].data + samples_of(p - 1, height) * planes[p - 1].stride;
    planes[p].data = (const uint8_t*)start;  // NOLINT(performance-no-int-to-ptr): it may wrap.
    planes[p].stride = samples_of(p, stride) * (count == 2 ? 2 : 1);
  }
}

enum quern_status quern_span_image(const struct quern_image* image,
                                   struct quern_span spans[QUERN_MAX_IMAGE_PLANES]) {
  for (size_t p = 0; p < QUERN_MAX_IMAGE_PLANES; p++) {
    spans[p] = quern_input_span(NULL, 0);
    if (p < quern_count_image_planes(image->storage)) {
      const struct quern_image_plane* plane = &image->planes[p];
      spans[p] = quern_input_span(plane->data, samples_of(p, image->width) * channels_of(image, p));
      QUERN_RETURN_IF_ERROR(
          quern_repeat_row(&spans[p], samples_of(p, image->height), plane->stride, 1));
    }
  }
  return quern_status_success;
}

// Whole tiles of the transpose.
static size_t strip_lines(size_t channels) { return channels == 3 ? 16 : strip_bytes / channels; }

void quern_start_image_reader(struct quern_image_reader* reader, size_t rows_in_use,
                              struct quern_scratch* scratch) {
  const struct quern_image* image = reader->image;
  const struct quern_image_storage* storage = image->storage;
  if (!is_yuv(storage) && !storage->transposed && !storage->flips_columns) {
    reader->slot_count = 0;
    return;
  }
  reader->slot_count = rows_in_use;
  reader->rows = quern_carve(scratch, rows_in_use, sizeof(size_t));
  for (size_t slot = 0; reader->rows != NULL && slot < rows_in_use; slot++) {
    reader->rows[slot] = SIZE_MAX;
  }
  reader->slot_stride = quern_spread_stride(reader->count * image->channels);
  reader->slots = quern_carve(scratch, rows_in_use, reader->slot_stride);
  // YUV may start a pixel early.
  reader->stride = quern_spread_stride(reader->count + 1);
  for (size_t p = 0; p < quern_count_image_planes(storage); p++) {
    const size_t rows = storage->transposed ? strip_bytes : channels_of(image, p);
    reader->planes[p] = (struct quern_plane_reader){
        .memory = quern_carve(scratch, rows, reader->stride),
    };
  }
  reader->colours = quern_carve(scratch, is_yuv(storage) ? 3 : 0, reader->stride);
  reader->reversed =
      quern_carve(scratch, storage->flips_columns ? image->channels : 0, reader->stride);
}

// Samples [first, first + count) of a plane's line. Its channels are the reader's stride apart.
static const uint8_t* read_line(struct quern_image_reader* reader, size_t p, size_t line,
                                size_t first, size_t count) {
  const struct quern_image* image = reader->image;
  const struct quern_interleave_config* moves = image->storage->moves;
  const struct quern_image_plane* plane = &image->planes[p];
  struct quern_plane_reader* held = &reader->planes[p];
  const size_t channels = channels_of(image, p);
  const bool is_held = line >= held->first_line && line < held->last_line;
  if (!is_held && image->storage->transposed) {
    const size_t lines = strip_lines(channels);
    held->first_line = line / lines * lines;
    held->last_line = size_min(held->first_line + lines, samples_of(p, image->width));
    moves->transpose(count, (held->last_line - held->first_line) * channels,
                     plane->data + first * plane->stride + held->first_line * channels,
                     plane->stride, held->memory, reader->stride);
  } else if (!is_held) {
    const uint8_t* samples = plane->data + line * plane->stride + first * channels;
    if (channels == 1) {
      return samples;
    }
    held->first_line = line;
    held->last_line = line + 1;
    moves->split(count, channels, 1, samples, held->memory, (ptrdiff_t)reader->stride);
  }
  return held->memory + (line - held->first_line) * channels * reader->stride;
}

static const uint8_t* read_yuv_line(struct quern_image_reader* reader, size_t line, size_t first) {
  const struct quern_image_storage* storage = reader->image->storage;
  // The kernel starts with a pair of pixels that share their chroma.
  const size_t early = first % 2;
  const size_t count = early + reader->count;
  const uint8_t* luma = read_line(reader, 0, line, first - early, count);
  const uint8_t* chroma[2] = {read_line(reader, 1, line / 2, first / 2, samples_of(1, count))};
  chroma[1] = storage->format == quern_pixel_format_i420
                  ? read_line(reader, 2, line / 2, first / 2, samples_of(2, count))
                  : chroma[0] + reader->stride;
  const size_t u = storage->format == quern_pixel_format_nv21;
  storage->colours->from_yuv(count, luma, chroma[u], chroma[1 - u], &storage->yuv, reader->colours,
                             reader->stride);
  return reader->colours + early;
}

const uint8_t* quern_make_image_row(struct quern_image_reader* reader, size_t y) {
  const size_t slot = y % reader->slot_count;
  uint8_t* row = reader->slots + slot * reader->slot_stride;
  if (reader->rows[slot] == y) {
    return row;
  }
  reader->rows[slot] = y;

  const struct quern_image* image = reader->image;
  const struct quern_image_storage* storage = image->storage;
  const size_t height = storage->transposed ? image->width : image->height;
  const size_t width = storage->transposed ? image->height : image->width;
  const size_t line = storage->flips_rows ? height - 1 - (reader->top + y) : reader->top + y;
  const size_t first = storage->flips_columns ? width - reader->left - reader->count : reader->left;
  const uint8_t* planes = is_yuv(storage) ? read_yuv_line(reader, line, first)
                                          : read_line(reader, 0, line, first, reader->count);
  if (storage->flips_columns) {
    for (size_t c = 0; c < image->channels; c++) {
      storage->moves->reverse(reader->count, planes + c * reader->stride,
                              reader->reversed + c * reader->stride);
    }
    planes = reader->reversed;
  }
  if (image->channels == 1) {
    memcpy(row, planes, reader->count);
  } else {
    storage->moves->merge(reader->count, image->channels, 1, row, planes,
                          (ptrdiff_t)reader->stride);
  }
  return row;
}
