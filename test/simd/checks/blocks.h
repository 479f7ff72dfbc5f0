// The sums over quantised blocks, up to the limits of their contract.
#ifndef QUERN_TEST_SIMD_CHECKS_BLOCKS_H
#define QUERN_TEST_SIMD_CHECKS_BLOCKS_H

#include "test/simd/checks/int8.h"

namespace quern::test {

// Makes the 16 inputs that follow the first vector valid, and sometimes all extreme.
inline int8_t* DrawBlockInputs(Words& in, size_t lanes, int trial) {
  auto* x = reinterpret_cast<int8_t*>(&in[lanes]);
  for (size_t i = 0; i < 16; i++) {
    x[i] = static_cast<int8_t>(trial < 2 ? 127 - 254 * trial : std::max<int>(x[i], -127));
  }
  return x;
}

inline void CheckDotBytes(const Operation& operation) {
  const size_t lanes = operation.lanes;
  Random random;
  for (int trial = 0; trial < 50; trial++) {
    Words in = Mixture(kInteger, 2 * lanes + 4, random), out(lanes);
    const int8_t* x = DrawBlockInputs(in, lanes, trial);
    in[lanes + 4] = trial < 2 ? 0x80808080 : in[lanes + 4];
    operation(in.data(), out.data());
    for (size_t i = 0; i < 4 * lanes; i++) {
      in[i / 4] += SignedByte(in, 4 * lanes + 16 + i) * x[8 + i % 4];
    }
    ASSERT_EQ(out, Words(in.begin(), in.begin() + static_cast<ptrdiff_t>(lanes)));
  }
}

inline void CheckDot(const Operation& operation, bool scaled) {
  const size_t lanes = operation.lanes;
  Random random;
  struct Limit {
    int quads, largest, offset;
  };
  for (const Limit limit : {Limit{8, 15, 0}, {8, 15, 8}, {2, 63, 0}, {4, 63, 32}}) {
    for (int trial = 0; trial < 20; trial++) {
      Words in = Mixture(kInteger, 2 * lanes + 6, random), out(lanes), expected(lanes);
      const int8_t* x = DrawBlockInputs(in, lanes, trial) + 4;
      for (size_t l = 0; l < lanes; l++) {
        in[l] = (trial < 2 ? ~Word{0} : in[l]) & limit.largest * 0x01010101U;
        for (size_t i = 0; i < 4; i++) {
          expected[l] += limit.quads * (SignedByte(in, 4 * l + i) - limit.offset) * x[i];
        }
        expected[l] = scaled ? 7 + expected[l] * SignedByte(in, 4 * lanes + 24 + l) : expected[l];
      }
      in[lanes + 4] = -limit.quads * limit.offset * (x[0] + x[1]);
      in[lanes + 5] = -limit.quads * limit.offset * (x[2] + x[3]);
      operation(in.data(), out.data(), limit.quads);
      ASSERT_EQ(out, expected) << limit.quads << " quads up to " << limit.largest;
    }
  }
}

inline void AddBlockChecks(Checks& checks) {
  checks["vi32_dot_bytes"] = CheckDotBytes;
  checks["vdot_start"] = checks["vdot_add"] =
      checks["vdot_total"] = [](const Operation& operation) { CheckDot(operation, false); };
  checks["vdot_scale"] =
      checks["vdot_load_scales"] = [](const Operation& operation) { CheckDot(operation, true); };
}

}  // namespace quern::test

#endif
