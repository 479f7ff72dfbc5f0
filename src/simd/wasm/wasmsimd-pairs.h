// 16-bit pairs on WebAssembly. scalar-pairs.h defines each name.
#ifndef QUERN_SIMD_WASM_WASMSIMD_PAIRS_H
#define QUERN_SIMD_WASM_WASMSIMD_PAIRS_H

SIMD_INLINE vi32 vi16_load(const int16_t* p) { return wasm_v128_load(p); }
SIMD_INLINE void vi16_store(int16_t* p, vi32 v) { wasm_v128_store(p, v); }
SIMD_INLINE vi32 vi16_add(vi32 a, vi32 b) { return wasm_i16x8_add(a, b); }
SIMD_INLINE vi32 vi16_sub(vi32 a, vi32 b) { return wasm_i16x8_sub(a, b); }
SIMD_INLINE vi32 vi16_mul(vi32 a, vi32 b) { return wasm_i16x8_mul(a, b); }
SIMD_INLINE vi32 vi16_halving_add(vi32 a, vi32 b) {
  return vi16_add(a & b, wasm_i16x8_shr(a ^ b, 1));
}
SIMD_INLINE vi32 vi16_halving_sub(vi32 a, vi32 b) {
  return vi16_sub(wasm_i16x8_shr(a ^ b, 1), wasm_v128_andnot(b, a));
}

// The low halves of `low`, and the high halves of `high`.
SIMD_INLINE vi32 simd_blend_halves(vi32 low, vi32 high) {
  return wasm_i16x8_shuffle(low, high, 0, 9, 2, 11, 4, 13, 6, 15);
}
SIMD_INLINE vi32 vi16_mul_q12(vi32 a, vi32 b) {
  const vi32 low = wasm_i32x4_dot_i16x8(a, simd_blend_halves(b, vi32_zero()));
  const vi32 high = wasm_i32x4_dot_i16x8(a, simd_blend_halves(vi32_zero(), b));
  return simd_blend_halves(vi32_shr(low, 12), vi32_shl(high, 4));
}
SIMD_INLINE vi32 vi16_mul_q15(vi32 a, vi32 b) {
#if SIMD_HAS_RELAXED_LANES
  return wasm_i16x8_relaxed_q15mulr(a, b);
#else
  return wasm_i16x8_q15mulr_sat(a, b);
#endif
}
SIMD_INLINE vi32 vi16_abs(vi32 a) { return wasm_i16x8_abs(a); }
SIMD_INLINE vi32 vi16_swap(vi32 a) { return wasm_i16x8_shuffle(a, a, 1, 0, 3, 2, 5, 4, 7, 6); }
SIMD_INLINE vi32 vi16_norm(vi32 a) { return wasm_i32x4_dot_i16x8(a, a); }

#define SIMD_COMPLEX_FACTOR(re, im) \
  { re, -(im), im, re }
SIMD_INLINE vi32 vi16_complex_mul(vi32 z, vi32 first, vi32 second) {
  const vi32 half = vi32_splat(1 << 14);
  return simd_blend_halves(vi32_shr(vi32_add(wasm_i32x4_dot_i16x8(z, first), half), 15),
                           vi32_shl(vi32_add(wasm_i32x4_dot_i16x8(z, second), half), 1));
}

SIMD_INLINE vi32 vi32_mul_shr(vi32 a, vi32 b, int count) {
  return simd_low_words(wasm_u64x2_shr(wasm_u64x2_extmul_low_u32x4(a, b), (uint32_t)count),
                        wasm_u64x2_shr(wasm_u64x2_extmul_high_u32x4(a, b), (uint32_t)count));
}
SIMD_INLINE vi32 vi32_look_up32(const uint32_t table[32], vi32 index) {
  return vi32_gather(table, index);
}

#endif
