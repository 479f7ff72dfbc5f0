// The capability narrow_lanes on NEON. scalar-bytes.h defines each name.
#ifndef QUERN_SIMD_ARM_NEON_NARROW_LANES_H
#define QUERN_SIMD_ARM_NEON_NARROW_LANES_H

SIMD_INLINE int8x16_t simd_load_half(const int8_t* p, size_t n) {
  return n == 8 ? vcombine_s8(vld1_s8(p), vdup_n_s8(0)) : (int8x16_t)simd_load_bytes(p, n);
}

SIMD_INLINE vi32 vi16_load_i8_n(const int8_t* p, size_t n) {
  return (vi32)vmovl_s8(vget_low_s8(simd_load_half(p, n)));
}

SIMD_INLINE vi32 vi8_load_zipped_n(const int8_t* p, const int8_t* q, size_t n) {
  return (vi32)vzip1q_s8(simd_load_half(p, n), simd_load_half(q, n));
}

SIMD_INLINE void vi16_zip_parts(vi32 a, vi32 b, vi32 pair[2]) {
  pair[0] = (vi32)vzip1q_s16((int16x8_t)a, (int16x8_t)b);
  pair[1] = (vi32)vzip2q_s16((int16x8_t)a, (int16x8_t)b);
}

SIMD_INLINE vi32 vi16_narrow_parts(vi32 a, vi32 b) {
  return (vi32)vqmovn_high_s32(vqmovn_s32((int32x4_t)a), (int32x4_t)b);
}

SIMD_INLINE vi32 vi16_saturating_add(vi32 a, vi32 b) {
  return (vi32)vqaddq_s16((int16x8_t)a, (int16x8_t)b);
}

SIMD_INLINE vi32 vi8_narrow(vi32 a, vi32 b) {
  return (vi32)vqmovn_high_s16(vqmovn_s16((int16x8_t)a), (int16x8_t)b);
}

SIMD_INLINE vi32 vi8_narrow_half(vi32 a) {
  return (vi32)vcombine_s8(vqmovn_s16((int16x8_t)a), vdup_n_s8(0));
}

SIMD_INLINE void vi8_store_half(int8_t* p, vi32 v) { vst1_s8(p, vget_low_s8((int8x16_t)v)); }

SIMD_INLINE void vi8_store_halves(int8_t* p, int8_t* q, vi32 v) {
  vi8_store_half(p, v);
  vst1_s8(q, vget_high_s8((int8x16_t)v));
}

#endif
