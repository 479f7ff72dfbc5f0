// The f16 basis STFT, conversions included, against oneDNN's SGEMM of the same size on frames that
// are already f32. Silero's four frames are also set against the machine's own limits.
#include <cmath>
#include <cstring>
#include <oneapi/dnnl/dnnl.hpp>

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

// For finite values.
float Widen(uint16_t half) {
  const int exponent = std::max(half >> 10 & 31, 1);
  const int significand = (half & 0x7FFF) - (exponent - 1) * 1024;
  return std::ldexp(static_cast<float>(half > 0x7FFF ? -significand : significand), exponent - 25);
}

void CompareWithSgemm(const BasisStftShape& shape, double target) {
  BasisStftJob job(shape);
  const size_t frames = shape.Frames();
  const size_t rows = shape.batch * frames;
  const size_t columns = 2 * shape.bins;
  Buffer<float> a(rows * shape.window);
  for (size_t i = 0; i < a.size(); i++) {
    const size_t row = i / shape.window;
    a[i] = Widen(
        job.input[row / frames * shape.length + row % frames * shape.stride + i % shape.window]);
  }
  Buffer<float> b(job.basis.size());
  std::transform(job.basis.begin(), job.basis.end(), b.begin(), Widen);
  Buffer<float> c(rows * columns);

  // oneDNN packs the basis once, in the layout that it prefers.
  using dnnl::memory;
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const auto matrix = [](size_t height, size_t width, memory::format_tag layout) {
    return memory::desc({static_cast<memory::dim>(height), static_cast<memory::dim>(width)},
                        memory::data_type::f32, layout);
  };
  const memory source(matrix(rows, shape.window, memory::format_tag::ab), engine, a.data());
  const memory result(matrix(rows, columns, memory::format_tag::ab), engine, c.data());
  const dnnl::matmul::primitive_desc plan(engine, source.get_desc(),
                                          matrix(shape.window, columns, memory::format_tag::any),
                                          result.get_desc());
  memory plain(matrix(shape.window, columns, memory::format_tag::ba), engine, b.data());
  memory packed(plan.weights_desc(), engine);
  dnnl::reorder(plain, packed).execute(stream, plain, packed);
  const dnnl::matmul matmul(plan);
  const std::unordered_map<int, memory> arguments = {
      {DNNL_ARG_SRC, source}, {DNNL_ARG_WEIGHTS, packed}, {DNNL_ARG_DST, result}};

  Require(job.Run());
  const auto times = TimeInTurns({[&] { job.Run(); }, [&] { matmul.execute(stream, arguments); }});
  Buffer<float> ours(c.size());
  for (size_t i = 0; i < c.size(); i++) {
    const size_t row = i / columns;
    ours[i] = Widen(job.output[(row / frames * columns + i % columns) * frames + row % frames]);
  }
  const std::string work = std::string("Basis STFT, ") + shape.name;
  RequireSame(work, ours, c, 1e-3);
  Report(work, "oneDNN's SGEMM, weights packed", times[0], times[1], target);
}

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

int main() {
  using quern::bench::kBasisStftShapes;
  for (const auto& shape : kBasisStftShapes) {
    quern::bench::CompareWithSgemm(shape, &shape == kBasisStftShapes ? 0.85 : 0);
  }
  quern::bench::CompareWithLimits(kBasisStftShapes[1]);
}
