// Arguments that the layers of a network share.
#ifndef QUERN_PYTHON_NN_ARGUMENTS_H
#define QUERN_PYTHON_NN_ARGUMENTS_H

#include <cmath>

#include "python/src/support/binding.h"
#include "python/src/support/recipe.h"
#include "quern/activation.h"

namespace quern::python {

QUERN_HINTED_OBJECT(Padding, "quern.typing.Integers | str");
QUERN_HINTED_OBJECT(Clamp, "quern.typing.Clamp");

// One size for both axes, or (height, width).
Shape Sides(nb::handle value, const char* name);

// The padding of both ends together that gives ceil(side/stride) outputs.
size_t SamePadding(size_t side, size_t kernel, size_t stride, size_t dilation);

// How a convolution's or a pooling's kernel slides over an image.
class Sliding {
 public:
  Sliding(Shape kernel, nb::handle stride, nb::handle padding, nb::handle dilation);

  bool IsSame() const { return padding_.empty(); }
  // (top, left, bottom, right), which for 'same' depends on the image.
  Shape PaddingFor(size_t height, size_t width) const;

  template <typename Options>
  void Set(Options& options, const Shape& padding) const {
    options.kernel_height = kernel_[0];
    options.kernel_width = kernel_[1];
    options.stride_height = stride_[0];
    options.stride_width = stride_[1];
    options.dilation_height = dilation_[0];
    options.dilation_width = dilation_[1];
    options.padding_top = padding[0];
    options.padding_left = padding[1];
    options.padding_bottom = padding[2];
    options.padding_right = padding[3];
  }

  template <typename Function, typename Op>
  static Shape OutputShape(Function get_output_size, const Op* op, const Array& x,
                           size_t channels) {
    size_t height = 0;
    const size_t width = Ask(get_output_size, op, x.shape(-3), x.shape(-2), &height);
    return x.WithTail(3, {height, width, channels});
  }

  void KeepIn(Recipe& recipe) const;

 private:
  Shape kernel_, stride_, dilation_;
  // Empty for 'same'.
  Shape padding_;
};

// Sets `clamp`, whose bounds read(bound, name) turns into numbers. None changes nothing.
template <typename T, typename Read>
void SetBounds(Recipe& recipe, T& min, T& max, nb::handle clamp, Read read) {
  if (clamp.is_none()) {
    return;
  }
  const std::vector<nb::object> bounds = Items(clamp, "clamp");
  if (bounds.size() != 2) {
    RefuseType("clamp", "(min, max), where None is no bound", nb::repr(clamp).c_str());
  }
  min = bounds[0].is_none() ? min : static_cast<T>(read(bounds[0], "clamp's min"));
  max = bounds[1].is_none() ? max : static_cast<T>(read(bounds[1], "clamp's max"));
  if (!(min <= max)) {
    RefuseValue("clamp", "(min, max) with min at most max", nb::repr(clamp).c_str());
  }
  recipe.Keep("clamp", nb::make_tuple(min, max));
}

// The four arguments that say what an f32 layer does to its sums.
struct EpilogueArguments {
  nb::handle activation, parameters, clamp, residual_last;
};

// `parameters` lasts as long as the recipe.
struct Epilogue {
  Epilogue(Recipe& recipe, const EpilogueArguments& arguments, size_t channels);

  template <typename Options>
  void Set(Options& options) const {
    options.activation = activation;
    options.activation_parameters = parameters;
    options.activation_parameter_count = parameter_count;
    options.output_min = min;
    options.output_max = max;
    options.residual_last = residual_last;
  }

  quern_activation activation = quern_activation_none;
  const float* parameters = nullptr;
  size_t parameter_count = 0;
  float min = -INFINITY, max = INFINITY;
  bool residual_last = false;
};

Array Weights(nb::handle weight, Types types, size_t rank);
// These two give an absent array for None. A bias is f32 or i32.
Array Bias(nb::handle bias, size_t outputs, quern_type type = quern_type_f32);
Array Residual(nb::handle residual, const Shape& shape, Layout layout = Layout::kContiguous);

Array InputOfChannels(nb::handle value, Rank rank, size_t channels,
                      quern_type type = quern_type_f32, Layout layout = Layout::kContiguous);

// The output may be the residual itself, unless that is also the input.
Output OutputWithResidual(const Out& out, const Shape& shape, const Array& x, const Array& residual,
                          Layout layout = Layout::kContiguous);

// From arrays of Layout::kPixels. False if both are dense.
template <typename Options>
bool SetPixelStrides(Options& options, const Array& x, const Array& y) {
  options.input_pixel_stride = x.PixelStride();
  options.output_pixel_stride = y.PixelStride();
  return options.input_pixel_stride != 0 || options.output_pixel_stride != 0;
}

// For the operators that take threads and no workspace.
template <typename Function, typename... Arguments>
void RunOnThreads(Threads threads, Function run, Arguments... arguments) {
  const Resources resources(threads, 0);
  Call(run, arguments..., resources.threads());
}

}  // namespace quern::python

#endif
