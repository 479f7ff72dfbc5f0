#include "src/ops/image/filter2d-borders.h"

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

struct quern_filter_borders quern_map_filter_borders(const struct quern_filter_job* job,
                                                     quern_f32_convert_ukernel_fn widen,
                                                     struct quern_scratch* scratch) {
  const size_t reach = job->left + job->right;
  const size_t channels = job->op->options.channels;
  size_t* columns = quern_carve(scratch, reach, sizeof(size_t));
  for (size_t i = 0; columns != NULL && i < reach; i += channels) {
    const ptrdiff_t column =
        (ptrdiff_t)(i < job->left ? i : job->columns + i) - (ptrdiff_t)job->left;
    const size_t x = resolve(column / (ptrdiff_t)channels, job->width, job->op->options.border);
    for (size_t c = 0; c < channels; c++) {
      columns[i + c] = x != SIZE_MAX ? x * channels + c : SIZE_MAX;
    }
  }
  return (struct quern_filter_borders){job, widen, columns,
                                       quern_carve(scratch, reach, job->image_size)};
}

const char* quern_filter_row(const struct quern_filter_job* job, ptrdiff_t y) {
  const size_t source = resolve(y, job->height, job->op->options.border);
  return source != SIZE_MAX ? job->input + source * job->input_stride * job->image_size : NULL;
}

// Returns the end of what it wrote.
static char* copy_to_line(const struct quern_filter_borders* borders, size_t count,
                          const char* from, char* to) {
  if (borders->widen != NULL) {
    borders->widen(count, from, to, quern_no_scaling());
    return to + count * sizeof(float);
  }
  memcpy(to, from, count * borders->job->image_size);
  return to + count * borders->job->image_size;
}

static inline void gather(size_t count, size_t size, const char* row, const size_t* columns,
                          char* to) {
  for (size_t i = 0; i < count; i++) {
    memcpy(to + i * size, columns[i] != SIZE_MAX ? row + columns[i] * size : "\0\0\0", size);
  }
}

static char* copy_border(const struct quern_filter_borders* borders, const char* row, size_t first,
                         size_t count, char* to) {
  const size_t size = borders->job->image_size;
  char* values = borders->widen != NULL ? borders->values : to;
  if (size == 1) {
    gather(count, 1, row, borders->columns + first, values);
  } else if (size == 2) {
    gather(count, 2, row, borders->columns + first, values);
  } else {
    gather(count, 4, row, borders->columns + first, values);
  }
  return values != to && count != 0 ? copy_to_line(borders, count, values, to) : to + count * size;
}

void quern_fill_filter_line(const struct quern_filter_borders* borders, const char* row,
                            size_t first, size_t last, char* line) {
  const struct quern_filter_job* job = borders->job;
  const struct quern_filter_span span = quern_filter_span_of(job, first, last);
  line = copy_border(borders, row, job->left - span.before, span.before, line);
  line = copy_to_line(borders, span.inside, row + span.start * job->image_size, line);
  copy_border(borders, row, job->left, span.after, line);
}
