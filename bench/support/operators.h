// Create, query and run for any operator. A refusal throws, so that it is never timed.
#ifndef QUERN_BENCH_SUPPORT_OPERATORS_H
#define QUERN_BENCH_SUPPORT_OPERATORS_H

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "quern/base.h"

namespace quern::bench {

using Call = std::function<void()>;

// WASI's C++ library has no exceptions, so there it ends the program.
[[noreturn]] inline void Fail(const std::string& message) {
#if defined(__cpp_exceptions)
  throw std::runtime_error(message);
#else
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(EXIT_FAILURE);
#endif
}

// It calls nothing in the library, which scaling/revision loads only as it runs.
inline void Require(quern_status status) {
  if (status != quern_status_success) {
    Fail("refused with quern_status " + std::to_string(status));
  }
}

template <typename Op, typename Function, typename... Arguments>
std::shared_ptr<Op> Create(Function create, void (*destroy)(Op*), Arguments... arguments) {
  Op* op = nullptr;
  Require(create(arguments..., &op));
  return {op, destroy};
}

// The size that `get` stores through its last argument.
template <typename Get, typename... Arguments>
size_t SizeFrom(Get get, Arguments... arguments) {
  size_t size = 0;
  Require(get(arguments..., &size));
  return size;
}

// run(op, arguments...), as a call that keeps the operator alive.
template <typename Run, typename Op, typename... Arguments>
Call Bind(Run run, const std::shared_ptr<Op>& op, Arguments... arguments) {
  return [=] { Require(run(op.get(), arguments...)); };
}

}  // namespace quern::bench

#endif
