// The part of `byte_shuffles` that every ISA builds the same way from its own.
#ifndef QUERN_SIMD_STRIDED_PARTS_H
#define QUERN_SIMD_STRIDED_PARTS_H

SIMD_INLINE vu8 vu8_load_parts(const uint8_t* p, size_t stride) {
  const uint8_t* rows[SIMD_LANES / 4];
#pragma GCC unroll 4
  for (size_t i = 0; i < SIMD_LANES / 4; i++) {
    rows[i] = p + i * stride;
  }
  return vu8_gather_parts(rows, 0);
}

SIMD_INLINE void vu8_store_parts(uint8_t* p, size_t stride, vu8 v) {
  uint8_t* rows[SIMD_LANES / 4];
#pragma GCC unroll 4
  for (size_t i = 0; i < SIMD_LANES / 4; i++) {
    rows[i] = p + i * stride;
  }
  vu8_scatter_parts(rows, 0, v);
}

#endif
