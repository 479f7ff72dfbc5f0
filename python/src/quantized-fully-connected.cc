#include "quern/quantized-fully-connected.h"

#include <algorithm>

#include "python/src/nn-arguments.h"
#include "quern/int8.h"

namespace quern::python {
namespace {

// Quantised weights as the C library takes them: the caller's own, or made here from floats.
class Blocks {
 public:
  Blocks(nb::handle weight, nb::handle scale, quern_weight_format format, const std::string& name)
      : format_(format), name_("'" + name + "'") {
    Check(quern_get_weight_block(format, &block_depth_, &block_size_));
    given_ = Weights(weight, {quern_type_f32, quern_type_f16, quern_type_bf16, TypeOf(format)}, 2);
    const bool has_scales = given_.type() == quern_type_i8;
    if (has_scales == scale.is_none()) {
      RefuseType("weight_scale", "given for int8 weights, and for no others",
                 nb::repr(scale).c_str());
    }
    if (given_.type() == TypeOf(format)) {
      Count(block_size_, "bytes");
      if (has_scales) {
        ReadScales(scale);
      }
    } else {
      Count(block_depth_, "weights");
      Quantize(Floats(weight, "weight"));
    }
  }

  static quern_type TypeOf(quern_weight_format format) {
    return format == quern_weight_format_int8 ? quern_type_i8 : quern_type_u8;
  }

  size_t outputs() const { return given_.shape(0); }
  size_t inputs() const { return count_ * block_depth_; }
  size_t row_size() const { return count_ * block_size_; }
  const void* data() const { return made_.empty() ? given_.data() : made_.data(); }
  const float* scales() const { return scales_.data(); }

 private:
  void Count(size_t block, const char* what) {
    count_ = given_.shape(1) / block;
    if (given_.shape(1) % block != 0) {
      RefuseValue("a row of weights",
                  "whole blocks of " + std::to_string(block) + " " + what + " for " + name_,
                  std::to_string(given_.shape(1)));
    }
    if (format_ == quern_weight_format_int8 && count_ > QUERN_MAX_INT8_DEPTH) {
      RefuseValue("a row of weights",
                  "at most " + std::to_string(QUERN_MAX_INT8_DEPTH) + " long for " + name_,
                  std::to_string(count_));
    }
  }

  void ReadScales(nb::handle scale) {
    const Array values = FloatVector(scale, "weight_scale", {});
    if (values.size() != 1 && values.size() != outputs()) {
      RefuseValue("weight_scale", "one value or " + std::to_string(outputs()),
                  Describe(values.shape()));
    }
    for (size_t c = 0; c < outputs(); c++) {
      scales_.push_back(values.data<float>()[c % values.size()]);
      InRange(scales_.back(), "weight_scale", kPositive);
    }
  }

  void Quantize(const Array& floats) {
    if (format_ == quern_weight_format_q4_k || format_ == quern_weight_format_q6_k) {
      RefuseValue("format", "'int8', 'q8_0' or 'q4_0' for weights that are floats", name_);
    }
    made_.resize(outputs() * row_size());
    scales_.resize(outputs());
    Explained(
        [&] {
          Call(quern_quantize_weights, format_, outputs(), inputs(), floats.data<float>(),
               made_.data(), scales_.data());
        },
        [&](quern_status) { return "a weight is not finite, or is too large for " + name_; });
  }

  quern_weight_format format_;
  std::string name_;
  // `count_` is the blocks in a row.
  size_t block_depth_ = 0, block_size_ = 0, count_ = 0;
  Array given_;
  std::vector<uint8_t> made_;
  std::vector<float> scales_;
};

class QuantizedFullyConnected {
 public:
  QuantizedFullyConnected(const ArrayLike& weight, const ArrayLike& bias, const Word& format,
                          const ArrayLike& weight_scale, const Word& activation,
                          const ArrayLike& activation_parameters, const Clamp& clamp,
                          const Flag& residual_last) {
    const std::string name = LowerCase(format, "format");
    recipe_.SetChoice(options_.format, format, "format",
                      {{"int8", quern_weight_format_int8},
                       {"q8_0", quern_weight_format_q8_0},
                       {"q4_0", quern_weight_format_q4_0},
                       {"q4_k", quern_weight_format_q4_k},
                       {"q6_k", quern_weight_format_q6_k}});
    const Blocks blocks(weight, weight_scale, options_.format, name);
    Epilogue(recipe_, {activation, activation_parameters, clamp, residual_last}, blocks.outputs())
        .Set(options_);
    options_.output_channels = blocks.outputs();
    options_.input_channels = blocks.inputs();
    row_size_ = blocks.row_size();
    const auto* biases = recipe_.KeepArray<float>("bias", Bias(bias, blocks.outputs()));
    op_ = Explained(
        [&] {
          return Create(quern_create_quantized_fully_connected,
                        quern_delete_quantized_fully_connected, &options_, blocks.data(),
                        blocks.scales(), biases);
        },
        [&](quern_status status) {
          return status == quern_status_invalid_scale
                     ? "a block's scale is not finite. Are these blocks '" + name + "'?"
                     : "";
        });
  }

  static QuantizedFullyConnected FromBlocks(const ArrayLike& blocks, const Word& format,
                                            const ArrayLike& bias, const ArrayLike& weight_scale,
                                            const Word& activation,
                                            const ArrayLike& activation_parameters,
                                            const Clamp& clamp, const Flag& residual_last) {
    const bool is_int8 = LowerCase(format, "format") == "int8";
    Input(blocks, "blocks", {is_int8 ? quern_type_i8 : quern_type_u8}, 2, Layout::kStrided);
    return {blocks, bias,         format, weight_scale, activation, activation_parameters,
            clamp,  residual_last};
  }

  Result Apply(const ArrayLike& rows, const ArrayLike& residual, const Out& out,
               Threads threads) const {
    const Array x = InputOfChannels(rows, AtLeast(1), options_.input_channels);
    const Shape shape = x.WithTail(1, {options_.output_channels});
    const Array addend = Residual(residual, shape);
    const Output y = OutputWithResidual(out, shape, x, addend);
    const size_t workspace_size = Ask(quern_get_quantized_fully_connected_workspace_size, op_.get(),
                                      x.Batch(1), threads.count);
    Run(threads, workspace_size, quern_run_quantized_fully_connected, op_.get(), x.Batch(1),
        x.data<float>(), addend.data<float>(), y.data<float>());
    return y.Finish();
  }

  // The weights are unpacked when they are asked for, so that a layer holds them only once.
  nb::dict Arguments() const {
    const size_t outputs = options_.output_channels;
    const nb::bytes blocks(static_cast<const void*>(nullptr), outputs * row_size_);
    std::vector<float> scales(outputs);
    Call(quern_get_quantized_fully_connected_weights, op_.get(), const_cast<void*>(blocks.data()),
         scales.data());
    nb::dict arguments = recipe_.Arguments();
    arguments["weight"] =
        Recipe::StoredArray(Blocks::TypeOf(options_.format), {outputs, row_size_}, blocks);
    if (options_.format == quern_weight_format_int8) {
      arguments["weight_scale"] = Recipe::StoredArray(
          quern_type_f32, {outputs}, nb::bytes(scales.data(), outputs * sizeof(float)));
    }
    return arguments;
  }

 private:
  Recipe recipe_;
  size_t row_size_;
  quern_quantized_fully_connected_options options_ =
      quern_default_quantized_fully_connected_options();
  std::shared_ptr<quern_quantized_fully_connected> op_;
};

QUERN_BINDINGS(module) {
  BindOperator<QuantizedFullyConnected>(
      module, "QuantizedFullyConnected",
      "FullyConnected over quantised weights. x is float32, and is quantised to 8 bits on the fly.")
      .def(nb::init<const ArrayLike&, const ArrayLike&, const Word&, const ArrayLike&, const Word&,
                    const ArrayLike&, const Clamp&, const Flag&>(),
           "weight"_a, OptionalArgument("bias"), "format"_a = "int8", nb::kw_only(),
           OptionalArgument("weight_scale"), OptionalArgument("activation"),
           OptionalArgument("activation_parameters"), OptionalArgument("clamp"),
           "residual_last"_a = false,
           "Quantises a weight of [outputs, inputs] to 'int8', 'q8_0' or 'q4_0'.\n\n"
           "It is float32, float16 or bfloat16. One that is quantised already is taken as\n"
           "from_blocks takes it. The last four arguments are as in Conv2d.")
      .def_static("from_blocks", &QuantizedFullyConnected::FromBlocks, "blocks"_a, "format"_a,
                  OptionalArgument("bias"), nb::kw_only(), OptionalArgument("weight_scale"),
                  OptionalArgument("activation"), OptionalArgument("activation_parameters"),
                  OptionalArgument("clamp"), "residual_last"_a = false,
                  "From uint8 [outputs, bytes in a row], as a GGUF file holds it.\n\n"
                  "The format is 'q8_0', 'q4_0', 'q4_k' or 'q6_k'. With 'int8', the blocks are\n"
                  "int8 [outputs, inputs], and `weight_scale` is one value or one for each output.")
      .def("__call__", &QuantizedFullyConnected::Apply, "x"_a, OptionalArgument("residual"),
           nb::kw_only(), OutArgument(), ThreadsArgument(),
           "From [..., inputs] to [..., outputs]. `residual` has the result's shape.");
}

}  // namespace
}  // namespace quern::python
