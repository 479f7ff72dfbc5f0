// Sums over blocks on AVX-512. scalar-blocks.h defines each name.
#ifndef QUERN_SIMD_X86_AVX512_BLOCKS_H
#define QUERN_SIMD_X86_AVX512_BLOCKS_H

#include "src/simd/x86/avx512-bytes.h"
#include "src/simd/x86/shared-blocks.h"

#endif
