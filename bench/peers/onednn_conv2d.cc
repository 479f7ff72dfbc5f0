// conv2d beside oneDNN, with NHWC on both sides and oneDNN's own choice of algorithm and weights.
// oneDNN fixes its ISA at its first call, so the comparison capped at AVX2 runs in a child first.
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <dnnl.hpp>

#include "bench/support/compare.h"
#include "bench/support/conv2d.h"
#include "src/init/dispatch.h"

namespace quern::bench {
namespace {

Call OneDnnConvolution(Convolution& data, float* output) {
  using Tag = dnnl::memory::format_tag;
  const ConvShape& s = data.shape;
  const auto dims = [](std::initializer_list<size_t> sizes) {
    return dnnl::memory::dims(sizes.begin(), sizes.end());
  };
  const auto tensor = [&](std::initializer_list<size_t> sizes, Tag tag) {
    return dnnl::memory::desc(dims(sizes), dnnl::memory::data_type::f32, tag);
  };
  const auto filters = [&](bool plain) {
    return s.groups > 1
               ? tensor({s.groups, s.outputs / s.groups, s.inputs / s.groups, s.kernel, s.kernel},
                        plain ? Tag::goihw : Tag::any)
               : tensor({s.outputs, s.inputs, s.kernel, s.kernel}, plain ? Tag::oihw : Tag::any);
  };
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  const auto padding = dims({s.kernel / 2, s.kernel / 2});
  const dnnl::convolution_forward::primitive_desc plan(
      engine, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_auto,
      tensor({s.batch, s.inputs, s.side, s.side}, Tag::nhwc), filters(false),
      tensor({s.outputs}, Tag::a),
      tensor({s.batch, s.outputs, s.OutputSide(), s.OutputSide()}, Tag::nhwc),
      dims({s.stride, s.stride}), padding, padding, attributes);
  dnnl::memory plain(filters(true), engine, data.weights.data());
  dnnl::memory weights(plan.weights_desc(), engine);
  dnnl::reorder(plain, weights).execute(stream, plain, weights);
  const std::unordered_map<int, dnnl::memory> arguments = {
      {DNNL_ARG_SRC, {plan.src_desc(), engine, data.input.data()}},
      {DNNL_ARG_WEIGHTS, weights},
      {DNNL_ARG_BIAS, {plan.bias_desc(), engine, data.bias.data()}},
      {DNNL_ARG_DST, {plan.dst_desc(), engine, output}},
      {DNNL_ARG_SCRATCHPAD, {plan.scratchpad_desc(), engine}},
  };
  return [engine, stream, arguments, primitive = dnnl::convolution_forward(plan)] {
    primitive.execute(stream, arguments);
  };
}

std::vector<double> Compare(const ConvShape& shape, double target, const std::string& note = "",
                            quern_conv2d_algorithm algorithm = quern_conv2d_algorithm_auto) {
  Convolution ours(shape, algorithm);
  Buffer<float> theirs(ours.output.size());
  std::vector<double> times =
      TimeInTurns({[&] { ours.Run(); }, OneDnnConvolution(ours, theirs.data())}, 21);
  RequireSame(shape.Name(), ours.output, theirs, 6e-5);
  Report(shape.Name() + note, "oneDNN", times[0], times[1], target);
  return times;
}

void CompareTenShapes(double each_target, double mean_target, const std::string& note) {
  double ours = 1;
  double theirs = 1;
  for (const ConvShape& shape : kTenShapes) {
    const std::vector<double> times = Compare(shape, each_target, note);
    ours *= std::pow(times[0], 0.1);
    theirs *= std::pow(times[1], 0.1);
  }
  Report("The ten 3×3 shapes, geometric mean" + note, "oneDNN", ours, theirs, mean_target);
}

void CompareAtAvx2() {
  const pid_t child = fork();
  if (child == 0) {
    Require(quern_reinitialize("avx2"));
    dnnl::set_max_cpu_isa(dnnl::cpu_isa::avx2);
    CompareTenShapes(0, 1.8, ", both at AVX2");
    std::exit(EXIT_SUCCESS);
  }
  int status = 1;
  Require(waitpid(child, &status, 0) == child && status == 0, "the AVX2 comparison failed");
}

void CompareAll() {
  if (std::string(quern_get_isa_name()) == "avx512") {
    CompareAtAvx2();
  }
  CompareTenShapes(1, 2.1, "");
  for (const ConvShape& shape : kTenShapes) {
    if (shape.side == 56 || shape.side == 28) {
      Compare(shape, 2, ", F(4,3) forced", quern_conv2d_algorithm_winograd43);
    }
  }
  for (const ConvShape& shape : kResNetShapes) {
    Compare(shape, 0.95);
  }
  for (const ConvShape& shape : kMobileNetShapes) {
    Compare(shape, 1);
  }
  for (const ConvShape& shape : kAwkwardShapes) {
    Compare(shape, 0);
  }
}

}  // namespace
}  // namespace quern::bench

// With an argument, only the ten shapes, for ncnn_conv2d.py.
int main(int argc, char** /*argv*/) {
  argc > 1 ? quern::bench::CompareTenShapes(1, 2.1, "") : quern::bench::CompareAll();
}
