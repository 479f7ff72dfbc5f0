#include "python/src/nn-arguments.h"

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

}  // namespace

Shape Sides(nb::handle value, const char* name) {
  return Counts(value, name, 2, 1, QUERN_MAX_NN_DIMENSION);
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
  // Enough for ceil(side/stride) outputs, with the odd one at the end.
  Shape padding(4);
  for (size_t i = 0; i < 2; i++) {
    const size_t reach = (kernel_[i] - 1) * dilation_[i] + 1;
    const size_t under_last_window = ((i == 0 ? height : width) + stride_[i] - 1) % stride_[i] + 1;
    const size_t total = reach - std::min(reach, under_last_window);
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

void SetClamp(Recipe& recipe, float& min, float& max, nb::handle clamp) {
  SetBounds(recipe, min, max, clamp,
            [](nb::handle bound, const char* name) { return Number(bound, name); });
}

void SetActivation(Recipe& recipe, quern_activation& field, nb::handle activation) {
#define QUERN_CHOICE(name) {#name, quern_activation_##name},
  recipe.SetChoice(field, activation, "activation", {QUERN_FOR_EACH_ACTIVATION(QUERN_CHOICE)});
#undef QUERN_CHOICE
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

Array Residual(nb::handle residual, const Shape& shape) {
  if (residual.is_none()) {
    return {};
  }
  Array values = Input(residual, "residual", {quern_type_f32});
  if (values.shape() != shape) {
    RefuseValue("residual", "of shape " + Describe(shape), Describe(values.shape()));
  }
  return values;
}

Array InputOfChannels(nb::handle value, Rank rank, size_t channels, quern_type type) {
  Array x = Input(value, "x", {type}, rank);
  if (x.shape(-1) != channels) {
    RefuseValue("x", "of " + std::to_string(channels) + " channels on its last axis",
                Describe(x.shape()));
  }
  return x;
}

Output OutputWithResidual(const Out& out, const Shape& shape, const Array& x,
                          const Array& residual) {
  Output y(out, quern_type_f32, shape, {&x, &residual}, Layout::kContiguous, InPlace::kYes);
  return y.data() == x.data() ? Output(out, quern_type_f32, shape, {&x}) : y;
}

}  // namespace quern::python
