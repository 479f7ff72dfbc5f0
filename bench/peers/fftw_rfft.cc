// The real FFT, and the whole Whisper log-mel, beside FFTW's transforms.
#include <fftw3.h>

#include <iterator>
#include <string>

#include "bench/support/compare.h"
#include "bench/support/spectrum.h"

namespace quern::bench {
namespace {

// Packaged builds have SSE2 and AVX code only, which the version string shows.
const std::string kPeer = std::string(fftwf_version) + ", measured plan";

// As in Quern, neither direction overwrites its input.
class FftwJob {
 public:
  FftwJob(int size, int count, bool inverse)
      : frames(static_cast<size_t>(count) * size),
        spectra(static_cast<size_t>(count) * (size + 2)) {
    auto* bins = reinterpret_cast<fftwf_complex*>(spectra.data());
    const int bin_count = size / 2 + 1;
    plan_ = inverse ? fftwf_plan_many_dft_c2r(1, &size, count, bins, nullptr, 1, bin_count,
                                              frames.data(), nullptr, 1, size,
                                              FFTW_MEASURE | FFTW_PRESERVE_INPUT)
                    : fftwf_plan_many_dft_r2c(1, &size, count, frames.data(), nullptr, 1, size,
                                              bins, nullptr, 1, bin_count, FFTW_MEASURE);
  }
  FftwJob(const FftwJob&) = delete;
  FftwJob& operator=(const FftwJob&) = delete;
  ~FftwJob() { fftwf_destroy_plan(plan_); }

  void Run() { fftwf_execute(plan_); }

  Buffer<float> frames;
  Buffer<float> spectra;

 private:
  fftwf_plan plan_;
};

void CompareRfft(int size, int count, bool inverse, double target) {
  const std::string work = std::string(inverse ? "Inverse real" : "Real") + " FFT of " +
                           std::to_string(size) + ", " +
                           (count == 1 ? "one frame" : std::to_string(count) + " frames");
  RfftJob ours(size, count);
  FftwJob theirs(size, count, inverse);
  std::copy(ours.frames.begin(), ours.frames.end(), theirs.frames.begin());
  Require(ours.Forward());
  if (inverse) {
    std::copy(ours.spectra.begin(), ours.spectra.end(), theirs.spectra.begin());
  }
  const auto times =
      TimeInTurns({[&] { inverse ? ours.Inverse() : ours.Forward(); }, [&] { theirs.Run(); }});
  for (float& sample : theirs.frames) {
    sample /= inverse ? static_cast<float>(size) : 1;
  }
  RequireSame(work, ours.frames, theirs.frames, 2e-6);
  RequireSame(work, ours.spectra, theirs.spectra, 2e-6);
  Report(work, kPeer, times[0], times[1], target);
}

// The two sides differ by design: Quern does everything, and FFTW only the transforms.
void CompareWhisper(size_t mel_count) {
  LogMelJob ours(quern_whisper_log_mel_options(mel_count), 480000);
  FftwJob theirs(400, 3000, false);
  const Buffer<float> noise = RandomBuffer(theirs.frames.size());
  std::copy(noise.begin(), noise.end(), theirs.frames.begin());
  const auto whole = [&] {
    Require(ours.Run());
    Require(quern_clamp_whisper_log_mel(ours.features.size(), ours.features.data(),
                                        ours.features.data()));
  };
  const auto times = TimeInTurns({whole, [&] { theirs.Run(); }});
  Report("Whisper log-mel of 30 s, " + std::to_string(mel_count) + " bins, with its clamp",
         kPeer + ", the 3000 transforms alone", times[0], times[1], 1.5);
}

}  // namespace
}  // namespace quern::bench

// Arguments, if any, are the sizes to time instead.
int main(int argc, char** argv) {
  using namespace quern::bench;
  std::vector<int> sizes = {256, 400, 480, 512, 1024, 2048};
  if (argc > 1) {
    sizes.clear();
    std::transform(argv + 1, argv + argc, std::back_inserter(sizes),
                   [](const char* word) { return std::stoi(word); });
  }
  for (const int size : sizes) {
    CompareRfft(size, 3000, false, size == 400 || size == 512 ? 1.7 : 0);
    CompareRfft(size, 1, false, size == 512 ? 1 : 0);
    if (size == 512) {
      CompareRfft(size, 3000, true, 0);
      CompareRfft(size, 1, true, 0);
    }
    if (size == 400) {
      CompareWhisper(80);
      CompareWhisper(128);
    }
  }
}
