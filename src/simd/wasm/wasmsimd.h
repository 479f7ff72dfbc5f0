// The vector vocabulary on WebAssembly's SIMD128, and its relaxed SIMD. scalar.h defines each name.
#ifndef QUERN_SIMD_WASM_WASMSIMD_H
#define QUERN_SIMD_WASM_WASMSIMD_H

#include <stddef.h>
#include <stdint.h>
#include <wasm_simd128.h>

typedef float vf32 __attribute__((vector_size(16)));
typedef v128_t vi32;
typedef v128_t vmask;

#include "src/simd/partial.h"

// Clang writes a constant vector wherever it is used, and V8 builds it there in three to five
// instructions. One that Clang cannot see through is built once, before the loop.
SIMD_INLINE vi32 simd_hoisted(vi32 v) {
  if (__builtin_constant_p(v[0]) && (v[0] | v[1] | v[2] | v[3]) != 0) {
    __asm__("" : "+r"(v));
  }
  return v;
}

SIMD_INLINE vi32 vf32_bits(vf32 a) { return (vi32)a; }
SIMD_INLINE vf32 vf32_from_bits(vi32 bits) { return (vf32)bits; }

SIMD_INLINE vf32 vf32_load(const float* p) { return (vf32)wasm_v128_load(p); }
SIMD_INLINE void vf32_store(float* p, vf32 v) { wasm_v128_store(p, (vi32)v); }
SIMD_INLINE vi32 vi32_load(const uint32_t* p) { return wasm_v128_load(p); }
SIMD_INLINE void vi32_store(uint32_t* p, vi32 v) { wasm_v128_store(p, v); }
SIMD_INLINE vi32 vi32_load_n(const uint32_t* p, size_t n) {
  if (n >= 4) {
    return vi32_load(p);
  }
  if (n == 1) {
    return wasm_v128_load32_zero(p);
  }
  const vi32 pair = wasm_v128_load64_zero(p);
  return n == 2 ? pair : wasm_v128_load32_lane(p + 2, pair, 2);
}
SIMD_INLINE void vi32_store_n(uint32_t* p, vi32 v, size_t n) {
  if (n >= 4) {
    vi32_store(p, v);
  } else if (n == 1) {
    wasm_v128_store32_lane(p, v, 0);
  } else {
    wasm_v128_store64_lane(p, v, 0);
    if (n == 3) {
      wasm_v128_store32_lane(p + 2, v, 2);
    }
  }
}
SIMD_INLINE vf32 vf32_load_n(const float* p, size_t n) {
  return (vf32)vi32_load_n((const void*)p, n);
}
SIMD_INLINE void vf32_store_n(float* p, vf32 v, size_t n) { vi32_store_n((void*)p, (vi32)v, n); }
SIMD_INLINE vi32 vi32_gather(const uint32_t* table, vi32 index) {
  return wasm_u32x4_make(table[index[0]], table[index[1]], table[index[2]], table[index[3]]);
}

SIMD_INLINE vi32 simd_widen_u16(simd_bytes b) { return wasm_u32x4_extend_low_u16x8((vi32)b); }
SIMD_INLINE vi32 simd_widen_i16(simd_bytes b) { return wasm_i32x4_extend_low_i16x8((vi32)b); }
SIMD_INLINE vi32 simd_widen_u8(simd_bytes b) {
  return wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16((vi32)b));
}
SIMD_INLINE vi32 simd_widen_i8(simd_bytes b) {
  return wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16((vi32)b));
}
SIMD_INLINE vi32 simd_narrow_u16(vi32 v) { return wasm_u16x8_narrow_i32x4(v, v); }
SIMD_INLINE vi32 simd_narrow_i16(vi32 v) { return wasm_i16x8_narrow_i32x4(v, v); }
SIMD_INLINE vi32 simd_narrow_u8(vi32 v) {
  return wasm_u8x16_narrow_i16x8(simd_narrow_i16(v), simd_narrow_i16(v));
}
SIMD_INLINE vi32 simd_narrow_i8(vi32 v) {
  return wasm_i8x16_narrow_i16x8(simd_narrow_i16(v), simd_narrow_i16(v));
}
SIMD_NARROW(vi32, u8, uint8_t, simd_widen_u8, simd_narrow_u8)
SIMD_NARROW(vi32, i8, int8_t, simd_widen_i8, simd_narrow_i8)
SIMD_NARROW(vi32, u16, uint16_t, simd_widen_u16, simd_narrow_u16)
SIMD_NARROW(vi32, i16, int16_t, simd_widen_i16, simd_narrow_i16)

SIMD_INLINE vf32 vf32_splat(float x) { return (vf32)simd_hoisted(wasm_f32x4_splat(x)); }
SIMD_INLINE vf32 vf32_add(vf32 a, vf32 b) { return a + b; }
SIMD_INLINE vf32 vf32_sub(vf32 a, vf32 b) { return a - b; }
SIMD_INLINE vf32 vf32_mul(vf32 a, vf32 b) { return a * b; }
SIMD_INLINE vf32 vf32_div(vf32 a, vf32 b) { return a / b; }
SIMD_INLINE vf32 vf32_sqrt(vf32 a) { return (vf32)wasm_f32x4_sqrt((vi32)a); }
// The pseudo forms are one instruction on x86, where the true ones are eight.
SIMD_INLINE vf32 vf32_min(vf32 a, vf32 b) { return (vf32)wasm_f32x4_pmin((vi32)b, (vi32)a); }
SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b) { return (vf32)wasm_f32x4_pmax((vi32)b, (vi32)a); }

#if SIMD_HAS_FUSED_MULTIPLY_ADD
// An engine may round these twice. Initialisation then leaves the extension out.
SIMD_INLINE vf32 vf32_madd(vf32 a, vf32 b, vf32 c) {
  return (vf32)wasm_f32x4_relaxed_madd((vi32)a, (vi32)b, (vi32)c);
}
SIMD_INLINE vf32 vf32_nmadd(vf32 a, vf32 b, vf32 c) {
  return (vf32)wasm_f32x4_relaxed_nmadd((vi32)a, (vi32)b, (vi32)c);
}
SIMD_INLINE vf32 vf32_msub(vf32 a, vf32 b, vf32 c) { return vf32_madd(a, b, -c); }
#else
SIMD_INLINE vf32 vf32_madd(vf32 a, vf32 b, vf32 c) { return a * b + c; }
SIMD_INLINE vf32 vf32_nmadd(vf32 a, vf32 b, vf32 c) { return c - a * b; }
SIMD_INLINE vf32 vf32_msub(vf32 a, vf32 b, vf32 c) { return a * b - c; }
#endif

SIMD_INLINE vi32 vi32_splat(uint32_t x) { return simd_hoisted(wasm_u32x4_splat(x)); }
SIMD_INLINE vi32 vi32_add(vi32 a, vi32 b) { return wasm_i32x4_add(a, b); }
SIMD_INLINE vi32 vi32_sub(vi32 a, vi32 b) { return wasm_i32x4_sub(a, b); }
SIMD_INLINE vi32 vi32_mul(vi32 a, vi32 b) { return wasm_i32x4_mul(a, b); }
SIMD_INLINE vi32 vi32_and(vi32 a, vi32 b) { return a & b; }
SIMD_INLINE vi32 vi32_or(vi32 a, vi32 b) { return a | b; }
SIMD_INLINE vi32 vi32_xor(vi32 a, vi32 b) { return a ^ b; }
SIMD_INLINE vi32 vi32_min(vi32 a, vi32 b) { return wasm_i32x4_min(a, b); }
SIMD_INLINE vi32 vi32_max(vi32 a, vi32 b) { return wasm_i32x4_max(a, b); }
SIMD_INLINE vi32 vi32_max_unsigned(vi32 a, vi32 b) { return wasm_u32x4_max(a, b); }
SIMD_INLINE vi32 vi32_shl(vi32 a, int count) { return wasm_i32x4_shl(a, (uint32_t)count); }
SIMD_INLINE vi32 vi32_shr(vi32 a, int count) { return wasm_u32x4_shr(a, (uint32_t)count); }
SIMD_INLINE vi32 vi32_sar(vi32 a, int count) { return wasm_i32x4_shr(a, (uint32_t)count); }
SIMD_INLINE vi32 vi32_sar_each(vi32 a, vi32 counts) { return a >> counts; }

SIMD_INLINE vi32 simd_low_words(vi32 a, vi32 b) { return wasm_i32x4_shuffle(a, b, 0, 2, 4, 6); }
SIMD_INLINE vi32 simd_round_q31(vi32 products) {
  return wasm_u64x2_shr(wasm_i64x2_add(products, wasm_i64x2_const_splat(1 << 30)), 31);
}
SIMD_INLINE vi32 vi32_mul_q31(vi32 a, vi32 b) {
  return simd_low_words(simd_round_q31(wasm_i64x2_extmul_low_i32x4(a, b)),
                        simd_round_q31(wasm_i64x2_extmul_high_i32x4(a, b)));
}

#define SIMD_HAS_OWN_PAIR_STORE 1
SIMD_INLINE void vi32_store_i8_pair(int8_t* p, vi32 a, vi32 b) {
  const vi32 halves = wasm_i16x8_narrow_i32x4(a, b);
  wasm_v128_store64_lane(p, wasm_i8x16_narrow_i16x8(halves, halves), 0);
}

SIMD_INLINE vf32 vf32_from_i32(vi32 a) { return (vf32)wasm_f32x4_convert_i32x4(a); }
SIMD_INLINE vf32 vf32_from_u32(vi32 a) { return (vf32)wasm_f32x4_convert_u32x4(a); }
SIMD_INLINE vi32 vf32_truncate_to_i32(vf32 a) {
#if SIMD_HAS_RELAXED_LANES
  return wasm_i32x4_relaxed_trunc_f32x4((vi32)a);
#else
  return wasm_i32x4_trunc_sat_f32x4((vi32)a);
#endif
}
SIMD_INLINE vi32 vf32_round_to_i32(vf32 a) {
  return vf32_truncate_to_i32((vf32)wasm_f32x4_nearest((vi32)a));
}

SIMD_INLINE vmask vf32_less(vf32 a, vf32 b) { return wasm_f32x4_lt((vi32)a, (vi32)b); }
SIMD_INLINE vmask vf32_equal(vf32 a, vf32 b) { return wasm_f32x4_eq((vi32)a, (vi32)b); }
SIMD_INLINE vmask vf32_is_nan(vf32 a) { return wasm_f32x4_ne((vi32)a, (vi32)a); }
SIMD_INLINE vmask vi32_less(vi32 a, vi32 b) { return wasm_i32x4_lt(a, b); }
SIMD_INLINE vmask vi32_equal(vi32 a, vi32 b) { return wasm_i32x4_eq(a, b); }
SIMD_INLINE vi32 vi32_select(vmask m, vi32 yes, vi32 no) {
#if SIMD_HAS_RELAXED_LANES
  return wasm_i32x4_relaxed_laneselect(yes, no, m);
#else
  return wasm_v128_bitselect(yes, no, m);
#endif
}
SIMD_INLINE vf32 vf32_select(vmask m, vf32 yes, vf32 no) {
  return (vf32)vi32_select(m, (vi32)yes, (vi32)no);
}
#define SIMD_HAS_OWN_ZERO_IF 1
SIMD_INLINE vf32 vf32_zero_if(vmask m, vf32 a) { return (vf32)wasm_v128_andnot((vi32)a, m); }

// Engines know these patterns, and the intrinsic keeps the compiler from merging two into one that
// they do not.
#define SIMD_SHUFFLE(a, b, i, j, k, l) (vf32) wasm_i32x4_shuffle((vi32)(a), (vi32)(b), i, j, k, l)
SIMD_INLINE float vf32_sum(vf32 a) {
  const vf32 pairs = a + SIMD_SHUFFLE(a, a, 2, 3, 2, 3);
  return pairs[0] + pairs[1];
}
SIMD_INLINE vf32 vf32_reverse(vf32 a) { return SIMD_SHUFFLE(a, a, 3, 2, 1, 0); }
SIMD_INLINE void vf32_zip(vf32 a, vf32 b, vf32 pair[2]) {
  pair[0] = SIMD_SHUFFLE(a, b, 0, 4, 1, 5);
  pair[1] = SIMD_SHUFFLE(a, b, 2, 6, 3, 7);
}
SIMD_INLINE void vf32_unzip(vf32 low, vf32 high, vf32 even_odd[2]) {
  even_odd[0] = SIMD_SHUFFLE(low, high, 0, 2, 4, 6);
  even_odd[1] = SIMD_SHUFFLE(low, high, 1, 3, 5, 7);
}
SIMD_INLINE void vf32_transpose(vf32 rows[SIMD_LANES]) {
  vf32 upper[2];
  vf32 lower[2];
  vf32_zip(rows[0], rows[1], upper);
  vf32_zip(rows[2], rows[3], lower);
  rows[0] = SIMD_SHUFFLE(upper[0], lower[0], 0, 1, 4, 5);
  rows[1] = SIMD_SHUFFLE(upper[0], lower[0], 2, 3, 6, 7);
  rows[2] = SIMD_SHUFFLE(upper[1], lower[1], 0, 1, 4, 5);
  rows[3] = SIMD_SHUFFLE(upper[1], lower[1], 2, 3, 6, 7);
}

#include "src/simd/derived.h"
#include "src/simd/software-f16.h"

#endif
