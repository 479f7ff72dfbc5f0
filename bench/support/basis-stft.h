#ifndef QUERN_BENCH_SUPPORT_BASIS_STFT_H
#define QUERN_BENCH_SUPPORT_BASIS_STFT_H

#include <memory>

#include "bench/support/buffer.h"
#include "quern/basis-stft.h"

namespace quern::bench {

struct BasisStftShape {
  const char* name;
  size_t batch, length, window, stride, bins;

  size_t Frames() const { return (length - window) / stride + 1; }
  double Flop() const { return static_cast<double>(4 * batch * Frames() * bins * window); }
};

inline constexpr BasisStftShape kBasisStftShapes[] = {
    {"L = 20480", 1, 20480, 400, 160, 128},
    {"Silero's four frames", 1, 640, 256, 128, 129},
    {"Silero, a batch of 32", 32, 640, 256, 128, 129},
    {"K = 1024, 59 frames", 1, 16000, 1024, 256, 513},
};

// An f16 operator with its buffers.
class BasisStftJob {
 public:
  explicit BasisStftJob(const BasisStftShape& shape)
      : basis(RandomHalves(2 * shape.bins * shape.window)),
        input(RandomHalves(shape.batch * shape.length)),
        output(shape.batch * 2 * shape.bins * shape.Frames()),
        shape_(shape) {
    quern_basis_stft_options options = quern_default_basis_stft_options();
    options.bins = shape.bins;
    options.window_length = shape.window;
    options.stride = shape.stride;
    quern_basis_stft* op = nullptr;
    size_t size = 0;
    quern_create_basis_stft(&options, basis.data(), &op);
    quern_get_basis_stft_workspace_size(op, shape.batch, shape.length, 1, &size);
    op_.reset(op);
    workspace_.resize(size);
  }

  quern_status Run() {
    return quern_run_basis_stft(op_.get(), shape_.batch, shape_.length, input.data(), output.data(),
                                workspace_.data(), workspace_.size(), nullptr);
  }

  const Buffer<uint16_t> basis;
  const Buffer<uint16_t> input;
  Buffer<uint16_t> output;

 private:
  // From 1/16 to 1, of either sign.
  static Buffer<uint16_t> RandomHalves(size_t count) {
    Buffer<uint16_t> halves = RandomBuffer<uint16_t>(count, 0x2C00, 0x3C00);
    for (uint16_t& half : halves) {
      half |= half << 15;
    }
    return halves;
  }

  BasisStftShape shape_;
  std::unique_ptr<quern_basis_stft, void (*)(quern_basis_stft*)> op_{nullptr,
                                                                     quern_delete_basis_stft};
  Buffer<char> workspace_;
};

}  // namespace quern::bench

#endif
