// Made-up keys, values and masks, each both as attention takes it and as floats.
#ifndef QUERN_TEST_SUPPORT_ATTENTION_H
#define QUERN_TEST_SUPPORT_ATTENTION_H

#include <cmath>
#include <cstring>
#include <vector>

#include "quern/base.h"
#include "test/support/floats.h"
#include "test/support/random.h"

namespace quern::test {

// f32, f16, or u8 for a boolean mask, whose floats are then 0 and −Inf.
struct AttentionOperand {
  AttentionOperand(quern_type element_type, size_t count)
      : type(element_type),
        element_size(type == quern_type_f32   ? 4
                     : type == quern_type_f16 ? 2
                                              : 1),
        floats(count),
        bytes(count * element_size) {}

  // Values from −1 to 1 that the type holds exactly.
  static AttentionOperand Values(Random& random, quern_type type, size_t count) {
    AttentionOperand operand(type, count);
    for (size_t i = 0; i < count; i++) {
      operand.Set(i, type == quern_type_f16 ? ExactHalf(random) : random.Float());
    }
    return operand;
  }

  // Runs of masked and of attended keys, each of up to `longest_run`.
  static AttentionOperand Mask(Random& random, quern_type type, size_t count, size_t longest_run) {
    AttentionOperand operand(type, count);
    bool masks = random.Coin();
    for (size_t i = 0; i < count; masks = !masks) {
      for (size_t left = random.Between(1, longest_run); left != 0 && i < count; left--, i++) {
        operand.Set(i, masks ? -INFINITY : type == quern_type_u8 ? 0 : random.Float(-3, 3));
      }
    }
    return operand;
  }

  void Set(size_t i, float value) {
    floats[i] = value;
    if (type == quern_type_u8) {
      bytes[i] = value == 0 ? static_cast<unsigned char>(1 + i % 255) : 0;
    } else if (type == quern_type_f16) {
      const uint16_t half = kF16.Encode(value);
      std::memcpy(&bytes[2 * i], &half, sizeof half);
    } else {
      std::memcpy(&bytes[4 * i], &value, sizeof value);
    }
  }

  quern_type type;
  size_t element_size;
  std::vector<float> floats;
  std::vector<unsigned char> bytes;

 private:
  static float ExactHalf(Random& random) {
    return static_cast<float>(random.Between(0, 2048)) / 1024 - 1;
  }
};

}  // namespace quern::test

#endif
