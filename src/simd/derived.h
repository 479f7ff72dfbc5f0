// Vocabulary that every ISA builds the same way from its own. Each ISA's header includes it last.
#ifndef QUERN_SIMD_DERIVED_H
#define QUERN_SIMD_DERIVED_H

SIMD_INLINE vf32 vf32_zero(void) { return vf32_splat(0.0f); }
SIMD_INLINE vi32 vi32_zero(void) { return vi32_splat(0); }

// A bf16 is the upper half of a float.
#ifndef SIMD_HAS_OWN_BF16_LOAD
SIMD_INLINE vf32 vf32_load_bf16(const uint16_t* p) {
  return vf32_from_bits(vi32_shl(vi32_load_u16(p), 16));
}
#endif
SIMD_INLINE vf32 vf32_load_bf16_n(const uint16_t* p, size_t n) {
  return vf32_from_bits(vi32_shl(vi32_load_u16_n(p, n), 16));
}

// vi32_store_i8 of a, and then of b.
#ifndef SIMD_HAS_OWN_PAIR_STORE
SIMD_INLINE void vi32_store_i8_pair(int8_t* p, vi32 a, vi32 b) {
  vi32_store_i8(p, a);
  vi32_store_i8(p + SIMD_LANES, b);
}
#endif

// Lane j of columns[i] is p[j·stride + i].
#ifndef SIMD_HAS_OWN_TRANSPOSED_LOAD
SIMD_INLINE void vf32_load_transposed(const float* p, size_t stride, vf32 columns[SIMD_LANES]) {
#pragma GCC unroll 16
  for (size_t i = 0; i < SIMD_LANES; i++) {
    columns[i] = vf32_load(p + i * stride);
  }
  vf32_transpose(columns);
}
#endif

// vf32_zip and vf32_unzip within each part of four lanes, as if it were a whole vector. An ISA with
// more lanes brings its own.
#if SIMD_LANES <= 4
SIMD_INLINE void vf32_zip_parts(vf32 a, vf32 b, vf32 pair[2]) { vf32_zip(a, b, pair); }
SIMD_INLINE void vf32_unzip_parts(vf32 low, vf32 high, vf32 even_odd[2]) {
  vf32_unzip(low, high, even_odd);
}
#endif

SIMD_INLINE vf32 vf32_abs(vf32 a) {
  return vf32_from_bits(vi32_and(vf32_bits(a), vi32_splat(0x7FFFFFFF)));
}

SIMD_INLINE vf32 vf32_negate(vf32 a) {
  return vf32_from_bits(vi32_xor(vf32_bits(a), vi32_splat(0x80000000)));
}

// Flips the sign of a where `sign` has its sign bit set.
SIMD_INLINE vf32 vf32_flip_sign(vf32 a, vf32 sign) {
  return vf32_from_bits(vi32_xor(vf32_bits(a), vi32_and(vf32_bits(sign), vi32_splat(0x80000000))));
}

// +0 where the mask is set, and a elsewhere.
#ifndef SIMD_HAS_OWN_ZERO_IF
SIMD_INLINE vf32 vf32_zero_if(vmask m, vf32 a) { return vf32_select(m, vf32_zero(), a); }
#endif

// NaN stays NaN.
SIMD_INLINE vf32 vf32_clamp(vf32 a, vf32 low, vf32 high) {
  return vf32_min(high, vf32_max(low, a));
}

// These change nothing, but hold a value in a register at this point. Where instructions can take
// an operand from memory, compilers otherwise repeat a load in each one that uses it.
#ifndef SIMD_PIN
#define SIMD_PIN(vector) (void)(vector)
#endif
SIMD_INLINE vf32 vf32_pin(vf32 a) {
  SIMD_PIN(a);
  return a;
}
SIMD_INLINE vi32 vi32_pin(vi32 a) {
  SIMD_PIN(a);
  return a;
}

// Takes an integer because the address may lie beyond every object: a prefetch never faults.
SIMD_INLINE void simd_prefetch_to_l2(uintptr_t address) {
  __builtin_prefetch((const void*)address, 0, 2);  // NOLINT(performance-no-int-to-ptr)
}

SIMD_INLINE void simd_prefetch_to_l1(uintptr_t address) {
  __builtin_prefetch((const void*)address, 0, 3);  // NOLINT(performance-no-int-to-ptr)
}

#endif
