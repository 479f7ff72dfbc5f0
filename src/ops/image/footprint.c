#include "src/ops/image/footprint.h"

#include "src/base/sizes.h"

enum quern_status quern_measure_view(const struct quern_view* view, const size_t sizes[3],
                                     struct quern_footprint* footprint) {
  const size_t element_size = size_of_type(view->type);
  if (element_size == 0) {
    return quern_status_invalid_type;
  }
  if (view->data == NULL) {
    return quern_status_null_pointer;
  }
  const ptrdiff_t strides[3] = {view->row_stride, view->column_stride, view->channel_stride};
  *footprint = (struct quern_footprint){
      .lowest = (uintptr_t)view->data, .span = element_size, .element_size = element_size};
  for (size_t axis = 0; axis < 3; axis++) {
    const size_t stride = size_mul(stride_magnitude(strides[axis]), element_size);
    const size_t reach = size_mul(stride, sizes[axis] - 1);
    footprint->sizes[axis] = sizes[axis];
    footprint->strides[axis] = sizes[axis] > 1 ? stride : 0;
    footprint->span = size_add(footprint->span, reach);
    footprint->lowest -= strides[axis] < 0 ? reach : 0;
  }
  return size_fits(footprint->span, 1) ? quern_status_success : quern_status_size_overflow;
}

enum quern_status quern_measure_rows(enum quern_type type, const void* data, size_t rows,
                                     size_t count, size_t stride,
                                     struct quern_footprint* footprint) {
  if (!size_fits(size_max(count, stride), 1)) {
    return quern_status_size_overflow;
  }
  if (stride < count) {
    return quern_status_invalid_stride;
  }
  const struct quern_view view = {type, (void*)data, (ptrdiff_t)stride, 1, 1};
  return quern_measure_view(&view, (const size_t[]){rows, count, 1}, footprint);
}

bool quern_axes_nest(const struct quern_footprint* footprint) {
  for (size_t axis = 0; axis < 3; axis++) {
    size_t inner = footprint->element_size;
    for (size_t other = 0; other < 3; other++) {
      if (other != axis && footprint->strides[other] <= footprint->strides[axis]) {
        inner += footprint->strides[other] * (footprint->sizes[other] - 1);
      }
    }
    if (footprint->sizes[axis] > 1 && footprint->strides[axis] < inner) {
      return false;
    }
  }
  return true;
}

// Modulo `period`, the footprint lies within this many bytes from its lowest.
static size_t span_modulo(const struct quern_footprint* footprint, size_t period) {
  size_t span = footprint->element_size;
  for (size_t axis = 0; axis < 3; axis++) {
    span += footprint->strides[axis] % period * (footprint->sizes[axis] - 1);
  }
  return span;
}

bool quern_footprints_meet(const struct quern_footprint* a, const struct quern_footprint* b) {
  const struct quern_footprint* low = a->lowest <= b->lowest ? a : b;
  const struct quern_footprint* high = low == a ? b : a;
  const size_t distance = high->lowest - low->lowest;
  if (distance >= low->span) {
    return false;
  }
  // Crops side by side, and channels of one buffer, keep to their own part of each row or pixel.
  for (size_t axis = 0; axis < 6; axis++) {
    const size_t period = (axis < 3 ? a : b)->strides[axis % 3];
    if (period != 0 && distance % period >= span_modulo(low, period) &&
        period - distance % period >= span_modulo(high, period)) {
      return false;
    }
  }
  return true;
}

bool quern_meets_workspace(const struct quern_footprint* footprint, const void* workspace,
                           size_t workspace_size) {
  const uintptr_t start = (uintptr_t)workspace;
  return workspace_size != 0 && (start - footprint->lowest < footprint->span ||
                                 footprint->lowest - start < workspace_size);
}

enum quern_status quern_check_apart(const struct quern_footprint* input,
                                    const struct quern_footprint* output, const void* workspace,
                                    size_t workspace_size) {
  const bool overlap = quern_footprints_meet(input, output) ||
                       quern_meets_workspace(input, workspace, workspace_size) ||
                       quern_meets_workspace(output, workspace, workspace_size);
  return overlap ? quern_status_buffers_overlap : quern_status_success;
}
