// Arguments that hold audio, and their `axis=`.
#ifndef QUERN_PYTHON_SUPPORT_CLIPS_H
#define QUERN_PYTHON_SUPPORT_CLIPS_H

#include "python/src/support/binding.h"

namespace quern::python {

inline auto AxisArgument() { return OptionalArgument("axis"); }

// An axis of `ndim`, counted from the end. None is the last.
int AxisFromEnd(nb::handle axis, size_t ndim);

struct Clips {
  // With time last.
  Array samples;
  // Where the caller has time, counted from the end.
  int axis;
};

// A strided view with `axis` last.
Clips InputAlong(nb::handle axis, nb::handle value, const char* name, Types types,
                 Rank rank = AtLeast(1));

// The argument `audio`, contiguous. Without an axis, what looks like channels last is refused.
Clips InputClips(nb::handle axis, nb::handle value, Types types);

// A stream's argument `samples`, contiguous. Without an axis, it must be 1-D.
Clips InputChunk(nb::handle axis, nb::handle value, Types types);

}  // namespace quern::python

#endif
