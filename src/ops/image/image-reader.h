// Gives the rows of an input as upright, interleaved pixels, whatever its format and orientation.
#ifndef QUERN_OPS_IMAGE_IMAGE_READER_H
#define QUERN_OPS_IMAGE_IMAGE_READER_H

#include "quern/preprocess.h"
#include "src/ops/common/buffers.h"
#include "src/ukernels/image/interleave/interleave.h"
#include "src/ukernels/image/u8_normalize/normalize.h"

#define QUERN_MAX_IMAGE_PLANES 3

// How inputs are stored. All zeros is an interleaved image that is read as it is.
struct quern_image_storage {
  enum quern_pixel_format format;
  // Whether upright rows are stored as columns, and whether each upright axis is stored backwards.
  bool transposed;
  bool flips_rows;
  bool flips_columns;
  struct quern_yuv_weights yuv;
  const struct quern_interleave_config* moves;
  const struct quern_u8_normalize_config* colours;
};

struct quern_image {
  const struct quern_image_storage* storage;
  // Of the pixels that are read from it.
  size_t channels;
  // As stored.
  size_t height;
  size_t width;
  struct quern_image_plane planes[QUERN_MAX_IMAGE_PLANES];
};

// A "line" of a plane is the row or the column that an upright row comes from.
struct quern_plane_reader {
  // Holds lines [first_line, last_line), as a row for each of their channels.
  uint8_t* memory;
  size_t first_line;
  size_t last_line;
};

struct quern_image_reader {
  const struct quern_image* image;
  // The upright pixels that are read: rows count from `top`, and have `count` from `left`.
  size_t top;
  size_t left;
  size_t count;
  // Row y is in slot y mod slot_count, if the slot's entry in `rows` is y. There are no slots if
  // rows are read where they lie.
  size_t slot_count;
  size_t* rows;
  uint8_t* slots;
  size_t slot_stride;
  // The rest hold rows of one channel, `stride` apart.
  size_t stride;
  struct quern_plane_reader planes[QUERN_MAX_IMAGE_PLANES];
  uint8_t* colours;
  uint8_t* reversed;
};

enum quern_status quern_init_image_storage(const struct quern_preprocess_options* options,
                                           struct quern_image_storage* storage);

size_t quern_count_image_planes(const struct quern_image_storage* storage);

// Finds the planes of a frame that lies in one buffer. Sizes beyond the limits give addresses that
// mean nothing, and that quern_span_image() refuses.
void quern_locate_image_planes(const struct quern_image_storage* storage, size_t height,
                               const uint8_t* data, size_t stride,
                               struct quern_image_plane planes[QUERN_MAX_IMAGE_PLANES]);

// Checks the strides. A plane that the format lacks gets an empty span.
enum quern_status quern_span_image(const struct quern_image* image,
                                   struct quern_span spans[QUERN_MAX_IMAGE_PLANES]);

static inline bool quern_is_read_as_stored(const struct quern_image_storage* storage) {
  return storage->format == quern_pixel_format_interleaved && !storage->transposed &&
         !storage->flips_rows && !storage->flips_columns;
}

// The caller has set the image, and the pixels to read. Any `rows_in_use` consecutive rows can be
// in use together. With no memory, it only measures the scratch.
void quern_start_image_reader(struct quern_image_reader* reader, size_t rows_in_use,
                              struct quern_scratch* scratch);

const uint8_t* quern_make_image_row(struct quern_image_reader* reader, size_t y);

static inline const uint8_t* quern_read_image_row(struct quern_image_reader* reader, size_t y) {
  const struct quern_image* image = reader->image;
  if (reader->slot_count != 0) {
    return quern_make_image_row(reader, y);
  }
  const size_t upright = reader->top + y;
  const size_t row = image->storage->flips_rows ? image->height - 1 - upright : upright;
  return image->planes->data + row * image->planes->stride + reader->left * image->channels;
}

#endif
