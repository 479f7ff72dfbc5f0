// Time and memory from 1920x1080 to 8K. The "peer" is the smallest image's time, multiplied by the
// ratio of the pixels, so a ratio of 1 is growth in line with them. Runs allocate nothing, so the
// workspace, which here holds the resize's weights too, is all the memory that they take.
#include <memory>

#include "bench/support/compare.h"
#include "quern.h"

namespace quern::bench {
namespace {

constexpr size_t kHeight = 1080;
constexpr size_t kWidth = 1920;
constexpr size_t kFactors[] = {1, 2, 4};

// make(height, width) gives an operator, and run(op, height, width, workspace, size) runs it.
template <typename Make, typename Measure, typename Run>
void Compare(const std::string& work, Make make, Measure measure, Run run) {
  std::vector<Call> calls;
  std::vector<std::string> names;
  for (const size_t factor : kFactors) {
    const size_t height = factor * kHeight;
    const size_t width = factor * kWidth;
    const auto op = make(height, width);
    size_t size = 0;
    Require(measure(op.get(), height, width, 1, &size));
    const auto workspace = std::make_shared<std::vector<char>>(size);
    calls.emplace_back([=] { Require(run(op.get(), height, width, workspace->data(), size)); });
    names.push_back(std::to_string(width) + "x" + std::to_string(height) + " with " +
                    std::to_string((size + 999) / 1000) + " KB");
  }
  const std::vector<double> times = TimeInTurns(calls, 7);
  for (size_t i = 1; i < times.size(); i++) {
    const size_t pixels = kFactors[i] * kFactors[i];
    Report(work + ", " + names[i] + " of workspace",
           std::to_string(pixels) + " times Quern at " + names[0], times[i],
           times[0] * static_cast<double>(pixels));
  }
}

void Main() {
  const std::vector<uint8_t> input(16 * kHeight * kWidth * 3, 77);
  std::vector<uint8_t> output(input.size());
  Compare(
      "RGB to ResNet's input",
      [](size_t, size_t) {
        const quern_preprocess_options options = quern_timm_preprocess_options(224, 0.95);
        return Create(quern_create_preprocess, quern_delete_preprocess, &options);
      },
      quern_get_preprocess_workspace_size,
      [&](auto* op, size_t height, size_t width, auto... workspace) {
        return quern_run_preprocess(op, height, width, input.data(), 3 * width, output.data(), 224,
                                    workspace..., nullptr);
      });
  Compare(
      "Bicubic resize of RGB to a third",
      [](size_t height, size_t width) {
        quern_resize_options options = quern_default_resize_options();
        options.output_height = height / 3;
        options.output_width = width / 3;
        return Create(quern_create_resize, quern_delete_resize, &options);
      },
      quern_get_resize_workspace_size,
      [&](auto* op, size_t height, size_t width, auto... workspace) {
        return quern_run_resize(op, height, width, input.data(), 3 * width, output.data(), width,
                                workspace..., nullptr);
      });
  Compare(
      "Filter 3x3 of u8 RGB",
      [](size_t, size_t) {
        const std::vector<float> mask(9, 1.0f / 9);
        quern_filter2d_options options = quern_default_filter2d_options();
        options.channels = 3;
        return Create(quern_create_filter2d, quern_delete_filter2d, &options, mask.data());
      },
      quern_get_filter2d_workspace_size,
      [&](auto* op, size_t height, size_t width, auto... workspace) {
        return quern_run_filter2d(op, height, width, input.data(), 3 * width, output.data(),
                                  3 * width, workspace..., nullptr);
      });
  Compare(
      "Convert u8 RGB to i8 planes",
      [](size_t, size_t) {
        quern_convert_options options = quern_default_convert_options();
        options.channels = 3;
        return Create(quern_create_convert, quern_delete_convert, &options);
      },
      quern_get_convert_workspace_size,
      [&](auto* op, size_t height, size_t width, auto... workspace) {
        const quern_view from = quern_interleaved_view(quern_type_u8, input.data(), width, 3);
        const quern_view to = quern_planar_view(quern_type_i8, output.data(), height, width);
        return quern_run_convert(op, height, width, &from, &to, workspace..., nullptr);
      });
}

}  // namespace
}  // namespace quern::bench

int main() { quern::bench::Main(); }
