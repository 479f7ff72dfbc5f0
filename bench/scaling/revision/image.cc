// Convert, the filter, resize and preprocess.
#include "bench/scaling/revision/case.h"

namespace quern::bench {
namespace {

constexpr size_t kHeight = 1080;
constexpr size_t kWidth = 1920;

const void* Pixels(quern_type type) { return type == quern_type_f32 ? Floats() : Bits(); }

// From interleaved RGB.
Case Convert(const std::string& work, quern_type from, quern_type to, bool to_planes, size_t height,
             size_t width) {
  static constexpr float kScales[] = {100, 101, 102};
  quern_convert_options options = quern_default_convert_options();
  options.channels = 3;
  options.scales = from == quern_type_f32 ? kScales : nullptr;
  return {"convert/" + work + "/" + Sizes({width, height}), to, height * width * 3, 0,
          [=](const Library& library, void* y) {
            const auto op =
                CreateWith(API(quern_create_convert), API(quern_delete_convert), options);
            const size_t size =
                SizeFrom(API(quern_get_convert_workspace_size), op.get(), height, width, 1);
            const quern_view input = quern_interleaved_view(from, Pixels(from), width, 3);
            const quern_view output = to_planes ? quern_planar_view(to, y, height, width)
                                                : quern_interleaved_view(to, y, width, 3);
            return [=, run = API(quern_run_convert), workspace = Workspace(size)] {
              Require(run(op.get(), height, width, &input, &output, workspace, size, nullptr));
            };
          }};
}

Case Filter(const std::string& type_name, quern_type type, size_t channels, size_t side,
            bool separable, size_t height = kHeight) {
  quern_filter2d_options options = quern_default_filter2d_options();
  options.type = type;
  options.channels = channels;
  options.mask_height = options.mask_width = side;
  const size_t row = kWidth * channels;
  const std::string name = std::string("filter2d/") + (separable ? "separable/" : "") + type_name +
                           "/" + Sizes({side, side}) + "/" + Sizes({kWidth, height, channels});
  // Integers may round either way.
  const double tolerance = type == quern_type_u8 ? 1.0 / 128 : type == quern_type_u32 ? 0 : 1e-4;
  return {name, type, height * row, tolerance, [=](const Library& library, void* y) {
            const size_t taps = separable ? side : side * side;
            const Buffer<float> mask(taps, 1 / static_cast<float>(taps));
            const auto destroy = API(quern_delete_filter2d);
            const auto op =
                separable ? CreateWith(API(quern_create_separable_filter2d), destroy, options,
                                       mask.data(), mask.data())
                          : CreateWith(API(quern_create_filter2d), destroy, options, mask.data());
            const size_t size =
                SizeFrom(API(quern_get_filter2d_workspace_size), op.get(), height, kWidth, 1);
            return BindWorkspace(size, API(quern_run_filter2d), op, height, kWidth, Pixels(type),
                                 row, y, row);
          }};
}

Case Resize(quern_interpolation interpolation, size_t channels, size_t height, size_t width,
            size_t new_height, size_t new_width) {
  quern_resize_options options = quern_default_resize_options();
  options.interpolation = interpolation;
  options.channels = channels;
  options.output_height = new_height;
  options.output_width = new_width;
  const std::string name =
      (interpolation == quern_interpolation_bicubic ? "resize/bicubic/" : "resize/bilinear/") +
      Sizes({width, height, channels}) + "_to_" + Sizes({new_width, new_height});
  return {name, quern_type_u8, new_height * new_width * channels, 0,
          [=](const Library& library, void* y) {
            const auto op = CreateWith(API(quern_create_resize), API(quern_delete_resize), options);
            const size_t size =
                SizeFrom(API(quern_get_resize_workspace_size), op.get(), height, width, 1);
            return BindWorkspace(size, API(quern_run_resize), op, height, width,
                                 static_cast<const uint8_t*>(Bits()), width * channels,
                                 static_cast<uint8_t*>(y), new_width * channels);
          }};
}

Case Preprocess(const std::string& work, const quern_preprocess_options& o, size_t height,
                size_t width) {
  const size_t row = o.output_width * (o.layout == quern_image_layout_nchw ? 1 : 3);
  return {"preprocess/" + work + "/" + Sizes({width, height}), o.type,
          o.output_height * o.output_width * 3, 0, [=](const Library& library, void* y) {
            const auto op =
                CreateWith(API(quern_create_preprocess), API(quern_delete_preprocess), o);
            const size_t size =
                SizeFrom(API(quern_get_preprocess_workspace_size), op.get(), height, width, 1);
            return BindWorkspace(size, API(quern_run_preprocess), op, height, width,
                                 static_cast<const uint8_t*>(Bits()), width * 3, y, row);
          }};
}

void AddFilters(Cases& cases) {
  for (const auto& [name, type] : {std::pair("u8", quern_type_u8), std::pair("u16", quern_type_u16),
                                   std::pair("f32", quern_type_f32)}) {
    for (const size_t side : {3, 5, 7}) {
      cases.push_back(Filter(name, type, 1, side, false));
    }
    cases.push_back(Filter(name, type, 3, 3, false));
    cases.push_back(Filter(name, type, 1, 31, false, 64));
    cases.push_back(Filter(name, type, 1, 5, true));
    cases.push_back(Filter(name, type, 1, 11, true));
  }
  cases.push_back(Filter("u32", quern_type_u32, 1, 3, false));
}

}  // namespace

void AddImages(Cases& cases) {
  cases.push_back(Convert("u8_to_f32", quern_type_u8, quern_type_f32, false, kHeight, kWidth));
  cases.push_back(Convert("f32_to_u8", quern_type_f32, quern_type_u8, false, kHeight, kWidth));
  cases.push_back(Convert("f32_to_f16", quern_type_f32, quern_type_f16, false, 224, 224));
  cases.push_back(Convert("u8_to_f32_planes", quern_type_u8, quern_type_f32, true, 224, 224));
  cases.push_back(
      Convert("u8_to_f32_planes", quern_type_u8, quern_type_f32, true, kHeight, kWidth));
  cases.push_back(Convert("u8_to_u8_planes", quern_type_u8, quern_type_u8, true, kHeight, kWidth));
  AddFilters(cases);
  cases.push_back(Resize(quern_interpolation_bicubic, 3, kHeight, kWidth, 235, 417));
  cases.push_back(Resize(quern_interpolation_bilinear, 3, kHeight, kWidth, 235, 417));
  cases.push_back(Resize(quern_interpolation_bicubic, 1, kHeight, kWidth, 235, 417));
  cases.push_back(Resize(quern_interpolation_bicubic, 3, 2532, 1170, 508, 235));
  cases.push_back(Resize(quern_interpolation_bicubic, 3, 360, 640, 720, 1280));
  const quern_preprocess_options timm = quern_timm_preprocess_options(224, 0.95);
  cases.push_back(Preprocess("timm", timm, 375, 500));
  cases.push_back(Preprocess("timm", timm, kHeight, kWidth));
  quern_preprocess_options letterbox = quern_default_preprocess_options();
  letterbox.output_height = letterbox.output_width = 640;
  letterbox.fit = quern_fit_letterbox;
  cases.push_back(Preprocess("letterbox", letterbox, kHeight, kWidth));
  cases.push_back(Preprocess("no_resize", letterbox, 640, 640));
}

}  // namespace quern::bench
