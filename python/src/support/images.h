// Arguments that the image operators share.
#ifndef QUERN_PYTHON_SUPPORT_IMAGES_H
#define QUERN_PYTHON_SUPPORT_IMAGES_H

#include "python/src/support/arrays.h"

namespace quern::python {

inline size_t ChannelsOf(const Array& image) { return image.ndim() == 3 ? image.shape(2) : 1; }

// The argument `image`: [height, width], or [height, width, 1 to 4], with a stride between rows.
inline Array InputImage(nb::handle value, Types types) {
  Array image = Input(value, "image", types, {2, 3}, Layout::kRows);
  if (ChannelsOf(image) < 1 || ChannelsOf(image) > 4) {
    RefuseValue("image", "of shape (height, width) or (height, width, 1 to 4)",
                Describe(image.shape()));
  }
  return image;
}

// A number for each channel, from one number or from that many.
inline std::vector<float> PerChannel(nb::handle value, const char* name, size_t channels) {
  const Array numbers = Floats(value, name, {0, 1});
  const float* first = numbers.data<float>();
  if (numbers.size() != 1 && numbers.size() != channels) {
    RefuseValue(name, "a number or " + std::to_string(channels) + " of them",
                "of shape " + Describe(numbers.shape()));
  }
  return numbers.size() == 1 ? std::vector<float>(channels, *first)
                             : std::vector<float>(first, first + channels);
}

}  // namespace quern::python

#endif
