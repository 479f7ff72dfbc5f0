// 16-bit pairs on NEON. scalar-pairs.h defines each name.
#ifndef QUERN_SIMD_ARM_NEON_PAIRS_H
#define QUERN_SIMD_ARM_NEON_PAIRS_H

SIMD_INLINE int16x8_t simd_halves(vi32 a) { return vreinterpretq_s16_u32(a); }
SIMD_INLINE int32x4_t simd_widening_mul_low(vi32 a, vi32 b) {
  return vmull_s16(vget_low_s16(simd_halves(a)), vget_low_s16(simd_halves(b)));
}
SIMD_INLINE int32x4_t simd_widening_mul_high(vi32 a, vi32 b) {
  return vmull_high_s16(simd_halves(a), simd_halves(b));
}

SIMD_INLINE vi32 vi16_load(const int16_t* p) { return (vi32)vld1q_s16(p); }
SIMD_INLINE void vi16_store(int16_t* p, vi32 v) { vst1q_s16(p, simd_halves(v)); }

// Wrapping arithmetic is unsigned, because GCC's signed intrinsics are plain signed operators.
#define SIMD_EACH_HALF(name, type, intrinsic) \
  SIMD_INLINE vi32 vi16_##name(vi32 a, vi32 b) { return (vi32)intrinsic((type)a, (type)b); }
SIMD_EACH_HALF(add, uint16x8_t, vaddq_u16)
SIMD_EACH_HALF(sub, uint16x8_t, vsubq_u16)
SIMD_EACH_HALF(mul, uint16x8_t, vmulq_u16)
SIMD_EACH_HALF(halving_add, int16x8_t, vhaddq_s16)
SIMD_EACH_HALF(halving_sub, int16x8_t, vhsubq_s16)
SIMD_EACH_HALF(mul_q15, int16x8_t, vqrdmulhq_s16)

SIMD_INLINE vi32 vi16_mul_q12(vi32 a, vi32 b) {
  return (vi32)vshrn_high_n_s32(vshrn_n_s32(simd_widening_mul_low(a, b), 12),
                                simd_widening_mul_high(a, b), 12);
}
SIMD_INLINE vi32 vi16_abs(vi32 a) { return (vi32)vabsq_s16(simd_halves(a)); }
SIMD_INLINE vi32 vi16_swap(vi32 a) { return (vi32)vrev32q_s16(simd_halves(a)); }
SIMD_INLINE vi32 vi16_norm(vi32 a) {
  return (vi32)vpaddq_s32(simd_widening_mul_low(a, a), simd_widening_mul_high(a, a));
}

#define SIMD_COMPLEX_FACTOR(re, im) \
  { re, re, -(im), im }
SIMD_INLINE vi32 vi16_complex_mul(vi32 z, vi32 first, vi32 second) {
  const int16x8_t swapped = simd_halves(vi16_swap(z));
  const int32x4_t low = vmlal_s16(simd_widening_mul_low(z, first), vget_low_s16(swapped),
                                  vget_low_s16(simd_halves(second)));
  const int32x4_t high =
      vmlal_high_s16(simd_widening_mul_high(z, first), swapped, simd_halves(second));
  return (vi32)vrshrn_high_n_s32(vrshrn_n_s32(low, 15), high, 15);
}

SIMD_INLINE vi32 vi32_mul_shr(vi32 a, vi32 b, int count) {
  const uint64x2_t low = vmull_u32(vget_low_u32(a), vget_low_u32(b)) >> count;
  return vuzp1q_u32((vi32)low, (vi32)(vmull_high_u32(a, b) >> count));
}
SIMD_INLINE vi32 vi32_look_up32(const uint32_t table[32], vi32 index) {
  return vi32_gather(table, index);
}

#endif
