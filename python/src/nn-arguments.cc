#include "python/src/nn-arguments.h"

#include <algorithm>
#include <tuple>

#include "quern/conv2d.h"

namespace quern::python {
namespace {

Shape ReadPadding(nb::handle padding) {
  if (nb::isinstance<nb::str>(padding)) {
    return Choice<Shape>(padding, "padding", {{"same", {}}, {"valid", {0, 0, 0, 0}}});
  }
  const Shape given = CountList(padding, "padding", 0, QUERN_MAX_NN_DIMENSION);
  const size_t count = given.size();
  if (count != 1 && count != 2 && count != 4) {
    RefuseValue("padding", "an int, 2 or 4 of them, 'same' or 'valid'", nb::repr(padding).c_str());
  }
  return {given[0], given[1 % count], given[2 % count], given[3 % count]};
}

// What a name means: ReLU is only a clamp.
struct Activation {
  quern_activation function;
  float min = -INFINITY, max = INFINITY;
};

// An absent array for None.
Array ActivationParameters(nb::handle value, quern_activation activation, size_t channels) {
  const char* name = "activation_parameters";
  Array values = value.is_none() ? Array() : FloatVector(value, name, {});
  const size_t count = values ? values.size() : 0;
  const auto require = [&](bool holds, const std::string& expected) {
    if (!holds) {
      RefuseValue(name, expected, values ? "of shape " + Describe(values.shape()) : "None");
    }
  };
  if (activation == quern_activation_prelu) {
    require(count == 1 || count == channels,
            "one slope or " + std::to_string(channels) + " for 'prelu'");
  } else if (activation == quern_activation_hardsigmoid) {
    require(count <= 2, "a slope, or (slope, offset), for 'hardsigmoid'");
  } else if (activation == quern_activation_leaky_relu) {
    require(count <= 1, "one slope for 'leaky_relu'");
  } else {
    require(count == 0, "None for an activation that has none");
  }
  for (size_t i = 0; i < count; i++) {
    if (const float parameter = values.data<float>()[i]; !std::isfinite(parameter)) {
      RefuseValue(name, "finite", std::to_string(parameter));
    }
  }
  return values;
}

}  // namespace

Shape Sides(nb::handle value, const char* name) {
  return Counts(value, name, 2, 1, QUERN_MAX_NN_DIMENSION);
}

size_t SamePadding(size_t side, size_t kernel, size_t stride, size_t dilation) {
  const size_t reach = (kernel - 1) * dilation + 1;
  const size_t under_last_window = (side + stride - 1) % stride + 1;
  return reach - std::min(reach, under_last_window);
}

Sliding::Sliding(Shape kernel, nb::handle stride, nb::handle padding, nb::handle dilation)
    : kernel_(std::move(kernel)),
      stride_(Sides(stride, "stride")),
      dilation_(Sides(dilation, "dilation")),
      padding_(ReadPadding(padding)) {}

Shape Sliding::PaddingFor(size_t height, size_t width) const {
  if (!padding_.empty()) {
    return padding_;
  }
  // The odd one goes at the end.
  Shape padding(4);
  for (size_t i = 0; i < 2; i++) {
    const size_t total = SamePadding(i == 0 ? height : width, kernel_[i], stride_[i], dilation_[i]);
    padding[i] = total / 2;
    padding[i + 2] = total - total / 2;
  }
  return padding;
}

void Sliding::KeepIn(Recipe& recipe) const {
  recipe.KeepCounts("stride", stride_);
  recipe.KeepCounts("dilation", dilation_);
  if (padding_.empty()) {
    recipe.Keep("padding", "same");
  } else {
    recipe.KeepCounts("padding", padding_);
  }
}

Epilogue::Epilogue(Recipe& recipe, const EpilogueArguments& arguments, size_t channels) {
  Activation named = {quern_activation_none};
#define QUERN_CHOICE(name) {#name, {quern_activation_##name}},
  recipe.SetChoice(named, arguments.activation, "activation",
                   {{"relu", {quern_activation_none, 0}},
                    {"relu6", {quern_activation_none, 0, 6}},
                    QUERN_FOR_EACH_ACTIVATION(QUERN_CHOICE)});
#undef QUERN_CHOICE
  activation = named.function;
  SetBounds(recipe, min, max, arguments.clamp,
            [](nb::handle bound, const char* name) { return Number(bound, name); });
  // One clamp does the work of both.
  std::tie(min, max) = std::pair(std::clamp(named.min, min, max), std::clamp(named.max, min, max));
  const Array values = ActivationParameters(arguments.parameters, activation, channels);
  parameters = recipe.KeepArray<float>("activation_parameters", values);
  parameter_count = values ? values.size() : 0;
  recipe.SetFlag(residual_last, arguments.residual_last, "residual_last");
}

Array Weights(nb::handle weight, Types types, size_t rank) {
  Array weights = Input(weight, "weight", types, rank);
  if (weights.size() == 0) {
    RefuseValue("weight", "of a shape with no 0", Describe(weights.shape()));
  }
  return weights;
}

Array Bias(nb::handle bias, size_t outputs, quern_type type) {
  if (bias.is_none()) {
    return {};
  }
  Array values = type == quern_type_i32 ? IntegerVector(bias, "bias") : FloatVector(bias, "bias");
  if (values.size() != outputs) {
    RefuseValue("bias", "of shape " + Describe(Shape{outputs}), Describe(values.shape()));
  }
  return values;
}

Array Residual(nb::handle residual, const Shape& shape, Layout layout) {
  if (residual.is_none()) {
    return {};
  }
  Array values = Input(residual, "residual", {quern_type_f32}, {}, layout);
  if (values.shape() != shape) {
    RefuseValue("residual", "of shape " + Describe(shape), Describe(values.shape()));
  }
  return values;
}

Array InputOfChannels(nb::handle value, Rank rank, size_t channels, quern_type type,
                      Layout layout) {
  Array x = Input(value, "x", {type}, rank, layout);
  if (x.shape(-1) != channels) {
    RefuseValue("x", "of " + std::to_string(channels) + " channels on its last axis",
                Describe(x.shape()));
  }
  return x;
}

Output OutputWithResidual(const Out& out, const Shape& shape, const Array& x, const Array& residual,
                          Layout layout) {
  Output y(out, quern_type_f32, shape, {&x, &residual}, layout, InPlace::kYes);
  return y.data() == x.data() ? Output(out, quern_type_f32, shape, {&x}) : y;
}

}  // namespace quern::python
