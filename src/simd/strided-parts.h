// The part of `byte_shuffles` that every ISA builds the same way from its own.
#ifndef QUERN_SIMD_STRIDED_PARTS_H
#define QUERN_SIMD_STRIDED_PARTS_H

// The address of each part.
#if SIMD_LANES == 4
#define SIMD_PARTS(p, stride) ((void)(stride), p)
#elif SIMD_LANES == 8
#define SIMD_PARTS(p, stride) p, p + stride
#else
#define SIMD_PARTS(p, stride) p, p + stride, p + 2 * stride, p + 3 * stride
#endif

SIMD_INLINE vu8 vu8_load_parts(const uint8_t* p, size_t stride) {
  return vu8_gather_parts((const uint8_t*[]){SIMD_PARTS(p, stride)}, 0);
}
SIMD_INLINE void vu8_store_parts(uint8_t* p, size_t stride, vu8 v) {
  vu8_scatter_parts((uint8_t*[]){SIMD_PARTS(p, stride)}, 0, v);
}

#endif
