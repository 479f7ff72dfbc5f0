// The FFT, STFT and log-mel operators, each with its buffers.
#ifndef QUERN_BENCH_SUPPORT_SPECTRUM_H
#define QUERN_BENCH_SUPPORT_SPECTRUM_H

#include <memory>

#include "bench/support/buffer.h"
#include "bench/support/operators.h"
#include "quern/log-mel.h"

namespace quern::bench {

class RfftJob {
 public:
  RfftJob(size_t size, size_t frame_count)
      : frames(RandomBuffer(frame_count * size)),
        spectra(RandomBuffer(frame_count * (size + 2))),
        size_(size),
        frame_count_(frame_count) {
    quern_rfft_options options = quern_default_rfft_options();
    options.size = size;
    op_ = Create(quern_create_rfft, quern_delete_rfft, &options);
    workspace_.resize(SizeFrom(quern_get_rfft_workspace_size, op_.get(), frame_count, 1));
  }

  quern_status Forward() {
    return quern_run_rfft(op_.get(), frame_count_, frames.data(), size_, spectra.data(), size_ + 2,
                          workspace_.data(), workspace_.size(), nullptr);
  }

  quern_status Inverse() {
    return quern_run_irfft(op_.get(), frame_count_, spectra.data(), size_ + 2, frames.data(), size_,
                           workspace_.data(), workspace_.size(), nullptr);
  }

  Buffer<float> frames;
  Buffer<float> spectra;

 private:
  size_t size_;
  size_t frame_count_;
  std::shared_ptr<quern_rfft> op_;
  Buffer<char> workspace_;
};

// Runs on noise that fills the clip, so that no frame is silent.
class LogMelJob {
 public:
  LogMelJob(const quern_log_mel_options& options, size_t sample_count)
      : op(Create(quern_create_log_mel, quern_delete_log_mel, &options)),
        frame_count(SizeFrom(quern_get_log_mel_output_frames, op.get(), sample_count)),
        samples(RandomBuffer(sample_count)),
        features(frame_count * options.mel_count),
        workspace_(SizeFrom(quern_get_log_mel_workspace_size, op.get(), sample_count, 1)) {}

  quern_status Run() {
    return quern_run_log_mel(op.get(), samples.size(), samples.data(), features.data(),
                             workspace_.data(), workspace_.size(), nullptr);
  }

  const std::shared_ptr<quern_log_mel> op;
  const size_t frame_count;
  const Buffer<float> samples;
  Buffer<float> features;

 private:
  Buffer<char> workspace_;
};

}  // namespace quern::bench

#endif
