#include <algorithm>

#include "test/robustness/layers.h"
#include "test/robustness/operators.h"
#include "test/robustness/row-layouts.h"

namespace quern::test {
namespace {

int8_t* Int8Output(const Call& call) { return static_cast<int8_t*>(call.output); }

void Binary(Trial& t) {
  quern_int8_binary_options options = quern_default_int8_binary_options();
  t.Choose(options.operation, {quern_binary_operation_add, quern_binary_operation_multiply});
  options.a = DrawQuantization(t);
  options.b = DrawQuantization(t);
  DrawInt8Output(t, options);
  const auto op = t.Make(quern_delete_int8_binary, quern_create_int8_binary, &options);
  RunBinary<int8_t>(t, [&](auto... rest) { return quern_run_int8_binary(op.get(), rest...); });
}

template <typename Options, typename Op, typename OutputSize, typename Run>
void RunPool2d(Trial& t, const Options& options, const Op& op, OutputSize output_size, Run run) {
  const Images<int8_t> x(t, options.channels);
  const size_t count = Product({x.OutputPixels(output_size, op.get()), options.channels});
  t.Costs(Product(
      {count, std::min(x.height, options.kernel_height), std::min(x.width, options.kernel_width)}));
  t.Run(count, nullptr, [&](const Call& call) {
    return run(op.get(), x.batch, x.height, x.width, x.data, Int8Output(call), call.threads);
  });
}

void MaxPool2d(Trial& t) {
  auto options = quern_default_int8_max_pool2d_options();
  options.channels = t.Size(1, 70);
  DrawWindow(t, options, false);
  DrawInt8Clamp(t, options);
  const auto op = t.Make(quern_delete_int8_max_pool2d, quern_create_int8_max_pool2d, &options);
  RunPool2d(t, options, op, quern_get_int8_max_pool2d_output_size, quern_run_int8_max_pool2d);
}

void AveragePool2d(Trial& t) {
  auto options = quern_default_int8_average_pool2d_options();
  options.channels = t.Size(1, 70);
  DrawWindow(t, options, false);
  options.count_padding = t.Flag();
  DrawInt8Output(t, options);
  options.input = t.Flag() ? options.output : DrawQuantization(t);
  const auto op =
      t.Make(quern_delete_int8_average_pool2d, quern_create_int8_average_pool2d, &options);
  RunPool2d(t, options, op, quern_get_int8_average_pool2d_output_size,
            quern_run_int8_average_pool2d);
}

void GlobalAveragePool2d(Trial& t) {
  auto options = quern_default_int8_global_average_pool2d_options();
  options.channels = t.Size(1, 140);
  options.input = DrawQuantization(t);
  DrawInt8Output(t, options);
  const auto op = t.Make(quern_delete_int8_global_average_pool2d,
                         quern_create_int8_global_average_pool2d, &options);
  const Images<int8_t> x(t, options.channels);
  t.Run(Product({x.batch, options.channels}), nullptr, [&](const Call& call) {
    return quern_run_int8_global_average_pool2d(op.get(), x.batch, x.height, x.width, x.data,
                                                Int8Output(call), call.threads);
  });
}

void Softmax(Trial& t) {
  quern_int8_softmax_options options = quern_default_int8_softmax_options();
  options.input_scale = t.Real(0.01f, 1);
  options.output = t.Flag() ? options.output : DrawQuantization(t);
  const auto op = t.Make(quern_delete_int8_softmax, quern_create_int8_softmax, &options);
  const size_t count = t.Size(0, 200);
  RunRows<int8_t>(t, count, [&](size_t rows, auto... rest) {
    return quern_run_int8_softmax(op.get(), rows, count, rest...);
  });
}

void Table(Trial& t) {
  quern_int8_table_options options = quern_default_int8_table_options();
  const quern_quantization from = DrawQuantization(t);
  const quern_quantization to = DrawQuantization(t);
  // Create takes any table, so the filling stands in for its checks.
  const auto create = [&](quern_int8_table** op) {
    const quern_status status =
        quern_fill_int8_table([](float x) { return 1 / x; }, from, to, options.table);
    return status == quern_status_success ? quern_create_int8_table(&options, op) : status;
  };
  const auto op = t.Make(quern_delete_int8_table, create);
  const size_t count = Product({t.Size(0, 20), t.Size(0, 200)});
  const auto* input = DrawValues<int8_t>(t, count);
  t.MayBeOutput(input);
  t.Run(count, nullptr, [&](const Call& call) {
    return quern_run_int8_table(op.get(), count, input, Int8Output(call), call.threads);
  });
}

template <typename From, typename To>
void Quantizer(Trial& t, quern_status (*run)(const quern_int8_quantizer*, size_t, const From*, To*,
                                             const quern_threads*)) {
  quern_int8_quantizer_options options = quern_default_int8_quantizer_options();
  options.quantization = DrawQuantization(t);
  t.Choose(options.rounding, {quern_int8_rounding_float, quern_int8_rounding_fixed});
  const auto op = t.Make(quern_delete_int8_quantizer, quern_create_int8_quantizer, &options);
  const size_t count = Product({t.Size(0, 20), t.Size(0, 200)});
  const auto* input = DrawValues<From>(t, count);
  t.Run(Product({count, sizeof(To)}), nullptr, [&](const Call& call) {
    return run(op.get(), count, input, static_cast<To*>(call.output), call.threads);
  });
}

}  // namespace

std::vector<NamedOperator> Int8LayerOperators() {
  return {{"int8_binary", Binary, true},
          {"int8_max_pool2d", MaxPool2d},
          {"int8_average_pool2d", AveragePool2d},
          {"int8_global_average_pool2d", GlobalAveragePool2d},
          {"int8_softmax", Softmax, true},
          {"int8_table", Table, true},
          {"int8_quantize", [](Trial& t) { Quantizer(t, quern_run_int8_quantize); }},
          {"int8_dequantize", [](Trial& t) { Quantizer(t, quern_run_int8_dequantize); }}};
}

}  // namespace quern::test
