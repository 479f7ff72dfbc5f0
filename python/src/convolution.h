// What the convolutions of every element type share: their geometry, and when they are packed.
#ifndef QUERN_PYTHON_CONVOLUTION_H
#define QUERN_PYTHON_CONVOLUTION_H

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

  // One call, before its output is checked.
  struct Plan {
    Shape padding;
    // Null until weights are packed for this padding.
    Operator op;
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

  // Ends a constructor. It raises what create would, and packs the weights if the size is known.
  template <typename Explain>
  void Prepare(const Integers& expected_shape, Explain explain) {
    Explained([&] { return Probe(sliding_.PaddingFor(1, 1)); }, explain);
    if (!expected_shape.is_none()) {
      const Shape size = ExpectedSize(expected_shape);
      Pack(sliding_.PaddingFor(size[1], size[2]), size);
    }
  }

  Plan PlanFor(const Array& x) const {
    Plan plan;
    plan.padding = sliding_.PaddingFor(x.shape(-3), x.shape(-2));
    const auto found = operators_.find(plan.padding);
    plan.op = found != operators_.end() ? found->second : nullptr;
    plan.output_shape =
        Sliding::OutputShape(kGetOutputSize, (plan.op ? plan.op : Probe(plan.padding)).get(), x,
                             options_.output_channels);
    return plan;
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
    Operator op = plan.op;
    if (!op) {
      const Shape size = {batch, height, width};
      op = x.size() == 0 ? Make(plan.padding, size) : Pack(plan.padding, size);
    }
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

  Operator Make(const Shape& padding, const Shape& size) const {
    Options options = options_;
    sliding_.Set(options, padding);
    options.expected_batch = size[0];
    options.expected_height = size[1];
    options.expected_width = size[2];
    return CreateWith(options);
  }

  // Makes the operator that all later calls with this padding use. A copy picks as the first did.
  Operator Pack(const Shape& padding, const Shape& size) {
    const Operator made = Make(padding, size);
    if (operators_.empty()) {
      recipe_.KeepCounts("expected_shape", {std::min<size_t>(size[0], QUERN_MAX_NN_DIMENSION),
                                            size[1], size[2], options_.input_channels});
    }
    return operators_.emplace(padding, made).first->second;
  }

  Sliding sliding_;
  // By padding. Only 'same' with a stride has more than one.
  std::map<Shape, Operator> operators_;
};

}  // namespace quern::python

#endif
