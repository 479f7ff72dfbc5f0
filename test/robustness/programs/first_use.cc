// A process has only one first use, so this test is a program of its own.
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "test/robustness/operators.h"

namespace quern::test {
namespace {

TEST(FirstUse, many_threads_may_start_with_any_call) {
  std::vector<std::function<void()>> calls = {
      [] { EXPECT_EQ(quern_initialize(), quern_status_success); },
      [] { EXPECT_STRNE(quern_get_cpu_name(), ""); },
      [] { EXPECT_STRNE(quern_get_isa_name(), ""); },
      [] { EXPECT_NE(quern_get_f32_vtanh_config()->ukernel, nullptr); },
      [] { EXPECT_EQ(quern_list_u32_vlog_config(0), quern_get_u32_vlog_config()); },
      [] { EXPECT_NE(quern_list_kernel_choices(0)->variant, nullptr); },
  };
  for (const NamedOperator& named : Operators()) {
    calls.emplace_back([named] {
      Trial trial;
      for (size_t seed = 0; seed < 100 && trial.tally.runs == 0; seed++) {
        trial.Try(named.op, SeededArguments(seed));
      }
      EXPECT_NE(trial.tally.runs, 0) << named.name;
    });
  }

  std::atomic<size_t> waiting = calls.size();
  std::vector<std::thread> threads;
  threads.reserve(calls.size());
  for (const auto& call : calls) {
    threads.emplace_back([&] {
      for (waiting--; waiting != 0;) {
        std::this_thread::yield();
      }
      call();
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
}

}  // namespace
}  // namespace quern::test
