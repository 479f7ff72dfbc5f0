// The parts of arrays.h that need only shapes and strides.
#include <cstdlib>
#include <functional>
#include <numeric>

#include "python/src/support/arrays.h"
#include "quern/conv2d.h"

namespace quern::python {

size_t Array::Batch(size_t trailing) const {
  return std::accumulate(shape_.data(), shape_.data() + ndim() - trailing, size_t{1},
                         std::multiplies<>());
}

Shape Array::WithTail(size_t trailing, std::initializer_list<size_t> tail) const {
  Shape shape(shape_.data(), shape_.data() + ndim() - trailing);
  shape.insert(shape.end(), tail);
  return shape;
}

size_t Array::PixelStride() const {
  for (size_t i = ndim(); i > 1; i--) {
    if (shape_[i - 2] != 1) {
      const auto stride = static_cast<size_t>(strides_[i - 2]);
      return size_ == 0 || stride == shape_.back() ? 0 : stride;
    }
  }
  return 0;
}

bool Array::HasPixels() const {
  const size_t stride = PixelStride();
  size_t expected = stride;
  for (size_t i = ndim() - 1; i-- > 0; expected *= shape_[i]) {
    if (shape_[i] != 1 && static_cast<size_t>(strides_[i]) != expected) {
      return false;
    }
  }
  return strides_.back() == 1 && stride > shape_.back() && stride <= QUERN_MAX_NN_DIMENSION;
}

bool Array::InterleavesWith(const Array& other) const {
  const size_t stride = PixelStride();
  if (stride == 0 || stride != other.PixelStride() || item_size_ != other.item_size_ ||
      !HasPixels() || !other.HasPixels()) {
    return false;
  }
  const size_t period = stride * item_size_;
  const auto phase = [&](const void* data) { return reinterpret_cast<uintptr_t>(data) % period; };
  const size_t distance = (period + phase(other.data_) - phase(data_)) % period;
  return distance >= shape_.back() * item_size_ &&
         period - distance >= other.shape_.back() * item_size_;
}

bool Array::Has(Layout layout) const {
  if (layout == Layout::kStrided || size_ == 0) {
    return true;
  }
  if (layout == Layout::kPixels && PixelStride() != 0) {
    return HasPixels();
  }
  ptrdiff_t contiguous = 1;
  for (size_t i = ndim(); i-- > 0;) {
    const bool padded_rows = layout == Layout::kRows && i == 0 && strides_[0] > contiguous;
    if (strides_[i] != contiguous && !padded_rows) {
      return false;
    }
    contiguous *= static_cast<ptrdiff_t>(shape_[i]);
  }
  return true;
}

// It may say yes for interleaved axes that never meet, which costs only a copy.
bool Array::OverlapsItself() const {
  for (size_t i = 0; i < ndim(); i++) {
    size_t reach_of_finer_axes = 0;
    for (size_t j = 0; j < ndim(); j++) {
      if (j != i && std::abs(strides_[j]) <= std::abs(strides_[i])) {
        reach_of_finer_axes += std::abs(strides_[j]) * (shape_[j] - 1);
      }
    }
    if (shape_[i] > 1 && static_cast<size_t>(std::abs(strides_[i])) <= reach_of_finer_axes) {
      return true;
    }
  }
  return false;
}

bool Array::Overlaps(const Array& other) const {
  const auto bounds = [](const Array& array) {
    auto first = reinterpret_cast<uintptr_t>(array.data_);
    uintptr_t end = first + array.item_size_;
    for (size_t i = 0; i < array.ndim(); i++) {
      (array.strides_[i] < 0 ? first : end) +=
          array.strides_[i] * (array.shape_[i] - 1) * array.item_size_;
    }
    return std::pair(first, end);
  };
  const auto [first, end] = bounds(*this);
  const auto [other_first, other_end] = bounds(other);
  return size_ != 0 && other.size_ != 0 && first < other_end && other_first < end;
}

size_t Product(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
}

std::string Describe(const Shape& shape) {
  std::string text;
  for (const size_t extent : shape) {
    text += (text.empty() ? "" : ", ") + std::to_string(extent);
  }
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

}  // namespace quern::python
