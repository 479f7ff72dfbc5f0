// The threads behind `threads=`.
#ifndef QUERN_PYTHON_SUPPORT_TEAM_H
#define QUERN_PYTHON_SUPPORT_TEAM_H

#include <atomic>
#include <memory>
#include <vector>

#include "quern/threads.h"

namespace quern::python {

// Helps one caller at a time. Its threads never end, so neither may a team that has started some.
//
// The caller takes task 0, and each helper always the same one after it. So a thread finds in its
// own cache what it wrote in the layer before.
class Team {
 public:
  Team();
  ~Team();

  // Starts the helpers that `count` threads need, as far as there are cores and the system allows.
  quern_threads Threads(size_t count);

 private:
  class Helper;

  void ParallelFor(quern_task_fn task, void* context, size_t count);
  void RunTasksFrom(size_t index);

  std::vector<std::unique_ptr<Helper>> helpers_;
  quern_task_fn task_ = nullptr;
  void* context_ = nullptr;
  size_t count_ = 0;
  // Of the tasks beyond one for each thread.
  std::atomic<size_t> next_spare_{0};
};

}  // namespace quern::python

#endif
