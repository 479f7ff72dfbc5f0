// Calls into the C library: statuses, the GIL, workspaces and threads.
#ifndef QUERN_PYTHON_SUPPORT_CALLS_H
#define QUERN_PYTHON_SUPPORT_CALLS_H

#include <memory>
#include <stdexcept>

#include "python/src/support/arguments.h"
#include "quern/threads.h"

namespace quern::python {

// A ValueError that came from the library.
struct StatusError : std::invalid_argument {
  explicit StatusError(quern_status cause)
      : std::invalid_argument(quern_status_string(cause)), status(cause) {}
  quern_status status;
};

// Raises MemoryError, TypeError or ValueError for any status but success.
void Check(quern_status status);

// Calls `function`. A status cannot name an argument, so one that it raises is followed by what
// explain(status) gives, unless that is empty.
template <typename Function, typename Explain>
auto Explained(Function function, Explain explain) {
  try {
    return function();
  } catch (const StatusError& error) {
    const std::string detail = explain(error.status);
    throw nb::value_error((error.what() + (detail.empty() ? "" : ": " + detail)).c_str());
  }
}

[[noreturn]] void Park();

// Calls a function that may wait for the GIL. As the interpreter exits, Python before 3.14 ends a
// waiting daemon thread by unwinding it, which would abort in nanobind. Such a thread sleeps here.
template <typename Function>
auto ParkIfExiting(Function function) {
  try {
    return function();
  } catch (const std::exception&) {
    throw;
  } catch (...) {
    Park();
  }
}

// Calls a function that throws nothing and touches no Python object, with the GIL released.
template <typename Function>
void WithoutGil(Function function) {
  PyThreadState* state = PyEval_SaveThread();
  function();
  ParkIfExiting([=] { PyEval_RestoreThread(state); });
}

// Calls a C function without the GIL, and checks its status.
template <typename Function, typename... Arguments>
void Call(Function function, Arguments... arguments) {
  quern_status status = quern_status_success;
  WithoutGil([&] { status = function(arguments...); });
  Check(status);
}

// The size that a quern_get_... function gives through its last argument.
template <typename Function, typename... Arguments>
size_t Ask(Function function, Arguments... arguments) {
  size_t answer = 0;
  Check(function(arguments..., &answer));
  return answer;
}

// An operator or a stream. Where another thread may replace one, as in a cache, copy the pointer
// before running it.
template <typename Op, typename Function, typename... Arguments>
std::shared_ptr<Op> Create(Function create, void (*destroy)(Op*), Arguments... arguments) {
  Op* op = nullptr;
  Call(create, arguments..., &op);
  return {op, destroy};
}

// The `threads=` argument.
struct Threads {
  size_t count = 1;
};

// Lends a workspace and threads to one run, and keeps them for the next.
class Resources {
 public:
  Resources(Threads threads, size_t workspace_size);
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;
  ~Resources();

  void* workspace() const;
  const quern_threads* threads() const { return threads_.count > 1 ? &threads_ : nullptr; }

 private:
  struct Kit;
  static std::vector<std::unique_ptr<Kit>>& Idle();

  std::unique_ptr<Kit> kit_;
  quern_threads threads_{};
};

// Calls a quern_run_... function with `arguments`, then the workspace, its size and the threads.
template <typename Function, typename... Arguments>
void Run(Threads threads, size_t workspace_size, Function run, Arguments... arguments) {
  const Resources resources(threads, workspace_size);
  Call(run, arguments..., resources.workspace(), workspace_size, resources.threads());
}

}  // namespace quern::python

// It takes any object, and reads it only as the call is made, where an error can name the argument.
template <>
struct nanobind::detail::type_caster<quern::python::Threads> {
  using Value = quern::python::Threads;
  static constexpr auto Name = const_name("quern.typing.Integer");
  template <typename T>
  using Cast = Value;
  template <typename T>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    count = source;
    return true;
  }
  explicit operator Value() const {
    return {quern::python::Count(count, "threads", 1, QUERN_MAX_THREADS)};
  }

  handle count;
};

#endif
