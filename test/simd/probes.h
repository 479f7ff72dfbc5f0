// Defines `probes` from operations.h, for the vocabulary that was included before.
#ifndef QUERN_TEST_SIMD_PROBES_H
#define QUERN_TEST_SIMD_PROBES_H

#include <string.h>

#include "src/simd/math.h"
#include "src/simd/saturate.h"
#include "test/simd/vocabulary.h"

// Vector i of the input as floats, integers and bytes, and the same for the output.
#define IN(type, i) ((const type*)in + (i)*SIMD_LANES * (4 / sizeof(type)))
#define OUT(type, i) ((type*)out + (i)*SIMD_LANES * (4 / sizeof(type)))
#define F(i) vf32_load(IN(float, i))
#define I(i) vi32_load(IN(uint32_t, i))
#define B(i) vu8_load(IN(uint8_t, i))
#define PUT_F(i, v) vf32_store(OUT(float, i), v)
#define PUT_I(i, v) vi32_store(OUT(uint32_t, i), v)
#define PUT_B(i, v) vu8_store(OUT(uint8_t, i), v)
#define PUT_MASK(i, m) PUT_I(i, vi32_select(m, vi32_splat(1), vi32_zero()))
#define PUT_FLOAT(i, x) (*OUT(float, i) = (x))
#define EACH(i, count) for (size_t i = 0; i < (count); i++)

// A probe that puts the result of a call.
#define CALL(put, name, ...) PROBE(name, put(0, name(__VA_ARGS__)))
// A probe of a call that fills, or changes, the array `v`.
#define FILL(put, type, count, name, ...) \
  PROBE(name, type v[count]; name(__VA_ARGS__); EACH(i, count) put(i, v[i]))
#define CHANGE(put, get, type, count, name, ...)                              \
  PROBE(name, type v[count]; EACH(i, count) v[i] = get(i); name(__VA_ARGS__); \
        EACH(i, count) put(i, v[i]))
// A probe of a call that writes the output itself.
#define STORE(name, ...) PROBE(name, name(__VA_ARGS__))
// A probe of a function of floats, over n vectors.
#define MAP(name) PROBE(name, EACH(i, n) PUT_F(i, name(F(i))))

#if SIMD_HAS_PAIRS
// Each lane of `factors` is a complex number, in the ISA's own order for `half` 0 and 1.
SIMD_INLINE vi32 complex_factor(const int16_t* factors, size_t half) {
  int16_t ordered[2 * SIMD_LANES];
  EACH(lane, SIMD_LANES) {
    const int parts[4] = SIMD_COMPLEX_FACTOR(factors[2 * lane], factors[2 * lane + 1]);
    EACH(i, 2) { ordered[2 * lane + i] = (int16_t)parts[2 * half + i]; }
  }
  return vi16_load(ordered);
}
#endif

// Parts 24 bytes apart, the last one first.
#define PARTS(type, base)     \
  type* rows[SIMD_LANES / 4]; \
  EACH(i, SIMD_LANES / 4) rows[i] = (type*)(base) + 24 * (SIMD_LANES / 4 - 1 - i)

#define PROBE(name, ...)                                                      \
  SIMD_TARGET static void probe_##name(const void* in, void* out, size_t n) { \
    (void)in;                                                                 \
    (void)n;                                                                  \
    __VA_ARGS__;                                                              \
  }
#include "test/simd/operations.h"
#undef PROBE

#define PROBE(name, ...) {#name, probe_##name},
static const struct quern_probe probes[] = {
#include "test/simd/operations.h"  // NOLINT(readability-duplicate-include)
    {NULL, NULL}};

#endif
