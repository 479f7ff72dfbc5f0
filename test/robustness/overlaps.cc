// The part of a trial that lays a call's buffers over each other, and side by side.
//
// Inputs stay where they are, and the output or the workspace moves onto them. It may then reach
// beyond the memory that is there, which a call that refuses it never touches.
#include <algorithm>
#include <array>

#include "test/robustness/rules.h"
#include "test/robustness/trial.h"

namespace quern::test {
namespace {

// Where a buffer of `size` bytes shares only the first byte of another, starts with it, and shares
// only its last.
std::array<void*, 3> PlacesOver(const void* other, size_t other_size, size_t size) {
  const auto at = [&](size_t offset) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside any object.
    return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(other) + offset);
  };
  return {at(1 - size), at(0), at(other_size - 1)};
}

bool IsUnwritten(const Bytes& bytes) {
  return static_cast<size_t>(std::count(bytes.begin(), bytes.end(), kUnwritten)) == bytes.size();
}

}  // namespace

void Trial::MayBeOutput(const void* input) {
  for (RunInput& drawn : run_inputs_) {
    drawn.may_be_output |= drawn.data == input;
  }
}

void Trial::EitherMayBeOutput(const void* a, const void* b) {
  for (RunInput& drawn : run_inputs_) {
    drawn.may_be_output = true;
    drawn.shares_memory &= a != b;
  }
}

void Trial::RequireOverlap(quern_status status) {
  Require(status == quern_status_buffers_overlap, "a buffer over another is refused");
  tally.overlaps++;
}

void Trial::TryOverlaps(const RunCall& run, size_t output_size, size_t workspace_size,
                        const quern_threads* threads) {
  const std::vector<Bytes> inputs = inputs_;
  Bytes output(output_size, kUnwritten);
  Bytes workspace(workspace_size, kUnwritten);
  const auto move_workspace_over = [&](const void* other, size_t other_size) {
    for (void* place : PlacesOver(other, other_size, workspace_size)) {
      if (workspace_size != 0) {
        RequireOverlap(run({output.data(), place, workspace_size, threads}));
      }
    }
  };
  move_workspace_over(output.data(), output_size);
  for (const RunInput& input : run_inputs_) {
    move_workspace_over(input.data, input.size);
    for (void* place : PlacesOver(input.data, input.size, output_size)) {
      if (place != input.data || !input.WorksInPlace()) {
        RequireOverlap(run({place, workspace.data(), workspace_size, threads}));
      }
    }
  }
  Require(inputs_ == inputs && IsUnwritten(output) && IsUnwritten(workspace),
          "a call whose buffers overlap writes nothing");
}

void Trial::TryNeighbours(const RunCall& run, const Bytes& expected, size_t workspace_size,
                          const quern_threads* threads) const {
  const size_t size = expected.size();
  const size_t start = (workspace_size + 15) / 16 * 16;
  Bytes memory(start + size + workspace_size);
  uint8_t* output = &memory[start];
  // The first workspace is said to run on over the output, which is more than the call needs.
  for (uint8_t* workspace : {output - workspace_size, output + size}) {
    std::fill_n(output, size, kUnwritten);
    const auto room = static_cast<size_t>(memory.data() + memory.size() - workspace);
    Require(run({output, workspace, room, threads}) == quern_status_success &&
                (wild_ || std::equal(expected.begin(), expected.end(), output)),
            "only the part of a workspace that a call needs must lie apart");
  }
}

void Trial::TryInPlace(const RunCall& run, const Bytes& expected, size_t workspace_size,
                       const quern_threads* threads) {
  Bytes workspace(workspace_size);
  for (const RunInput& input : run_inputs_) {
    if (!input.WorksInPlace()) {
      continue;
    }
    const Bytes before(input.data, input.data + input.size);
    Require(run({input.data, workspace.data(), workspace_size, threads}) == quern_status_success,
            "an input that may be the output is taken");
    for (size_t i = 0; i < input.size && !wild_; i++) {
      const bool is_gap = expected[i] == kUnwritten && input.data[i] == before[i];
      Require(input.data[i] == expected[i] || is_gap, "working in place changes no bit");
    }
    std::copy(before.begin(), before.end(), input.data);
    tally.runs_in_place++;
  }
}

void Trial::TryPushOverlaps(const std::function<quern_status(void* output)>& push,
                            size_t output_size) {
  const std::vector<Bytes> inputs = inputs_;
  for (const RunInput& input : run_inputs_) {
    for (void* place : PlacesOver(input.data, input.size, output_size)) {
      RequireOverlap(push(place));
    }
  }
  Require(inputs_ == inputs, "a push whose buffers overlap writes nothing");
}

}  // namespace quern::test
