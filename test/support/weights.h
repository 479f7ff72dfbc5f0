// Seeded weights of each float type.
#ifndef QUERN_TEST_SUPPORT_WEIGHTS_H
#define QUERN_TEST_SUPPORT_WEIGHTS_H

#include <cstring>
#include <vector>

#include "quern/base.h"
#include "test/support/floats.h"
#include "test/support/random.h"

namespace quern::test {

struct TypedWeights {
  TypedWeights(Random& random, quern_type type, size_t count) : values(random.Floats(count)) {
    const size_t size = type == quern_type_f32 ? 4 : 2;
    bytes.resize(count * size);
    for (size_t i = 0; i < count; i++) {
      if (type == quern_type_f32) {
        std::memcpy(&bytes[i * size], &values[i], size);
      } else {
        const Format16 format = type == quern_type_f16 ? kF16 : kBf16;
        const uint16_t bits = format.Encode(values[i]);
        std::memcpy(&bytes[i * size], &bits, size);
        values[i] = format.Decode(bits);
      }
    }
  }

  // What the bytes mean, exactly.
  std::vector<float> values;
  std::vector<char> bytes;
};

}  // namespace quern::test

#endif
