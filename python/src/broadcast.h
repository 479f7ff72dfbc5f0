// Two operands' shapes as quern_run_binary takes them, and the shape of their result.
#ifndef QUERN_PYTHON_BROADCAST_H
#define QUERN_PYTHON_BROADCAST_H

#include "python/src/strided-rows.h"

namespace quern::python {

struct Broadcast {
  Broadcast(const Array& first, const Array& second)
      : output(std::max(first.ndim(), second.ndim())),
        rank(std::max<size_t>(output.size(), 1)),
        a(WithRank(first.shape(), rank)),
        b(WithRank(second.shape(), rank)) {
    for (size_t i = 0; i < output.size(); i++) {
      output[i] = a[i] == 1 ? b[i] : a[i];
      if (b[i] != 1 && b[i] != output[i]) {
        RefuseValue("a and b", "of shapes that broadcast",
                    Describe(first.shape()) + " and " + Describe(second.shape()));
      }
    }
  }

  Shape output;
  size_t rank;
  Shape a, b;
};

}  // namespace quern::python

#endif
