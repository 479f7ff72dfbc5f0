// For C calls that take a stride for each outer axis, where 0 repeats an input.
#ifndef QUERN_PYTHON_SUPPORT_BROADCAST_H
#define QUERN_PYTHON_SUPPORT_BROADCAST_H

#include "python/src/support/arrays.h"

namespace quern::python {

// `axis` is negative. An array is taken to have axes of 1 before its first.
inline size_t ExtentOf(const Array& array, int axis) {
  return static_cast<size_t>(-axis) <= array.ndim() ? array.shape(axis) : 1;
}

inline size_t StepOf(const Array& array, int axis) {
  return ExtentOf(array, axis) != 1 ? static_cast<size_t>(array.stride(axis)) : 0;
}

// Whether the last axis is contiguous, and no other runs backwards.
inline bool HasForwardRows(const Array& array) {
  for (int axis = 0; axis + 1 < static_cast<int>(array.ndim()); axis++) {
    if (array.stride(axis) < 0) {
      return false;
    }
  }
  return array.ndim() == 0 || array.stride(-1) == 1;
}

inline Array AsForwardRows(Array array) {
  const Layout layout = HasForwardRows(array) ? Layout::kStrided : Layout::kContiguous;
  return std::move(array).As(layout);
}

inline Output ForwardRowsOutput(nb::handle out, quern_type type, const Shape& shape,
                                Others others) {
  Output strided(out, type, shape, others, Layout::kStrided);
  if (HasForwardRows(strided)) {
    return strided;
  }
  return {out, type, shape, others};
}

}  // namespace quern::python

#endif
