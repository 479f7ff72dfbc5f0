// Sums over blocks on WebAssembly. scalar-blocks.h defines each name. A vdot is two 16-bit sums in
// each lane.
#ifndef QUERN_SIMD_WASM_WASMSIMD_BLOCKS_H
#define QUERN_SIMD_WASM_WASMSIMD_BLOCKS_H

#include "src/simd/wasm/wasmsimd-bytes.h"

SIMD_INLINE vi32 simd_load_words(const void* p) { return wasm_v128_load(p); }
SIMD_INLINE vi32 simd_splat_quad(const int8_t* inputs, int index) {
  return wasm_v128_load32_splat(inputs + 4 * index);
}

#define SIMD_WEIGHT_OFFSET 0
SIMD_INLINE vi32 vi32_dot_bytes(vi32 sum, vi32 weights, const int8_t* inputs, int index) {
  const vi32 x = simd_splat_quad(inputs, index);
  const vi32 even =
      wasm_i32x4_dot_i16x8(simd_signed_even_pairs(weights), simd_signed_even_pairs(x));
  const vi32 odd = wasm_i32x4_dot_i16x8(simd_signed_odd_pairs(weights), simd_signed_odd_pairs(x));
  return vi32_add(sum, vi32_add(even, odd));
}

typedef vi32 vdot;
static inline uint32_t simd_dot_seed(int32_t first, int32_t last) {
  return (uint32_t)last << 16 | (uint16_t)first;
}
SIMD_INLINE vdot vdot_start(uint32_t seed) { return vi32_splat(seed); }
SIMD_INLINE vdot vdot_add(vdot dot, vi32 weights, const int8_t* inputs, int index) {
  const vi32 x = simd_splat_quad(inputs, index);
#if SIMD_HAS_RELAXED_LANES
  // It is defined only for a second operand of 0 to 127, which these weights are.
  return wasm_i16x8_add(dot, wasm_i16x8_relaxed_dot_i8x16_i7x16(x, weights));
#else
  return wasm_i16x8_add(
      dot, wasm_i16x8_add(wasm_i16x8_mul(vu8_even_pairs(weights), simd_signed_even_pairs(x)),
                          wasm_i16x8_mul(vu8_odd_pairs(weights), simd_signed_odd_pairs(x))));
#endif
}
SIMD_INLINE vi32 vdot_total(vdot dot) { return wasm_i32x4_extadd_pairwise_i16x8(dot); }
SIMD_INLINE vi32 vdot_load_scales(const int8_t* p) {
  vi32 pair[2];
  vi16_zip_parts(vi16_load_i8_n(p, 4), vi16_load_i8_n(p, 4), pair);
  return pair[0];
}
SIMD_INLINE vi32 vdot_scale(vi32 sum, vdot dot, vi32 scales) {
  return vi32_add(sum, wasm_i32x4_dot_i16x8(dot, scales));
}

#endif
