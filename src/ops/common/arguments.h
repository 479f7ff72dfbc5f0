// Checks that every operator makes.
#ifndef QUERN_OPS_COMMON_ARGUMENTS_H
#define QUERN_OPS_COMMON_ARGUMENTS_H

#include <stdbool.h>
#include <string.h>

#include "quern/base.h"

#define QUERN_RETURN_IF_ERROR(call)               \
  do {                                            \
    const enum quern_status call_status = (call); \
    if (call_status != quern_status_success) {    \
      return call_status;                         \
    }                                             \
  } while (0)

#define QUERN_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// The size of an options struct in the first release, given the field that was then its last.
#define QUERN_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type*)NULL)->field))

// Lays the caller's options over `defaults`, so that fields newer than the caller keep theirs.
static inline enum quern_status quern_read_options(const void* options, size_t oldest_size,
                                                   void* defaults, size_t size) {
  if (options == NULL) {
    return quern_status_null_pointer;
  }
  size_t struct_size;
  memcpy(&struct_size, options, sizeof struct_size);
  if (struct_size < oldest_size || struct_size > size) {
    return quern_status_invalid_struct_size;
  }
  memcpy(defaults, options, struct_size);
  return quern_status_success;
}

#endif
