// The dispatch state, for operators and tests.
#ifndef QUERN_INIT_DISPATCH_H
#define QUERN_INIT_DISPATCH_H

#include "src/init/cpu.h"
#include "src/init/family.h"

QUERN_BEGIN_DECLARATIONS

// The CPU, less the features that the environment rules out.
const struct quern_cpu* quern_get_cpu(void);

// Every family, and then NULL. A program that calls this links them all.
const struct quern_family* quern_list_families(size_t index);

// These choose again, with their arguments in place of QUERN_MAX_ISA and
// QUERN_DISABLE_EXTENSIONS. They are not thread-safe, and exist so that tests and benchmarks can
// run operators on every ISA.
enum quern_status quern_reinitialize(const char* max_isa);
enum quern_status quern_reinitialize_without(const char* max_isa, const char* disabled_extensions);

QUERN_END_DECLARATIONS

#endif
