#include "python/src/support/calls.h"

#include <chrono>
#include <new>
#include <thread>

#include "python/src/support/fork.h"
#include "python/src/support/team.h"

namespace quern::python {

void Check(quern_status status) {
  switch (status) {
    case quern_status_success:
      return;
    case quern_status_out_of_memory:
      throw std::bad_alloc();
    case quern_status_invalid_type:
      throw nb::type_error(quern_status_string(status));
    default:
      throw StatusError(status);
  }
}

void Park() {
  for (;;) {
    std::this_thread::sleep_for(std::chrono::hours(24));
  }
}

struct Resources::Kit {
  std::unique_ptr<char[]> workspace;
  size_t workspace_size = 0;
  Team team;
};

// One kit for each call that has run at the same time. The GIL guards the list, which is never
// destroyed: its threads outlive the interpreter. A forked child has none of them, and starts anew.
std::vector<std::unique_ptr<Resources::Kit>>& Resources::Idle() {
  using Kits = std::vector<std::unique_ptr<Kit>>;
  static Kits* idle = [] {
    OnFork(nullptr, [] { idle = nullptr; });
    return nullptr;
  }();
  if (idle == nullptr) {
    idle = new Kits;
  }
  return *idle;
}

Resources::Resources(Threads threads, size_t workspace_size) {
  if (Idle().empty()) {
    Idle().push_back(std::make_unique<Kit>());
  }
  Kit& kit = *Idle().back();
  if (kit.workspace_size < workspace_size) {
    kit.workspace.reset(new char[workspace_size]);
    kit.workspace_size = workspace_size;
  }
  threads_ = kit.team.Threads(threads.count);
  kit_ = std::move(Idle().back());
  Idle().pop_back();
}

Resources::~Resources() {
  constexpr size_t kLargestKept = size_t{32} << 20;
  if (kit_->workspace_size > kLargestKept) {
    kit_->workspace.reset();
    kit_->workspace_size = 0;
  }
  Idle().push_back(std::move(kit_));
}

void* Resources::workspace() const { return kit_->workspace.get(); }

}  // namespace quern::python
