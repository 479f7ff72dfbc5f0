// Resize, and preprocess, which builds on it.
#include "quern/resize.h"

#include <gtest/gtest.h>

#include <list>
#include <memory>
#include <string_view>
#include <vector>

#include "quern/preprocess.h"
#include "test/references/camera.h"
#include "test/references/convert.h"
#include "test/references/resize.h"
#include "test/support/every-isa.h"
#include "test/support/guarded-buffer.h"
#include "test/support/threads.h"

namespace quern::test {
namespace {

// The channels of each quern_channel_order.
constexpr std::string_view kOrders[] = {"rgb", "bgr", "rgba", "bgra", "y"};

template <typename Op, typename Options>
auto Create(quern_status (*create)(const Options*, Op**), void (*destroy)(Op*), const Options& o) {
  Op* op = nullptr;
  EXPECT_EQ(create(&o, &op), quern_status_success);
  return std::unique_ptr<Op, void (*)(Op*)>(op, destroy);
}

// Runs an operator between guarded buffers with gaps after their rows, and returns the dense
// output.
template <typename Op, typename Measure, typename Run>
std::vector<uint8_t> Apply(const Op* op, Measure measure, const Run& run, const Picture& picture,
                           size_t rows, size_t columns, size_t element_size, size_t thread_count) {
  const size_t gap = picture.width % 3;
  const Guard guard = kBothGuards[picture.height % 2];
  const size_t input_stride = picture.width * picture.channels + gap;
  const GuardedBuffer<uint8_t> input(picture.height * input_stride - gap, guard);
  for (size_t y = 0; y < picture.height; y++) {
    std::copy_n(&picture.bytes[picture.Index(y, 0, 0)], input_stride - gap,
                &input[y * input_stride]);
  }
  const size_t stride = columns + gap;
  const GuardedBuffer<uint8_t> output((rows * stride - gap) * element_size, guard);
  size_t size = 0;
  EXPECT_EQ(measure(op, picture.height, picture.width, thread_count, &size), quern_status_success);
  const GuardedBuffer<char> workspace(size);
  const quern_threads threads = Threads(thread_count);
  EXPECT_EQ(run(op, picture.height, picture.width, input.data(), input_stride, output.data(),
                stride, workspace.data(), size, &threads),
            quern_status_success);
  std::vector<uint8_t> dense;
  for (size_t y = 0; y < rows; y++) {
    const size_t start = y * stride * element_size;
    dense.insert(dense.end(), &output[start], &output[start] + columns * element_size);
    EXPECT_TRUE(y == 0 || output.Untouched(start - gap * element_size, start));
  }
  return dense;
}

std::vector<uint8_t> RunResize(const quern_resize_options& o, const Picture& picture,
                               size_t threads = 1) {
  return Apply(Create(quern_create_resize, quern_delete_resize, o).get(),
               quern_get_resize_workspace_size, quern_run_resize, picture, o.output_height,
               o.output_width * o.channels, 1, threads);
}

template <typename Options>
Picture Reference(const Options& o, const Picture& picture, size_t height, size_t width) {
  const bool nearest = o.interpolation == quern_interpolation_opencv_nearest;
  if (nearest || o.interpolation == quern_interpolation_opencv_bilinear) {
    return ReferenceOpenCvResize(picture, height, width, nearest);
  }
  return ReferenceResize(picture, height, width, o.interpolation + 1,
                         o.pass_order == quern_pass_order_auto
                             ? PillowGoesVerticalFirst(picture, height, width)
                             : o.pass_order == quern_pass_order_vertical_first);
}

size_t Side(Random& random, size_t longest) {
  return random.Between(1, random.Pick<size_t>({3, longest / 4, longest, longest}));
}

// Draws a picture, and the options that the two operators share.
template <typename Options>
Picture Draw(Random& random, size_t longest, size_t channels, Options& o) {
  Picture picture = {Side(random, longest), Side(random, longest), channels, {}};
  picture.bytes = random.Integers<uint8_t>(picture.height * picture.width * channels);
  o.output_height = random.Between(0, 5) == 0 ? picture.height : Side(random, longest);
  o.output_width = random.Between(0, 5) == 0 ? picture.width : Side(random, longest);
  o.expected_height = random.Pick<size_t>({0, 5, picture.height, picture.height});
  o.expected_width = picture.width;
  o.interpolation = static_cast<quern_interpolation>(random.Between(0, 4));
  o.pass_order = static_cast<quern_pass_order>(random.Between(0, 2));
  return picture;
}

void CheckRandomResizes(int count, size_t longest) {
  Random random(longest);
  for (int i = 0; i < count; i++) {
    quern_resize_options o = quern_default_resize_options();
    o.channels = random.Between(1, 4);
    const Picture picture = Draw(random, longest, o.channels, o);
    ASSERT_TRUE(RunResize(o, picture, random.Between(1, 4)) ==
                Reference(o, picture, o.output_height, o.output_width).bytes)
        << "case " << i;
  }
}

uint8_t ChannelOf(const uint8_t* pixel, std::string_view order, char name) {
  if (order.find(name) != std::string_view::npos) {
    return pixel[order.find(name)];
  }
  if (name == 'y') {
    return ReferenceGrey(pixel[order.find('r')], pixel[order.find('g')], pixel[order.find('b')]);
  }
  return name == 'a' ? 255 : *pixel;
}

std::vector<uint8_t> ReferencePreprocess(const quern_preprocess_options& o, const Picture& picture,
                                         const quern_placement& place) {
  const Picture resized =
      Reference(o, Upright(picture, o.rotation, o.mirror), place.height, place.width);
  const Element element(o.type);
  const std::string_view order = kOrders[o.output_order];
  const size_t area = o.output_height * o.output_width;
  std::vector<uint8_t> output(area * order.size() * element.Size());
  for (size_t i = 0; i < area; i++) {
    const size_t y = i / o.output_width - place.top;
    const size_t x = i % o.output_width - place.left;
    for (size_t c = 0; c < order.size(); c++) {
      const uint8_t pixel =
          y < resized.height && x < resized.width
              ? ChannelOf(&resized.bytes[resized.Index(y, x, 0)], kOrders[o.input_order], order[c])
              : o.fill[c];
      const float v = ReferenceNormalize(pixel, o.divisor, o.mean[c], o.deviation[c]);
      const size_t at = o.layout == quern_image_layout_nchw ? c * area + i : i * order.size() + c;
      element.Store(output.data(), static_cast<ptrdiff_t>(at),
                    element.IsInteger() ? std::nearbyint(double{v / o.scale}) + o.zero_point : v);
    }
  }
  return output;
}

quern_placement Place(const quern_preprocess* op, size_t height, size_t width) {
  quern_placement placement = {};
  EXPECT_EQ(quern_get_preprocess_placement(op, height, width, &placement), quern_status_success);
  return placement;
}

void DrawValues(Random& random, quern_preprocess_options& o) {
  o.output_order = static_cast<quern_channel_order>(random.Between(0, 4));
  o.layout = static_cast<quern_image_layout>(random.Between(0, 1));
  o.type =
      random.Pick({quern_type_f32, quern_type_f16, quern_type_bf16, quern_type_u8, quern_type_i8});
  // The second makes every quantised value a tie, and the third has no finite reciprocal.
  const size_t kind = random.Between(0, 4);
  o.divisor = kind == 1 ? 1 : 255;
  for (size_t c = 0; c < 4; c++) {
    o.fill[c] = static_cast<uint8_t>(random.Bits());
    if (kind != 0) {
      o.mean[c] = kind == 1 ? 0.5f : random.Float(0, 1);
      o.deviation[c] = kind == 1 ? 1 : kind == 2 ? 1e-39f : random.Float(0.1f, 1);
      o.scale = kind == 1 ? 1 : 0.02f;
      o.zero_point = static_cast<int32_t>(random.Between(0, 127));
    }
  }
}

// A YUV picture has each pixel's own U and V, though the pixels of a block share them.
void ShareChroma(Picture& yuv) {
  for (size_t i = 0; i < yuv.height * yuv.width; i++) {
    const size_t first = yuv.Index(i / yuv.width / 2 * 2, i % yuv.width / 2 * 2, 0);
    yuv.bytes[3 * i + 1] = yuv.bytes[first + 1];
    yuv.bytes[3 * i + 2] = yuv.bytes[first + 2];
  }
}

// Runs on a YUV picture's planes: each in a guarded buffer, or else all in one.
auto RunOnPlanes(quern_pixel_format format, const Picture& yuv, bool apart) {
  const std::vector<std::vector<size_t>> formats[] = {
      {{0}, {1, 2}}, {{0}, {2, 1}}, {{0}, {1}, {2}}};
  return [&yuv, apart, layout = formats[format - 1]](const quern_preprocess* op, size_t height,
                                                     size_t width, const uint8_t*, size_t,
                                                     auto... rest) {
    const size_t stride = width + height % 3;
    const Guard guard = kBothGuards[width / 2 % 2];
    std::list<GuardedBuffer<uint8_t>> buffers;
    std::vector<quern_image_plane> planes;
    std::vector<uint8_t> bytes;
    for (const std::vector<size_t>& channels : layout) {
      const size_t step = planes.empty() ? 1 : 2;
      const size_t pitch =
          (stride + step - 1) / step * channels.size() + (apart ? planes.size() : 0);
      size_t start = apart ? 0 : bytes.size();
      for (size_t y = 0; y < height; y += step, start += pitch) {
        bytes.resize(start);
        for (size_t x = 0; x < width; x += step) {
          for (const size_t c : channels) {
            bytes.push_back(yuv.bytes[yuv.Index(y, x, c)]);
          }
        }
      }
      planes.push_back({buffers.emplace_back(bytes, guard).data(), pitch});
      bytes.resize(start);
    }
    return apart ? quern_run_preprocess_planes(op, height, width, planes.data(), rest...)
                 : quern_run_preprocess(op, height, width, planes.back().data, stride, rest...);
  };
}

// The frame as the library sees it before anything else, which must be near the standard's colours.
Picture CheckedRgb(const quern_preprocess_options& camera, const Picture& yuv) {
  quern_preprocess_options o = quern_default_preprocess_options();
  o.output_height = yuv.height;
  o.output_width = yuv.width;
  o.type = quern_type_u8;
  o.input_format = quern_pixel_format_i420;
  o.yuv_matrix = camera.yuv_matrix;
  o.yuv_range = camera.yuv_range;
  const auto op = Create(quern_create_preprocess, quern_delete_preprocess, o);
  Picture rgb = yuv;
  rgb.bytes = Apply(op.get(), quern_get_preprocess_workspace_size,
                    RunOnPlanes(o.input_format, yuv, true), yuv, yuv.height, 3 * yuv.width, 1, 1);
  const bool bt709 = o.yuv_matrix == quern_yuv_matrix_bt709;
  const bool full = o.yuv_range == quern_yuv_range_full;
  double error = 0;
  for (size_t i = 0; i < rgb.bytes.size(); i += 3) {
    const auto exact = ExactRgb(yuv.bytes[i], yuv.bytes[i + 1], yuv.bytes[i + 2], bt709, full);
    for (size_t c = 0; c < 3; c++) {
      error = std::max(error, std::abs(rgb.bytes[i + c] - exact[c]));
    }
  }
  EXPECT_LE(error, bt709 || full ? 0.501 : 1);
  return rgb;
}

void DrawCamera(Random& random, quern_preprocess_options& o) {
  o.input_format = static_cast<quern_pixel_format>(random.Coin() ? 0 : random.Between(1, 3));
  o.yuv_matrix = static_cast<quern_yuv_matrix>(random.Between(0, 1));
  o.yuv_range = static_cast<quern_yuv_range>(random.Between(0, 1));
  o.rotation = static_cast<quern_rotation>(random.Between(0, 3));
  o.mirror = random.Coin();
}

void CheckRandomPreprocessing(int count, size_t longest) {
  Random random(longest);
  for (int i = 0; i < count; i++) {
    quern_preprocess_options o = quern_default_preprocess_options();
    o.input_order = static_cast<quern_channel_order>(random.Between(0, 4));
    if (i % 3 != 0) {
      DrawCamera(random, o);
    }
    const bool is_yuv = o.input_format != quern_pixel_format_interleaved;
    Picture picture = Draw(random, longest, is_yuv ? 3 : kOrders[o.input_order].size(), o);
    o.fit = static_cast<quern_fit>(random.Between(0, 2));
    o.resize_height = random.Coin() ? Side(random, longest) : 0;
    o.resize_width = random.Pick({o.resize_height, Side(random, longest)});
    DrawValues(random, o);
    const auto op = Create(quern_create_preprocess, quern_delete_preprocess, o);
    const quern_placement place = Place(op.get(), picture.height, picture.width);
    // The reference resizes what the crop drops, too.
    if (place.height * place.width > 4 * longest * longest) {
      continue;
    }
    const size_t channels = kOrders[o.output_order].size();
    const size_t planes = o.layout == quern_image_layout_nchw ? channels : 1;
    const auto apply = [&](const auto& run) {
      return Apply(op.get(), quern_get_preprocess_workspace_size, run, picture,
                   planes * o.output_height, o.output_width * channels / planes,
                   Element(o.type).Size(), random.Between(1, 4));
    };
    if (is_yuv) {
      ShareChroma(picture);
      o.input_order = quern_channel_order_rgb;
    }
    const std::vector<uint8_t> result =
        is_yuv ? apply(RunOnPlanes(o.input_format, picture, random.Coin()))
               : apply(quern_run_preprocess);
    ASSERT_TRUE(result == ReferencePreprocess(o, is_yuv ? CheckedRgb(o, picture) : picture, place))
        << "case " << i;
  }
}

QUERN_EVERY_ISA_SUITE(Resize);
QUERN_EVERY_ISA_SUITE(ResizeLarge);

TEST_P(Resize, EnlargesAStepAsPillowDoes) {
  quern_resize_options o = quern_default_resize_options();
  o.channels = o.output_height = 1;
  o.output_width = 4;
  EXPECT_EQ(RunResize(o, {1, 2, 1, {0, 255}}), (std::vector<uint8_t>{0, 53, 202, 255}));
  o.interpolation = quern_interpolation_bilinear;
  std::swap(o.output_height, o.output_width);
  EXPECT_EQ(RunResize(o, {2, 1, 1, {0, 255}}), (std::vector<uint8_t>{0, 64, 191, 255}));
}

TEST_P(Resize, OpenCvTakesManyChannels) {
  Random random;
  for (const size_t channels : {5, 15, 16, 17, 33, QUERN_MAX_RESIZE_CHANNELS}) {
    for (const auto kind :
         {quern_interpolation_opencv_bilinear, quern_interpolation_opencv_nearest}) {
      quern_resize_options o = quern_default_resize_options();
      o.channels = channels;
      const Picture picture = Draw(random, 7, channels, o);
      o.interpolation = kind;
      ASSERT_TRUE(RunResize(o, picture) ==
                  Reference(o, picture, o.output_height, o.output_width).bytes)
          << channels;
    }
  }
}

TEST_P(Resize, RandomSizes) { CheckRandomResizes(100, 40); }
TEST_P(Resize, RandomPreprocessing) { CheckRandomPreprocessing(150, 24); }
TEST_P(ResizeLarge, RandomSizesInBands) { CheckRandomResizes(30, 400); }
TEST_P(ResizeLarge, RandomPreprocessingInBands) { CheckRandomPreprocessing(40, 330); }

TEST(Preprocess, PlacesAsTimmDoes) {
  const auto place = [](const quern_preprocess_options& o, size_t height, size_t width) {
    const quern_placement p =
        Place(Create(quern_create_preprocess, quern_delete_preprocess, o).get(), height, width);
    return std::vector<ptrdiff_t>{p.top, p.left, static_cast<ptrdiff_t>(p.height),
                                  static_cast<ptrdiff_t>(p.width)};
  };
  quern_preprocess_options o = quern_timm_preprocess_options(224, 0.95);
  EXPECT_EQ(place(o, 1080, 1920), (std::vector<ptrdiff_t>{-6, -96, 235, 417}));
  o.resize_height = o.resize_width = 0;
  o.fit = quern_fit_letterbox;
  EXPECT_EQ(place(o, 375, 560), (std::vector<ptrdiff_t>{37, 0, 150, 224}));
  EXPECT_EQ(place(o, 9000, 1), (std::vector<ptrdiff_t>{0, 111, 224, 1}));
}

TEST(Preprocess, PadsWithTheMeanAsTimmDoes) {
  quern_preprocess_options o = quern_default_preprocess_options();
  o.output_height = 2;
  o.output_width = 1;
  o.output_order = quern_channel_order_rgba;
  o.fit = quern_fit_letterbox_mean;
  const float mean[] = {0.485f, 0.3f, 0.5f, -1};
  std::memcpy(o.mean, mean, sizeof mean);
  const auto run = [&] {
    const auto op = Create(quern_create_preprocess, quern_delete_preprocess, o);
    return Apply(op.get(), quern_get_preprocess_workspace_size, quern_run_preprocess,
                 Picture{1, 1, 3, {1, 2, 3}}, 2, 4, 4, 1);
  };
  const std::vector<uint8_t> padded = run();
  o.fit = quern_fit_letterbox;
  const uint8_t fill[] = {124, 76, 128, 0};
  std::memcpy(o.fill, fill, sizeof fill);
  EXPECT_EQ(padded, run());
}

TEST(Preprocess, RefusesBadOptions) {
  quern_preprocess* op = nullptr;
  const auto status = [&](auto change) {
    quern_preprocess_options options = quern_timm_preprocess_options(224, 0.95);
    change(options);
    return quern_create_preprocess(&options, &op);
  };
  EXPECT_EQ(
      status([](auto& o) { o.struct_size = offsetof(quern_preprocess_options, input_format) - 1; }),
      quern_status_invalid_struct_size);
  EXPECT_EQ(status([](auto& o) { o.output_width = 0; }), quern_status_invalid_shape);
  EXPECT_EQ(status([](auto& o) { o.output_width = SIZE_MAX / 2; }), quern_status_size_overflow);
  EXPECT_EQ(status([](auto& o) { o = quern_timm_preprocess_options(224, NAN); }),
            quern_status_size_overflow);
  EXPECT_EQ(status([](auto& o) { o.expected_height = o.expected_width = SIZE_MAX; }),
            quern_status_size_overflow);
  for (const size_t field :
       {offsetof(quern_preprocess_options, fit), offsetof(quern_preprocess_options, input_order),
        offsetof(quern_preprocess_options, output_order),
        offsetof(quern_preprocess_options, layout),
        offsetof(quern_preprocess_options, interpolation),
        offsetof(quern_preprocess_options, pass_order),
        offsetof(quern_preprocess_options, input_format),
        offsetof(quern_preprocess_options, yuv_matrix),
        offsetof(quern_preprocess_options, yuv_range),
        offsetof(quern_preprocess_options, rotation)}) {
    EXPECT_EQ(status([&](auto& o) { reinterpret_cast<char*>(&o)[field] = 5; }),
              quern_status_invalid_enum);
  }
  EXPECT_EQ(status([](auto& o) { o.type = quern_type_i16; }), quern_status_invalid_type);
  EXPECT_EQ(status([](auto& o) { o.mean[2] = NAN; }), quern_status_invalid_parameter);
  EXPECT_EQ(status([](auto& o) { o.deviation[2] = 0; }), quern_status_invalid_scale);
  EXPECT_EQ(status([](auto& o) { o.divisor = INFINITY; }), quern_status_invalid_scale);
  EXPECT_EQ(status([](auto& o) { o.type = quern_type_u8, o.scale = 0; }),
            quern_status_invalid_scale);
  EXPECT_EQ(status([](auto& o) { o.type = quern_type_i8, o.zero_point = 128; }),
            quern_status_invalid_scale);
  EXPECT_EQ(op, nullptr);
}

TEST(Preprocess, TakesOptionsFromBeforeCameras) {
  quern_preprocess_options o = quern_timm_preprocess_options(224, 0.95);
  o.struct_size = offsetof(quern_preprocess_options, input_format);
  o.rotation = quern_rotation_90;
  EXPECT_EQ(
      Place(Create(quern_create_preprocess, quern_delete_preprocess, o).get(), 1080, 1920).width,
      417);
}

TEST(Preprocess, RefusesBadPlanes) {
  quern_preprocess_options o = quern_default_preprocess_options();
  o.output_height = o.output_width = 1;
  o.type = quern_type_u8;
  o.input_format = quern_pixel_format_nv12;
  const auto op = Create(quern_create_preprocess, quern_delete_preprocess, o);
  size_t size = 0;
  ASSERT_EQ(quern_get_preprocess_workspace_size(op.get(), 3, 3, 1, &size), quern_status_success);
  const GuardedBuffer<uint8_t> workspace(size);
  const GuardedBuffer<uint8_t> bytes(20);
  const auto status = [&](const uint8_t* chroma, size_t stride) {
    const quern_image_plane planes[] = {{bytes.data(), 3}, {chroma, stride}};
    return quern_run_preprocess_planes(op.get(), 3, 3, planes, &bytes[17], 3, workspace.data(),
                                       size, nullptr);
  };
  EXPECT_EQ(status(nullptr, 4), quern_status_null_pointer);
  EXPECT_EQ(status(&bytes[9], 3), quern_status_invalid_stride);
  EXPECT_EQ(status(&bytes[9], SIZE_MAX), quern_status_size_overflow);
  EXPECT_EQ(status(&bytes[10], 4), quern_status_buffers_overlap);
  EXPECT_EQ(quern_run_preprocess_planes(op.get(), 3, 3, nullptr, &bytes[17], 3, workspace.data(),
                                        size, nullptr),
            quern_status_null_pointer);
  EXPECT_TRUE(bytes.Untouched() && workspace.Untouched());
  EXPECT_EQ(status(&bytes[9], 4), quern_status_success);
}

TEST(ResizeRefusal, OptionsAndBuffers) {
  quern_resize_options o = quern_default_resize_options();
  quern_resize* refused = nullptr;
  EXPECT_EQ(quern_create_resize(&o, &refused), quern_status_invalid_shape);
  o.output_height = o.output_width = 2;
  o.channels = SIZE_MAX / 2;
  EXPECT_EQ(quern_create_resize(&o, &refused), quern_status_invalid_channels);
  o.channels = 5;
  EXPECT_EQ(quern_create_resize(&o, &refused), quern_status_invalid_channels);
  o.channels = 1;
  EXPECT_EQ(quern_create_resize(&o, nullptr), quern_status_null_pointer);
  const auto op = Create(quern_create_resize, quern_delete_resize, o);
  size_t size = 0;
  EXPECT_EQ(quern_get_resize_workspace_size(op.get(), 4, QUERN_MAX_IMAGE_SIDE + 1, 1, &size),
            quern_status_size_overflow);
  EXPECT_EQ(quern_get_resize_workspace_size(op.get(), 4, 4, 0, &size),
            quern_status_invalid_threads);
  ASSERT_EQ(quern_get_resize_workspace_size(op.get(), 4, 4, 1, &size), quern_status_success);
  const GuardedBuffer<uint8_t> workspace(size);
  const GuardedBuffer<uint8_t> image(20);
  const auto status = [&](size_t height, size_t stride, uint8_t* output, void* work, size_t room) {
    return quern_run_resize(op.get(), height, 4, image.data(), stride, output, 2, work, room,
                            nullptr);
  };
  uint8_t* work = workspace.data();
  EXPECT_EQ(status(4, 4, &image[16], work, size - 1), quern_status_workspace_too_small);
  EXPECT_EQ(status(4, 4, &image[16], nullptr, size), quern_status_null_pointer);
  EXPECT_EQ(status(4, 4, nullptr, work, size), quern_status_null_pointer);
  EXPECT_EQ(status(0, 4, &image[16], work, size), quern_status_invalid_shape);
  EXPECT_EQ(status(4, 3, &image[16], work, size), quern_status_invalid_stride);
  EXPECT_EQ(status(4, SIZE_MAX, &image[16], work, size), quern_status_size_overflow);
  EXPECT_EQ(status(4, 4, &image[15], work, size), quern_status_buffers_overlap);
  EXPECT_EQ(status(4, 4, work + size - 4, work, size), quern_status_buffers_overlap);
  EXPECT_TRUE(image.Untouched() && workspace.Untouched());
}

TEST(Preprocess, NeedsAFewRowsOfWorkspaceAt8K) {
  const auto op = Create(quern_create_preprocess, quern_delete_preprocess,
                         quern_timm_preprocess_options(224, 0.95));
  size_t size = 0;
  ASSERT_EQ(quern_get_preprocess_workspace_size(op.get(), 4320, 7680, 1, &size),
            quern_status_success);
  EXPECT_LT(size, 12 * 7680 * 3);
  EXPECT_EQ(quern_get_preprocess_workspace_size(op.get(), 1, QUERN_MAX_IMAGE_SIDE, 1, &size),
            quern_status_size_overflow);
}

}  // namespace
}  // namespace quern::test
