#include "quern/convert.h"

#include "python/src/support/binding.h"
#include "python/src/support/images.h"

namespace quern::python {
namespace {

// An axis of the input and the output together.
struct Axis {
  size_t size = 1;
  ptrdiff_t input_stride = 0;
  ptrdiff_t output_stride = 0;
};

// The first `count` axes, with those merged that both arrays step through evenly. At least two.
std::vector<Axis> MergeAxes(const Array& x, const Array& y, size_t count) {
  std::vector<Axis> axes(2);
  for (int i = 0; i < static_cast<int>(count); i++) {
    const Axis axis = {x.shape(i), x.stride(i), y.stride(i)};
    const auto size = static_cast<ptrdiff_t>(axis.size);
    Axis& last = axes.back();
    if (last.size == 1 || (last.input_stride == size * axis.input_stride &&
                           last.output_stride == size * axis.output_stride)) {
      last = {last.size * axis.size, axis.input_stride, axis.output_stride};
    } else if (axis.size != 1) {
      axes.push_back(axis);
    }
  }
  return axes;
}

// NumPy would broadcast (3, 1, 1) along another axis than the last.
Array AlongLastAxis(const ArrayLike& value, const char* name) {
  Array numbers = Floats(value, name);
  if (numbers.ndim() > 1 && numbers.size() != numbers.shape(-1)) {
    RefuseValue(name, "a number, or run along the last axis",
                "of shape " + Describe(numbers.shape()) + ": transpose x to put its channels last");
  }
  return numbers;
}

Result Convert(const ArrayLike& values, const DTypeLike& dtype, const ArrayLike& scale,
               const ArrayLike& offset, const Word& rounding, const Out& out, Threads threads) {
  const Types types = {quern_type_u8,  quern_type_i8,   quern_type_u16,
                       quern_type_i16, quern_type_u32,  quern_type_i32,
                       quern_type_f16, quern_type_bf16, quern_type_f32};
  const Array x = InputOrFloats(WithPlainBands(values, "x"), "x", types);
  const quern_type type = TypeArgument(dtype, "dtype", types);
  const auto mode = Choice<quern_rounding>(
      rounding, "rounding",
      {{"nearest", quern_rounding_nearest_even}, {"truncate", quern_rounding_truncate}});
  const Array given_scale = AlongLastAxis(scale, "scale");
  const Array given_offset = AlongLastAxis(offset, "offset");
  // A short last axis is channels even if they are scaled alike, for the sake of the layout paths.
  const bool by_channel =
      x.ndim() > 0 && (x.shape(-1) <= 4 || given_scale.size() != 1 || given_offset.size() != 1);
  const size_t channels = by_channel ? x.shape(-1) : 1;
  const std::vector<float> scales = PerChannel(given_scale, "scale", channels);
  const std::vector<float> offsets = PerChannel(given_offset, "offset", channels);
  const Output y(out, type, x.shape(), {&x}, Layout::kStrided, InPlace::kYes);
  if (x.size() == 0) {
    return y.Finish();
  }

  quern_convert_options options = quern_default_convert_options();
  options.channels = channels;
  options.scales = scales.data();
  options.offsets = offsets.data();
  options.roundings = &mode;
  const auto op = Create(quern_create_convert, quern_delete_convert, &options);
  const std::vector<Axis> axes = MergeAxes(x, y, x.ndim() - (by_channel ? 1 : 0));
  const Axis& rows = axes.end()[-2];
  const Axis& columns = axes.back();
  const size_t workspace_size =
      Ask(quern_get_convert_workspace_size, op.get(), rows.size, columns.size, threads.count);
  // One call for each index of the axes that a view has no room for.
  for (size_t image = 0; image < x.size() / (rows.size * columns.size * channels); image++) {
    ptrdiff_t input_start = 0;
    ptrdiff_t output_start = 0;
    for (size_t i = axes.size() - 2, rest = image; i-- > 0; rest /= axes[i].size) {
      const auto index = static_cast<ptrdiff_t>(rest % axes[i].size);
      input_start += index * axes[i].input_stride;
      output_start += index * axes[i].output_stride;
    }
    const quern_view input = {x.type(), x.At(input_start), rows.input_stride, columns.input_stride,
                              by_channel ? x.stride(-1) : 1};
    const quern_view output = {type, y.At(output_start), rows.output_stride, columns.output_stride,
                               by_channel ? y.stride(-1) : 1};
    Run(threads, workspace_size, quern_run_convert, op.get(), rows.size, columns.size, &input,
        &output);
  }
  return y.Finish();
}

QUERN_BINDINGS(module) {
  module.def(
      "convert", Convert, "x"_a, "dtype"_a, "scale"_a = 1.0, "offset"_a = 0.0,
      "rounding"_a = "nearest", nb::kw_only(), OutArgument(), ThreadsArgument(),
      "float32(x)*scale + offset, cast to dtype. A sequence of either goes by the last axis.\n\n"
      "Both types are any of uint8, int8, uint16, int16, uint32, int32, float16, bfloat16 and\n"
      "float32, and x may also be float64, a list or any other real numbers. Casts to integers\n"
      "round to 'nearest' (ties to even) or 'truncate', saturate, and give 0 for NaN. A "
      "transposed\n"
      "x or out changes the layout in the same pass.");
}

}  // namespace
}  // namespace quern::python
