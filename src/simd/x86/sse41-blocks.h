// Sums over blocks on SSE4.1. scalar-blocks.h defines each name.
#ifndef QUERN_SIMD_X86_SSE41_BLOCKS_H
#define QUERN_SIMD_X86_SSE41_BLOCKS_H

#include "src/simd/x86/sse41-bytes.h"
// It builds on the bytes.
#include "src/simd/x86/shared-blocks.h"

#endif
