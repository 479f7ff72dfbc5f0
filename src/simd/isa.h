// The instruction sets: which ones this build has, and the CPU features that each one needs.
#ifndef QUERN_SIMD_ISA_H
#define QUERN_SIMD_ISA_H

// Tests define QUERN_PORTABLE to build as for any other architecture, which has scalar kernels
// only.
#if defined(__x86_64__) && !defined(QUERN_PORTABLE)
#define QUERN_ARCH_X86_64 1
#else
#define QUERN_ARCH_X86_64 0
#endif
#if defined(__aarch64__) && defined(__AARCH64EL__) && !defined(QUERN_PORTABLE)
#define QUERN_ARCH_AARCH64 1
#else
#define QUERN_ARCH_AARCH64 0
#endif

#define QUERN_BUILDS_SCALAR 1
#define QUERN_BUILDS_SSE41 QUERN_ARCH_X86_64
#define QUERN_BUILDS_AVX2 QUERN_ARCH_X86_64
#define QUERN_BUILDS_AVX512 QUERN_ARCH_X86_64
#define QUERN_BUILDS_NEON QUERN_ARCH_AARCH64

// An extension that a manifest may ask for is named as the compilers' target attribute names it.
enum quern_feature {
  QUERN_FEATURE_SSE41 = 1 << 0,
  QUERN_FEATURE_AVX2 = 1 << 1,
  QUERN_FEATURE_FMA = 1 << 2,
  QUERN_FEATURE_F16C = 1 << 3,
  QUERN_FEATURE_AVX512F = 1 << 4,
  QUERN_FEATURE_AVX512CD = 1 << 5,
  QUERN_FEATURE_AVX512BW = 1 << 6,
  QUERN_FEATURE_AVX512DQ = 1 << 7,
  QUERN_FEATURE_AVX512VL = 1 << 8,
  QUERN_FEATURE_AVX512VNNI = 1 << 9,
  QUERN_FEATURE_AVX512VBMI = 1 << 10,
  QUERN_FEATURE_NEON = 1 << 11,
};

#define QUERN_ISA_SCALAR 0
#define QUERN_ISA_SSE41 QUERN_FEATURE_SSE41
#define QUERN_ISA_AVX2 \
  (QUERN_ISA_SSE41 | QUERN_FEATURE_AVX2 | QUERN_FEATURE_FMA | QUERN_FEATURE_F16C)
#define QUERN_ISA_AVX512                                                                      \
  (QUERN_ISA_AVX2 | QUERN_FEATURE_AVX512F | QUERN_FEATURE_AVX512CD | QUERN_FEATURE_AVX512BW | \
   QUERN_FEATURE_AVX512DQ | QUERN_FEATURE_AVX512VL)
#define QUERN_ISA_NEON QUERN_FEATURE_NEON

#endif
