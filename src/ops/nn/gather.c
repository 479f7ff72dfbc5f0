#include "src/ops/nn/gather.h"

#include <string.h>

// In whole pieces of 16 bytes where the image allows, since most runs are too short for a call. So
// later bytes of a row must be written later.
static inline void copy_run(char* to, const char* from, size_t size, const char* image_end) {
  if (size + 15 > (size_t)(image_end - from) || size > 96) {
    memcpy(to, from, size);
    return;
  }
  for (size_t i = 0; i < size; i += 16) {
    memcpy(to + i, from + i, 16);
  }
}

// One row of taps for some `columns` of outputs. `line` is the image's row that it sees, or NULL.
static void gather_line(const struct quern_gather* gather, const char* line,
                        struct quern_range columns, char* to, size_t step) {
  const struct quern_geometry* geometry = gather->geometry;
  const struct quern_window_axis axis = geometry->window.x;
  const size_t pixel = geometry->window.input_pixel_size, size = gather->size;
  const size_t width = line != NULL ? geometry->width : 0;
  const char* image_end = gather->image + quern_input_size(geometry);
  // The windows that start before this column lie inside the image, in one piece.
  const size_t whole = axis.dilation == 1 && size == pixel ? size_sub(width + 1, axis.kernel) : 0;
  // Left of the image this wraps, and so is out of range as well.
  size_t x = columns.first * axis.stride - axis.padding_before;
  for (size_t left = range_count(columns); left != 0; left--, x += axis.stride, to += step) {
    if (x < whole) {
      copy_run(to, line + x * pixel, axis.kernel * size, image_end);
      continue;
    }
    for (size_t tap = 0; tap < axis.kernel; tap++) {
      const size_t column = x + tap * axis.dilation;
      if (column < width) {
        copy_run(to + tap * size, line + column * pixel, size, image_end);
      } else {
        memset(to + tap * size, gather->padding, size);
      }
    }
  }
}

void quern_gather_windows(const struct quern_gather* gather, struct quern_range pixels,
                          char* rows) {
  const struct quern_geometry* geometry = gather->geometry;
  const struct quern_window_axis* axis = &geometry->window.y;
  const size_t line_size = geometry->window.x.kernel * gather->size;
  const size_t step = quern_gathered_step(axis->kernel * line_size);
  const size_t image_row = geometry->width * geometry->window.input_pixel_size;
  size_t column = pixels.first % geometry->output_width;
  size_t row = pixels.first / geometry->output_width % geometry->output_height;
  size_t image = pixels.first / geometry->output_width / geometry->output_height;
  for (size_t left = range_count(pixels), count; left != 0; left -= count, rows += count * step) {
    count = size_min(left, geometry->output_width - column);
    for (size_t tap = 0; tap < axis->kernel; tap++) {
      const size_t y = row * axis->stride + tap * axis->dilation - axis->padding_before;
      const char* line =
          y < geometry->height
              ? gather->image + (image * geometry->height + y) * image_row + gather->offset
              : NULL;
      gather_line(gather, line, (struct quern_range){column, column + count},
                  rows + tap * line_size, step);
    }
    column = 0;
    if (++row == geometry->output_height) {
      row = 0;
      image++;
    }
  }
}
