// A parallel-for over fresh threads.
#ifndef QUERN_TEST_SUPPORT_THREADS_H
#define QUERN_TEST_SUPPORT_THREADS_H

#include <thread>
#include <vector>

#include "quern/threads.h"

namespace quern::test {

inline quern_threads Threads(size_t thread_count) {
  const auto parallel_for = [](void*, quern_task_fn task, void* context, size_t count) {
    std::vector<std::thread> threads;
    // Last first, so that the later slices of a workspace get work even when the job is tiny.
    while (count > 0) {
      threads.emplace_back(task, context, --count);
    }
    for (std::thread& thread : threads) {
      thread.join();
    }
  };
  return {thread_count, parallel_for, nullptr};
}

}  // namespace quern::test

#endif
