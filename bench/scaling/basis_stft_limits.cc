// The basis STFT of Silero's four frames, beside the slower of its arithmetic and its reading.
#include <cstring>

#include "bench/support/basis-stft.h"
#include "bench/support/compare.h"

#if defined(__x86_64__)
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

namespace quern::bench {
namespace {

// Runs `count` multiply-adds, with no loads, in enough chains to fill every pipe.
#define QUERN_DEFINE_FMAS(function, Vector, fma, constraint, chains)             \
  void function(size_t count) {                                                  \
    Vector sums[chains] = {};                                                    \
    Vector factor = {};                                                          \
    asm volatile("" : constraint(factor));                                       \
    for (size_t done = 0; done < count; done += sizeof sums / (sizeof(float))) { \
      _Pragma("GCC unroll 32") for (size_t i = 0; i < (chains); i++) {           \
        Vector sum = fma(sums[i], factor, factor);                               \
        asm volatile("" : constraint(sum));                                      \
        sums[i] = sum;                                                           \
      }                                                                          \
    }                                                                            \
  }

#if defined(__x86_64__)
[[gnu::target("avx512f")]] QUERN_DEFINE_FMAS(Fmas512, __m512, _mm512_fmadd_ps, "+v", 12);
[[gnu::target("avx2,fma")]] QUERN_DEFINE_FMAS(Fmas256, __m256, _mm256_fmadd_ps, "+x", 12);
void Fmas(size_t count) { __builtin_cpu_supports("avx512f") ? Fmas512(count) : Fmas256(count); }
#else
QUERN_DEFINE_FMAS(Fmas, float32x4_t, vfmaq_f32, "+w", 20)
#endif

void CompareWithLimits(const BasisStftShape& shape) {
  BasisStftJob job(shape);
  // A search that finds nothing is the C library's fastest way to read memory.
  const Buffer<uint16_t> zeros(job.basis.size());
  const auto read = [&] {
    const void* found = std::memchr(zeros.data(), 1, zeros.size() * sizeof(uint16_t));
    asm volatile("" : : "r"(found) : "memory");
  };
  const auto times =
      TimeInTurns({[&] { job.Run(); }, [&] { Fmas(static_cast<size_t>(shape.Flop() / 2)); }, read});
  Report(std::string("Basis STFT, ") + shape.name,
         times[1] > times[2] ? "Its FMAs alone" : "Reading its basis alone", times[0],
         std::max(times[1], times[2]), 1 / 1.5);
}

}  // namespace
}  // namespace quern::bench

int main() { quern::bench::CompareWithLimits(quern::bench::kBasisStftShapes[1]); }
