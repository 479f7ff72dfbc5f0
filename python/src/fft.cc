#include "quern/fft.h"

#include "python/src/support/cache.h"
#include "python/src/support/clips.h"

namespace quern::python {
namespace {

std::shared_ptr<quern_rfft> Plan(size_t size) {
  return Cached(size, [=] {
    quern_rfft_options options = quern_default_rfft_options();
    options.size = size;
    return Explained(
        [&] { return Create(quern_create_rfft, quern_delete_rfft, &options); },
        [=](quern_status) { return "the axis gives a size of " + std::to_string(size); });
  });
}

// Rows that are one stride apart stay where they are, even if they overlap.
Clips Rows(const Integer& axis, const ArrayLike& values, const char* name, quern_type type) {
  Clips rows = InputAlong(axis, values, name, {type});
  Array& x = rows.samples;
  if (x.ndim() > 2 || x.stride(-1) != 1 || x.stride(0) < 0) {
    x = std::move(x).As(Layout::kContiguous);
  }
  return rows;
}

size_t RowFloats(const Array& x) {
  return (x.ndim() == 2 ? x.stride(0) : x.shape(-1)) * (x.type() == kComplex64 ? 2 : 1);
}

Result Transform(decltype(quern_run_rfft) run, size_t size, const Clips& rows, quern_type type,
                 size_t length, const Out& out, Threads threads) {
  const auto op = Plan(size);
  const Array& x = rows.samples;
  const Output y = Output::Along(rows.axis, out, type, x.WithTail(1, {length}), {&x});
  Run(threads, Ask(quern_get_rfft_workspace_size, op.get(), x.Batch(1), threads.count), run,
      op.get(), x.Batch(1), x.data<float>(), RowFloats(x), y.data<float>(), RowFloats(y));
  return y.Finish();
}

Result Forward(const ArrayLike& frames, const Integer& axis, const Out& out, Threads threads) {
  const Clips rows = Rows(axis, frames, "frames", quern_type_f32);
  const size_t size = rows.samples.shape(-1);
  return Transform(quern_run_rfft, size, rows, kComplex64, size / 2 + 1, out, threads);
}

Result Inverse(const ArrayLike& spectra, const Integer& axis, const Out& out, Threads threads) {
  const Clips rows = Rows(axis, spectra, "spectra", kComplex64);
  const size_t bins = rows.samples.shape(-1);
  if (bins < 2) {
    RefuseValue("spectra", "of at least 2 bins", std::to_string(bins));
  }
  const size_t size = 2 * (bins - 1);
  return Transform(quern_run_irfft, size, rows, quern_type_f32, size, out, threads);
}

QUERN_BINDINGS(module) {
  module.def("rfft", Forward, "frames"_a, nb::kw_only(), AxisArgument(), OutArgument(),
             ThreadsArgument(),
             "numpy.fft.rfft along `axis` or the last, from float32 to complex64.\n\n"
             "Its length must be even, with no factor but 2, 3 and 5.");
  module.def("irfft", Inverse, "spectra"_a, nb::kw_only(), AxisArgument(), OutArgument(),
             ThreadsArgument(),
             "numpy.fft.irfft along `axis` or the last, from n complex64 bins to 2(n - 1) float32\n"
             "samples.");
}

}  // namespace
}  // namespace quern::python
