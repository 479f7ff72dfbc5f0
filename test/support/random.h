// A seeded generator that gives the same values with every standard library.
#ifndef QUERN_TEST_SUPPORT_RANDOM_H
#define QUERN_TEST_SUPPORT_RANDOM_H

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace quern::test {

class Random {
 public:
  explicit Random(uint64_t seed = 1) : state_(seed) {}

  // The better half of a 64-bit linear congruential generator, with Knuth's constants.
  uint32_t Bits() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<uint32_t>(state_ >> 32);
  }

  // Both ends are included.
  size_t Between(size_t low, size_t high) {
    return low + ((uint64_t{Bits()} * (high - low + 1)) >> 32);
  }
  bool Coin() { return Between(0, 1) == 1; }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, choices.size() - 1)];
  }

  float Float(float low = -1, float high = 1) {
    return low + (high - low) * (static_cast<float>(Bits() >> 8) * 0x1p-24f);
  }

  std::vector<float> Floats(size_t count, float low = -1, float high = 1) {
    std::vector<float> values(count);
    for (float& value : values) {
      value = Float(low, high);
    }
    return values;
  }

  // Over the type's whole range.
  template <typename T>
  std::vector<T> Integers(size_t count) {
    std::vector<T> values(count);
    for (T& value : values) {
      value = static_cast<T>(Bits() >> (32 - 8 * sizeof(T)));
    }
    return values;
  }

 private:
  uint64_t state_;
};

}  // namespace quern::test

#endif
