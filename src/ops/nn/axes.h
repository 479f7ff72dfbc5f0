// A geometry as the kernels that see the padding take it.
#ifndef QUERN_OPS_NN_AXES_H
#define QUERN_OPS_NN_AXES_H

#include "src/ops/nn/geometry.h"
#include "src/ukernels/sliding.h"

struct quern_axes {
  struct quern_sliding_axis y, x;
};

// Of one whole image. The kernels run along x, so a column of taps over a narrow image is turned
// into a row, which keeps the taps' order, and a pointwise window takes the image as one row.
static inline struct quern_axes quern_make_axes(const struct quern_geometry* g) {
  const struct quern_window* w = &g->window;
  struct quern_sliding_axis y = {g->output_height,
                                 0 - w->y.padding_before,
                                 g->height,
                                 w->y.kernel,
                                 w->y.stride,
                                 w->y.dilation,
                                 g->width * w->input_step,
                                 g->output_width * w->output_step,
                                 g->output_width * w->addend_step};
  struct quern_sliding_axis x = {
      g->output_width, 0 - w->x.padding_before, g->width,       w->x.kernel,   w->x.stride,
      w->x.dilation,   w->input_step,           w->output_step, w->addend_step};
  if (quern_is_pointwise(w)) {
    x.count = x.size = g->height * g->width;
    y.count = y.size = 1;
  }
  const bool turns = x.kernel == 1 && x.count < 4 && y.count > x.count;
  return (struct quern_axes){turns ? x : y, turns ? y : x};
}

// Of the `count` positions from `start`, `step` apart, those that fall inside the input. If none
// does, the range is from 0 to 0.
static inline struct quern_range quern_positions_inside(const struct quern_sliding_axis* axis,
                                                        size_t start, size_t step, size_t count) {
  struct quern_range range = {0, count};
  while (range.first < count && start + range.first * step >= axis->size) {
    range.first++;
  }
  while (range.end > range.first && start + (range.end - 1) * step >= axis->size) {
    range.end--;
  }
  return range.first < range.end ? range : (struct quern_range){0, 0};
}

// Some outputs of one image, and the offsets in bytes of that image's input and of their first.
struct quern_box {
  struct quern_axes axes;
  size_t input, output, addend;
};

// Cuts every image into boxes of `rows` by `columns` outputs.
struct quern_box_grid {
  const struct quern_geometry* geometry;
  struct quern_axes axes;
  size_t rows, columns;
};

static inline size_t quern_count_boxes(const struct quern_box_grid* grid) {
  return grid->geometry->batch * size_divide_up(grid->axes.y.count, grid->rows) *
         size_divide_up(grid->axes.x.count, grid->columns);
}

static inline void quern_narrow_box(struct quern_box* box, struct quern_sliding_axis* axis,
                                    struct quern_range outputs) {
  axis->count = range_count(outputs);
  axis->start += outputs.first * axis->stride;
  box->output += outputs.first * axis->output_step;
  box->addend += outputs.first * axis->addend_step;
}

static inline struct quern_box quern_get_box(const struct quern_box_grid* grid, size_t index) {
  const struct quern_geometry* g = grid->geometry;
  const size_t height = grid->axes.y.count, width = grid->axes.x.count;
  const size_t down = size_divide_up(height, grid->rows);
  const size_t across = size_divide_up(width, grid->columns);
  const size_t image = index / across / down;
  struct quern_box box = {grid->axes, image * g->height * g->width * g->window.input_step,
                          image * height * width * g->window.output_step,
                          image * height * width * g->window.addend_step};
  quern_narrow_box(&box, &box.axes.y, range_part(height, grid->rows, index / across % down));
  quern_narrow_box(&box, &box.axes.x, range_part(width, grid->columns, index % across));
  return box;
}

// Every thread gets a few tasks, unless they would be too short to repay handing them out.
static inline size_t quern_wanted_boxes(size_t threads, size_t products) {
  return threads > 1 ? size_min(2 * threads, products / 32768 + 1) : 1;
}

// Boxes of at most `most_rows` rows, and at least `tasks` of them if the output allows.
static inline struct quern_box_grid quern_make_bands(const struct quern_geometry* geometry,
                                                     size_t most_rows, size_t tasks) {
  const struct quern_axes axes = quern_make_axes(geometry);
  const size_t parts = size_divide_up(tasks, geometry->batch);
  const size_t rows =
      size_even_part(axes.y.count, size_min(most_rows, size_divide_up(axes.y.count, parts)));
  const size_t columns = size_divide_up(axes.x.count, size_divide_up(parts, axes.y.count));
  return (struct quern_box_grid){geometry, axes, rows, columns};
}

#endif
