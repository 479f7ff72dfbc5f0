// The image operators on 1920x1080 RGB.
#include <memory>

#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "quern.h"

namespace quern::bench {
namespace {

constexpr size_t kHeight = 1080;
constexpr size_t kWidth = 1920;

// Times run(input, output, workspace, workspace_size), with an operator that it then deletes. Both
// images have room for three channels of f32.
template <typename Op, typename Measure, typename Run>
void Time(benchmark::State& state, Op* op, void (*destroy)(Op*), Measure measure, Run run) {
  const std::unique_ptr<Op, void (*)(Op*)> owner(op, destroy);
  const Buffer<float> input = RandomBuffer(kHeight * kWidth * 3, 1, 2);
  Buffer<float> output(input.size());
  size_t size = 0;
  measure(op, kHeight, kWidth, 1, &size);
  quern_status status = quern_status_success;
  Buffer<char> workspace(size);
  for ([[maybe_unused]] auto _ : state) {
    status = run(reinterpret_cast<const uint8_t*>(input.data()),
                 reinterpret_cast<uint8_t*>(output.data()), workspace.data(), size);
  }
  if (status != quern_status_success) {
    state.SkipWithError(quern_status_string(status));
  }
  SetRate(state, "pixels", kHeight * kWidth);
  state.counters["workspace"] = static_cast<double>(size);
}

void Resize(benchmark::State& state) {
  quern_resize_options options = quern_default_resize_options();
  options.output_height = 235;
  options.output_width = 417;
  quern_resize* op = nullptr;
  quern_create_resize(&options, &op);
  Time(state, op, quern_delete_resize, quern_get_resize_workspace_size,
       [&](auto* input, auto* output, auto... workspace) {
         return quern_run_resize(op, kHeight, kWidth, input, 3 * kWidth, output,
                                 3 * options.output_width, workspace..., nullptr);
       });
}

void Preprocess(benchmark::State& state) {
  const quern_preprocess_options options = quern_timm_preprocess_options(224, 0.95);
  quern_preprocess* op = nullptr;
  quern_create_preprocess(&options, &op);
  Time(state, op, quern_delete_preprocess, quern_get_preprocess_workspace_size,
       [&](auto* input, auto* output, auto... workspace) {
         return quern_run_preprocess(op, kHeight, kWidth, input, 3 * kWidth, output, 224,
                                     workspace..., nullptr);
       });
}

void Filter(benchmark::State& state, quern_type type) {
  const std::vector<float> mask(9, 1.0f / 9);
  quern_filter2d_options options = quern_default_filter2d_options();
  options.type = type;
  options.channels = 3;
  quern_filter2d* op = nullptr;
  quern_create_filter2d(&options, mask.data(), &op);
  Time(state, op, quern_delete_filter2d, quern_get_filter2d_workspace_size,
       [&](auto* input, auto* output, auto... workspace) {
         return quern_run_filter2d(op, kHeight, kWidth, input, 3 * kWidth, output, 3 * kWidth,
                                   workspace..., nullptr);
       });
}

void ConvertToPlanes(benchmark::State& state) {
  quern_convert_options options = quern_default_convert_options();
  options.channels = 3;
  quern_convert* op = nullptr;
  quern_create_convert(&options, &op);
  Time(state, op, quern_delete_convert, quern_get_convert_workspace_size,
       [&](auto* input, auto* output, auto... workspace) {
         const quern_view from = quern_interleaved_view(quern_type_u8, input, kWidth, 3);
         const quern_view to = quern_planar_view(quern_type_f32, output, kHeight, kWidth);
         return quern_run_convert(op, kHeight, kWidth, &from, &to, workspace..., nullptr);
       });
}

void Register() {
  RegisterOnEveryIsa("resize/bicubic_417x235", Resize);
  RegisterOnEveryIsa("preprocess/timm_224", Preprocess);
  RegisterOnEveryIsa("filter2d/u8_3x3", [](auto& state) { Filter(state, quern_type_u8); });
  RegisterOnEveryIsa("filter2d/f32_3x3", [](auto& state) { Filter(state, quern_type_f32); });
  RegisterOnEveryIsa("convert/u8_to_f32_planes", ConvertToPlanes);
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
