#include "python/src/support/clips.h"

#include <algorithm>

namespace quern::python {

int AxisFromEnd(nb::handle axis, size_t ndim) {
  const auto rank = static_cast<int64_t>(ndim);
  const int64_t index = axis.is_none() ? -1 : WholeNumber(axis, "axis", -rank, rank - 1);
  return static_cast<int>(index < 0 ? index : index - rank);
}

Clips InputAlong(nb::handle axis, nb::handle value, const char* name, Types types, Rank rank) {
  Array x = Input(value, name, types, rank, Layout::kStrided);
  const int index = AxisFromEnd(axis, x.ndim());
  return {index == -1 ? std::move(x) : x.MoveAxis(index, -1), index};
}

Clips InputClips(nb::handle axis, nb::handle value, Types types) {
  constexpr size_t kMostChannels = 8;
  constexpr size_t kFewestSamples = 64;
  Clips clips = InputAlong(axis, value, "audio", types);
  const Shape& shape = clips.samples.shape();
  const auto longest = std::max_element(shape.begin(), shape.end());
  if (axis.is_none() && shape.back() <= kMostChannels && *longest >= kFewestSamples) {
    const std::string message =
        "audio of shape " + Describe(shape) +
        " seems to have its channels last: pass axis=" + std::to_string(longest - shape.begin()) +
        " if time runs along that axis, or axis=-1 if " + "each clip is of length " +
        std::to_string(shape.back());
    throw nb::value_error(message.c_str());
  }
  return {std::move(clips.samples).As(Layout::kContiguous), clips.axis};
}

Clips InputChunk(nb::handle axis, nb::handle value, Types types) {
  Clips chunk = InputAlong(axis, value, "samples", types);
  if (axis.is_none() && chunk.samples.ndim() != 1) {
    RefuseValue("samples", "1-D, unless axis= names the axis of time",
                "of shape " + Describe(chunk.samples.shape()));
  }
  return {std::move(chunk.samples).As(Layout::kContiguous), chunk.axis};
}

}  // namespace quern::python
