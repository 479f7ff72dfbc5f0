// Conversions between u8 and f32, beside Mat::convertTo, which OpenCV's Python package lacks.
#include <opencv2/core.hpp>

#include "bench/support/compare.h"
#include "quern/convert.h"

namespace quern::bench {
namespace {

void Compare(const char* work, const cv::Mat& input, float scale) {
  const bool widens = input.depth() == CV_8U;
  cv::Mat ours(input.size(), widens ? CV_32FC3 : CV_8UC3);
  cv::Mat theirs(ours.size(), ours.type());
  const auto view = [](const cv::Mat& image) {
    return quern_interleaved_view(image.depth() == CV_8U ? quern_type_u8 : quern_type_f32,
                                  image.data, image.cols, 3);
  };
  const quern_view from = view(input);
  const quern_view to = view(ours);

  const float scales[3] = {scale, scale, scale};
  quern_convert_options options = quern_default_convert_options();
  options.channels = 3;
  options.scales = scales;
  quern_convert* op = nullptr;
  Require(quern_create_convert(&options, &op));
  size_t size = 0;
  Require(quern_get_convert_workspace_size(op, input.rows, input.cols, 1, &size));
  std::vector<char> workspace(size);
  const std::vector<double> times = TimeInTurns({
      [&] {
        Require(quern_run_convert(op, input.rows, input.cols, &from, &to, workspace.data(), size,
                                  nullptr));
      },
      [&] { input.convertTo(theirs, theirs.type(), scale); },
  });
  quern_delete_convert(op);
  Require(cv::norm(ours, theirs, cv::NORM_INF) == 0, "the results differ");
  Report(work, "OpenCV " CV_VERSION, times[0], times[1], 1);
}

void Main() {
  cv::setNumThreads(1);
  cv::Mat bytes(1080, 1920, CV_8UC3);
  cv::randu(bytes, 0, 256);
  Compare("Convert u8 to f32, 1920x1080x3", bytes, 1.0f / 255);
  cv::Mat floats(bytes.size(), CV_32FC3);
  cv::randu(floats, 0, 1);
  Compare("Convert f32 to u8, 1920x1080x3", floats, 255);
}

}  // namespace
}  // namespace quern::bench

int main() { quern::bench::Main(); }
