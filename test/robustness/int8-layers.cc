#include <algorithm>

#include "test/robustness/layers.h"
#include "test/robustness/operators.h"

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
  const size_t batch = t.Size(0, 3);
  const size_t repeats = t.Flag() ? 1 : t.Size(0, 200);
  const size_t count = t.Size(0, 250);
  const size_t total = Product({batch, repeats, count});
  const auto* a = DrawValues<int8_t>(t, total);
  const auto* b = DrawValues<int8_t>(t, Product({batch, count}));
  if (repeats == 1) {
    t.EitherMayBeOutput(a, b);
  } else {
    t.MayBeOutput(a);
  }
  t.Run(total, nullptr, [&](const Call& call) {
    return quern_run_int8_binary(op.get(), batch, repeats, count, a, b, Int8Output(call),
                                 call.threads);
  });
}

void Pool2d(Trial& t) {
  quern_int8_pool2d_options options = quern_default_int8_pool2d_options();
  options.channels = t.Size(1, 70);
  DrawWindow(t, options, false);
  t.Choose(options.pooling,
           {quern_pooling_max, quern_pooling_average, quern_pooling_average_with_padding});
  DrawInt8Output(t, options);
  options.input = t.Flag() ? options.output : DrawQuantization(t);
  const auto op = t.Make(quern_delete_int8_pool2d, quern_create_int8_pool2d, &options);
  const Images<int8_t> x(t, options.channels);
  const size_t count =
      Product({x.OutputPixels(quern_get_int8_pool2d_output_size, op.get()), options.channels});
  t.Costs(Product(
      {count, std::min(x.height, options.kernel_height), std::min(x.width, options.kernel_width)}));
  t.Run(count, nullptr, [&](const Call& call) {
    return quern_run_int8_pool2d(op.get(), x.batch, x.height, x.width, x.data, Int8Output(call),
                                 call.threads);
  });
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
  const size_t batch = t.Size(0, 20);
  const size_t count = t.Size(0, 200);
  const auto* input = DrawValues<int8_t>(t, Product({batch, count}));
  t.MayBeOutput(input);
  t.Run(Product({batch, count}), nullptr, [&](const Call& call) {
    return quern_run_int8_softmax(op.get(), batch, count, input, Int8Output(call), call.threads);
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
          {"int8_pool2d", Pool2d},
          {"int8_global_average_pool2d", GlobalAveragePool2d},
          {"int8_softmax", Softmax, true},
          {"int8_table", Table, true},
          {"int8_quantize", [](Trial& t) { Quantizer(t, quern_run_int8_quantize); }},
          {"int8_dequantize", [](Trial& t) { Quantizer(t, quern_run_int8_dequantize); }}};
}

}  // namespace quern::test
