#include "python/src/support/team.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

namespace quern::python {

// A thread, and the one word through which it is given work. While layers come in runs, neither
// side takes a lock: a thread that finds one held goes to sleep, for longer than a small layer.
class alignas(64) Team::Helper {
 public:
  Helper(Team& team, size_t index) {
    std::thread([this, &team, index] {
      for (;;) {
        Await(kOffered);
        if (Claim(kWorking)) {
          team.RunTasksFrom(index);
          Announce(kIdle);
        }
      }
    }).detach();
  }

  void Offer() { Announce(kOffered); }
  // False if the helper has taken the offer.
  bool Withdraw() { return state_ == kOffered && Claim(kIdle); }
  void Finish() { Await(kIdle); }

 private:
  enum State { kIdle, kOffered, kWorking };

  bool Claim(State next) {
    State offered = kOffered;
    return state_.compare_exchange_strong(offered, next);
  }

  void Announce(State state) {
    state_ = state;
    if (sleepers_ != 0) {
      // A sleeper holds the lock from its last look at the state until it waits.
      const std::lock_guard lock(mutex_);
      changed_.notify_all();
    }
  }

  // Spins before it sleeps, for long enough to outlast what a program does between two layers.
  void Await(State state) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
    while (!Glimpse(state)) {
      if (std::chrono::steady_clock::now() > deadline) {
        std::unique_lock lock(mutex_);
        sleepers_++;
        changed_.wait(lock, [&] { return state_ == state; });
        sleepers_--;
        return;
      }
      std::this_thread::yield();
    }
  }

  // Looks for about a microsecond, so that most changes are not seen a system call late.
  bool Glimpse(State state) const {
    for (int look = 0; look < 2000; look++) {
      if (state_ == state) {
        return true;
      }
    }
    return false;
  }

  std::atomic<State> state_{kIdle};
  std::atomic<int> sleepers_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
};

Team::Team() = default;
Team::~Team() = default;

quern_threads Team::Threads(size_t count) {
  static const size_t cores = std::max(std::thread::hardware_concurrency(), 2U);
  const size_t wanted = std::min(count, cores) - 1;
  // Once its thread runs, a helper must not be lost to a failed allocation.
  helpers_.reserve(wanted);
  try {
    while (helpers_.size() < wanted) {
      helpers_.push_back(std::make_unique<Helper>(*this, helpers_.size() + 1));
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
  if (count == 0) {
    return;
  }
  const size_t asked = std::min(helpers_.size(), count - 1);
  task_ = task;
  context_ = context;
  count_ = count;
  next_spare_.store(asked + 1, std::memory_order_relaxed);
  for (size_t i = 0; i < asked; i++) {
    helpers_[i]->Offer();
  }
  RunTasksFrom(0);
  // A helper that is still waking is not waited for.
  for (size_t i = 0; i < asked; i++) {
    if (helpers_[i]->Withdraw()) {
      task(context, i + 1);
    }
  }
  for (size_t i = 0; i < asked; i++) {
    helpers_[i]->Finish();
  }
}

void Team::RunTasksFrom(size_t index) {
  do {
    task_(context_, index);
    // A read alone leaves the counter's cache line shared.
    index = next_spare_ < count_ ? next_spare_++ : count_;
  } while (index < count_);
}

}  // namespace quern::python
