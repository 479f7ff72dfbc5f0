// The real FFT beside Intel's IPP, on the CPU's widest ISA and on AVX2.
#include <ipp.h>

#include <cmath>
#include <iterator>
#include <string>

#include "bench/support/compare.h"
#include "bench/support/spectrum.h"
#include "src/init/dispatch.h"

namespace quern::bench {
namespace {

// IPP has an FFT for powers of 2 and a DFT for the rest, and takes one frame a call. Each of its
// spectra starts on a cache line, where Quern's are dense.
class IppJob {
 public:
  IppJob(const Buffer<float>& frames, int size)
      : frames_(frames), size_(size), stride_(size + 16), spectra_(frames.size() / size * stride_) {
    const int order = std::ilogb(size);
    const int scaling = IPP_FFT_DIV_INV_BY_N;
    int plan = 0, setup = 0, work = 0;
    const bool is_power_of_2 = size == 1 << order;
    Check(is_power_of_2
              ? ippsFFTGetSize_R_32f(order, scaling, ippAlgHintFast, &plan, &setup, &work)
              : ippsDFTGetSize_R_32f(size, scaling, ippAlgHintFast, &plan, &setup, &work));
    plan_.resize(plan);
    work_.resize(std::max(setup, work));
    dft_ = reinterpret_cast<IppsDFTSpec_R_32f*>(plan_.data());
    Check(is_power_of_2
              ? ippsFFTInit_R_32f(&fft_, order, scaling, ippAlgHintFast, plan_.data(), work_.data())
              : ippsDFTInit_R_32f(size, scaling, ippAlgHintFast, dft_, work_.data()));
  }

  void Run() {
    float* bins = spectra_.data();
    for (size_t at = 0; at < frames_.size(); at += size_, bins += stride_) {
      fft_ != nullptr ? ippsFFTFwd_RToCCS_32f(&frames_[at], bins, fft_, work_.data())
                      : ippsDFTFwd_RToCCS_32f(&frames_[at], bins, dft_, work_.data());
    }
  }

  std::vector<float> DenseSpectra() const {
    std::vector<float> dense;
    for (size_t at = 0; at < spectra_.size(); at += stride_) {
      std::copy_n(&spectra_[at], size_ + 2, std::back_inserter(dense));
    }
    return dense;
  }

 private:
  static void Check(IppStatus status) { Require(status == ippStsNoErr, "IPP refused a plan"); }

  const Buffer<float>& frames_;
  size_t size_;
  size_t stride_;
  Buffer<float> spectra_;
  Buffer<Ipp8u> plan_;
  Buffer<Ipp8u> work_;
  IppsFFTSpec_R_32f* fft_ = nullptr;
  IppsDFTSpec_R_32f* dft_ = nullptr;
};

void Compare(const std::vector<int>& sizes, size_t count, const std::string& note) {
  const std::string frames = count == 1 ? "one frame" : std::to_string(count) + " frames";
  const std::string ending = ", " + frames + note;
  const double share = 1.0 / static_cast<double>(sizes.size());
  double our_mean = 1, their_mean = 1;
  for (const int size : sizes) {
    const std::string work = "Real FFT of " + std::to_string(size) + ending;
    RfftJob ours(size, count);
    IppJob theirs(ours.frames, size);
    Require(ours.Forward());
    const auto times = TimeInTurns({[&] { ours.Forward(); }, [&] { theirs.Run(); }}, 21);
    RequireSame(work, ours.spectra, theirs.DenseSpectra(), 2e-6);
    Report(work, "IPP", times[0], times[1], count == 1 ? 0.9 : 1);
    our_mean *= std::pow(times[0], share);
    their_mean *= std::pow(times[1], share);
  }
  Report("Real FFT, " + frames + ", geometric mean" + note, "IPP", our_mean, their_mean,
         count == 1 ? 1 : 1.25);
}

void CompareAll(const std::vector<int>& sizes, const std::string& note) {
  Compare(sizes, 1, note);
  Compare(sizes, 200, note);
}

void CapBothAtAvx2() {
  Require(quern_reinitialize("avx2"));
  // Each flag from AVX-512's first on is of that ISA, or of no use to an FFT.
  const Ipp64u features = ippGetEnabledCpuFeatures() & (ippCPUID_AVX512F - 1);
  Require(ippSetCpuFeatures(features) >= ippStsNoErr, "IPP refused AVX2");
  Require(std::string(ippsGetLibVersion()->targetCpu, 2) == "l9", "IPP did not take AVX2");
}

}  // namespace
}  // namespace quern::bench

// Arguments, if any, are the even sizes to time instead.
int main(int argc, char** argv) {
  using namespace quern::bench;
  std::vector<int> sizes = {256, 320, 400, 480, 512, 640, 960, 1024, 1536, 2048, 3000, 4096};
  if (argc > 1) {
    sizes.clear();
    std::transform(argv + 1, argv + argc, std::back_inserter(sizes),
                   [](const char* word) { return std::stoi(word); });
  }
  Require(quern_initialize());
  ippInit();
  CompareAll(sizes, "");
  if (std::string(quern_get_isa_name()) == "avx512") {
    CapBothAtAvx2();
    CompareAll(sizes, ", both at AVX2");
  }
}
