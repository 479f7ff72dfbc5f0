#ifndef QUERN_PYTHON_SUPPORT_TURNS_H
#define QUERN_PYTHON_SUPPORT_TURNS_H

#include <atomic>
#include <mutex>

#include "python/src/support/calls.h"

namespace quern::python {

// Makes the calls on one stream take turns, in a way that survives a fork. Use it with the GIL.
class Turns {
 public:
  Turns();

  // Waits for a turn, and lets whoever has it have the GIL meanwhile.
  [[nodiscard]] std::unique_lock<std::mutex> Take();

 private:
  std::mutex mutex_;
  size_t fork_count_;
};

inline std::atomic<size_t> undivided_calls{0};

// As Call(), for a function that changes a stream. A fork waits for it to end, so that the child's
// copy of the stream is whole.
template <typename Function>
void CallUndivided(Function function) {
  undivided_calls++;
  Call([&] {
    const quern_status status = function();
    undivided_calls--;
    return status;
  });
}

}  // namespace quern::python

#endif
