#ifndef QUERN_TEST_REFERENCES_VLOG_H
#define QUERN_TEST_REFERENCES_VLOG_H

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace quern::test {

inline uint16_t ReferenceVLog(uint32_t input, uint32_t lshift, uint32_t scale, bool signed_slope) {
  static const auto table = [] {
    std::array<int64_t, 129> t{};
    for (int i = 0; i <= 128; i++) {
      t[i] = std::llround(65536 * (std::log2(1 + i / 128.0) - i / 128.0));
    }
    return t;
  }();
  const int64_t x = static_cast<uint32_t>(input << lshift);
  if (x == 0) {
    return 0;
  }
  const int64_t e = 63 - __builtin_clzll(x);
  const int64_t f = ((x * 65536) >> e) - 65536;
  const int64_t i = f >> 9;
  int64_t product = (table[i + 1] - table[i]) * (f % 512);
  if (!signed_slope) {
    product = static_cast<uint32_t>(product);
  }
  const int64_t l2 = 65536 * e + f + table[i] + (product >> 16);
  const int64_t ln = (45426 * l2 + 32768) >> 16;
  return std::min<uint32_t>(static_cast<uint32_t>(scale * ln + 32768) >> 16, 32767);
}

}  // namespace quern::test

#endif
