// The f16 basis STFT, conversions included, against oneDNN's SGEMM of the same size on frames that
// are already f32.
#include <oneapi/dnnl/dnnl.hpp>

#include "bench/support/basis-stft.h"
#include "bench/support/compare.h"

namespace quern::bench {
namespace {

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

}  // namespace
}  // namespace quern::bench

int main() {
  using quern::bench::kBasisStftShapes;
  for (const auto& shape : kBasisStftShapes) {
    quern::bench::CompareWithSgemm(shape, &shape == kBasisStftShapes ? 0.85 : 0);
  }
}
