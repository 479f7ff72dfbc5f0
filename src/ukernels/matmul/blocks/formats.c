// Between a file's blocks and their fields, four weights at a time. Words are little-endian.
#include "src/ukernels/matmul/blocks/formats.h"

#include <string.h>

#define EACH_BYTE(byte) (0x01010101U * (byte))

// The field of `mask` that lies `shift` bits up in each of four bytes.
static uint32_t get_field(const void* bytes, size_t shift, uint32_t mask) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return word >> shift & EACH_BYTE(mask);
}

static void set_field(void* bytes, size_t shift, uint32_t mask, uint32_t quad) {
  const uint32_t others = get_field(bytes, 0, 0xFF) & ~(EACH_BYTE(mask) << shift);
  const uint32_t word = others | (quad & EACH_BYTE(mask)) << shift;
  memcpy(bytes, &word, sizeof word);
}

static uint32_t get_4_bits(const uint32_t* words, size_t q) {
  return get_field(words + q / 4 * 2 + q % 2, q / 2 % 2 * 4, 15);
}

static void set_4_bits(uint32_t* words, size_t q, uint32_t quad) {
  set_field(words + q / 4 * 2 + q % 2, q / 2 % 2 * 4, 15, quad);
}

static void read_q8_0(const uint8_t* block, struct quern_block_fields* fields) {
  memcpy(fields->words, block + 2, 32);
}

static void write_q8_0(const struct quern_block_fields* fields, uint8_t* block) {
  memcpy(block + 2, fields->words, 32);
}

static void read_q4_0(const uint8_t* block, struct quern_block_fields* fields) {
#pragma GCC unroll 8
  for (size_t q = 0; q < 8; q++) {
    set_4_bits(fields->words, q, get_field(block + 2 + q % 4 * 4, q / 4 * 4, 15));
  }
}

static void write_q4_0(const struct quern_block_fields* fields, uint8_t* block) {
  for (size_t q = 0; q < 8; q++) {
    set_field(block + 2 + q % 4 * 4, q / 4 * 4, 15, get_4_bits(fields->words, q));
  }
}

// Q4_K's first four scales are six bits of the bytes from 4 on, and its first four minimums of
// those from 8 on. The other four of each have their top bits above those, and a nibble from 12 on.
static void read_q4_k(const uint8_t* block, struct quern_block_fields* fields) {
  for (size_t part = 0; part < 8; part++) {
    const uint8_t* nibbles = block + 16 + part / 2 * 32;
#pragma GCC unroll 8
    for (size_t q = 0; q < 8; q++) {
      set_4_bits(fields->words + 4 * part, q, get_field(nibbles + 4 * q, part % 2 * 4, 15));
    }
  }
  void* const lists[2] = {fields->bytes, fields->words + 32};
  for (size_t i = 0; i < 2; i++) {
    const uint8_t* first = block + 4 + 4 * i;
    const uint32_t quads[2] = {get_field(first, 0, 63),
                               get_field(block + 12, 4 * i, 15) | get_field(first, 6, 3) << 4};
    memcpy(lists[i], quads, sizeof quads);
  }
}

static void write_q4_k(const struct quern_block_fields* fields, uint8_t* block) {
  for (size_t q = 0; q < 64; q++) {
    set_field(block + 16 + q / 16 * 32 + q % 8 * 4, q / 8 % 2 * 4, 15,
              get_4_bits(fields->words, q));
  }
  const void* const lists[2] = {fields->bytes, fields->words + 32};
  for (size_t i = 0; i < 2; i++) {
    uint32_t quads[2];
    memcpy(quads, lists[i], sizeof quads);
    set_field(block + 4 + 4 * i, 0, 63, quads[0]);
    set_field(block + 4 + 4 * i, 6, 3, quads[1] >> 4);
    set_field(block + 12, 4 * i, 15, quads[1]);
  }
}

// Where the file has the low four bits and the high two of 32 of Q6_K's weights.
struct q6_k_place {
  size_t low, low_shift, high, high_shift;
};

static struct q6_k_place place_in_q6_k(size_t part) {
  return (struct q6_k_place){part / 4 * 64 + part % 2 * 32, part / 2 % 2 * 4, 128 + part / 4 * 32,
                             part % 4 * 2};
}

static void read_q6_k(const uint8_t* block, struct quern_block_fields* fields) {
  for (size_t part = 0; part < 8; part++) {
    const struct q6_k_place at = place_in_q6_k(part);
    uint32_t quads[8];
    for (size_t q = 0; q < 8; q++) {
      quads[q] = get_field(block + at.low + 4 * q, at.low_shift, 15) |
                 get_field(block + at.high + 4 * q, at.high_shift, 3) << 4;
    }
    for (size_t q = 0; q < 6; q++) {
      fields->words[6 * part + q] = quads[q] | get_field(&quads[6 + q % 2], q / 2 * 2, 3) << 6;
    }
  }
  memcpy(fields->bytes, block + 192, 16);
}

static void write_q6_k(const struct quern_block_fields* fields, uint8_t* block) {
  for (size_t part = 0; part < 8; part++) {
    const struct q6_k_place at = place_in_q6_k(part);
    uint32_t quads[8] = {0};
    for (size_t q = 0; q < 6; q++) {
      quads[q] = fields->words[6 * part + q];
      quads[6 + q % 2] |= get_field(&quads[q], 6, 3) << q / 2 * 2;
    }
    for (size_t q = 0; q < 8; q++) {
      set_field(block + at.low + 4 * q, at.low_shift, 15, quads[q]);
      set_field(block + at.high + 4 * q, at.high_shift, 3, quads[q] >> 4);
    }
  }
  memcpy(block + 192, fields->bytes, 16);
}

const struct quern_block_format quern_q8_0_format = {32, 34, 8, 0, 1, 0, read_q8_0, write_q8_0};
const struct quern_block_format quern_q4_0_format = {32, 18, 4, 0, 1, 0, read_q4_0, write_q4_0};
const struct quern_block_format quern_q4_k_format = {256, 144, 34, 8, 2, 0, read_q4_k, write_q4_k};
const struct quern_block_format quern_q6_k_format = {256, 210, 48,        16,
                                                     1,   208, read_q6_k, write_q6_k};

bool quern_block_scales_are_finite(const struct quern_block_format* format, size_t count,
                                   const void* blocks) {
  for (size_t i = 0; i < count; i++) {
    const uint8_t* halves = (const uint8_t*)blocks + i * format->size + format->halves_at;
    for (size_t h = 0; h < format->halves; h++) {
      if ((halves[2 * h + 1] & 0x7C) == 0x7C) {
        return false;
      }
    }
  }
  return true;
}
