#include "bench/scaling/revision/case.h"

#include <cstring>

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
    Fail("it asks for " + std::to_string(size) + " bytes of workspace");
  }
  return workspace.data();
}

static size_t OutputSize(const Case& c) {
  const bool is_short = c.type == quern_type_u16 || c.type == quern_type_f16;
  return c.count * (c.type == quern_type_u8 ? 1 : is_short ? 2 : 4);
}

void* Output() {
  static Buffer<float> output(kMostInputs);
  return output.data();
}

static double OutputAt(quern_type type, size_t index) {
  switch (type) {
    case quern_type_u8:
      return static_cast<const uint8_t*>(Output())[index];
    case quern_type_u16:
      return static_cast<const uint16_t*>(Output())[index];
    case quern_type_u32:
      return static_cast<const uint32_t*>(Output())[index];
    case quern_type_f16:
      return Widen(static_cast<const uint16_t*>(Output())[index]);
    default:
      return static_cast<const float*>(Output())[index];
  }
}

std::vector<double> Results(const Case& c, const Library& library, int fill) {
  std::memset(Output(), fill, OutputSize(c));
  c.prepare(library, Output())();
  std::vector<double> values(c.count);
  for (size_t i = 0; i < c.count; i++) {
    values[i] = OutputAt(c.type, i);
  }
  return values;
}

Cases AllCases() {
  Cases cases;
  for (const auto add :
       {AddMicrokernels, AddNeuralNetworks, AddTransformers, AddAudio, AddImages}) {
    add(cases);
  }
  return cases;
}

}  // namespace quern::bench
