// The ISAs and extensions: which ones this build has, and the CPU features that each one needs.
// targets.toml lists them.
#ifndef QUERN_SIMD_ISA_H
#define QUERN_SIMD_ISA_H

// The compiler's major version, or 0.
#if defined(__apple_build_version__) && __clang_major__ == 17
// Apple's 17 is LLVM's 19.
#define QUERN_CLANG 19
#elif defined(__clang__)
#define QUERN_CLANG __clang_major__
#else
#define QUERN_CLANG 0
#endif
#if defined(__GNUC__) && !defined(__clang__)
#define QUERN_GCC __GNUC__
#else
#define QUERN_GCC 0
#endif

#include "src/simd/gen/targets.h"

#endif
