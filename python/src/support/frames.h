// A camera's YUV frame, as the preprocessing functions take it.
#ifndef QUERN_PYTHON_SUPPORT_FRAMES_H
#define QUERN_PYTHON_SUPPORT_FRAMES_H

#include <array>

#include "python/src/support/arrays.h"
#include "quern/preprocess.h"

namespace quern::python {

QUERN_HINTED_OBJECT(FrameLike,
                    "quern.typing.ArrayLike | collections.abc.Sequence[quern.typing.ArrayLike]");

struct Frame {
  size_t height = 0;
  size_t width = 0;
  std::array<quern_image_plane, 3> planes = {};
  // What the planes lie in. Some may be empty.
  std::array<Array, 3> arrays;
};

// A frame of one plane: [height, width], or [height, width, channels], with a stride between rows.
Frame FrameOf(Array image);

// The argument `image`: a tuple or a list of planes, or OpenCV's array of them one above the other.
Frame InputYuv(nb::handle value, quern_pixel_format format);

}  // namespace quern::python

#endif
