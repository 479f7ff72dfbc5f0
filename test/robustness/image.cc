#include <algorithm>

#include "test/robustness/operators.h"

namespace quern::test {
namespace {

// A view that is interleaved or planar, with gaps and flips, before it is given a buffer.
class Layout {
 public:
  Layout(Trial& t, size_t height, size_t width, size_t channels, bool free_strides) {
    type_ = t.Choose(view_.type,
                     {quern_type_u8, quern_type_i8, quern_type_u16, quern_type_i16, quern_type_u32,
                      quern_type_i32, quern_type_f16, quern_type_bf16, quern_type_f32});
    std::vector<std::pair<size_t, ptrdiff_t*>> axes = {{channels, &view_.channel_stride},
                                                       {width, &view_.column_stride},
                                                       {height, &view_.row_stride}};
    if (t.Flag()) {
      std::rotate(axes.begin(), axes.begin() + 1, axes.end());
    }
    size_t nested = 1;
    size_t count = 1;
    for (const auto& [length, field] : axes) {
      const size_t quirk = t.Plain(0, 11);
      size_t stride = quirk == 11 && free_strides ? t.Size(0, 9) : nested;
      stride = std::min<size_t>(quirk == 10 ? Sum(stride, t.Size(0, 3)) : stride, PTRDIFF_MAX);
      const size_t reach = Product({length - 1, stride});
      *field = quirk == 9 ? -static_cast<ptrdiff_t>(stride) : static_cast<ptrdiff_t>(stride);
      origin_ += quirk == 9 ? reach : 0;
      count = Sum(count, reach);
      nested = Product({length, stride});
    }
    size_ = Product({height != 0 && width != 0 ? count : 0, SizeOf(type_)});
  }

  int type() const { return type_; }
  size_t size() const { return size_; }

  quern_view In(void* buffer, size_t offset = 0) const {
    quern_view view = view_;
    const bool real = size_ != 0 && size_ <= QUERN_MAX_BUFFER_SIZE;
    view.data = real ? static_cast<uint8_t*>(buffer) + offset + origin_ * SizeOf(type_) : buffer;
    return view;
  }

 private:
  quern_view view_ = {};
  int type_;
  size_t origin_ = 0;
  size_t size_;
};

void Convert(Trial& t) {
  quern_convert_options options = quern_default_convert_options();
  options.channels = t.Size(1, 5);
  options.output_count = t.Size(1, 3);
  const size_t count = Product({options.channels, options.output_count});
  options.scales = t.Flag() ? t.Floats(count) : nullptr;
  options.offsets = t.Flag() ? t.Floats(count) : nullptr;
  std::vector<quern_rounding> roundings(QUERN_MAX_CONVERT_OUTPUTS);
  t.Choose(roundings[0], {quern_rounding_nearest_even, quern_rounding_truncate});
  options.roundings = t.Flag() ? roundings.data() : nullptr;
  const auto op = t.Make(quern_delete_convert, quern_create_convert, &options);

  const size_t height = t.Size(0, 8);
  const size_t width = t.Size(0, 200);
  const Layout from(t, height, width, options.channels, true);
  const quern_view input = from.In(t.Input(from.size(), from.type()));
  // The outputs follow each other in one buffer.
  std::vector<std::pair<Layout, size_t>> placed;
  size_t size = 0;
  while (placed.size() < options.output_count) {
    const Layout to(t, height, width, options.channels, false);
    size = Sum(size, -size % SizeOf(to.type()));
    placed.emplace_back(to, size);
    size = Sum(size, to.size());
  }
  // Outputs that are too large only together are valid, and cannot be tried.
  const auto too_large = [](const auto& output) {
    return output.first.size() > QUERN_MAX_BUFFER_SIZE;
  };
  const bool refused = std::any_of(placed.begin(), placed.end(), too_large);
  t.Costs(refused ? 0 : size);
  t.Run(size, Trial::Workspace(quern_get_convert_workspace_size, op.get(), height, width),
        [&](const Call& call) {
          std::vector<quern_view> outputs;
          outputs.reserve(placed.size());
          for (const auto& [layout, offset] : placed) {
            outputs.push_back(layout.In(call.output, size > QUERN_MAX_BUFFER_SIZE ? 0 : offset));
          }
          return quern_run_convert(op.get(), height, width, &input, outputs.data(), call.workspace,
                                   call.workspace_size, call.threads);
        });
}

template <bool separable>
void Filter2d(Trial& t) {
  quern_filter2d_options options = quern_default_filter2d_options();
  const int type =
      t.Choose(options.type, {quern_type_u8, quern_type_u16, quern_type_u32, quern_type_f32});
  t.Choose(options.border, {quern_border_zero, quern_border_replicate, quern_border_reflect,
                            quern_border_reflect101});
  options.channels = t.Size(1, 4);
  options.mask_height = t.Size(1, 11);
  options.mask_width = t.Size(1, 11);
  const size_t taps = Product({options.mask_height, options.mask_width});
  const float* first = t.Floats(separable ? options.mask_height : taps);
  const auto op = separable ? t.Make(quern_delete_filter2d, quern_create_separable_filter2d,
                                     &options, first, t.Floats(options.mask_width))
                            : t.Make(quern_delete_filter2d, quern_create_filter2d, &options, first);
  const size_t height = t.Size(0, 20);
  const size_t width = t.Size(0, 100);
  const size_t row = Product({width, options.channels});
  const size_t input_stride = row + t.Size(0, 3);
  const size_t output_stride = row + t.Size(0, 3);
  const void* input = t.Input(Span(height, input_stride, row, SizeOf(type)), type);
  t.Costs(Product({height, row, taps}));
  t.Run(Span(height, output_stride, row, SizeOf(type)),
        Trial::Workspace(quern_get_filter2d_workspace_size, op.get(), height, width),
        [&](const Call& call) {
          return quern_run_filter2d(op.get(), height, width, input, input_stride, call.output,
                                    output_stride, call.workspace, call.workspace_size,
                                    call.threads);
        });
}

}  // namespace

std::vector<NamedOperator> ImageOperators() {
  return {
      {"convert", Convert}, {"filter2d", Filter2d<false>}, {"separable_filter2d", Filter2d<true>}};
}

}  // namespace quern::test
