#include "quern/fft.h"

#include <algorithm>

#include "python/src/support/cache.h"
#include "python/src/support/clips.h"

namespace quern::python {
namespace {

struct RealCalls {
  static constexpr auto options = quern_default_rfft_options;
  static constexpr auto create = quern_create_rfft;
  static constexpr auto workspace_size = quern_get_rfft_workspace_size;
  static constexpr auto destroy = quern_delete_rfft;
};

struct ComplexCalls {
  static constexpr auto options = quern_default_fft_options;
  static constexpr auto create = quern_create_fft;
  static constexpr auto workspace_size = quern_get_fft_workspace_size;
  static constexpr auto destroy = quern_delete_fft;
};

template <typename Calls>
auto Plan(size_t size) {
  return Cached(size, [=] {
    auto options = Calls::options();
    options.size = size;
    return Explained(
        [&] { return Create(Calls::create, Calls::destroy, &options); },
        [=](quern_status) { return "the axis gives a size of " + std::to_string(size); });
  });
}

size_t FloatsIn(const Array& x) { return x.type() == kComplex64 ? 2 : 1; }

size_t RowFloats(const Array& x) {
  return (x.ndim() == 2 ? x.stride(0) : x.shape(-1)) * FloatsIn(x);
}

// Rows of at least `length`, one stride apart. Such rows stay where they are, even if they overlap.
Array Rows(Array x, size_t length) {
  if (x.ndim() > 2 || x.stride(-1) != 1 || x.stride(0) < 0) {
    x = std::move(x).As(Layout::kContiguous);
  }
  if (x.shape(-1) >= length) {
    return x;
  }
  const Output padded(nb::none(), x.type(), x.WithTail(1, {length}), {});
  std::fill_n(padded.data<float>(), padded.size() * FloatsIn(x), 0.0f);
  for (size_t row = 0; x.size() != 0 && row < x.Batch(1); row++) {
    std::copy_n(x.data<float>() + row * RowFloats(x), x.shape(-1) * FloatsIn(x),
                padded.data<float>() + row * RowFloats(padded));
  }
  return static_cast<const Array&>(padded);
}

size_t SizeArgument(const Integer& n, size_t otherwise) {
  return n.is_none() ? otherwise : Count(n, "n", 1, QUERN_MAX_FFT_SIZE);
}

// The lengths of a row on each side, and the type of the result.
struct Sides {
  size_t input;
  size_t output;
  quern_type type;
};

template <typename Calls, typename Function>
Result Transform(Function run, size_t size, Clips rows, Sides sides, const Out& out,
                 Threads threads) {
  const auto op = Plan<Calls>(size);
  const Array x = Rows(std::move(rows.samples), sides.input);
  const Output y = Output::Along(rows.axis, out, sides.type, x.WithTail(1, {sides.output}), {&x});
  Run(threads, Ask(Calls::workspace_size, op.get(), x.Batch(1), threads.count), run, op.get(),
      x.Batch(1), x.data<float>(), RowFloats(x), y.data<float>(), RowFloats(y));
  return y.Finish();
}

Result Forward(const ArrayLike& frames, const Integer& n, const Integer& axis, const Out& out,
               Threads threads) {
  Clips rows = InputAlong(axis, frames, "frames", {quern_type_f32});
  const size_t size = SizeArgument(n, rows.samples.shape(-1));
  return Transform<RealCalls>(quern_run_rfft, size, std::move(rows),
                              {size, size / 2 + 1, kComplex64}, out, threads);
}

Result Inverse(const ArrayLike& spectra, const Integer& n, const Integer& axis, const Out& out,
               Threads threads) {
  Clips rows = InputAlong(axis, spectra, "spectra", {kComplex64});
  const size_t bins = rows.samples.shape(-1);
  if (bins < 2 && n.is_none()) {
    RefuseValue("spectra", "of at least 2 bins", std::to_string(bins));
  }
  const size_t size = SizeArgument(n, 2 * (bins - 1));
  return Transform<RealCalls>(quern_run_irfft, size, std::move(rows),
                              {size / 2 + 1, size, quern_type_f32}, out, threads);
}

template <bool inverse>
Result Complex(const ArrayLike& values, const Integer& n, const Integer& axis, const Out& out,
               Threads threads) {
  Clips rows = InputAlong(axis, values, inverse ? "spectra" : "frames", {kComplex64});
  const size_t size = SizeArgument(n, rows.samples.shape(-1));
  return Transform<ComplexCalls>(inverse ? quern_run_ifft : quern_run_fft, size, std::move(rows),
                                 {size, size, kComplex64}, out, threads);
}

QUERN_BINDINGS(module) {
  const auto bind = [&](const char* name, auto function, const char* input, const char* docstring) {
    module.def(name, function, nb::arg(input), OptionalArgument("n"), nb::kw_only(), AxisArgument(),
               OutArgument(), ThreadsArgument(), docstring);
  };
  bind("rfft", Forward, "frames",
       "numpy.fft.rfft along `axis` or the last, from float32 to complex64.\n\n"
       "Frames have any length. With `n`, they are cut or padded with zeros to that many samples.");
  bind("irfft", Inverse, "spectra",
       "numpy.fft.irfft along `axis` or the last, from complex64 bins to `n` float32 samples.\n\n"
       "`n` defaults to 2(bins - 1), so an odd length must be given.");
  bind("fft", Complex<false>, "frames",
       "numpy.fft.fft along `axis` or the last, of complex64. For real frames, use rfft().\n\n"
       "Frames have any length. With `n`, they are cut or padded with zeros to that many values.");
  bind("ifft", Complex<true>, "spectra",
       "numpy.fft.ifft along `axis` or the last, of complex64. `n` is as in fft().");
}

}  // namespace
}  // namespace quern::python
