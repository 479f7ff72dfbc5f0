// ResNet-18's two pooling layers, and an average of DenseNet's.
#include "bench/support/buffer.h"
#include "bench/support/operators.h"
#include "bench/support/variants.h"
#include "quern.h"

namespace quern::bench {
namespace {

void MaxPool(benchmark::State& state) {
  quern_max_pool2d_options options = quern_default_max_pool2d_options();
  options.channels = 64;
  options.kernel_height = options.kernel_width = 3;
  options.padding_top = options.padding_left = options.padding_bottom = options.padding_right = 1;
  const Buffer<float> input = RandomBuffer(options.channels * 112 * 112);
  Buffer<float> output(input.size() / 4);
  quern_max_pool2d* pool = nullptr;
  quern_create_max_pool2d(&options, &pool);
  TimeOperator(state, "inputs", input.size(), [&] {
    return quern_run_max_pool2d(pool, 1, 112, 112, input.data(), output.data(), nullptr);
  });
  quern_delete_max_pool2d(pool);
}

void AveragePool(benchmark::State& state) {
  quern_average_pool2d_options options = quern_default_average_pool2d_options();
  options.channels = 128;
  const Buffer<float> input = RandomBuffer(options.channels * 56 * 56);
  Buffer<float> output(input.size() / 4);
  const auto pool = Create(quern_create_average_pool2d, quern_delete_average_pool2d, &options);
  TimeOperator(state, "inputs", input.size(), [&] {
    return quern_run_average_pool2d(pool.get(), 1, 56, 56, input.data(), output.data(), nullptr);
  });
}

void GlobalAveragePool(benchmark::State& state) {
  quern_global_average_pool2d_options options = quern_default_global_average_pool2d_options();
  options.channels = 512;
  const Buffer<float> input = RandomBuffer(options.channels * 7 * 7);
  Buffer<float> output(options.channels);
  quern_global_average_pool2d* pool = nullptr;
  quern_create_global_average_pool2d(&options, &pool);
  TimeOperator(state, "inputs", input.size(), [&] {
    return quern_run_global_average_pool2d(pool, 1, 7, 7, input.data(), output.data(), nullptr);
  });
  quern_delete_global_average_pool2d(pool);
}

void Register() {
  RegisterOnEveryIsa("max_pool2d", MaxPool);
  RegisterOnEveryIsa("average_pool2d", AveragePool);
  RegisterOnEveryIsa("global_average_pool2d", GlobalAveragePool);
}

QUERN_BENCHMARK_OPERATOR(Register);

}  // namespace
}  // namespace quern::bench
