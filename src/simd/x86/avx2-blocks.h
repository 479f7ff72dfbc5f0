// Sums over blocks on AVX2. scalar-blocks.h defines each name.
#ifndef QUERN_SIMD_X86_AVX2_BLOCKS_H
#define QUERN_SIMD_X86_AVX2_BLOCKS_H

#include "src/simd/x86/avx2-bytes.h"
#include "src/simd/x86/shared-blocks.h"

#endif
