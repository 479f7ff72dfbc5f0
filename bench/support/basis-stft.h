#ifndef QUERN_BENCH_SUPPORT_BASIS_STFT_H
#define QUERN_BENCH_SUPPORT_BASIS_STFT_H

#include <cmath>
#include <memory>

#include "bench/support/buffer.h"
#include "bench/support/operators.h"
#include "quern/basis-stft.h"

namespace quern::bench {

struct BasisStftShape {
  const char* name;
  size_t batch, length, window, stride, bins;

  size_t Frames() const { return (length - window) / stride + 1; }
  double Flop() const { return static_cast<double>(4 * batch * Frames() * bins * window); }
  quern_basis_stft_options Options() const {
    quern_basis_stft_options options = quern_default_basis_stft_options();
    options.bins = bins;
    options.window_length = window;
    options.stride = stride;
    return options;
  }
};

inline constexpr BasisStftShape kBasisStftShapes[] = {
    {"L = 20480", 1, 20480, 400, 160, 128},
    {"Silero's four frames", 1, 640, 256, 128, 129},
    {"Silero, a batch of 32", 32, 640, 256, 128, 129},
    {"K = 1024, 59 frames", 1, 16000, 1024, 256, 513},
};

// From 1/16 to 1, of either sign.
inline Buffer<uint16_t> RandomHalves(size_t count) {
  Buffer<uint16_t> halves = RandomBuffer<uint16_t>(count, 0x2C00, 0x3C00);
  for (uint16_t& half : halves) {
    half |= half << 15;
  }
  return halves;
}

// For finite values.
inline float Widen(uint16_t half) {
  const int exponent = std::max(half >> 10 & 31, 1);
  const int significand = (half & 0x7FFF) - (exponent - 1) * 1024;
  return std::ldexp(static_cast<float>(half > 0x7FFF ? -significand : significand), exponent - 25);
}

// An f16 operator with its buffers.
class BasisStftJob {
 public:
  explicit BasisStftJob(const BasisStftShape& shape)
      : basis(RandomHalves(2 * shape.bins * shape.window)),
        input(RandomHalves(shape.batch * shape.length)),
        output(shape.batch * 2 * shape.bins * shape.Frames()),
        shape_(shape) {
    const quern_basis_stft_options options = shape.Options();
    op_ = Create(quern_create_basis_stft, quern_delete_basis_stft, &options, basis.data());
    workspace_.resize(
        SizeFrom(quern_get_basis_stft_workspace_size, op_.get(), shape.batch, shape.length, 1));
  }

  quern_status Run() {
    return quern_run_basis_stft(op_.get(), shape_.batch, shape_.length, input.data(), output.data(),
                                workspace_.data(), workspace_.size(), nullptr);
  }

  const Buffer<uint16_t> basis;
  const Buffer<uint16_t> input;
  Buffer<uint16_t> output;

 private:
  BasisStftShape shape_;
  std::shared_ptr<quern_basis_stft> op_;
  Buffer<char> workspace_;
};

}  // namespace quern::bench

#endif
