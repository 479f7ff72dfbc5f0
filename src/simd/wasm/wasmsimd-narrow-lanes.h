// The capability narrow_lanes on WebAssembly. scalar-bytes.h defines each name.
#ifndef QUERN_SIMD_WASM_WASMSIMD_NARROW_LANES_H
#define QUERN_SIMD_WASM_WASMSIMD_NARROW_LANES_H

SIMD_INLINE vi32 simd_zip_low_bytes(vi32 a, vi32 b) {
  return wasm_i8x16_shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

SIMD_INLINE vi32 vi16_load_i8_n(const int8_t* p, size_t n) {
  return wasm_i16x8_extend_low_i8x16((vi32)simd_load_bytes(p, n));
}
SIMD_INLINE vi32 vi8_load_zipped_n(const int8_t* p, const int8_t* q, size_t n) {
  return simd_zip_low_bytes((vi32)simd_load_bytes(p, n), (vi32)simd_load_bytes(q, n));
}

SIMD_INLINE void vi16_zip_parts(vi32 a, vi32 b, vi32 pair[2]) {
  pair[0] = wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
  pair[1] = wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
}

SIMD_INLINE vi32 vi16_narrow_parts(vi32 a, vi32 b) { return wasm_i16x8_narrow_i32x4(a, b); }
SIMD_INLINE vi32 vi16_saturating_add(vi32 a, vi32 b) { return wasm_i16x8_add_sat(a, b); }
SIMD_INLINE vi32 vi8_narrow(vi32 a, vi32 b) { return wasm_i8x16_narrow_i16x8(a, b); }
SIMD_INLINE vi32 vi8_narrow_half(vi32 a) { return vi8_narrow(a, a); }

SIMD_INLINE void vi8_store_half(int8_t* p, vi32 v) { wasm_v128_store64_lane(p, v, 0); }
SIMD_INLINE void vi8_store_halves(int8_t* p, int8_t* q, vi32 v) {
  vi8_store_half(p, v);
  wasm_v128_store64_lane(q, v, 1);
}

#endif
