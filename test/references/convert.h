// Element types and the casts between them, from the specification.
#ifndef QUERN_TEST_REFERENCES_CONVERT_H
#define QUERN_TEST_REFERENCES_CONVERT_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "quern/base.h"
#include "test/support/floats.h"
#include "test/support/random.h"

namespace quern::test {

inline constexpr quern_type kAllTypes[] = {quern_type_u8,  quern_type_i8,   quern_type_u16,
                                           quern_type_i16, quern_type_u32,  quern_type_i32,
                                           quern_type_f16, quern_type_bf16, quern_type_f32};

// Reads and writes arrays of a type that is known at run time.
class Element {
 public:
  explicit Element(quern_type type) : type_(type) {}

  size_t Size() const {
    return type_ <= quern_type_i8 ? 1 : type_ == quern_type_f32 || IsInteger32() ? 4 : 2;
  }
  bool IsInteger() const { return type_ <= quern_type_i32; }

  double Load(const void* array, ptrdiff_t index) const {
    uint32_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(array) + index * SignedSize(), Size());
    if (IsInteger()) {
      return bits > Max() ? bits - Range() : bits;
    }
    return type_ == quern_type_f32 ? FloatOf(bits) : Format().Decode(static_cast<uint16_t>(bits));
  }

  // The value of the type that `value` is cast to.
  double Cast(double value, bool nearest = true) const {
    if (IsInteger()) {
      const double whole = nearest ? std::nearbyint(value) : std::trunc(value);
      // Integers have no −0.
      return std::isnan(value) ? 0 : std::clamp(whole, Max() + 1 - Range(), Max()) + 0.0;
    }
    return type_ == quern_type_f32 ? static_cast<float>(value)
                                   : Format().Decode(Format().Encode(value));
  }

  void Store(void* array, ptrdiff_t index, double value) const {
    const uint32_t bits = IsInteger() ? static_cast<uint32_t>(static_cast<int64_t>(Cast(value)))
                          : type_ == quern_type_f32 ? BitsOf(static_cast<float>(value))
                                                    : Format().Encode(value);
    std::memcpy(static_cast<char*>(array) + index * SignedSize(), &bits, Size());
  }

  // Integers cover their range. Floats are quarters, so many are ties, of any size up to 2^34.
  std::vector<uint8_t> RandomBytes(Random& random, size_t count) const {
    std::vector<uint8_t> bytes = random.Integers<uint8_t>(count * Size());
    for (ptrdiff_t i = 0; !IsInteger() && i < static_cast<ptrdiff_t>(count); i++) {
      const int32_t quarters = static_cast<int32_t>(random.Bits()) >> random.Between(0, 28);
      Store(bytes.data(), i, quarters * random.Pick({0.25, 0.25, 0.25, 8.0}));
    }
    return bytes;
  }

 private:
  ptrdiff_t SignedSize() const { return static_cast<ptrdiff_t>(Size()); }
  bool IsInteger32() const { return type_ == quern_type_u32 || type_ == quern_type_i32; }
  double Range() const { return static_cast<double>(uint64_t{1} << (8 * Size())); }
  double Max() const {
    const bool is_signed =
        type_ == quern_type_i8 || type_ == quern_type_i16 || type_ == quern_type_i32;
    return Range() / (is_signed ? 2 : 1) - 1;
  }
  Format16 Format() const { return type_ == quern_type_f16 ? kF16 : kBf16; }

  quern_type type_;
};

inline double ReferenceConvert(double x, float scale, float offset, quern_type type, bool nearest) {
  const float product = static_cast<float>(x) * scale;
  return Element(type).Cast(product + offset, nearest);
}

// Zeros must agree in sign. Any NaN is as good as another.
inline bool SameValue(double a, double b) {
  return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
}

}  // namespace quern::test

#endif
