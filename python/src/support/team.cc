#include "python/src/support/team.h"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <thread>

namespace quern::python {

// Spins before it sleeps: waking a thread takes as long as a small layer, and layers come in runs.
template <typename Condition>
void Team::Await(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, condition);
      return;
    }
    std::this_thread::yield();
  }
}

quern_threads Team::Threads(size_t count) {
  static const size_t cores = std::max(std::thread::hardware_concurrency(), 2U);
  try {
    for (; helper_count_ + 1 < std::min(count, cores); helper_count_++) {
      std::thread([this] {
        for (;;) {
          Await([this] { return unclaimed_ != 0; });
          RunUnclaimedTasks();
        }
      }).detach();
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // Tasks never wait for each other, so fewer threads give the same result.
  }
  const auto parallel_for = [](void* team, quern_task_fn task, void* context, size_t task_count) {
    static_cast<Team*>(team)->ParallelFor(task, context, task_count);
  };
  return {count, parallel_for, this};
}

void Team::ParallelFor(quern_task_fn task, void* context, size_t count) {
  {
    const std::lock_guard lock(mutex_);
    task_ = task;
    context_ = context;
    unfinished_ = count;
    unclaimed_ = count;
  }
  changed_.notify_all();
  RunUnclaimedTasks();
  Await([this] { return unfinished_ == 0; });
}

void Team::RunUnclaimedTasks() {
  std::unique_lock lock(mutex_);
  while (unclaimed_ != 0) {
    const size_t index = --unclaimed_;
    lock.unlock();
    task_(context_, index);
    lock.lock();
    if (--unfinished_ == 0) {
      changed_.notify_all();
    }
  }
}

}  // namespace quern::python
