#include "quern/pthreadpool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>
#include <vector>

namespace quern::test {
namespace {

using Pool = std::unique_ptr<pthreadpool, void (*)(pthreadpool_t)>;

void ExpectEachTaskOnce(const quern_threads& threads) {
  for (const size_t count : {0, 1, 2, 3, 100}) {
    std::vector<int> calls(count);
    const auto task = [](void* context, size_t index) { static_cast<int*>(context)[index]++; };
    threads.parallel_for(threads.pool, task, calls.data(), count);
    EXPECT_EQ(calls, std::vector<int>(count, 1));
  }
}

TEST(PthreadpoolAdapter, RunsEachTaskOnce) {
  const Pool pool(pthreadpool_create(3), pthreadpool_destroy);
  const quern_threads threads = quern_pthreadpool_threads(pool.get());
  EXPECT_EQ(threads.count, 3U);
  ExpectEachTaskOnce(threads);
}

TEST(PthreadpoolAdapter, RunsTasksAtTheSameTime) {
  const Pool pool(pthreadpool_create(2), pthreadpool_destroy);
  const quern_threads threads = quern_pthreadpool_threads(pool.get());
  std::atomic<int> started{0};
  const auto meet = [](void* context, size_t /*index*/) {
    auto& count = *static_cast<std::atomic<int>*>(context);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    for (count++; count < 2 && std::chrono::steady_clock::now() < deadline;) {
      std::this_thread::yield();
    }
    EXPECT_EQ(count, 2);
  };
  threads.parallel_for(threads.pool, meet, &started, 2);
  EXPECT_EQ(started, 2);
}

TEST(PthreadpoolAdapter, NoPoolIsOneThread) {
  const quern_threads threads = quern_pthreadpool_threads(nullptr);
  EXPECT_EQ(threads.count, 1U);
  ExpectEachTaskOnce(threads);
}

}  // namespace
}  // namespace quern::test
