// The int8 layers whose result has their input's shape.
#include "python/src/int8-arguments.h"
#include "quern/int8-quantize.h"
#include "quern/int8-softmax.h"
#include "quern/int8-table.h"

namespace quern::python {
namespace {

std::shared_ptr<quern_int8_quantizer> Quantizer(nb::handle scale, nb::handle zero_point,
                                                nb::handle rounding, const std::string& prefix) {
  quern_int8_quantizer_options options = quern_default_int8_quantizer_options();
  options.quantization = ReadQuantization(prefix, scale, zero_point);
  Recipe unused;
  SetRounding(unused, options.rounding, rounding);
  return Create(quern_create_int8_quantizer, quern_delete_int8_quantizer, &options);
}

Result Quantized(const quern_int8_quantizer* op, const Array& x, nb::handle out, Threads threads) {
  const Output y(out, quern_type_i8, x.shape(), {&x});
  RunOnThreads(threads, quern_run_int8_quantize, op, x.size(), x.data<float>(), y.data<int8_t>());
  return y.Finish();
}

Result Dequantized(const quern_int8_quantizer* op, const Array& x, nb::handle out,
                   Threads threads) {
  const Output y(out, quern_type_f32, x.shape(), {&x});
  RunOnThreads(threads, quern_run_int8_dequantize, op, x.size(), x.data<int8_t>(), y.data<float>());
  return y.Finish();
}

Result Quantize(const ArrayLike& values, const Real& scale, const Integer& zero_point,
                const Word& rounding, const Out& out, Threads threads) {
  const auto op = Quantizer(scale, zero_point, rounding, "");
  return Quantized(op.get(), Input(values, "x", {quern_type_f32}), out, threads);
}

// 'fixed' takes every scale, and dequantising does not round.
Result Dequantize(const ArrayLike& values, const Real& scale, const Integer& zero_point,
                  const Out& out, Threads threads) {
  const auto op = Quantizer(scale, zero_point, nb::str("fixed"), "");
  return Dequantized(op.get(), Input(values, "x", {quern_type_i8}), out, threads);
}

class Int8Table {
 public:
  explicit Int8Table(const ArrayLike& table) {
    quern_int8_table_options options = quern_default_int8_table_options();
    const Array entries = Input(table, "table", {quern_type_i8}, 1);
    if (entries.size() != sizeof options.table) {
      RefuseValue("table", "of shape (256,)", Describe(entries.shape()));
    }
    memcpy(options.table, recipe_.KeepArray("table", entries), sizeof options.table);
    op_ = Create(quern_create_int8_table, quern_delete_int8_table, &options);
  }

  static Int8Table FromFunction(const nb::typed<nb::callable, ArrayLike(Result)>& function,
                                const Real& input_scale, const Integer& input_zero_point,
                                const Real& output_scale, const Integer& output_zero_point) {
    const auto from = Quantizer(input_scale, input_zero_point, nb::str("fixed"), "input_");
    const auto to = Quantizer(output_scale, output_zero_point, nb::str("float"), "output_");
    const Array every = Input(nb::module_::import_("numpy").attr("arange")(-128, 128, 1, "int8"),
                              "x", {quern_type_i8});
    const Array results =
        Floats(function(Dequantized(from.get(), every, nb::none(), {})), "function's result");
    if (results.shape() != every.shape()) {
      RefuseValue("function's result", "of its argument's shape, (256,)",
                  Describe(results.shape()));
    }
    return Int8Table(nb::borrow<ArrayLike>(Quantized(to.get(), results, nb::none(), {})));
  }

  Result Apply(const ArrayLike& values, const Out& out, Threads threads) const {
    const Array x = Input(values, "x", {quern_type_i8});
    const Output y(out, quern_type_i8, x.shape(), {&x}, Layout::kContiguous, InPlace::kYes);
    RunOnThreads(threads, quern_run_int8_table, op_.get(), x.size(), x.data<int8_t>(),
                 y.data<int8_t>());
    return y.Finish();
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  Recipe recipe_;
  std::shared_ptr<quern_int8_table> op_;
};

class Int8Softmax {
 public:
  Int8Softmax(const Real& input_scale, const Integer& input_zero_point, const Real& output_scale,
              const Integer& output_zero_point) {
    quern_int8_softmax_options options = quern_default_int8_softmax_options();
    quern_quantization input = {};
    SetQuantization(recipe_, input, "input", input_scale, input_zero_point);
    SetQuantization(recipe_, options.output, "output", output_scale, output_zero_point);
    options.input_scale = input.scale;
    op_ = Create(quern_create_int8_softmax, quern_delete_int8_softmax, &options);
  }

  Result Apply(const ArrayLike& rows, const Out& out, Threads threads) const {
    const Array x = Input(rows, "x", {quern_type_i8}, AtLeast(1));
    const Output y(out, quern_type_i8, x.shape(), {&x}, Layout::kContiguous, InPlace::kYes);
    RunOnThreads(threads, quern_run_int8_softmax, op_.get(), x.Batch(1), x.shape(-1),
                 x.data<int8_t>(), x.shape(-1), y.data<int8_t>(), x.shape(-1));
    return y.Finish();
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  Recipe recipe_;
  std::shared_ptr<quern_int8_softmax> op_;
};

QUERN_BINDINGS(module) {
  module.def("quantize", Quantize, "x"_a, "scale"_a, "zero_point"_a = 0, nb::kw_only(),
             RoundingArgument(), OutArgument(), ThreadsArgument(),
             "round(x/scale) + zero_point, from float32 to int8.\n\n"
             "It saturates, and NaN gives zero_point. 'float' rounding has XNNPACK's bits, with\n"
             "ties to even, and 'fixed' has TFLM's, with ties away from zero.");
  module.def("dequantize", Dequantize, "x"_a, "scale"_a, "zero_point"_a = 0, nb::kw_only(),
             OutArgument(), ThreadsArgument(), "(x - zero_point)*scale, from int8 to float32.");
  BindOperator<Int8Table>(module, "Int8Table", "Any function of one int8: table[x + 128].")
      .def(nb::init<const ArrayLike&>(), "table"_a, "The int8 outputs for -128 to 127.")
      .def_static("from_function", Int8Table::FromFunction, "function"_a, nb::kw_only(),
                  "input_scale"_a, "input_zero_point"_a, "output_scale"_a, "output_zero_point"_a,
                  "The table of quantize(function(dequantize(x))).\n\n"
                  "The function, such as np.tanh, is called once, with an array of 256 float32.")
      .def("__call__", &Int8Table::Apply, "x"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
           "x is int8, of any shape.");
  const quern_quantization usual = quern_default_int8_softmax_options().output;
  BindOperator<Int8Softmax>(module, "Int8Softmax",
                            "Softmax from int8 to int8, within 1 of the exact result.")
      .def(nb::init<const Real&, const Integer&, const Real&, const Integer&>(), nb::kw_only(),
           "input_scale"_a, "input_zero_point"_a = 0, "output_scale"_a = usual.scale,
           "output_zero_point"_a = usual.zero_point,
           "Multiply input_scale by any beta. input_zero_point has no effect on a softmax.")
      .def("__call__", &Int8Softmax::Apply, "x"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
           "Over the last axis.");
}

}  // namespace
}  // namespace quern::python
