// float32 arrays as the rows of their last axis, for the C calls that take one stride between rows.
// So a slice of the channels goes in, or is written, without a copy.
#ifndef QUERN_PYTHON_STRIDED_ROWS_H
#define QUERN_PYTHON_STRIDED_ROWS_H

#include <algorithm>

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

// Of an array in Layout::kPixels.
inline size_t RowStride(const Array& x) { return std::max(x.PixelStride(), RowLength(x)); }

inline Array InputRows(nb::handle value, const char* name, Rank rank = {}) {
  return Input(value, name, {quern_type_f32}, rank, Layout::kPixels);
}

inline Output OutputRows(const Out& out, const Shape& shape, Others others) {
  return {out, quern_type_f32, shape, others, Layout::kPixels, InPlace::kYes};
}

}  // namespace quern::python

#endif
