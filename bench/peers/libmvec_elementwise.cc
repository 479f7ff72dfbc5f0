// The log beside a plain C loop, and tanh beside glibc's vector library.
#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "bench/support/buffer.h"
#include "bench/support/compare.h"
#include "quern.h"
#include "src/init/dispatch.h"

#if QUERN_ARCH_X86_64
#include <immintrin.h>

extern "C" __m512 LibmvecTanh16(__m512) __asm__("_ZGVeN16v_tanhf");
extern "C" __m256 LibmvecTanh8(__m256) __asm__("_ZGVdN8v_tanhf");
#endif

namespace quern::bench {
namespace {

constexpr size_t kCount = 4096;

__attribute__((noinline)) void PlainLog(const int32_t* table, const uint32_t* input,
                                        uint16_t* output, uint32_t shift, uint32_t scale) {
  for (size_t n = 0; n < kCount; n++) {
    const uint32_t x = input[n] << shift;
    uint32_t y = 0;
    if (x != 0) {
      const int zeros = __builtin_clz(x);
      const auto f = static_cast<int32_t>((x << zeros >> 15) & 0xFFFF);
      const int32_t* t = table + (f >> 9);
      const int32_t l2 = ((31 - zeros) << 16) + f + t[0] + (((t[1] - t[0]) * (f & 511)) >> 16);
      const auto ln = static_cast<uint32_t>((int64_t{45426} * l2 + 32768) >> 16);
      y = std::min((scale * ln + 32768) >> 16, 32767U);
    }
    output[n] = static_cast<uint16_t>(y);
  }
}

void CompareLog(const std::string& isa, double target) {
  std::array<int32_t, 129> table{};
  for (int i = 0; i <= 128; i++) {
    table[i] = static_cast<int32_t>(std::lround(65536 * (std::log2(1 + i / 128.0) - i / 128.0)));
  }
  const Buffer<uint32_t> input = RandomBuffer<uint32_t>(kCount, 0, UINT32_MAX);
  Buffer<uint16_t> ours(kCount);
  Buffer<uint16_t> theirs(kCount);
  // Both sides take their parameters at run time.
  const volatile uint32_t shift = 0;
  const volatile uint32_t scale = 64;
  const auto ukernel = quern_get_u32_vlog_config()->ukernel;
  const auto times = TimeInTurns({
      [&] { ukernel(kCount, input.data(), ours.data(), shift, scale); },
      [&] { PlainLog(table.data(), input.data(), theirs.data(), shift, scale); },
  });
  RequireSame("log", ours, theirs, 0);
  Report("Fixed-point log, 4,096 elements, " + isa, "A plain loop at -O2", times[0], times[1],
         target);
}

void CompareTanh(const std::string& isa, const std::string& peer,
                 void (*peer_loop)(const float*, float*), double target) {
  const Buffer<float> input = RandomBuffer(kCount, -10, 10);
  Buffer<float> ours(kCount);
  Buffer<float> theirs(kCount);
  const auto ukernel = quern_get_f32_vtanh_config()->ukernel;
  const auto times = TimeInTurns({
      [&] { ukernel(kCount, input.data(), ours.data()); },
      [&] { peer_loop(input.data(), theirs.data()); },
  });
  RequireSame("tanh", ours, theirs, 1e-6);
  Report("tanh, 4,096 elements, " + isa, peer, times[0], times[1], target);
}

#if QUERN_ARCH_X86_64
__attribute__((target("avx512f"))) void LibmvecLoop16(const float* input, float* output) {
  for (size_t i = 0; i < kCount; i += 16) {
    _mm512_store_ps(output + i, LibmvecTanh16(_mm512_load_ps(input + i)));
  }
}

__attribute__((target("avx2"))) void LibmvecLoop8(const float* input, float* output) {
  for (size_t i = 0; i < kCount; i += 8) {
    _mm256_store_ps(output + i, LibmvecTanh8(_mm256_load_ps(input + i)));
  }
}

void CompareAll() {
  const std::string widest = quern_get_isa_name();
  if (widest == "avx512") {
    CompareLog("AVX-512", 10);
    CompareTanh("AVX-512", "libmvec, 16 lanes", LibmvecLoop16, 2);
  }
  if (widest == "avx512" || widest == "avx2") {
    Require(quern_reinitialize("avx2"));
    CompareLog("AVX2", 3);
    CompareTanh("AVX2", "libmvec, 8 lanes", LibmvecLoop8, widest == "avx2" ? 2 : 0);
  }
}
#else
void TanhfLoop(const float* input, float* output) {
  std::transform(input, input + kCount, output, [](float x) { return std::tanh(x); });
}

void CompareAll() {
  CompareLog(quern_get_isa_name(), 0);
  CompareTanh(quern_get_isa_name(), "tanhf", TanhfLoop, 0);
}
#endif

}  // namespace
}  // namespace quern::bench

int main() { quern::bench::CompareAll(); }
