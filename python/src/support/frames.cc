#include "python/src/support/frames.h"

namespace quern::python {
namespace {

quern_image_plane PlaneOf(const Array& rows) {
  return {rows.data<uint8_t>(), static_cast<size_t>(rows.stride(0))};
}

Frame FromStack(nb::handle value, bool is_planar) {
  // A row of I420's stack holds two rows of chroma, so it can have no gap.
  Frame frame = FrameOf(
      Input(value, "image", {quern_type_u8}, 2, is_planar ? Layout::kContiguous : Layout::kRows));
  if (frame.arrays[0].size() == 0 || frame.height % 3 != 0 || frame.width % 2 != 0) {
    RefuseValue("image", "of shape (height*3/2, width) with both even, or a tuple of planes",
                "of shape " + Describe(frame.arrays[0].shape()));
  }
  frame.height = frame.height / 3 * 2;
  const auto [luma, stride] = frame.planes[0];
  frame.planes[1] = {luma + frame.height * stride, is_planar ? stride / 2 : stride};
  frame.planes[2] = {frame.planes[1].data + frame.height * stride / 4, stride / 2};
  return frame;
}

Frame FromPlanes(nb::handle planes, bool is_planar) {
  const size_t count = is_planar ? 3 : 2;
  if (nb::len(planes) != count) {
    RefuseValue("image", is_planar ? "3 planes, (y, u, v)" : "2 planes, (y, chroma)",
                std::to_string(nb::len(planes)));
  }
  Frame frame = FrameOf(Input(planes[0], "image[0]", {quern_type_u8}, 2, Layout::kRows));
  if (frame.arrays[0].size() == 0) {
    RefuseValue("image[0]", "at least 1 by 1", "of shape " + Describe(frame.arrays[0].shape()));
  }
  const size_t height = (frame.height + 1) / 2;
  const size_t width = (frame.width + 1) / 2;
  const Shape flat = {height, is_planar ? width : 2 * width};
  const Shape pairs = {height, width, 2};
  for (size_t p = 1; p < count; p++) {
    const std::string name = "image[" + std::to_string(p) + "]";
    frame.arrays[p] = Input(planes[p], name.c_str(), {quern_type_u8}, {2, 3}, Layout::kRows);
    const Shape& shape = frame.arrays[p].shape();
    if (shape != flat && (is_planar || shape != pairs)) {
      RefuseValue(name.c_str(),
                  "of shape " + Describe(flat) + (is_planar ? "" : " or " + Describe(pairs)),
                  Describe(shape));
    }
    frame.planes[p] = PlaneOf(frame.arrays[p]);
  }
  return frame;
}

}  // namespace

Frame FrameOf(Array image) {
  return {image.shape(0), image.shape(1), {PlaneOf(image)}, {std::move(image)}};
}

Frame InputYuv(nb::handle value, quern_pixel_format format) {
  const bool is_planar = format == quern_pixel_format_i420;
  return nb::isinstance<nb::tuple>(value) || nb::isinstance<nb::list>(value)
             ? FromPlanes(value, is_planar)
             : FromStack(value, is_planar);
}

}  // namespace quern::python
