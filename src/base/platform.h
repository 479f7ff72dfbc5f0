// All that the library asks of an operating system. Each system answers in one file beside this,
// which every build compiles and an #if empties on the other systems.
#ifndef QUERN_BASE_PLATFORM_H
#define QUERN_BASE_PLATFORM_H

#include <stdbool.h>

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

// The first call in the process runs `initialize`. Every call returns after that, and sees what it
// wrote. The library has one initialisation, so there is no flag to pass.
void quern_platform_once(void (*initialize)(void));

// For memory.c alone. `size` is a multiple of `alignment`, a power of 2.
void* quern_platform_allocate(size_t size, size_t alignment);
void quern_platform_free(void* memory);

// The alignment that asks for huge pages, or 0 if there are none.
size_t quern_platform_huge_page_size(void);

// An environment variable's value, or NULL.
const char* quern_platform_environment(const char* name);

// False where cpuinfo is sure to fail, since it would say so on the program's standard error.
bool quern_platform_can_run_cpuinfo(void);

// The system's own word on the CPU's features, numbered as in Linux's AT_HWCAP and AT_HWCAP2. False
// if it has none. x86 does not ask, since CPUID needs no system.
bool quern_platform_read_hwcaps(uint64_t hwcaps[2]);

// Linux's bits, for the systems that number features otherwise.
#define QUERN_HWCAP_DOTPROD (1U << 20)
#define QUERN_HWCAP2_I8MM (1U << 13)

QUERN_END_DECLARATIONS

#endif
