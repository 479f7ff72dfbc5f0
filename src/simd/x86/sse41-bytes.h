// Vectors of bytes on SSE4.1. scalar-bytes.h defines each name.
#ifndef QUERN_SIMD_X86_SSE41_BYTES_H
#define QUERN_SIMD_X86_SSE41_BYTES_H

typedef vi32 vu8;

SIMD_INLINE vu8 vu8_load_n(const uint8_t* p, size_t n) { return (vu8)simd_load_bytes(p, n); }
SIMD_INLINE void vu8_store_n(uint8_t* p, vu8 v, size_t n) { simd_store_bytes(p, (simd_bytes)v, n); }
SIMD_INLINE vu8 vu8_splat_part(const uint8_t* p) { return simd_load_part(p); }
SIMD_INLINE vu8 vu8_gather_parts(const uint8_t* const* rows, size_t at) {
  return simd_load_part(*rows + at);
}
SIMD_INLINE void vu8_scatter_parts(uint8_t* const* rows, size_t at, vu8 v) {
  simd_store_part(*rows + at, v);
}
SIMD_INLINE vu8 simd_order_packed(vu8 v) { return v; }
SIMD_INLINE void vi32_order_quad(const vi32 quad[4]) { (void)quad; }

#include "src/simd/x86/shared-bytes.h"

#endif
