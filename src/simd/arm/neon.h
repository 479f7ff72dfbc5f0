// The vector vocabulary on AArch64 NEON. scalar.h defines each name.
#ifndef QUERN_SIMD_ARM_NEON_H
#define QUERN_SIMD_ARM_NEON_H

#include <arm_neon.h>
#include <stddef.h>
#include <stdint.h>

#if !defined(__clang__)
// GCC's first scheduling pass hoists every load of an unrolled loop, then spills what it hoisted.
#pragma GCC optimize("no-schedule-insns")
#endif

typedef float32x4_t vf32;
typedef uint32x4_t vi32;
typedef uint32x4_t vmask;

#include "src/simd/partial.h"

SIMD_INLINE int32x4_t simd_signed(vi32 a) { return vreinterpretq_s32_u32(a); }
SIMD_INLINE vi32 simd_unsigned(int32x4_t a) { return vreinterpretq_u32_s32(a); }

SIMD_INLINE vf32 vf32_load(const float* p) { return vld1q_f32(p); }
SIMD_INLINE void vf32_store(float* p, vf32 v) { vst1q_f32(p, v); }
SIMD_INLINE vi32 vi32_load(const uint32_t* p) { return vld1q_u32(p); }
SIMD_INLINE void vi32_store(uint32_t* p, vi32 v) { vst1q_u32(p, v); }
SIMD_INLINE vf32 vf32_load_n(const float* p, size_t n) { return (vf32)simd_load_bytes(p, 4 * n); }
SIMD_INLINE void vf32_store_n(float* p, vf32 v, size_t n) {
  simd_store_bytes(p, (simd_bytes)v, 4 * n);
}
SIMD_INLINE vi32 vi32_load_n(const uint32_t* p, size_t n) {
  return (vi32)simd_load_bytes(p, 4 * n);
}
SIMD_INLINE void vi32_store_n(uint32_t* p, vi32 v, size_t n) {
  simd_store_bytes(p, (simd_bytes)v, 4 * n);
}
SIMD_INLINE vi32 vi32_gather(const uint32_t* table, vi32 index) {
  return (vi32){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

SIMD_INLINE vi32 simd_widen_u8(simd_bytes b) {
  return vmovl_u16(vget_low_u16(vmovl_u8(vget_low_u8((uint8x16_t)b))));
}
SIMD_INLINE vi32 simd_widen_i8(simd_bytes b) {
  return simd_unsigned(vmovl_s16(vget_low_s16(vmovl_s8(vget_low_s8((int8x16_t)b)))));
}
SIMD_INLINE vi32 simd_widen_u16(simd_bytes b) { return vmovl_u16(vget_low_u16((uint16x8_t)b)); }
SIMD_INLINE vi32 simd_widen_i16(simd_bytes b) {
  return simd_unsigned(vmovl_s16(vget_low_s16((int16x8_t)b)));
}
SIMD_INLINE vf32 simd_widen_f16(simd_bytes b) {
  return vcvt_f32_f16(vreinterpret_f16_u16(vget_low_u16((uint16x8_t)b)));
}
SIMD_INLINE uint16x8_t simd_narrow_16(vi32 v) { return vuzp1q_u16((uint16x8_t)v, (uint16x8_t)v); }
SIMD_INLINE uint8x16_t simd_narrow_8(vi32 v) {
  const uint8x16_t halves = (uint8x16_t)simd_narrow_16(v);
  return vuzp1q_u8(halves, halves);
}
SIMD_INLINE uint16x8_t simd_narrow_f16(vf32 v) {
  return vcombine_u16(vreinterpret_u16_f16(vcvt_f16_f32(v)), vdup_n_u16(0));
}
SIMD_NARROW(vi32, u8, uint8_t, simd_widen_u8, simd_narrow_8)
SIMD_NARROW(vi32, i8, int8_t, simd_widen_i8, simd_narrow_8)
SIMD_NARROW(vi32, u16, uint16_t, simd_widen_u16, simd_narrow_16)
SIMD_NARROW(vi32, i16, int16_t, simd_widen_i16, simd_narrow_16)
SIMD_NARROW(vf32, f16, uint16_t, simd_widen_f16, simd_narrow_f16)

SIMD_INLINE vf32 vf32_splat(float x) { return vdupq_n_f32(x); }
SIMD_INLINE vf32 vf32_add(vf32 a, vf32 b) { return vaddq_f32(a, b); }
SIMD_INLINE vf32 vf32_sub(vf32 a, vf32 b) { return vsubq_f32(a, b); }
SIMD_INLINE vf32 vf32_mul(vf32 a, vf32 b) { return vmulq_f32(a, b); }
SIMD_INLINE vf32 vf32_div(vf32 a, vf32 b) { return vdivq_f32(a, b); }
SIMD_INLINE vf32 vf32_min(vf32 a, vf32 b) { return vminq_f32(a, b); }
SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b) { return vmaxq_f32(a, b); }
SIMD_INLINE vf32 vf32_sqrt(vf32 a) { return vsqrtq_f32(a); }
SIMD_INLINE vf32 vf32_madd(vf32 a, vf32 b, vf32 c) { return vfmaq_f32(c, a, b); }
SIMD_INLINE vf32 vf32_nmadd(vf32 a, vf32 b, vf32 c) { return vfmsq_f32(c, a, b); }
SIMD_INLINE vf32 vf32_msub(vf32 a, vf32 b, vf32 c) { return vfmaq_f32(vnegq_f32(c), a, b); }

SIMD_INLINE vi32 vi32_splat(uint32_t x) { return vdupq_n_u32(x); }
SIMD_INLINE vi32 vi32_add(vi32 a, vi32 b) { return vaddq_u32(a, b); }
SIMD_INLINE vi32 vi32_sub(vi32 a, vi32 b) { return vsubq_u32(a, b); }
SIMD_INLINE vi32 vi32_mul(vi32 a, vi32 b) { return vmulq_u32(a, b); }
SIMD_INLINE vi32 vi32_and(vi32 a, vi32 b) { return vandq_u32(a, b); }
SIMD_INLINE vi32 vi32_or(vi32 a, vi32 b) { return vorrq_u32(a, b); }
SIMD_INLINE vi32 vi32_xor(vi32 a, vi32 b) { return veorq_u32(a, b); }
SIMD_INLINE vi32 vi32_max_unsigned(vi32 a, vi32 b) { return vmaxq_u32(a, b); }
SIMD_INLINE vi32 vi32_min(vi32 a, vi32 b) {
  return simd_unsigned(vminq_s32(simd_signed(a), simd_signed(b)));
}
SIMD_INLINE vi32 vi32_max(vi32 a, vi32 b) {
  return simd_unsigned(vmaxq_s32(simd_signed(a), simd_signed(b)));
}
SIMD_INLINE vi32 vi32_shl(vi32 a, int count) { return a << count; }
SIMD_INLINE vi32 vi32_shr(vi32 a, int count) { return a >> count; }
SIMD_INLINE vi32 vi32_sar(vi32 a, int count) { return simd_unsigned(simd_signed(a) >> count); }

SIMD_INLINE vi32 vi32_sar_each(vi32 a, vi32 counts) {
  return simd_unsigned(vshlq_s32(simd_signed(a), vnegq_s32(simd_signed(counts))));
}
SIMD_INLINE vi32 vi32_mul_q31(vi32 a, vi32 b) {
  return simd_unsigned(vqrdmulhq_s32(simd_signed(a), simd_signed(b)));
}

#define SIMD_HAS_OWN_PAIR_STORE 1
SIMD_INLINE void vi32_store_i8_pair(int8_t* p, vi32 a, vi32 b) {
  vst1_s8(p, vmovn_s16(vuzp1q_s16((int16x8_t)a, (int16x8_t)b)));
}

SIMD_INLINE vi32 vf32_bits(vf32 a) { return vreinterpretq_u32_f32(a); }
SIMD_INLINE vf32 vf32_from_bits(vi32 bits) { return vreinterpretq_f32_u32(bits); }
SIMD_INLINE vf32 vf32_from_i32(vi32 a) { return vcvtq_f32_s32(simd_signed(a)); }
SIMD_INLINE vi32 vf32_truncate_to_i32(vf32 a) { return simd_unsigned(vcvtq_s32_f32(a)); }
SIMD_INLINE vi32 vf32_round_to_i32(vf32 a) { return simd_unsigned(vcvtnq_s32_f32(a)); }
SIMD_INLINE vf32 vf32_from_u32(vi32 a) { return vcvtq_f32_u32(a); }

SIMD_INLINE vmask vf32_less(vf32 a, vf32 b) { return vcltq_f32(a, b); }
SIMD_INLINE vmask vf32_equal(vf32 a, vf32 b) { return vceqq_f32(a, b); }
SIMD_INLINE vmask vf32_is_nan(vf32 a) { return vmvnq_u32(vceqq_f32(a, a)); }
SIMD_INLINE vmask vi32_less(vi32 a, vi32 b) { return vcltq_s32(simd_signed(a), simd_signed(b)); }
SIMD_INLINE vmask vi32_equal(vi32 a, vi32 b) { return vceqq_u32(a, b); }
SIMD_INLINE vf32 vf32_select(vmask m, vf32 yes, vf32 no) { return vbslq_f32(m, yes, no); }
SIMD_INLINE vi32 vi32_select(vmask m, vi32 yes, vi32 no) { return vbslq_u32(m, yes, no); }

SIMD_INLINE float vf32_sum(vf32 a) { return vaddvq_f32(a); }
SIMD_INLINE vf32 vf32_reverse(vf32 a) { return vrev64q_f32(vextq_f32(a, a, 2)); }
SIMD_INLINE void vf32_zip(vf32 a, vf32 b, vf32 pair[2]) {
  pair[0] = vzip1q_f32(a, b);
  pair[1] = vzip2q_f32(a, b);
}
SIMD_INLINE void vf32_unzip(vf32 low, vf32 high, vf32 even_odd[2]) {
  even_odd[0] = vuzp1q_f32(low, high);
  even_odd[1] = vuzp2q_f32(low, high);
}
SIMD_INLINE void vf32_transpose(vf32 rows[SIMD_LANES]) {
  vf32 even[2];
  vf32 odd[2];
  vf32_zip(rows[0], rows[2], even);
  vf32_zip(rows[1], rows[3], odd);
  vf32_zip(even[0], odd[0], rows);
  vf32_zip(even[1], odd[1], rows + 2);
}

typedef uint32x2_t vi32x2;
SIMD_INLINE vi32x2 vi32x2_load(const uint32_t* p) { return vld1_u32(p); }
// Macros, because the intrinsics need a constant.
#define vf32_madd_lane(b, quad, lane, sum) vfmaq_laneq_f32(sum, b, quad, lane)
#define vi32_madd_lane(b, both, lane, sum) vmlaq_lane_u32(sum, b, both, lane)

#include "src/simd/derived.h"

#endif
