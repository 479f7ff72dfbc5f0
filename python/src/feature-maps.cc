// Upsampling, and the moves between NCHW and NHWC.
#include <tuple>

#include "python/src/strided-rows.h"
#include "quern/transpose.h"
#include "quern/upsample.h"

namespace quern::python {
namespace {

QUERN_HINTED_OBJECT(Reals, "typing.SupportsFloat | collections.abc.Sequence[typing.SupportsFloat]");

void SetSize(quern_upsample2d_options& options, const Integers& size, const Reals& scale_factor) {
  if (size.is_none() && scale_factor.is_none()) {
    RefuseType("size or scale_factor", "given", "both None");
  }
  if (!size.is_none()) {
    const Shape sides = Sides(size, "size");
    options.output_height = sides[0];
    options.output_width = sides[1];
  }
  if (!scale_factor.is_none()) {
    const std::vector<nb::object> scales = Items(scale_factor, "scale_factor");
    if (scales.size() != 1 && scales.size() != 2) {
      RefuseValue("scale_factor", "one number or two", nb::repr(scale_factor).c_str());
    }
    options.scale_height = Number(scales.front(), "scale_factor", kPositive);
    options.scale_width = Number(scales.back(), "scale_factor", kPositive);
  }
}

void SetConventions(quern_upsample2d_options& options, const Word& mode, const Flag& align_corners,
                    const Word& coordinates, const Word& rounding) {
  const auto onnx_or = [&](quern_upsample_rounding pytorchs) {
    return coordinates.is_none() ? pytorchs : quern_upsample_rounding_half_down;
  };
  std::tie(options.mode, options.rounding) =
      Choice<std::pair<quern_upsample_mode, quern_upsample_rounding>>(
          mode, "mode",
          {{"nearest", {quern_upsample_mode_nearest, onnx_or(quern_upsample_rounding_floor)}},
           {"nearest-exact", {quern_upsample_mode_nearest, quern_upsample_rounding_half_up}},
           {"bilinear", {quern_upsample_mode_bilinear, quern_upsample_rounding_floor}},
           {"linear", {quern_upsample_mode_bilinear, quern_upsample_rounding_floor}}});
  if (!coordinates.is_none()) {
    options.coordinates = Choice<quern_upsample_coordinates>(
        coordinates, "coordinates",
        {{"half_pixel", quern_upsample_coordinates_half_pixel},
         {"pytorch_half_pixel", quern_upsample_coordinates_pytorch_half_pixel},
         {"half_pixel_symmetric", quern_upsample_coordinates_half_pixel_symmetric},
         {"asymmetric", quern_upsample_coordinates_asymmetric},
         {"align_corners", quern_upsample_coordinates_align_corners}});
  }
  if (Truth(align_corners, "align_corners")) {
    if (options.mode != quern_upsample_mode_bilinear || !coordinates.is_none()) {
      RefuseValue("align_corners", "False with `coordinates`, or a mode other than 'bilinear'",
                  "True");
    }
    options.coordinates = quern_upsample_coordinates_align_corners;
  }
  if (!rounding.is_none()) {
    options.rounding =
        Choice<quern_upsample_rounding>(rounding, "rounding",
                                        {{"round_prefer_floor", quern_upsample_rounding_half_down},
                                         {"round_prefer_ceil", quern_upsample_rounding_half_up},
                                         {"floor", quern_upsample_rounding_floor},
                                         {"ceil", quern_upsample_rounding_ceil}});
  }
}

Result Upsample2d(const ArrayLike& images, const Integers& size, const Reals& scale_factor,
                  const Word& mode, const Flag& align_corners, const Word& coordinates,
                  const Word& rounding, const Out& out, Threads threads) {
  const Array x = InputRows(images, "x", AtLeast(3));
  quern_upsample2d_options options = quern_default_upsample2d_options();
  options.channels = x.shape(-1);
  options.input_pixel_stride = x.PixelStride();
  SetSize(options, size, scale_factor);
  SetConventions(options, mode, align_corners, coordinates, rounding);
  auto op = Create(quern_create_upsample2d, quern_delete_upsample2d, &options);
  const Output y(out, quern_type_f32,
                 Sliding::OutputShape(quern_get_upsample2d_output_size, op.get(), x, x.shape(-1)),
                 {&x}, Layout::kPixels);
  if (y.PixelStride() != 0) {
    options.output_pixel_stride = y.PixelStride();
    op = Create(quern_create_upsample2d, quern_delete_upsample2d, &options);
  }
  Run(threads,
      Ask(quern_get_upsample2d_workspace_size, op.get(), x.Batch(3), x.shape(-3), x.shape(-2),
          threads.count),
      quern_run_upsample2d, op.get(), x.Batch(3), x.shape(-3), x.shape(-2), x.data<float>(),
      y.data<float>());
  return y.Finish();
}

void Transpose(Threads threads, const Array& x, size_t rows, size_t columns, size_t input_stride,
               const Output& y, size_t output_stride) {
  const quern_transpose_options options = quern_default_transpose_options();
  const auto op = Create(quern_create_transpose, quern_delete_transpose, &options);
  RunOnThreads(threads, quern_run_transpose, op.get(), x.Batch(3), rows, columns, x.data<float>(),
               input_stride, y.data<float>(), output_stride);
}

Result ToNhwc(const ArrayLike& images, const Out& out, Threads threads) {
  const Array x = Input(images, "x", {quern_type_f32}, AtLeast(3));
  const Output y(out, quern_type_f32, x.WithTail(3, {x.shape(-2), x.shape(-1), x.shape(-3)}), {&x},
                 Layout::kPixels);
  const size_t pixels = x.shape(-2) * x.shape(-1);
  Transpose(threads, x, x.shape(-3), pixels, pixels, y, RowStride(y));
  return y.Finish();
}

Result ToNchw(const ArrayLike& images, const Out& out, Threads threads) {
  const Array x = InputRows(images, "x", AtLeast(3));
  const Output y(out, quern_type_f32, x.WithTail(3, {x.shape(-1), x.shape(-3), x.shape(-2)}), {&x});
  const size_t pixels = x.shape(-3) * x.shape(-2);
  Transpose(threads, x, pixels, x.shape(-1), RowStride(x), y, pixels);
  return y.Finish();
}

QUERN_BINDINGS(module) {
  module.def(
      "upsample2d", Upsample2d, "x"_a, OptionalArgument("size"), OptionalArgument("scale_factor"),
      "mode"_a = "nearest", "align_corners"_a = false, nb::kw_only(),
      OptionalArgument("coordinates"), OptionalArgument("rounding"), OutArgument(),
      ThreadsArgument(),
      "Resizes float32 [..., H, W, C] as PyTorch's interpolate does, with no antialiasing.\n\n"
      "The mode is 'nearest', 'nearest-exact' or 'bilinear'. With `coordinates` it is ONNX's "
      "Resize\n"
      "instead: that is its coordinate_transformation_mode, and `rounding` its nearest_mode.");
  module.def("to_nhwc", ToNhwc, "x"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
             "Copies float32 [..., C, H, W] to [..., H, W, C].");
  module.def("to_nchw", ToNchw, "x"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
             "Copies float32 [..., H, W, C] to [..., C, H, W].");
}

}  // namespace
}  // namespace quern::python
