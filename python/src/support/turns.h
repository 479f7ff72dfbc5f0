#ifndef QUERN_PYTHON_SUPPORT_TURNS_H
#define QUERN_PYTHON_SUPPORT_TURNS_H

#include <functional>
#include <mutex>

#include "quern/base.h"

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

// As Call(), for a function that changes a stream. A fork waits for it to end, so that the child's
// copy of the stream is whole.
void CallUndivided(const std::function<quern_status()>& function);

}  // namespace quern::python

#endif
