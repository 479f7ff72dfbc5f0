// A parallel-for over fresh threads.
#ifndef QUERN_TEST_SUPPORT_THREADS_H
#define QUERN_TEST_SUPPORT_THREADS_H

#include <functional>
#include <thread>
#include <vector>

#include "quern/threads.h"

namespace quern::test {

// Calls job(i) for each i below `count`, each on a thread of its own. WebAssembly has none, and
// takes them in turn. The last goes first, so that the later slices of a workspace get work even
// when the job is tiny.
inline void AllAtOnce(size_t count, const std::function<void(size_t)>& job) {
#if defined(__wasm__)
  while (count > 0) {
    job(--count);
  }
#else
  std::vector<std::thread> threads;
  while (count > 0) {
    threads.emplace_back(job, --count);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
#endif
}

inline quern_threads Threads(size_t thread_count) {
  const auto parallel_for = [](void*, quern_task_fn task, void* context, size_t count) {
    AllAtOnce(count, [=](size_t index) { task(context, index); });
  };
  return {thread_count, parallel_for, nullptr};
}

}  // namespace quern::test

#endif
