// Arguments that the image operators share.
#ifndef QUERN_PYTHON_SUPPORT_IMAGES_H
#define QUERN_PYTHON_SUPPORT_IMAGES_H

#include "python/src/support/arrays.h"

namespace quern::python {

// The array of a Pillow image says nothing of its mode. These two give an image whose array can be
// taken at its word, and return any other object as it is.
//
// For a call that treats all channels alike: each band holds intensities.
nb::object WithPlainBands(nb::handle image, const char* name);
// For a call that knows the channels: they are grey, RGB or RGBA. A mode that must be converted
// becomes RGBA if `alpha`, and otherwise RGB.
nb::object WithPlainColours(nb::handle image, bool alpha);

inline size_t ChannelsOf(const Array& image) { return image.ndim() == 3 ? image.shape(2) : 1; }

// The argument `image`: [height, width], or [height, width, channels], with a stride between rows.
Array InputImage(nb::handle value, Types types, size_t most_channels = 4);

// A number for each channel, from one number or from that many.
std::vector<float> PerChannel(const Array& numbers, const char* name, size_t channels);

}  // namespace quern::python

#endif
