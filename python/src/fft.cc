#include "quern/fft.h"

#include "python/src/support/binding.h"
#include "python/src/support/cache.h"

namespace quern::python {
namespace {

std::shared_ptr<quern_rfft> Plan(size_t size) {
  quern_rfft_options options = quern_default_rfft_options();
  options.size = size;
  return Create(quern_create_rfft, quern_delete_rfft, &options);
}

// Rows that are one stride apart stay where they are, even if they overlap.
Array Rows(const ArrayLike& values, const char* name, quern_type type) {
  const Array x = Input(values, name, {type}, AtLeast(1), Layout::kStrided);
  const bool has_rows = x.ndim() <= 2 && x.stride(-1) == 1 && x.stride(0) >= 0;
  return has_rows ? x : Input(values, name, {type}, AtLeast(1));
}

size_t RowFloats(const Array& x) {
  return (x.ndim() == 2 ? x.stride(0) : x.shape(-1)) * (x.type() == kComplex64 ? 2 : 1);
}

Result Transform(decltype(quern_run_rfft) run, size_t size, const Array& x, quern_type type,
                 size_t length, const Out& out, Threads threads) {
  const auto op = Cached<Plan>(size);
  const Output y(out, type, x.WithTail(1, {length}), {&x});
  Run(threads, Ask(quern_get_rfft_workspace_size, op.get(), x.Batch(1), threads.count), run,
      op.get(), x.Batch(1), x.data<float>(), RowFloats(x), y.data<float>(), RowFloats(y));
  return y.Finish();
}

Result Forward(const ArrayLike& frames, const Out& out, Threads threads) {
  const Array x = Rows(frames, "frames", quern_type_f32);
  return Transform(quern_run_rfft, x.shape(-1), x, kComplex64, x.shape(-1) / 2 + 1, out, threads);
}

Result Inverse(const ArrayLike& spectra, const Out& out, Threads threads) {
  const Array x = Rows(spectra, "spectra", kComplex64);
  if (x.shape(-1) < 2) {
    RefuseValue("spectra", "of at least 2 bins", Describe(x.shape()));
  }
  const size_t size = 2 * (x.shape(-1) - 1);
  return Transform(quern_run_irfft, size, x, quern_type_f32, size, out, threads);
}

QUERN_BINDINGS(module) {
  module.def("rfft", Forward, "frames"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
             "numpy.fft.rfft of the last axis, from float32 to complex64.\n\n"
             "Its length must be even, with no factor but 2, 3 and 5.");
  module.def(
      "irfft", Inverse, "spectra"_a, nb::kw_only(), OutArgument(), ThreadsArgument(),
      "numpy.fft.irfft of the last axis, from n complex64 bins to 2(n - 1) float32 samples.");
}

}  // namespace
}  // namespace quern::python
