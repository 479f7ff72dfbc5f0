// What Conv1d and ConvTranspose2d share. Neither picks an algorithm by its input's size.
#ifndef QUERN_PYTHON_SLICED_LAYER_H
#define QUERN_PYTHON_SLICED_LAYER_H

#include <array>
#include <map>

#include "python/src/nn-arguments.h"
#include "quern/conv2d.h"

namespace quern::python {

// A layer whose tensors may be slices of channels. The strides are among its options, so it packs
// its weights once for each set that it meets. The GIL guards its members.
template <typename Op, typename Options, auto kCreate, auto kDelete>
class SlicedLayer {
 public:
  nb::dict Arguments() const { return recipe_.Arguments(); }

 protected:
  using Operator = std::shared_ptr<Op>;

  explicit SlicedLayer(const Options& defaults) : options_(defaults) {}

  // `divided` is the count of channels that the weight gives in full.
  void SetGroups(nb::handle groups, size_t divided, const char* kind) {
    recipe_.SetCount(options_.groups, groups, "groups", 1, QUERN_MAX_NN_DIMENSION);
    if (divided % options_.groups != 0) {
      RefuseValue("groups", "a divisor of the " + std::to_string(divided) + " " + kind,
                  std::to_string(options_.groups));
    }
  }

  // Once the channels are set.
  void SetValues(const Array& weights, nb::handle bias, const EpilogueArguments& epilogue) {
    Epilogue(recipe_, epilogue, options_.output_channels).Set(options_);
    bias_ = recipe_.KeepArray<float>("bias", Bias(bias, options_.output_channels));
    weights_ = recipe_.KeepArray<float>("weight", weights);
  }

  Array ReadInput(nb::handle x, size_t rank) const {
    return InputOfChannels(x, AtLeast(rank), options_.input_channels, quern_type_f32,
                           Layout::kPixels);
  }

  // These may differ from the layer's own in their strides, and in what `variant` tells apart.
  Operator OperatorFor(const Options& options, size_t variant = 0) {
    const Key key = {variant, options.input_pixel_stride, options.residual_pixel_stride,
                     options.output_pixel_stride};
    if (const auto found = operators_.find(key); found != operators_.end()) {
      return found->second;
    }
    Operator made = Create(kCreate, kDelete, &options, weights_, bias_);
    if (operators_.size() >= kMostOperators) {
      operators_.clear();
    }
    return operators_.emplace(key, made).first->second;
  }

  static Options WithStrides(Options options, const Array& x, const Array& residual,
                             const Array& y) {
    SetPixelStrides(options, x, y);
    options.residual_pixel_stride = residual.PixelStride();
    return options;
  }

  Recipe recipe_;
  Options options_;

 private:
  using Key = std::array<size_t, 4>;
  static constexpr size_t kMostOperators = 16;

  // Both are in the recipe.
  const float* weights_ = nullptr;
  const float* bias_ = nullptr;
  std::map<Key, Operator> operators_;
};

}  // namespace quern::python

#endif
