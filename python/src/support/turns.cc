#include "python/src/support/turns.h"

#include <chrono>
#include <thread>

#include "python/src/support/fork.h"

namespace quern::python {
namespace {

// How many forks led to this process.
size_t fork_count = 0;

// The forking thread holds the GIL, so no more of them start.
void AwaitUndividedCalls() {
  while (undivided_calls != 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

[[maybe_unused]] const bool registered = OnFork(AwaitUndividedCalls, [] { fork_count++; });

}  // namespace

Turns::Turns() : fork_count_(fork_count) {}

std::unique_lock<std::mutex> Turns::Take() {
  if (fork_count_ != fork_count) {
    // A thread of the parent may have held it, and will never let go here.
    new (&mutex_) std::mutex;
    fork_count_ = fork_count;
  }
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock.owns_lock()) {
    WithoutGil([&] { lock.lock(); });
  }
  return lock;
}

}  // namespace quern::python
