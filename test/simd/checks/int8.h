// The operations that the int8 products are made of.
#ifndef QUERN_TEST_SIMD_CHECKS_INT8_H
#define QUERN_TEST_SIMD_CHECKS_INT8_H

#include "test/simd/checks/across-lanes.h"

namespace quern::test {

inline int32_t SignedByte(const Words& words, size_t i) {
  return static_cast<int32_t>(words[i / 4] << (24 - i % 4 * 8)) >> 24;
}

// Lane i of the third input gains `count` products of the other two's bytes, from a(i) and b(i) on.
inline Check DotsBytes(size_t count, size_t (*a)(size_t), size_t (*b)(size_t)) {
  return Computes(kInteger, kInteger, [=](Words& in, const Operation& operation) {
    const size_t lanes = operation.lanes;
    // The one pair of products that 16 bits cannot hold.
    in[0] = in[lanes] = 0x80808080;
    Words out(&in[2 * lanes], &in[3 * lanes]);
    for (size_t i = 0; i < count * lanes; i++) {
      out[i / count] += SignedByte(in, a(i / count) + i % count) *
                        SignedByte(in, 4 * lanes + b(i / count) + i % count);
    }
    return out;
  });
}

inline void AddInt8Checks(Checks& checks) {
  const auto pair = [](size_t i) { return 2 * i; };
  const auto quad = [](size_t i) { return 4 * i; };
  checks["vsum_dot_byte_pairs"] = DotsBytes(2, pair, pair);
  const auto high_pair = [](size_t i) { return 8 + 2 * i; };
  checks["vsum_dot_high_byte_pairs"] = DotsBytes(2, high_pair, high_pair);
  checks["vsum_dot_quads"] = DotsBytes(4, quad, quad);
  checks["vsum_dot_quads_lane"] = DotsBytes(
      4, [](size_t) { return size_t{8}; }, quad);
  checks["vsum_dot_octs"] = DotsBytes(
      8, [](size_t i) { return i / 2 * 8; }, [](size_t i) { return i % 2 * 8; });
  for (const size_t half : {0, 2}) {
    checks[half == 0 ? "vi32_low_halves" : "vi32_high_halves"] =
        Computes(kInteger, kInteger, [=](Words& in, const Operation&) {
          return Words{in[half], in[half + 1], in[half + 4], in[half + 5]};
        });
  }
  checks["vi16_load_i8"] = Computes(kInteger, kInteger, [](Words& in, const Operation& operation) {
    return Pack(operation.lanes,
                [&](size_t i) { return SignedByte(in, i / 2) >> i % 2 * 8 & 255; });
  });
  checks["vi32_store_i8_pair"] = [](const Operation& operation) {
    const std::vector<int8_t> bytes = Random().Integers<int8_t>(2 * operation.lanes);
    const Words in(bytes.begin(), bytes.end());
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<int8_t> out(bytes.size(), guard);
      operation(in.data(), out.data());
      EXPECT_EQ(out.ToVector(), bytes);
    }
  };
  checks["vi32_sar_each"] =
      Lanewise(kInteger, kInteger).second([](Lane l) { return l.b % 32; }).reference([](Lane l) {
        return static_cast<Word>(static_cast<int32_t>(l.a) >> l.b);
      });
  checks["vi32_mul_q31"] =
      Lanewise(kInteger, kInteger).second([](Lane l) { return l.b >> 1; }).reference([](Lane l) {
        return static_cast<Word>((int64_t{static_cast<int32_t>(l.a)} * l.b + (1 << 30)) >> 31);
      });
}

}  // namespace quern::test

#endif
