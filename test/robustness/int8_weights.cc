#include <algorithm>

#include "test/robustness/layers.h"
#include "test/robustness/operators.h"
#include "test/robustness/rules.h"

namespace quern::test {
namespace {

// What create takes beside the options.
struct Weights {
  const int8_t* values;
  float* scales;
  const int32_t* bias = nullptr;

  Weights(Trial& t, size_t count, size_t outputs) : values(DrawValues<int8_t>(t, count)) {
    const size_t size = Product({outputs, sizeof(float)});
    scales = static_cast<float*>(t.Input(size, quern_type_f32));
    if (outputs != 0 && size <= QUERN_MAX_BUFFER_SIZE) {
      std::fill_n(scales, outputs, 0.002f);
      scales[t.Plain(0, outputs - 1)] = t.Real(0.0001f, 2);
    }
    if (t.Flag()) {
      bias = static_cast<const int32_t*>(t.Input(size, quern_type_i32));
    }
  }
};

void Conv2d(Trial& t) {
  quern_int8_conv2d_options options = quern_default_int8_conv2d_options();
  DrawChannels(t, options);
  DrawWindow(t, options, t.Flag());
  options.input = DrawQuantization(t);
  DrawInt8Output(t, options);
  DrawExpectedSize(t, options);
  const size_t weight_count = WeightCount(options);
  const Weights w(t, weight_count, options.output_channels);
  const auto op = t.Make(quern_delete_int8_conv2d, quern_create_int8_conv2d, &options, w.values,
                         w.scales, w.bias);

  const Images<int8_t> x(t, options.input_channels);
  const size_t pixels = x.OutputPixels(quern_get_int8_conv2d_output_size, op.get());
  t.Costs(Product({pixels, weight_count}));
  t.Run(
      Product({pixels, options.output_channels}),
      Trial::Workspace(quern_get_int8_conv2d_workspace_size, op.get(), x.batch, x.height, x.width),
      [&](const Call& call) {
        return quern_run_int8_conv2d(op.get(), x.batch, x.height, x.width, x.data,
                                     static_cast<int8_t*>(call.output), call.workspace,
                                     call.workspace_size, call.threads);
      });
}

void FullyConnected(Trial& t) {
  quern_int8_fully_connected_options options = quern_default_int8_fully_connected_options();
  options.input_channels = t.Size(1, 200);
  options.output_channels = t.Size(1, 140);
  options.input = DrawQuantization(t);
  DrawInt8Output(t, options);
  const size_t weight_count = Product({options.input_channels, options.output_channels});
  const Weights w(t, weight_count, options.output_channels);
  const auto op = t.Make(quern_delete_int8_fully_connected, quern_create_int8_fully_connected,
                         &options, w.values, w.scales, w.bias);
  std::vector<int8_t> copy(weight_count);
  Require(quern_get_int8_fully_connected_weights(op.get(), copy.data()) == quern_status_success &&
              std::equal(copy.begin(), copy.end(), w.values),
          "a layer gives back the weights that it was given");

  const size_t batch = t.Size(0, 20);
  const auto* input = DrawValues<int8_t>(t, Product({batch, options.input_channels}));
  t.Costs(Product({batch, weight_count}));
  t.Run(Product({batch, options.output_channels}),
        Trial::Workspace(quern_get_int8_fully_connected_workspace_size, op.get(), batch),
        [&](const Call& call) {
          return quern_run_int8_fully_connected(op.get(), batch, input,
                                                static_cast<int8_t*>(call.output), call.workspace,
                                                call.workspace_size, call.threads);
        });
}

}  // namespace

std::vector<NamedOperator> Int8WeightOperators() {
  return {{"int8_conv2d", Conv2d}, {"int8_fully_connected", FullyConnected}};
}

}  // namespace quern::test
