// The vector vocabulary with one lane. This file is its definition: every other ISA has the same
// names and gives the same results lane by lane, except where a comment here leaves room.
#ifndef QUERN_SIMD_SCALAR_SCALAR_H
#define QUERN_SIMD_SCALAR_SCALAR_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef float vf32;
// 32 bits a lane. An operation's name or comment says where they count as signed.
typedef uint32_t vi32;
typedef bool vmask;

// Memory. Nothing needs more than its element's alignment. The _n forms touch only the first n
// elements, 1 <= n <= SIMD_LANES, and load zero into the other lanes.
SIMD_INLINE vf32 vf32_load(const float* p) { return *p; }
SIMD_INLINE void vf32_store(float* p, vf32 v) { *p = v; }
SIMD_INLINE vi32 vi32_load(const uint32_t* p) { return *p; }
SIMD_INLINE void vi32_store(uint32_t* p, vi32 v) { *p = v; }
SIMD_INLINE vi32 vi32_load_u8(const uint8_t* p) { return *p; }
SIMD_INLINE vi32 vi32_load_i8(const int8_t* p) { return (vi32)(int32_t)*p; }
SIMD_INLINE vi32 vi32_load_u16(const uint16_t* p) { return *p; }
SIMD_INLINE vi32 vi32_load_i16(const int16_t* p) { return (vi32)(int32_t)*p; }
// The narrowing stores need lanes that fit the type.
SIMD_INLINE void vi32_store_u8(uint8_t* p, vi32 v) { *p = (uint8_t)v; }
SIMD_INLINE void vi32_store_i8(int8_t* p, vi32 v) { *p = (int8_t)v; }
SIMD_INLINE void vi32_store_u16(uint16_t* p, vi32 v) { *p = (uint16_t)v; }
SIMD_INLINE void vi32_store_i16(int16_t* p, vi32 v) { *p = (int16_t)v; }
SIMD_INLINE vi32 vi32_gather(const uint32_t* table, vi32 index) { return table[index]; }

#define SIMD_ONE_LANE(access) ((void)n, access)
SIMD_INLINE vf32 vf32_load_n(const float* p, size_t n) { return SIMD_ONE_LANE(vf32_load(p)); }
SIMD_INLINE void vf32_store_n(float* p, vf32 v, size_t n) { SIMD_ONE_LANE(vf32_store(p, v)); }
SIMD_INLINE vi32 vi32_load_n(const uint32_t* p, size_t n) { return SIMD_ONE_LANE(vi32_load(p)); }
SIMD_INLINE void vi32_store_n(uint32_t* p, vi32 v, size_t n) { SIMD_ONE_LANE(vi32_store(p, v)); }
SIMD_INLINE vi32 vi32_load_u8_n(const uint8_t* p, size_t n) {
  return SIMD_ONE_LANE(vi32_load_u8(p));
}
SIMD_INLINE void vi32_store_u8_n(uint8_t* p, vi32 v, size_t n) {
  SIMD_ONE_LANE(vi32_store_u8(p, v));
}
SIMD_INLINE vi32 vi32_load_i8_n(const int8_t* p, size_t n) {
  return SIMD_ONE_LANE(vi32_load_i8(p));
}
SIMD_INLINE void vi32_store_i8_n(int8_t* p, vi32 v, size_t n) {
  SIMD_ONE_LANE(vi32_store_i8(p, v));
}
SIMD_INLINE vi32 vi32_load_u16_n(const uint16_t* p, size_t n) {
  return SIMD_ONE_LANE(vi32_load_u16(p));
}
SIMD_INLINE void vi32_store_u16_n(uint16_t* p, vi32 v, size_t n) {
  SIMD_ONE_LANE(vi32_store_u16(p, v));
}
SIMD_INLINE vi32 vi32_load_i16_n(const int16_t* p, size_t n) {
  return SIMD_ONE_LANE(vi32_load_i16(p));
}
SIMD_INLINE void vi32_store_i16_n(int16_t* p, vi32 v, size_t n) {
  SIMD_ONE_LANE(vi32_store_i16(p, v));
}

// Floats.
SIMD_INLINE vf32 vf32_splat(float x) { return x; }
SIMD_INLINE vf32 vf32_add(vf32 a, vf32 b) { return a + b; }
SIMD_INLINE vf32 vf32_sub(vf32 a, vf32 b) { return a - b; }
SIMD_INLINE vf32 vf32_mul(vf32 a, vf32 b) { return a * b; }
SIMD_INLINE vf32 vf32_div(vf32 a, vf32 b) { return a / b; }
SIMD_INLINE vf32 vf32_sqrt(vf32 a) { return sqrtf(a); }
// a·b + c, c − a·b and a·b − c: fused on the ISAs that can, rounded twice on the others.
SIMD_INLINE vf32 vf32_madd(vf32 a, vf32 b, vf32 c) { return a * b + c; }
SIMD_INLINE vf32 vf32_nmadd(vf32 a, vf32 b, vf32 c) { return c - a * b; }
SIMD_INLINE vf32 vf32_msub(vf32 a, vf32 b, vf32 c) { return a * b - c; }
// A NaN in b gives NaN. A NaN in a, or zeros of both signs, may give either operand.
SIMD_INLINE vf32 vf32_min(vf32 a, vf32 b) { return a < b ? a : b; }
SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b) { return a > b ? a : b; }
SIMD_INLINE vmask vf32_less(vf32 a, vf32 b) { return a < b; }
SIMD_INLINE vmask vf32_equal(vf32 a, vf32 b) { return a == b; }
SIMD_INLINE vmask vf32_is_nan(vf32 a) { return isnan(a); }
SIMD_INLINE vf32 vf32_select(vmask m, vf32 yes, vf32 no) { return m ? yes : no; }
// The sum of the lanes, in an order that depends on the ISA.
SIMD_INLINE float vf32_sum(vf32 a) { return a; }

// Integers. Arithmetic wraps, and shift counts are below 32.
SIMD_INLINE vi32 vi32_splat(uint32_t x) { return x; }
SIMD_INLINE vi32 vi32_add(vi32 a, vi32 b) { return a + b; }
SIMD_INLINE vi32 vi32_sub(vi32 a, vi32 b) { return a - b; }
SIMD_INLINE vi32 vi32_mul(vi32 a, vi32 b) { return a * b; }
SIMD_INLINE vi32 vi32_and(vi32 a, vi32 b) { return a & b; }
SIMD_INLINE vi32 vi32_or(vi32 a, vi32 b) { return a | b; }
SIMD_INLINE vi32 vi32_xor(vi32 a, vi32 b) { return a ^ b; }
SIMD_INLINE vi32 vi32_shl(vi32 a, int count) { return a << count; }
SIMD_INLINE vi32 vi32_shr(vi32 a, int count) { return a >> count; }
// From here to vi32_less, they are signed.
SIMD_INLINE vi32 vi32_sar(vi32 a, int count) { return (vi32)((int32_t)a >> count); }
SIMD_INLINE vi32 vi32_min(vi32 a, vi32 b) { return (int32_t)a < (int32_t)b ? a : b; }
SIMD_INLINE vi32 vi32_max(vi32 a, vi32 b) { return (int32_t)a > (int32_t)b ? a : b; }
SIMD_INLINE vi32 vi32_sar_each(vi32 a, vi32 counts) { return vi32_sar(a, (int)counts); }
// (a·b + 2^30) >> 31, where b is not negative.
SIMD_INLINE vi32 vi32_mul_q31(vi32 a, vi32 b) {
  return (vi32)(((int64_t)(int32_t)a * b + (1 << 30)) >> 31);
}
SIMD_INLINE vmask vi32_less(vi32 a, vi32 b) { return (int32_t)a < (int32_t)b; }
SIMD_INLINE vi32 vi32_max_unsigned(vi32 a, vi32 b) { return a > b ? a : b; }
SIMD_INLINE vmask vi32_equal(vi32 a, vi32 b) { return a == b; }
SIMD_INLINE vi32 vi32_select(vmask m, vi32 yes, vi32 no) { return m ? yes : no; }

// Conversions. Those to integers need a result that fits: the ISAs disagree on overflow and NaN.
SIMD_INLINE vi32 vf32_bits(vf32 a) {
  vi32 bits;
  memcpy(&bits, &a, sizeof bits);
  return bits;
}
SIMD_INLINE vf32 vf32_from_bits(vi32 bits) {
  vf32 a;
  memcpy(&a, &bits, sizeof a);
  return a;
}
SIMD_INLINE vf32 vf32_from_i32(vi32 a) { return (float)(int32_t)a; }
SIMD_INLINE vf32 vf32_from_u32(vi32 a) { return (float)a; }
SIMD_INLINE vi32 vf32_truncate_to_i32(vf32 a) { return (vi32)(int32_t)a; }
// To nearest, ties to even.
SIMD_INLINE vi32 vf32_round_to_i32(vf32 a) {
  const float shift = fabsf(a) < 0x1p23f ? copysignf(0x1p23f, a) : 0.0f;
  return (vi32)(int32_t)((a + shift) - shift);
}

// Lane order. `pair` is 2·SIMD_LANES consecutive elements.
SIMD_INLINE vf32 vf32_reverse(vf32 a) { return a; }
// pair = a0 b0 a1 b1 ...
SIMD_INLINE void vf32_zip(vf32 a, vf32 b, vf32 pair[2]) {
  pair[0] = a;
  pair[1] = b;
}
// The even and the odd elements of (low, high): the inverse of vf32_zip.
SIMD_INLINE void vf32_unzip(vf32 low, vf32 high, vf32 even_odd[2]) {
  vf32_zip(low, high, even_odd);
}
// Lane j of rows[i] trades places with lane i of rows[j].
SIMD_INLINE void vf32_transpose(vf32 rows[SIMD_LANES]) { rows[0] = vf32_reverse(rows[0]); }

#include "src/simd/derived.h"
// vf32_load_f16 is exact. vf32_store_f16 rounds to nearest-even, and NaN stays NaN.
#include "src/simd/software-f16.h"

// An ISA with one of these capabilities in targets.toml also has its names.
//
// lane_multiply, where `lane` is a literal:
//   vf32_madd_lane(b, quad, lane, sum)  vf32_madd of b and one of the first four lanes of quad
//   vi32x2_load(p)                      two integers, in the type vi32x2
//   vi32_madd_lane(b, both, lane, sum)  sum + b times one of those two
// float_exponents, which all take subnormals:
//   vf32_scale(a, n)                    a·2^floor(n), rounded once
//   vf32_scale_or_zero(a, n)            the same, but 0 if n < −126, as many CPUs underflow slowly
//   vf32_fraction(a)                    a − floor(a), rounded down, and so −0 for a whole a.
//                                       It is 0 for an infinity
//   vf32_exponent(a)                    floor(log2|a|): −Inf for 0, and Inf for an infinity
//   vf32_mantissa(a)                    a scaled by a power of two into [3/4, 3/2). It is 1 for
//                                       zeros and Inf, and NaN below zero
// register_look_up:
//   vf32_look_up32(table, index)        table[index % 32]

#endif
