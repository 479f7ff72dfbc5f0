// Arithmetic on signed bytes, and tables of 256.
#ifndef QUERN_TEST_SIMD_CHECKS_BYTES_H
#define QUERN_TEST_SIMD_CHECKS_BYTES_H

#include "test/simd/checks/int8.h"

namespace quern::test {

// Byte i of the result is byte(in, i, the bytes in a vector).
inline Check GivesBytes(int32_t (*byte)(const Words&, size_t, size_t)) {
  return Computes(kInteger, kInteger, [=](Words& in, const Operation& operation) {
    return Pack(operation.lanes, [&](size_t i) { return byte(in, i, 4 * operation.lanes) & 255; });
  });
}

inline void AddSignedByteChecks(Checks& checks) {
  checks["vi8_splat"] =
      GivesBytes([](const Words& in, size_t, size_t) { return SignedByte(in, 0); });
  checks["vi8_min"] = GivesBytes([](const Words& in, size_t i, size_t size) {
    return std::min(SignedByte(in, i), SignedByte(in, size + i));
  });
  checks["vi8_max"] = GivesBytes([](const Words& in, size_t i, size_t size) {
    return std::max(SignedByte(in, i), SignedByte(in, size + i));
  });
  checks["vi8_from_i32"] = GivesBytes([](const Words& in, size_t i, size_t) {
    return std::clamp(static_cast<int32_t>(in[i]), -128, 127);
  });
  checks["vi8_from_f32"] = Computes(kFloat, kInteger, [](Words& in, const Operation& operation) {
    // Half of the trials have only everyday values, which may take a path of their own.
    const bool is_plain = in.back() % 2 == 0;
    return Pack(operation.lanes, [&](size_t i) {
      in[i] = is_plain && !(std::abs(FloatOf(in[i])) < 1000) ? BitsOf(2.5f) : in[i];
      const auto rounded = static_cast<int32_t>(Cast(quern_type_i16, FloatOf(in[i]), true));
      return std::clamp(rounded + SignedByte(in, 16 * operation.lanes), -128, 127) & 255;
    });
  });
  checks["vi8_quarter"] = Computes(kInteger, kInteger, [](Words& in, const Operation& operation) {
    Words out;
    for (size_t i = 0; i < 4 * operation.lanes; i++) {
      out.push_back(SignedByte(in, i));
    }
    return out;
  });
}

inline void AddByteTableChecks(Checks& checks) {
  checks["vu8_load_table"] = [](const Operation& operation) {
    const GuardedBuffer<uint8_t> table(Random().Integers<uint8_t>(256));
    std::vector<uint8_t> out(4 * operation.lanes);
    for (size_t index = 0; index < 256; index++) {
      operation(table.data(), out.data(), index);
      ASSERT_EQ(out, std::vector(out.size(), table[index])) << index;
    }
  };
  checks["vu8_look_up"] = [](const Operation& operation) {
    Random random;
    std::vector<uint8_t> out(4 * operation.lanes);
    for (int trial = 0; trial < 20; trial++) {
      const std::vector<uint8_t> in = random.Integers<uint8_t>(out.size() + 256);
      operation(in.data(), out.data());
      for (size_t i = 0; i < out.size(); i++) {
        ASSERT_EQ(out[i], in[out.size() + in[i]]) << i;
      }
    }
  };
}

}  // namespace quern::test

#endif
