#include "bench/scaling/revision/case.h"

#include "bench/support/basis-stft.h"

namespace quern::bench {

const float* Floats() {
  static const Buffer<float> values = RandomBuffer(kMostInputs);
  return values.data();
}

const float* Weights() {
  static const Buffer<float> values = RandomBuffer(kMostInputs);
  return values.data();
}

const void* Bits() {
  static const Buffer<uint32_t> values = RandomBuffer<uint32_t>(kMostInputs / 2, 0, UINT32_MAX);
  return values.data();
}

const uint16_t* Halves() {
  static const Buffer<uint16_t> values = RandomHalves(kMostInputs);
  return values.data();
}

void* Workspace(size_t size) {
  static Buffer<char> workspace(size_t{64} << 20);
  if (size > workspace.size()) {
    throw std::runtime_error("it asks for " + std::to_string(size) + " bytes of workspace");
  }
  return workspace.data();
}

}  // namespace quern::bench
