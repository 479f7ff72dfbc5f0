// Convolution, pooling, fully connected layers and GEMM.
#include "bench/scaling/revision/case.h"
#include "bench/support/conv2d.h"
#include "bench/support/gemm.h"

namespace quern::bench {
namespace {

// With `fused`, it adds a residual and clamps.
Case Convolve(const ConvShape& s, quern_conv2d_algorithm algorithm, bool fused = false) {
  quern_conv2d_options options = s.Options(algorithm);
  options.output_min = fused ? 0 : options.output_min;
  const std::string name = std::string("conv2d/") + kAlgorithmNames[algorithm] + "/" + s.Name();
  const size_t count = s.batch * s.OutputSide() * s.OutputSide() * s.outputs;
  return FloatCase(
      name + (fused ? ", fused" : ""), count, 1.2e-4, [=](const Library& library, float* y) {
        const auto op = CreateWith(API(quern_create_conv2d), API(quern_delete_conv2d), options,
                                   Weights(), Floats());
        const size_t size =
            SizeFrom(API(quern_get_conv2d_workspace_size), op.get(), s.batch, s.side, s.side, 1);
        return BindWorkspace(size, API(quern_run_conv2d), op, s.batch, s.side, s.side, Floats(),
                             fused ? Weights() : nullptr, y);
      });
}

Case MaxPool(size_t channels, size_t side, size_t kernel) {
  quern_max_pool2d_options o = quern_default_max_pool2d_options();
  o.channels = channels;
  o.kernel_height = o.kernel_width = kernel;
  o.padding_top = o.padding_left = o.padding_bottom = o.padding_right = (kernel - 1) / 2;
  const std::string name =
      "max_pool2d/" + Sizes({kernel, kernel}) + "/" + Sizes({side, side, channels});
  return FloatCase(name, side * side * channels / 4, 0, [=](const Library& library, float* y) {
    const auto op = CreateWith(API(quern_create_max_pool2d), API(quern_delete_max_pool2d), o);
    return Bind(API(quern_run_max_pool2d), op, 1, side, side, Floats(), y, nullptr);
  });
}

Case GlobalAveragePool(size_t channels, size_t side) {
  quern_global_average_pool2d_options options = quern_default_global_average_pool2d_options();
  options.channels = channels;
  const std::string name = "global_average_pool2d/" + Sizes({side, side, channels});
  return FloatCase(name, channels, 1e-5, [=](const Library& library, float* y) {
    const auto op = CreateWith(API(quern_create_global_average_pool2d),
                               API(quern_delete_global_average_pool2d), options);
    return Bind(API(quern_run_global_average_pool2d), op, 1, side, side, Floats(), y, nullptr);
  });
}

Case FullyConnected(const GemmShape& s) {
  quern_fully_connected_options options = quern_default_fully_connected_options();
  options.input_channels = s.k;
  options.output_channels = s.n;
  const std::string name = "fully_connected/" + Sizes({s.m, s.n, s.k});
  return FloatCase(name, s.m * s.n, 1e-5, [=](const Library& library, float* y) {
    const auto op = CreateWith(API(quern_create_fully_connected), API(quern_delete_fully_connected),
                               options, Weights(), Floats());
    return Bind(API(quern_run_fully_connected), op, s.m, Floats(), nullptr, y, nullptr);
  });
}

Case Gemm(const GemmShape& s, bool transpose_a, bool transpose_b) {
  quern_gemm_options options = quern_default_gemm_options();
  options.transpose_a = transpose_a;
  options.transpose_b = transpose_b;
  const std::string name = "gemm/" + Sizes({s.m, s.n, s.k}) + (transpose_a ? "/transpose_a" : "") +
                           (transpose_b ? "/transpose_b" : "");
  return FloatCase(name, s.m * s.n, 1e-5, [=](const Library& library, float* c) {
    const auto op = CreateWith(API(quern_create_gemm), API(quern_delete_gemm), options);
    const size_t size = SizeFrom(API(quern_get_gemm_workspace_size), op.get(), s.m, s.n, s.k, 1);
    return BindWorkspace(size, API(quern_run_gemm), op, s.m, s.n, s.k, Floats(),
                         transpose_a ? s.m : s.k, Weights(), transpose_b ? s.k : s.n, c, s.n);
  });
}

void AddConvolutions(Cases& cases) {
  for (const ConvShape& shape : kTenShapes) {
    for (int algorithm = 0; algorithm <= quern_conv2d_algorithm_winograd63; algorithm++) {
      cases.push_back(Convolve(shape, static_cast<quern_conv2d_algorithm>(algorithm)));
    }
  }
  const auto add = [&](const auto& shapes, bool fused) {
    for (const ConvShape& shape : shapes) {
      cases.push_back(Convolve(shape, quern_conv2d_algorithm_auto, fused));
    }
  };
  add(kResNetShapes, false);
  add(kMobileNetShapes, false);
  add(kAwkwardShapes, false);
  constexpr ConvShape kMobileShapes[] = {
      {3, 32, 224, 3, 2}, {16, 96, 112, 1}, {960, 160, 7, 1}, {128, 128, 28, 3, 1, 32}};
  add(kMobileShapes, false);
  add(std::vector<ConvShape>{kTenShapes[1], kResNetShapes[7], kMobileNetShapes[4]}, true);
}

}  // namespace

void AddNeuralNetworks(Cases& cases) {
  AddConvolutions(cases);
  cases.push_back(MaxPool(64, 112, 3));
  cases.push_back(MaxPool(128, 56, 2));
  cases.push_back(MaxPool(3, 224, 2));
  cases.push_back(GlobalAveragePool(512, 7));
  cases.push_back(GlobalAveragePool(96, 56));
  std::vector<GemmShape> shapes(std::begin(kGemmShapes), std::end(kGemmShapes));
  shapes.insert(shapes.end(), {{1, 16, 16}, {8, 1024, 1024}, {1000, 1, 512}, {1024, 1024, 1024}});
  for (const GemmShape& shape : shapes) {
    cases.push_back(FullyConnected(shape));
    cases.push_back(Gemm(shape, false, false));
    cases.push_back(Gemm(shape, false, true));
    cases.push_back(Gemm(shape, true, false));
  }
  cases.push_back(FullyConnected({1, 4096, 4096}));
}

}  // namespace quern::bench
