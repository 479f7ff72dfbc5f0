// The parts of arrays.h that need only shapes and strides.
#include <cstdlib>
#include <functional>
#include <numeric>

#include "python/src/support/arrays.h"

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

bool Array::Has(Layout layout) const {
  if (layout == Layout::kStrided || size_ == 0) {
    return true;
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
