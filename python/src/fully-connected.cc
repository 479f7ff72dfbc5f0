#include "quern/fully-connected.h"

#include "python/src/nn-arguments.h"

namespace quern::python {
namespace {

class FullyConnected {
 public:
  FullyConnected(const ArrayLike& weight, const ArrayLike& bias, const Word& activation,
                 const ArrayLike& activation_parameters, const Clamp& clamp,
                 const Flag& residual_last) {
    const Array weights = Weights(weight, {quern_type_f32, quern_type_f16, quern_type_bf16}, 2);
    weight_type_ = weights.type();
    weight_bytes_ = weights.bytes();
    options_.output_channels = weights.shape(0);
    options_.input_channels = weights.shape(1);
    Epilogue(recipe_, {activation, activation_parameters, clamp, residual_last}, weights.shape(0))
        .Set(options_);
    const auto* biases = recipe_.KeepArray<float>("bias", Bias(bias, weights.shape(0)));
    op_ = Create(quern_create_typed_fully_connected, quern_delete_fully_connected, &options_,
                 weight_type_, weights.data(), biases);
  }

  Result Apply(const ArrayLike& rows, const ArrayLike& residual, const Out& out,
               Threads threads) const {
    const Array x = InputOfChannels(rows, AtLeast(1), options_.input_channels);
    const Shape shape = x.WithTail(1, {options_.output_channels});
    const Array addend = Residual(residual, shape);
    const Output y = OutputWithResidual(out, shape, x, addend);
    RunOnThreads(threads, quern_run_fully_connected, op_.get(), x.Batch(1), x.data<float>(),
                 addend.data<float>(), y.data<float>());
    return y.Finish();
  }

  // The weights are unpacked when they are asked for, so that a layer holds them only once.
  nb::dict Arguments() const {
    const nb::bytes data(static_cast<const void*>(nullptr), weight_bytes_);
    Call(quern_get_fully_connected_weights, op_.get(), const_cast<void*>(data.data()));
    nb::dict arguments = recipe_.Arguments();
    arguments["weight"] = Recipe::StoredArray(
        weight_type_, {options_.output_channels, options_.input_channels}, data);
    return arguments;
  }

 private:
  Recipe recipe_;
  quern_type weight_type_;
  size_t weight_bytes_;
  quern_fully_connected_options options_ = quern_default_fully_connected_options();
  std::shared_ptr<quern_fully_connected> op_;
};

QUERN_BINDINGS(module) {
  BindOperator<FullyConnected>(module, "FullyConnected",
                               "clamp(activation(x @ weight.T + bias + residual)), in float32.")
      .def(nb::init<const ArrayLike&, const ArrayLike&, const Word&, const ArrayLike&, const Clamp&,
                    const Flag&>(),
           "weight"_a, OptionalArgument("bias"), nb::kw_only(), OptionalArgument("activation"),
           OptionalArgument("activation_parameters"), OptionalArgument("clamp"),
           "residual_last"_a = false,
           "The weight is [outputs, inputs], and is packed once.\n\n"
           "It is float32, or float16 or bfloat16, which stay 16-bit. The other arguments are\n"
           "as in Conv2d.")
      .def("__call__", &FullyConnected::Apply, "x"_a, OptionalArgument("residual"), nb::kw_only(),
           OutArgument(), ThreadsArgument(),
           "From [..., inputs] to [..., outputs]. `residual` has the result's shape.");
}

}  // namespace
}  // namespace quern::python
