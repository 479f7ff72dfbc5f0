// The operations whose results depend on the values in other lanes.
#ifndef QUERN_TEST_SIMD_CHECKS_ACROSS_LANES_H
#define QUERN_TEST_SIMD_CHECKS_ACROSS_LANES_H

#include <algorithm>
#include <cmath>

#include "test/simd/checks/check.h"
#include "test/simd/checks/lanewise.h"
#include "test/simd/checks/moves.h"

namespace quern::test {

// `reference` gets four vectors and 32 more words, which it may first bring within the contract.
inline Check Computes(Kind in_kind, Kind out_kind,
                      const std::function<Words(Words&, const Operation&)>& reference) {
  return [=](const Operation& operation) {
    Random random;
    for (int trial = 0; trial < 100; trial++) {
      Words in = Mixture(in_kind, 4 * operation.lanes + 32, random);
      const Words expected = reference(in, operation);
      Words out(expected.size());
      operation(in.data(), out.data());
      for (size_t i = 0; i < out.size(); i++) {
        ASSERT_PRED3(Same, out_kind, out[i], expected[i]) << "word " << i << " of trial " << trial;
      }
    }
  };
}

inline Words Pack(size_t lanes, const std::function<Word(size_t)>& byte) {
  Words words(lanes);
  for (size_t i = 0; i < 4 * lanes; i++) {
    words[i / 4] |= byte(i) << i % 4 * 8;
  }
  return words;
}

inline Word SaturateToByte(Word word) {
  return static_cast<Word>(std::clamp(static_cast<int32_t>(word), 0, 255));
}

inline void AddReductionChecks(Checks& checks) {
  checks["vf32_sum"] = Computes(kInteger, kFloat, [](Words& in, const Operation& operation) {
    // Small integers, whose sum is exact in any order.
    int32_t sum = 0;
    for (size_t i = 0; i < operation.lanes; i++) {
      sum += Low(in[i]);
      in[i] = BitsOf(static_cast<float>(Low(in[i])));
    }
    return Words{BitsOf(static_cast<float>(sum))};
  });
  checks["vf32_largest"] = Computes(kFloat, kFloat, [](Words& in, const Operation& operation) {
    float largest = -INFINITY;
    for (size_t i = 0; i < operation.lanes; i++) {
      in[i] = std::isnan(FloatOf(in[i])) || FloatOf(in[i]) == 0 ? 0 : in[i];
      largest = std::max(largest, FloatOf(in[i]));
    }
    return Words{BitsOf(largest)};
  });
}

inline void AddLookUpChecks(Checks& checks) {
  checks["vi32_gather"] = checks["vi32_look_up32"] = checks["vf32_look_up32"] =
      Computes(kInteger, kInteger, [](Words& in, const Operation& operation) {
        Words out;
        for (size_t i = 0; i < operation.lanes; i++) {
          out.push_back(in[operation.lanes + in[i] % 32]);
        }
        return out;
      });
  checks["vu8_shuffle"] = Computes(kInteger, kInteger, [](Words& in, const Operation& operation) {
    auto* bytes = reinterpret_cast<uint8_t*>(in.data());
    return Pack(operation.lanes, [&](size_t i) {
      uint8_t& index = bytes[4 * operation.lanes + i];
      index = index % 17 == 16 ? 128 : index % 17;
      return index == 128 ? 0 : bytes[i / 16 * 16 + index];
    });
  });
}

inline void AddNarrowingChecks(Checks& checks) {
  checks["vu8_from_i32"] = Computes(kInteger, kInteger, [](Words& in, const Operation& operation) {
    return Pack(operation.lanes, [&](size_t i) { return SaturateToByte(in[i]); });
  });
  checks["vu8_from_paired_order"] =
      Computes(kInteger, kInteger, [](Words& in, const Operation& operation) {
        return Pack(operation.lanes,
                    [&](size_t i) { return SaturateToByte(in[PairedPlace(i, operation.lanes)]); });
      });
  checks["vu8_from_f32"] = Computes(kFloat, kInteger, [](Words& in, const Operation& operation) {
    return Pack(operation.lanes,
                [&](size_t i) { return Cast(quern_type_u8, FloatOf(in[i]), true); });
  });
}

// Vector k of the output is the first input times lane k of the second, plus the third.
inline Check MultipliesByLane(Kind kind, size_t count) {
  return Computes(kind, kind, [=](Words& in, const Operation& operation) {
    const size_t lanes = operation.lanes;
    Words out;
    for (size_t i = 0; i < count * lanes; i++) {
      const Lane l = {in[i % lanes], in[lanes + i / lanes], in[2 * lanes + i % lanes], 0,
                      operation.vocabulary.is_fused};
      out.push_back(kind == kFloat ? MultiplyAdd(l.x(), l.y(), l.z(), l.is_fused)
                                   : l.a * l.b + l.c);
    }
    return out;
  });
}

inline void AddLaneMultiplyChecks(Checks& checks) {
  checks["vf32_madd_lane"] = MultipliesByLane(kFloat, 4);
  checks["vi32_madd_lane"] = MultipliesByLane(kInteger, 2);
}

}  // namespace quern::test

#endif
