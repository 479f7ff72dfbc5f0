// float32 arrays as the rows of their last axis, for the C calls that take one stride between rows.
// So a slice of the channels goes in, or is written, without a copy.
#ifndef QUERN_PYTHON_STRIDED_ROWS_H
#define QUERN_PYTHON_STRIDED_ROWS_H

#include <optional>

#include "python/src/nn-arguments.h"

namespace quern::python {

// With axes of 1 in front.
inline Shape WithRank(Shape shape, size_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

// A 0-D array is one row of one.
inline size_t RowLength(const Array& x) { return x.ndim() == 0 ? 1 : x.shape(-1); }
inline size_t RowCount(const Array& x) { return x.ndim() == 0 ? 1 : x.Batch(1); }

// 0 unless the rows are dense and evenly spaced, with room for each.
inline size_t RowStride(const Array& x) {
  const auto length = static_cast<ptrdiff_t>(RowLength(x));
  std::optional<ptrdiff_t> stride;
  ptrdiff_t rows = 1;
  for (int axis = static_cast<int>(x.ndim()) - 2; axis >= 0 && x.size() != 0; axis--) {
    if (x.shape(axis) != 1) {
      stride = stride.value_or(x.stride(axis));
      if (*stride < length || x.stride(axis) != *stride * rows) {
        return 0;
      }
      rows *= static_cast<ptrdiff_t>(x.shape(axis));
    }
  }
  return length > 1 && x.stride(-1) != 1 ? 0 : std::max<ptrdiff_t>(stride.value_or(length), 1);
}

inline Array AsRows(Array x) {
  return RowStride(x) != 0 ? std::move(x) : std::move(x).As(Layout::kContiguous);
}

inline Array InputRows(nb::handle value, const char* name, Rank rank = {}) {
  return AsRows(Input(value, name, {quern_type_f32}, rank, Layout::kStrided));
}

inline Output OutputRows(const Out& out, const Shape& shape, Others others,
                         InPlace in_place = InPlace::kYes) {
  Output y(out, quern_type_f32, shape, others, Layout::kStrided, in_place);
  if (RowStride(y) != 0) {
    return y;
  }
  return {out, quern_type_f32, shape, others};
}

}  // namespace quern::python

#endif
