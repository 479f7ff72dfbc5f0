// What the convolutions of every element type share: their geometry, and when they are packed.
#ifndef QUERN_PYTHON_CONVOLUTION_H
#define QUERN_PYTHON_CONVOLUTION_H

#include <array>
#include <map>

#include "python/src/nn-arguments.h"
#include "quern/conv2d.h"

namespace quern::python {

// The GIL guards its members. It has no lock that a fork could leave held: threads that make the
// first call together each pack the weights, and all go on with the first to finish.
template <typename Op, typename Options, auto kGetOutputSize>
class Convolution {
 public:
  nb::dict Arguments() const { return recipe_.Arguments(); }

 protected:
  using Operator = std::shared_ptr<Op>;
  // Of the input, the residual and the output, or 0 where one is dense.
  using PixelStrides = std::array<size_t, 3>;

  // One call, before its output is checked.
  struct Plan {
    Shape padding;
    PixelStrides strides{};
    Shape output_shape;
  };

  Convolution(const Options& defaults, const Array& weights, nb::handle stride, nb::handle padding,
              nb::handle dilation, nb::handle groups)
      : options_(defaults),
        sliding_({weights.shape(2), weights.shape(3)}, stride, padding, dilation) {
    sliding_.KeepIn(recipe_);
    recipe_.SetCount(options_.groups, groups, "groups", 1, QUERN_MAX_NN_DIMENSION);
    if (weights.shape(0) % options_.groups != 0) {
      RefuseValue("groups", "a divisor of the " + std::to_string(weights.shape(0)) + " outputs",
                  std::to_string(options_.groups));
    }
    options_.output_channels = weights.shape(0);
    options_.input_channels = weights.shape(1) * options_.groups;
  }
  ~Convolution() = default;

  // Calls the C library's create.
  virtual Operator CreateWith(const Options& options) const = 0;

  // For the types that take them.
  virtual void SetPixelStrides(Options& /*options*/, const PixelStrides& /*strides*/) const {}

  // Ends a constructor. It raises what create would, and packs the weights if the size is known.
  template <typename Explain>
  void Prepare(const Integers& expected_shape, Explain explain) {
    Explained([&] { return Probe(sliding_.PaddingFor(1, 1)); }, explain);
    if (!expected_shape.is_none()) {
      const Shape size = ExpectedSize(expected_shape);
      Pack({sliding_.PaddingFor(size[1], size[2]), {}}, size);
    }
  }

  // For an input of this shape, which ends in (height, width, channels).
  Plan PlanFor(Shape shape) const {
    size_t *height = &shape.end()[-3], *width = height + 1;
    const Shape padding = sliding_.PaddingFor(*height, *width);
    const auto found = operators_.lower_bound({padding, {}});
    const bool is_packed = found != operators_.end() && found->first.first == padding;
    const Operator op = is_packed ? found->second : Probe(padding);
    *width = Ask(kGetOutputSize, op.get(), *height, *width, height);
    shape.back() = options_.output_channels;
    return {padding, {}, std::move(shape)};
  }

  // `size` is (batch, height, width), none of which is 0.
  Operator OperatorFor(const Plan& plan, const Shape& size) {
    const Key key = {plan.padding, plan.strides};
    const auto found = operators_.find(key);
    return found != operators_.end() ? found->second : Pack(key, size);
  }

  // Calls run(op, batch, height, width, buffers..., workspace, its size, threads).
  template <typename Query, typename Function, typename... Buffers>
  void RunOn(const Array& x, const Plan& plan, Threads threads, Query get_workspace_size,
             Function run, Buffers... buffers) {
    const size_t batch = x.Batch(3);
    const size_t height = x.shape(-3);
    const size_t width = x.shape(-2);
    if (batch == 0) {
      return;
    }
    const Shape size = {batch, height, width};
    const Operator op =
        x.size() == 0 ? Make({plan.padding, plan.strides}, size) : OperatorFor(plan, size);
    Run(threads, Ask(get_workspace_size, op.get(), batch, height, width, threads.count), run,
        op.get(), batch, height, width, buffers...);
  }

  // One that is packed, or null.
  const Op* AnyOperator() const {
    return operators_.empty() ? nullptr : operators_.begin()->second.get();
  }

  Recipe recipe_;
  Options options_;

 private:
  // The padding and the strides.
  using Key = std::pair<Shape, PixelStrides>;
  static constexpr size_t kMostOperators = 16;

  // (batch, height, width).
  Shape ExpectedSize(const Integers& expected_shape) const {
    Shape sides = CountList(expected_shape, "expected_shape", 1, QUERN_MAX_NN_DIMENSION);
    if (sides.size() > 2 && sides.back() == options_.input_channels) {
      sides.pop_back();
    } else if (sides.size() != 2) {
      RefuseValue("expected_shape",
                  "(height, width) or (..., height, width, " +
                      std::to_string(options_.input_channels) + ")",
                  nb::repr(expected_shape).c_str());
    }
    size_t batch = 1;
    for (size_t i = 0; i + 2 < sides.size(); i++) {
      batch = std::min<uint64_t>(uint64_t{batch} * sides[i], QUERN_MAX_NN_DIMENSION);
    }
    return {batch, sides.end()[-2], sides.back()};
  }

  // An operator of one channel: it refuses what the whole would, and gives the same sizes.
  Operator Probe(const Shape& padding) const {
    Options options = options_;
    sliding_.Set(options, padding);
    options.input_channels = options.output_channels = options.groups = 1;
    return CreateWith(options);
  }

  Operator Make(const Key& key, const Shape& size) const {
    Options options = options_;
    sliding_.Set(options, key.first);
    SetPixelStrides(options, key.second);
    options.expected_batch = size[0];
    options.expected_height = size[1];
    options.expected_width = size[2];
    return CreateWith(options);
  }

  // Makes the operator that later calls with this key use. All pick as the first did, a copy's too.
  Operator Pack(const Key& key, const Shape& size) {
    const Operator made = Make(key, operators_.empty() ? size : Shape(first_size_));
    if (operators_.size() == kMostOperators) {
      operators_.erase(std::prev(operators_.end()));
    }
    if (operators_.empty()) {
      first_size_ = size;
      recipe_.KeepCounts("expected_shape", {std::min<size_t>(size[0], QUERN_MAX_NN_DIMENSION),
                                            size[1], size[2], options_.input_channels});
    }
    return operators_.emplace(key, made).first->second;
  }

  Sliding sliding_;
  // Most layers have one. 'same' with a stride may have more, and so may slices of channels.
  std::map<Key, Operator> operators_;
  Shape first_size_;
};

}  // namespace quern::python

#endif
