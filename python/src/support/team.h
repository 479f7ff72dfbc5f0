// The threads behind `threads=`.
#ifndef QUERN_PYTHON_SUPPORT_TEAM_H
#define QUERN_PYTHON_SUPPORT_TEAM_H

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "quern/threads.h"

namespace quern::python {

// Helps one caller at a time. Its threads never end, so neither may a team that has started some.
class Team {
 public:
  // Starts the helpers that `count` threads need, as far as there are cores and the system allows.
  quern_threads Threads(size_t count);

 private:
  void ParallelFor(quern_task_fn task, void* context, size_t count);
  void RunUnclaimedTasks();
  template <typename Condition>
  void Await(Condition condition);

  size_t helper_count_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  quern_task_fn task_ = nullptr;
  void* context_ = nullptr;
  // Written under the mutex, and read without it while spinning.
  std::atomic<size_t> unclaimed_{0};
  std::atomic<size_t> unfinished_{0};
};

}  // namespace quern::python

#endif
