// What the checks share: their type, and the values that they try.
#ifndef QUERN_TEST_SIMD_CHECKS_CHECK_H
#define QUERN_TEST_SIMD_CHECKS_CHECK_H

#include <gtest/gtest.h>

#include <cfloat>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "test/references/convert.h"
#include "test/simd/operation.h"
#include "test/support/floats.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"

namespace quern::test {

using Check = std::function<void(const Operation&)>;
// By the operation's name.
using Checks = std::map<std::string, Check>;

using Word = uint32_t;
using Words = std::vector<Word>;

// How a word is read. Any NaN is as good as another among floats.
enum Kind { kFloat, kInteger };

inline bool Same(Kind kind, Word a, Word b) {
  return a == b || (kind == kFloat && std::isnan(FloatOf(a)) && std::isnan(FloatOf(b)));
}

inline Words Edges(Kind kind) {
  Words edges;
  if (kind == kInteger) {
    // Each half at the ends of 8 and 16 bits, and some integers that floats round.
    const Word halves[] = {0, 1, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFFFF};
    for (const Word high : halves) {
      for (const Word low : halves) {
        edges.push_back(high << 16 | low);
      }
    }
    edges.insert(edges.end(), {0x01000003, 0x7FFFFFC0, 0x80000080, 0x80000081, 0xFFFFFF80});
    return edges;
  }
  // Ties, the ends of each integer type, and those of f16's and f32's ranges.
  for (const float x :
       {0.0f,           0x1p-149f, FLT_MIN,  0x1p-25f,   0x1.8p-24f, 0x1.ffcp-15f,   0.49999997f,
        0.5f,           0.75f,     1.0f,     0x1.002p0f, 0x1.006p0f, 0x1.01p0f,      0x1.03p0f,
        1.5f,           2.5f,      127.5f,   128.5f,     255.5f,     32767.5f,       32768.5f,
        65519.996f,     65520.0f,  65535.5f, 8388607.5f, 8388609.0f, 0x1.fffffep30f, 0x1p31f,
        0x1.fffffep31f, 0x1p32f,   FLT_MAX,  INFINITY,   NAN}) {
    edges.insert(edges.end(), {BitsOf(x), BitsOf(-x)});
  }
  edges.insert(edges.end(), {0x7F800001, 0xFFFFFFFF});
  return edges;
}

// Integers have any length, and half of the floats are of everyday sizes.
inline Word RandomWord(Kind kind, Random& random) {
  if (random.Coin()) {
    return random.Bits();
  }
  return kind == kFloat
             ? BitsOf(random.Float(-300, 300))
             : static_cast<Word>(static_cast<int32_t>(random.Bits()) >> random.Between(0, 31));
}

// The edges and random words, shuffled.
inline Words Mixture(Kind kind, size_t count, Random& random) {
  const Words edges = Edges(kind);
  Words words(count);
  for (Word& word : words) {
    word = random.Coin() ? edges[random.Between(0, edges.size() - 1)] : RandomWord(kind, random);
  }
  return words;
}

// Where a buffer lies: against either guard page, or one element on, which aligns no vector.
struct Placement {
  Guard guard;
  size_t offset;
};
inline constexpr Placement kPlacements[] = {
    {Guard::kAfter, 0}, {Guard::kBefore, 0}, {Guard::kBefore, 1}};

}  // namespace quern::test

#endif
