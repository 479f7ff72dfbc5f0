// What the testers of the kernels over a region share: its pixels, its taps and its epilogue.
#ifndef QUERN_TEST_TESTERS_REGION_H
#define QUERN_TEST_TESTERS_REGION_H

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "src/ukernels/region.h"
#include "test/support/epilogue.h"
#include "test/support/guarded-buffer.h"
#include "test/support/random.h"

namespace quern::test {

enum class Addend { kNone, kSeparate, kOutput };

struct RegionCase {
  size_t images = 1, rows = 1, columns = 1, stride = 1;
  size_t tap_rows = 1, tap_columns = 1;
  size_t channels = 1;
  // Only the matrix products have these two. A width of 0 is the tile's.
  size_t depth = 5, panel_width = 0;
  // Elements between one pixel and the next.
  size_t input_gap = 0, output_gap = 1;
  bool bias = false;
  Addend addend = Addend::kNone;
  quern_activation activation = quern_activation_none;
  float limit = INFINITY;
  bool addend_last = false;
  // The shares of the inputs that are NaN, and that are 0.
  float nans = 0, zeros = 0;

  size_t Taps() const { return tap_rows * tap_columns; }
  void Fuse(Addend kind = Addend::kOutput) {
    bias = true;
    addend = kind;
    limit = 0.75f;
  }
};

// The exact result for one channel, before the epilogue, given each tap's inputs.
using RegionReference = std::function<double(const std::vector<const float*>& taps, size_t c)>;

// `region` comes with its weights. A tap has `pixel` inputs.
inline void TestRegion(const RegionCase& t, quern_region_ukernel_fn ukernel, quern_region region,
                       size_t pixel, const RegionReference& reference, Guard guard) {
  SCOPED_TRACE(testing::Message() << t.columns << " columns, " << t.channels << " channels");
  // Windows overlap. Outputs and addends have gaps, and the bias starts with other channels'.
  const size_t pixels = t.images * t.rows * t.columns;
  const size_t step = pixel + t.input_gap;
  const size_t input_row =
      ((std::max<size_t>(t.columns, 1) - 1) * t.stride + std::max<size_t>(t.tap_columns, 1)) * step;
  const size_t input_image = (t.rows + std::max<size_t>(t.tap_rows, 1) - 1) * input_row;
  const size_t output_step = t.channels + t.output_gap;
  const size_t addend_step = output_step + (t.addend == Addend::kOutput ? 0 : 1);
  const auto span = [&](size_t gapped) {
    return pixels == 0 ? 0 : (pixels - 1) * gapped + t.channels;
  };
  constexpr size_t kChannel = 3;
  Random random(t.channels + pixels);
  const GuardedBuffer<float> input(random.Floats(t.images * input_image - t.input_gap), guard);
  for (size_t i = 0; t.zeros != 0 && i < input.size(); i++) {
    input[i] = random.Float(0, 1) <= t.zeros ? 0 : input[i];
  }
  for (size_t i = 0; (t.nans != 0 || t.input_gap != 0) && i < input.size(); i++) {
    input[i] = i % step >= pixel || random.Float(0, 1) < t.nans ? NAN : input[i];
  }
  const GuardedBuffer<float> bias(random.Floats(kChannel + t.channels), guard);
  const std::vector<float> before = random.Floats(span(output_step));
  const GuardedBuffer<float> output(before, guard);
  const GuardedBuffer<float> addend(
      t.addend == Addend::kOutput ? before : random.Floats(span(addend_step)), guard);

  const auto axis = [&](size_t count, size_t inputs, size_t outputs) {
    return quern_pixel_axis{count, 4 * inputs, 4 * outputs * output_step,
                            4 * outputs * addend_step};
  };
  region.images = axis(t.images, input_image, t.rows * t.columns);
  region.rows = axis(t.rows, input_row, t.columns);
  region.columns = axis(t.columns, t.stride * step, 1);
  region.tap_rows = {t.tap_rows, 4 * input_row, t.tap_columns * region.tap_columns.weight_step};
  region.tap_columns = {t.tap_columns, 4 * step, region.tap_columns.weight_step};
  region.channels = t.channels;
  region.input = input.data();
  region.output = output.data();
  const float* addends[] = {nullptr, addend.data(), output.data()};
  const KernelEpilogue epilogue(t.activation, t.limit, t.addend_last, bias.size(), guard);
  region.epilogue =
      epilogue.Make(t.bias ? bias.data() : nullptr, kChannel, addends[static_cast<int>(t.addend)]);
  ukernel(&region);

  std::vector<const float*> taps(t.Taps());
  for (size_t p = 0; p < pixels; p++) {
    for (size_t tap = 0; tap < taps.size(); tap++) {
      taps[tap] = input.data() + p / t.columns / t.rows * input_image +
                  (p / t.columns % t.rows + tap / t.tap_columns) * input_row +
                  (p % t.columns * t.stride + tap % t.tap_columns) * step;
    }
    for (size_t c = 0; c < t.channels; c++) {
      const double sum = reference(taps, c) + (t.bias ? bias[kChannel + c] : 0.0);
      const double added = t.addend != Addend::kNone ? addend[p * addend_step + c] : 0.0;
      const double expected = epilogue.Reference(sum, added, kChannel + c);
      const float actual = output[p * output_step + c];
      if (!(actual == expected || std::abs(actual - expected) < 1e-5 ||
            (std::isnan(actual) && std::isnan(expected)))) {
        FAIL() << actual << " for " << expected << " at pixel " << p << ", channel " << c;
      }
    }
    ASSERT_TRUE(p == 0 || t.output_gap == 0 ||
                output[p * output_step - 1] == before[p * output_step - 1]);
  }
}

}  // namespace quern::test

#endif
