// Loads and stores of up to 16 bytes that touch no other byte, for the ISAs whose masked accesses
// are missing or may fault. With a constant size, each folds to one instruction.
#ifndef QUERN_SIMD_PARTIAL_H
#define QUERN_SIMD_PARTIAL_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t simd_bytes __attribute__((vector_size(16)));

// size < 8. The words are little-endian.
SIMD_INLINE uint64_t simd_load_word(const unsigned char* p, size_t size) {
  uint64_t word = 0;
  if (size & 1) {
    word = p[size - 1];
  }
  if (size & 2) {
    uint16_t part;
    memcpy(&part, p + (size & 4), sizeof part);
    word = word << 16 | part;
  }
  if (size & 4) {
    uint32_t part;
    memcpy(&part, p, sizeof part);
    word = word << 32 | part;
  }
  return word;
}

SIMD_INLINE void simd_store_word(unsigned char* p, uint64_t word, size_t size) {
  if (size & 4) {
    memcpy(p, &word, 4);
    word >>= 32;
  }
  if (size & 2) {
    memcpy(p + (size & 4), &word, 2);
    word >>= 16;
  }
  if (size & 1) {
    p[size - 1] = (unsigned char)word;
  }
}

SIMD_INLINE simd_bytes simd_load_bytes(const void* source, size_t size) {
  const unsigned char* p = source;
  if (size >= 16) {
    simd_bytes all;
    memcpy(&all, p, sizeof all);
    return all;
  }
  if (size & 8) {
    uint64_t low;
    memcpy(&low, p, sizeof low);
    return (simd_bytes){low, simd_load_word(p + 8, size & 7)};
  }
  return (simd_bytes){simd_load_word(p, size & 7), 0};
}

SIMD_INLINE void simd_store_bytes(void* destination, simd_bytes v, size_t size) {
  unsigned char* p = destination;
  if (size >= 16) {
    memcpy(p, &v, sizeof v);
  } else if (size & 8) {
    const uint64_t low = v[0];
    memcpy(p, &low, sizeof low);
    simd_store_word(p + 8, v[1], size & 7);
  } else {
    simd_store_word(p, v[0], size & 7);
  }
}

// Defines the four loads and stores of a narrow type from a pair of functions that convert between
// a vector and its packed bytes.
#define SIMD_NARROW(vector, suffix, element, widen, narrow)                       \
  SIMD_INLINE vector vector##_load_##suffix##_n(const element p[], size_t n) {    \
    return widen(simd_load_bytes(p, n * sizeof(element)));                        \
  }                                                                               \
  SIMD_INLINE void vector##_store_##suffix##_n(element p[], vector v, size_t n) { \
    simd_store_bytes(p, (simd_bytes)narrow(v), n * sizeof(element));              \
  }                                                                               \
  SIMD_INLINE vector vector##_load_##suffix(const element p[]) {                  \
    return vector##_load_##suffix##_n(p, SIMD_LANES);                             \
  }                                                                               \
  SIMD_INLINE void vector##_store_##suffix(element p[], vector v) {               \
    vector##_store_##suffix##_n(p, v, SIMD_LANES);                                \
  }

#endif
