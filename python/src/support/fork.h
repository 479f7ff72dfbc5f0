#ifndef QUERN_PYTHON_SUPPORT_FORK_H
#define QUERN_PYTHON_SUPPORT_FORK_H

#ifndef _WIN32
#include <pthread.h>
#endif

namespace quern::python {

// Has every fork call `before` in the parent, and then `in_child`. Either may be null. Windows
// never forks.
inline bool OnFork([[maybe_unused]] void (*before)(),
                   [[maybe_unused]] void (*in_child)()) noexcept {
#ifdef _WIN32
  return true;
#else
  return pthread_atfork(before, nullptr, in_child) == 0;
#endif
}

}  // namespace quern::python

#endif
