#include "quern/conv2d-chain.h"

#include "src/init/dispatch.h"
#include "test/support/every-isa.h"
#include "test/testers/conv2d.h"

namespace quern::test {
namespace {

QUERN_EVERY_ISA_SUITE(Conv2dChainTest);
QUERN_EVERY_ISA_SUITE(Conv2dChainLargeTest);

// Its reference is its layers, run one by one.
class Chain {
 public:
  Chain(Random& random, size_t batch, size_t height, size_t width, size_t channels)
      : random_(random),
        batch_(batch),
        height_(height),
        width_(width),
        rows_(height),
        columns_(width),
        channels_(channels),
        input_stride_(channels + random.Between(0, 1)) {
    input_ = values_ =
        Spread(random.Floats(batch * height * width * channels), channels, input_stride_);
  }

  size_t channels() const { return channels_; }

  // The last layer has a residual, and strides of its own.
  void Add(size_t outputs, size_t groups, size_t kernel, size_t stride, bool is_last,
           quern_conv2d_algorithm algorithm = quern_conv2d_algorithm_direct) {
    quern_conv2d_options o = quern_default_conv2d_options();
    o.input_channels = channels_;
    o.output_channels = channels_ = outputs;
    o.groups = groups;
    o.algorithm = algorithm;
    o.kernel_height = o.kernel_width = kernel;
    o.stride_height = stride;
    o.dilation_height = algorithm == quern_conv2d_algorithm_direct ? random_.Between(1, 2) : 1;
    const size_t reach = (kernel - 1) * o.dilation_height;
    o.padding_top = random_.Between(0, reach);
    o.padding_bottom = random_.Between(rows_ > reach ? 0 : reach, reach);
    o.padding_left = o.padding_right = kernel / 2;
    DrawActivation(random_, o);
    o.input_pixel_stride = layers_.empty() ? input_stride_ : 0;
    o.output_pixel_stride = is_last ? outputs + 1 : 0;
    const size_t depth = o.input_channels / groups * kernel * kernel;
    layers_.push_back(
        CreateConv2d(o, random_.Floats(outputs * depth).data(), random_.Floats(outputs).data()));
    const quern_conv2d* layer = layers_.back().get();
    const size_t height = rows_, width = columns_;
    ASSERT_EQ(quern_get_conv2d_output_size(layer, height, width, &rows_, &columns_),
              quern_status_success);
    const size_t count = batch_ * rows_ * columns_ * outputs;
    residual_ = random_.Floats(is_last ? count : 0);
    std::vector<float> output = Spread(std::vector<float>(count), outputs, o.output_pixel_stride);
    size_t size = 0;
    quern_get_conv2d_workspace_size(layer, batch_, height, width, 1, &size);
    std::vector<char> workspace(size);
    ASSERT_EQ(quern_run_conv2d(layer, batch_, height, width, values_.data(),
                               is_last ? residual_.data() : nullptr, output.data(),
                               workspace.data(), size, nullptr),
              quern_status_success);
    values_ = output;
  }

  // Returns the workspace's size.
  size_t Test(size_t thread_count) const {
    std::vector<const quern_conv2d*> layers;
    layers.reserve(layers_.size());
    for (const Conv2d& layer : layers_) {
      layers.push_back(layer.get());
    }
    size_t size = 0;
    EXPECT_EQ(quern_get_conv2d_chain_workspace_size(layers.data(), layers.size(), batch_, height_,
                                                    width_, thread_count, &size),
              quern_status_success);
    const Guard guard = kBothGuards[thread_count % 2];
    const GuardedBuffer<char> workspace(size, guard);
    const GuardedBuffer<float> input(input_, guard), residual(residual_, guard);
    const GuardedBuffer<float> output(values_.size(), guard);
    const quern_threads threads = Threads(thread_count);
    EXPECT_EQ(
        quern_run_conv2d_chain(layers.data(), layers.size(), batch_, height_, width_, input.data(),
                               residual.data(), output.data(), workspace.data(), size, &threads),
        quern_status_success);
    EXPECT_TRUE(Gather(output.ToVector(), channels_, channels_ + 1) ==
                Gather(values_, channels_, channels_ + 1));
    return size;
  }

 private:
  Random& random_;
  size_t batch_, height_, width_;
  // Of the last output.
  size_t rows_, columns_, channels_;
  size_t input_stride_;
  std::vector<Conv2d> layers_;
  std::vector<float> input_, residual_, values_;
};

void AddRandomLayers(Random& random, Chain& chain, size_t count) {
  for (size_t i = 1; i <= count; i++) {
    const auto kernel = random.Pick<size_t>({1, 3, 3, 5});
    const size_t groups = kernel > 1 && random.Between(0, 2) != 0 ? chain.channels() : 1;
    const size_t outputs = groups > 1 ? groups : random.Pick<size_t>({2, 8, 11});
    chain.Add(outputs, groups, kernel, random.Pick<size_t>({1, 1, 2, 3}), i == count);
  }
}

TEST_P(Conv2dChainTest, SmallImages) {
  Random random;
  for (size_t i = 0; i < 6; i++) {
    Chain chain(random, 1 + i % 2, random.Between(1, 9), random.Between(1, 9), 5);
    if (i % 3 == 0) {
      chain.Add(9, 1, 3, 1, false, quern_conv2d_algorithm_winograd23);
    }
    AddRandomLayers(random, chain, 1 + i / 2);
    chain.Test(1 + i % 3);
  }
}

// The first tensor between the layers is three times the size of L2.
TEST_P(Conv2dChainLargeTest, ImagesInBands) {
  Random random;
  const size_t cache = quern_get_cpu()->l2_size;
  for (size_t i = 0; i < 6; i++) {
    SCOPED_TRACE(i);
    const size_t batch = 1 + i % 3, width = random.Between(150, 400), channels = 16;
    Chain chain(random, batch, 3 * cache / (batch * width * channels * 4) + 30, width, 2);
    chain.Add(channels, 1, 1, 1, false);
    AddRandomLayers(random, chain, 1 + i % 4);
    const size_t size = chain.Test(1);
    EXPECT_TRUE(i % 4 != 0 || size < 2 * cache) << "two layers need only a few rows";
    chain.Test(2);
  }
}

// Its bands would be small enough to be summed a tap at a time, and its whole image is not.
TEST_P(Conv2dChainLargeTest, DeepWindowsKeepTheirBits) {
  Random random;
  Chain chain(random, 1, 36, 9, 2);
  chain.Add(quern_get_cpu()->l2_size / 1024, 1, 1, 1, false);
  chain.Add(8, 1, 2, 3, true);
  chain.Test(1);
}

TEST(Conv2dChain, RefusesBadArgumentsAndWritesNothing) {
  const std::vector<float> ones(64, 1.0f);
  const Conv2d widen = CreateConv2d(Options3x3(1, 2, 0), ones.data());
  const Conv2d narrow = CreateConv2d(Options3x3(2, 1, 0), ones.data());
  const GuardedBuffer<float> output(1);
  const GuardedBuffer<char> workspace(1024);
  const auto run = [&](const std::vector<const quern_conv2d*>& layers, size_t side = 5,
                       size_t bytes = 1024) {
    return quern_run_conv2d_chain(layers.data(), layers.size(), 1, side, side, ones.data(), nullptr,
                                  output.data(), workspace.data(), bytes, nullptr);
  };
  EXPECT_EQ(run({}), quern_status_invalid_parameter);
  EXPECT_EQ(run(std::vector<const quern_conv2d*>(QUERN_MAX_CHAIN_LAYERS + 1, widen.get())),
            quern_status_invalid_parameter);
  EXPECT_EQ(run({widen.get(), nullptr}), quern_status_null_pointer);
  EXPECT_EQ(run({widen.get(), widen.get()}), quern_status_invalid_channels);
  EXPECT_EQ(run({widen.get(), narrow.get()}, 4), quern_status_input_too_small);
  EXPECT_EQ(run({widen.get(), narrow.get()}, 5, 8), quern_status_workspace_too_small);
  EXPECT_TRUE(output.Untouched() && workspace.Untouched());
  EXPECT_EQ(run({widen.get(), narrow.get()}), quern_status_success);
  EXPECT_EQ(output[0], 9 * 18);
}

}  // namespace
}  // namespace quern::test
