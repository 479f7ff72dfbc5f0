// Loads and stores of each element type, at every count, against guard pages.
#ifndef QUERN_TEST_SIMD_CHECKS_MEMORY_H
#define QUERN_TEST_SIMD_CHECKS_MEMORY_H

#include <cstring>
#include <numeric>

#include "test/simd/checks/check.h"

namespace quern::test {

class Access {
 public:
  enum Direction { kLoad, kStore };

  Access(Direction direction, quern_type type, bool is_counted)
      : direction_(direction), element_(type), is_counted_(is_counted) {}

  void operator()(const Operation& operation) const {
    const size_t size = element_.Size();
    for (const Placement& placement : kPlacements) {
      for (size_t n = is_counted_ ? 1 : operation.lanes; n <= operation.lanes; n++) {
        SCOPED_TRACE(testing::Message() << "n = " << n);
        const GuardedBuffer<uint8_t> buffer((placement.offset + n) * size, placement.guard);
        uint8_t* memory = buffer.data() + placement.offset * size;
        const Words values = Values(n, !is_counted_ && placement.offset != 0);
        for (size_t first = 0; first < values.size(); first += operation.lanes) {
          ASSERT_NO_FATAL_FAILURE(direction_ == kLoad
                                      ? Load(operation, &values[first], memory, n)
                                      : Store(operation, &values[first], memory, n));
        }
        ASSERT_TRUE(buffer.Untouched(0, placement.offset * size));
      }
    }
  }

 private:
  // A thorough check loads every 16-bit float.
  Words Values(size_t seed, bool is_thorough) const {
    Random random(seed);
    Words values =
        Mixture(element_.IsInteger() ? kInteger : kFloat, is_thorough ? 4096 : 64, random);
    if (is_thorough && direction_ == kLoad && !element_.IsInteger() && element_.Size() == 2) {
      values.resize(65536);
      std::iota(values.begin(), values.end(), 0);
    }
    return values;
  }

  // The lane that stands for an element.
  Word Widen(const void* memory, size_t index) const {
    const double value = element_.Load(memory, static_cast<ptrdiff_t>(index));
    return element_.IsInteger() ? static_cast<Word>(static_cast<int64_t>(value))
                                : BitsOf(static_cast<float>(value));
  }

  void Expect(Word actual, Word expected, Word source) const {
    if (!Same(element_.IsInteger() ? kInteger : kFloat, actual, expected)) {
      FAIL() << std::hex << source << " gave " << actual << ", not " << expected;
    }
  }

  void Load(const Operation& operation, const Word* values, uint8_t* memory, size_t n) const {
    for (size_t i = 0; i < n; i++) {
      std::memcpy(memory + i * element_.Size(), values + i, element_.Size());
    }
    Words lanes(operation.lanes);
    operation(memory, lanes.data(), n);
    for (size_t i = 0; i < lanes.size(); i++) {
      Expect(lanes[i], i < n ? Widen(memory, i) : 0, values[i]);
    }
  }

  void Store(const Operation& operation, const Word* values, uint8_t* memory, size_t n) const {
    Words lanes(values, values + operation.lanes);
    for (Word& lane : lanes) {
      // Integers have to fit.
      lane = element_.IsInteger() ? Widen(&lane, 0) : lane;
    }
    operation(lanes.data(), memory, n);
    for (size_t i = 0; i < n; i++) {
      const Word rounded = BitsOf(static_cast<float>(element_.Cast(FloatOf(lanes[i]))));
      Expect(Widen(memory, i), element_.IsInteger() ? lanes[i] : rounded, lanes[i]);
    }
  }

  Direction direction_;
  Element element_;
  bool is_counted_;
};

inline void AddMemoryChecks(Checks& checks) {
  const auto add = [&](const std::string& vector, const std::string& suffix, quern_type type) {
    for (const bool is_counted : {false, true}) {
      const std::string ending = is_counted ? suffix + "_n" : suffix;
      checks[(vector + "_load").append(ending)] = Access(Access::kLoad, type, is_counted);
      checks[(vector + "_store").append(ending)] = Access(Access::kStore, type, is_counted);
    }
  };
  add("vf32", "", quern_type_f32);
  add("vf32", "_f16", quern_type_f16);
  add("vf32", "_bf16", quern_type_bf16);
  add("vi32", "", quern_type_u32);
  add("vi32", "_u8", quern_type_u8);
  add("vi32", "_i8", quern_type_i8);
  add("vi32", "_u16", quern_type_u16);
  add("vi32", "_i16", quern_type_i16);
}

}  // namespace quern::test

#endif
