#include "quern/lstm.h"

#include "python/src/nn-arguments.h"

namespace quern::python {
namespace {

class LstmCell {
 public:
  LstmCell(const ArrayLike& input_weight, const ArrayLike& recurrent_weight, const ArrayLike& bias,
           const ArrayLike& peepholes, const Word& gate_order) {
    const Array from_input = Input(input_weight, "input_weight", {quern_type_f32}, 2);
    const Array from_hidden = Input(recurrent_weight, "recurrent_weight", {quern_type_f32}, 2);
    const size_t hidden = from_hidden.shape(1);
    if (hidden == 0 || from_hidden.shape(0) != 4 * hidden) {
      RefuseValue("recurrent_weight", "of shape (4 * hidden, hidden)",
                  Describe(from_hidden.shape()));
    }
    if (from_input.shape(0) != 4 * hidden || from_input.size() == 0) {
      RefuseValue("input_weight", "of shape (" + std::to_string(4 * hidden) + ", inputs)",
                  Describe(from_input.shape()));
    }
    const Array peeps = peepholes.is_none() ? Array() : FloatVector(peepholes, "peepholes");
    if (peeps && peeps.size() != 3 * hidden) {
      RefuseValue("peepholes", "of shape " + Describe(Shape{3 * hidden}), Describe(peeps.shape()));
    }
    options_.input_channels = from_input.shape(1);
    options_.hidden_channels = hidden;
    recipe_.SetChoice(options_.gate_order, gate_order, "gate_order",
                      {{"ifgo", quern_gate_order_ifgo}, {"iofg", quern_gate_order_iofg}});
    op_ = Create(quern_create_lstm_cell, quern_delete_lstm_cell, &options_,
                 recipe_.KeepArray<float>("input_weight", from_input),
                 recipe_.KeepArray<float>("recurrent_weight", from_hidden),
                 recipe_.KeepArray<float>("bias", Bias(bias, 4 * hidden)),
                 recipe_.KeepArray<float>("peepholes", peeps));
  }

  Result Apply(const ArrayLike& rows, const ArrayLike& state, const Out& out,
               Threads threads) const {
    const Array x = InputOfChannels(rows, AtLeast(1), options_.input_channels);
    Shape shape = x.WithTail(1, {options_.hidden_channels});
    const size_t size = Product(shape);
    shape.insert(shape.begin(), 2);
    const Array given = state.is_none() ? Array() : Input(state, "state", {quern_type_f32});
    if (given && given.shape() != shape) {
      RefuseValue("state", "(hidden, cell), together of shape " + Describe(shape),
                  Describe(given.shape()));
    }
    const Output y = OutputWithResidual(out, shape, x, given);
    const std::vector<float> zeros(given ? 0 : 2 * size);
    const float* before = given ? given.data<float>() : zeros.data();
    Run(threads, Ask(quern_get_lstm_cell_workspace_size, op_.get(), x.Batch(1), threads.count),
        quern_run_lstm_cell, op_.get(), x.Batch(1), x.data<float>(), before, before + size,
        y.data<float>(), y.data<float>() + size);
    return y.Finish();
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  Recipe recipe_;
  quern_lstm_cell_options options_ = quern_default_lstm_cell_options();
  std::shared_ptr<quern_lstm_cell> op_;
};

QUERN_BINDINGS(module) {
  BindOperator<LstmCell>(module, "LstmCell", "One step of an LSTM, in float32.")
      .def(nb::init<const ArrayLike&, const ArrayLike&, const ArrayLike&, const ArrayLike&,
                    const Word&>(),
           "input_weight"_a, "recurrent_weight"_a, OptionalArgument("bias"), nb::kw_only(),
           OptionalArgument("peepholes"), "gate_order"_a = "ifgo",
           "The weights are [4 * hidden, inputs] and [4 * hidden, hidden], and are packed once.\n\n"
           "They are PyTorch's weight_ih and weight_hh, and `bias` is the sum of its two. ONNX's\n"
           "order of the gates is 'iofg'. `peepholes` is [3 * hidden], in that order without g.")
      .def(
          "__call__", &LstmCell::Apply, "x"_a, OptionalArgument("state"), nb::kw_only(),
          OutArgument(), ThreadsArgument(),
          "From [..., inputs] to the next state, [2, ..., hidden], which unpacks as (hidden, "
          "cell).\n\n"
          "`state` is the last such result, a pair of arrays, or None for zeros. It may be `out`.");
}

}  // namespace
}  // namespace quern::python
