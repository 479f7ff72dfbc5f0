// The dispatch state, for operators and tests.
#ifndef QUERN_INIT_DISPATCH_H
#define QUERN_INIT_DISPATCH_H

#include "src/init/cpu.h"
#include "src/ukernels/family.h"

QUERN_BEGIN_DECLARATIONS

// The CPU, with its features as capped.
const struct quern_cpu* quern_get_cpu(void);

// Every family, and then NULL.
const struct quern_family* quern_list_families(size_t index);

// Runs initialisation again, with `max_isa` in place of QUERN_MAX_ISA. It is not thread-safe, and
// exists so that tests and benchmarks can run operators on every ISA.
enum quern_status quern_reinitialize(const char* max_isa);

QUERN_END_DECLARATIONS

#endif
