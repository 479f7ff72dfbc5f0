// The operations on lanes of 8 and 16 bits.
#ifndef QUERN_TEST_SIMD_CHECKS_NARROW_LANES_H
#define QUERN_TEST_SIMD_CHECKS_NARROW_LANES_H

#include <cstring>
#include <limits>

#include "test/simd/checks/across-lanes.h"

namespace quern::test {

// Element i of the result is `element(a, b, i, count)`, saturated, where a and b have `count`.
template <typename In, typename Out, typename Element>
Check Narrowly(size_t vectors, Element element) {
  return Computes(kInteger, kInteger, [=](Words& words, const Operation& operation) {
    const size_t size = 4 * operation.lanes, count = size / sizeof(In);
    std::vector<In> in(2 * count);
    std::memcpy(in.data(), words.data(), 2 * size);
    std::vector<Out> out(vectors * size / sizeof(Out));
    for (size_t i = 0; i < out.size(); i++) {
      out[i] = static_cast<Out>(std::clamp<int32_t>(element(in.data(), &in[count], i, count),
                                                    std::numeric_limits<Out>::min(),
                                                    std::numeric_limits<Out>::max()));
    }
    Words result(vectors * operation.lanes);
    std::memcpy(result.data(), out.data(), vectors * size);
    return result;
  });
}

// Reads `rows` runs of n bytes that follow each other, and zips them into elements of T.
template <typename T>
Check LoadsRows(size_t rows) {
  return [=](const Operation& operation) {
    for (size_t n = 1; n <= 2 * operation.lanes; n++) {
      for (const Guard guard : kBothGuards) {
        const GuardedBuffer<int8_t> in(Random(n).Integers<int8_t>(rows * n), guard);
        std::vector<T> out(2 * operation.lanes * rows, 1), expected(out.size());
        for (size_t i = 0; i < in.size(); i++) {
          expected[i] = T{in[i % rows * n + i / rows]};
        }
        operation(in.data(), out.data(), n);
        ASSERT_EQ(out, expected);
      }
    }
  };
}

inline void AddNarrowLaneChecks(Checks& checks) {
  checks["vi16_load_i8_n"] = LoadsRows<int16_t>(1);
  checks["vi8_load_zipped_n"] = LoadsRows<int8_t>(2);
  checks["vi16_zip_parts"] =
      Narrowly<int16_t, int16_t>(2, [](auto a, auto b, size_t i, size_t count) {
        return (i % 2 == 0 ? a : b)[i % count / 8 * 8 + i / count * 4 + i % 8 / 2];
      });
  checks["vi16_narrow_parts"] = Narrowly<int32_t, int16_t>(
      1, [](auto a, auto b, size_t i, size_t) { return (i % 8 < 4 ? a : b)[i / 8 * 4 + i % 4]; });
  checks["vu8_zip_parts"] =
      Narrowly<uint8_t, uint8_t>(2, [](auto a, auto b, size_t i, size_t count) {
        return (i % 2 == 0 ? a : b)[i % count / 16 * 16 + i / count * 8 + i % 16 / 2];
      });
  checks["vu8_narrow_parts"] = Narrowly<int16_t, uint8_t>(
      1, [](auto a, auto b, size_t i, size_t) { return (i % 16 < 8 ? a : b)[i / 16 * 8 + i % 8]; });
  checks["vi16_dot_byte_pairs"] =
      Narrowly<int8_t, int16_t>(1, [](auto a, auto b, size_t i, size_t) {
        return (a[2 * i] & 255) * b[2 * i] + (a[2 * i + 1] & 255) * b[2 * i + 1];
      });
  checks["vi32_any_above"] =
      Computes(kInteger, kInteger, [](Words& in, const Operation& operation) {
        // All lanes but one are equal.
        const size_t lanes = operation.lanes, odd = in.back() % lanes;
        for (size_t i = 0; i < lanes; i++) {
          in[i] = i == odd ? in[i] : in[lanes + i];
        }
        return Words(lanes, static_cast<int32_t>(in[odd]) > static_cast<int32_t>(in[lanes + odd]));
      });
  checks["vi8_narrow"] = checks["vi8_narrow_half"] = Narrowly<int16_t, int8_t>(
      1, [](auto a, auto b, size_t i, size_t count) { return (i < count ? a : b)[i % count]; });
  checks["vi16_saturating_add"] =
      Narrowly<int16_t, int16_t>(1, [](auto a, auto b, size_t i, size_t) { return a[i] + b[i]; });
  checks["vi8_store_half"] = [](const Operation& operation) {
    const std::vector<int8_t> in = Random().Integers<int8_t>(4 * operation.lanes);
    const GuardedBuffer<int8_t> out(in.size() / 2);
    operation(in.data(), out.data());
    EXPECT_TRUE(std::equal(out.begin(), out.end(), in.begin()));
  };
  // The probe stores the first half after the second.
  checks["vi8_store_halves"] = Narrowly<int8_t, int8_t>(
      1, [](auto a, auto, size_t i, size_t count) { return a[(i + count / 2) % count]; });
}

}  // namespace quern::test

#endif
