#include "bench/support/buffer.h"
#include "bench/support/variants.h"
#include "src/ukernels/channelwise/i8_dwconv/dwconv.h"

namespace quern::bench {
namespace {

constexpr size_t kColumns = 28;
constexpr size_t kChannels = 64;

// What one row of a layer with a square window needs.
struct Layer {
  Layer(const quern_i8_dwconv_config& config, size_t side, quern_int8_rounding rounding)
      : weights(RandomBuffer<int8_t>(kChannels * side * side, -128, 127)),
        filters{weights.data(), kChannels, side, side},
        packed(kChannels / config.panel_channels * side * side * config.cell_size) {
    const auto scales = RandomBuffer(kChannels, 0.001, 0.002);
    quern_requantization requantization = quern_default_requantization();
    requantization.weight_scales = scales.data();
    requantization.rounding = rounding;
    epilogue = quern_int8_epilogue(&requantization);
    quern_pack_i8_dwconv_headers(&config, &filters, &requantization, headers.data());
  }

  Buffer<int8_t> weights;
  quern_i8_dwconv_filters filters;
  Buffer<char> packed;
  quern_epilogue epilogue;
  Buffer<uint32_t> headers = Buffer<uint32_t>(kChannels * quern_i8_dwconv_header_words);
  Buffer<int8_t> input = RandomBuffer<int8_t>(2 * kColumns * kChannels, -128, 127);
  Buffer<int8_t> output = Buffer<int8_t>(kColumns * kChannels);
};

// A row of a 5×5 layer, and the interleaving of one unit.
void TimeCells(benchmark::State& state, const quern_i8_dwconv_config& config,
               quern_int8_rounding rounding) {
  constexpr size_t kSide = 5;
  constexpr size_t kSpan = kColumns + kSide - 1;
  Layer layer(config, kSide, rounding);
  quern_pack_i8_dwconv_weights(&config, &layer.filters, 0, layer.packed.data());
  const size_t units = (kSide + config.unit - 1) / config.unit;
  const size_t panel_step = kSpan * config.cell_size;
  const size_t unit_size = kChannels / config.panel_channels * panel_step;
  Buffer<char> cells(units * unit_size);
  std::vector<size_t> offsets(units * kSide);
  for (size_t tap = 0; tap < offsets.size(); tap++) {
    offsets[tap] = tap / kSide * unit_size + tap % kSide * config.cell_size;
  }
  const quern_i8_dwconv_row row = {
      kColumns,   kChannels,       offsets.size(),      cells.data(),
      panel_step, offsets.data(),  layer.packed.data(), layer.headers.data(),
      true,       &layer.epilogue, layer.output.data(), kChannels};
  quern_i8_dwconv_unit rows = {};
  std::fill_n(rows.first, config.unit, layer.input.data());
  std::fill_n(rows.step, config.unit, kChannels);
  for ([[maybe_unused]] auto _ : state) {
    config.interleave(&rows, kSpan, kChannels, cells.data(), panel_step);
    config.convolve(&row);
  }
  SetRate(state, "terms", static_cast<double>(kColumns * layer.weights.size()));
}

void TimeSlide(benchmark::State& state, const quern_i8_dwconv_config& config,
               quern_int8_rounding rounding) {
  Layer layer(config, 3, rounding);
  quern_pack_i8_dwconv_slide(&config, &layer.filters, layer.packed.data());
  const int8_t* input = layer.input.data();
  const Buffer<int8_t> padding(config.panel_channels);
  const quern_i8_dwconv_slide slide = {{input, input, input},
                                       1,
                                       kColumns,
                                       false,
                                       padding.data(),
                                       1,
                                       kColumns,
                                       kChannels,
                                       layer.packed.data(),
                                       layer.headers.data(),
                                       &layer.epilogue,
                                       layer.output.data()};
  for ([[maybe_unused]] auto _ : state) {
    config.slide(&slide);
  }
  SetRate(state, "terms", static_cast<double>(kColumns * layer.weights.size()));
}

void Register(const quern_i8_dwconv_config& config) {
  for (const auto rounding : {quern_int8_rounding_float, quern_int8_rounding_fixed}) {
    const std::string name =
        std::string(config.name) + (rounding == quern_int8_rounding_float ? "/float" : "/fixed");
    benchmark::RegisterBenchmark((name + "/5x5").c_str(), TimeCells, config, rounding);
    if (config.slide != nullptr) {
      benchmark::RegisterBenchmark((name + "/3x3").c_str(), TimeSlide, config, rounding);
    }
  }
}

QUERN_BENCHMARK_VARIANTS(i8_dwconv, Register);

}  // namespace
}  // namespace quern::bench
