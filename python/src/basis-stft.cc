#include "quern/basis-stft.h"

#include "python/src/support/clips.h"
#include "python/src/support/recipe.h"

namespace quern::python {
namespace {

class BasisStft {
 public:
  BasisStft(const ArrayLike& weights, const Integer& stride) {
    const Array basis = Input(weights, "basis", {quern_type_f16, quern_type_f32}, 3);
    if (basis.shape(0) % 2 != 0 || basis.size() == 0) {
      RefuseValue("basis", "of shape (2*bins, channels, window_length), and not empty",
                  Describe(basis.shape()));
    }
    options_.type = basis.type();
    options_.bins = basis.shape(0) / 2;
    options_.channels = basis.shape(1);
    options_.window_length = basis.shape(2);
    recipe_.SetCount(options_.stride, stride, "stride", 1);
    op_ = Create(quern_create_basis_stft, quern_delete_basis_stft, &options_,
                 recipe_.KeepArray("basis", basis));
  }

  Result Transform(const ArrayLike& signals, const Integer& axis, const Out& out,
                   Threads threads) const {
    const Array x =
        InputAlong(axis, signals, "x", {options_.type}, 3).samples.As(Layout::kContiguous);
    const size_t batch = x.shape(0);
    const size_t length = x.shape(2);
    if (x.shape(1) != options_.channels || length < options_.window_length) {
      RefuseValue("x",
                  "of shape (batch, " + std::to_string(options_.channels) + ", at least " +
                      std::to_string(options_.window_length) +
                      "), or have axis= name the axis of time",
                  Describe(x.shape()));
    }
    const size_t frames = Ask(quern_get_basis_stft_output_frames, op_.get(), length);
    const Output y(out, options_.type, {batch, 2 * options_.bins, frames}, {&x});
    Run(threads, Ask(quern_get_basis_stft_workspace_size, op_.get(), batch, length, threads.count),
        quern_run_basis_stft, op_.get(), batch, length, x.data(), y.data());
    return y.Finish();
  }

  nb::dict Arguments() const { return recipe_.Arguments(); }

 private:
  Recipe recipe_;
  quern_basis_stft_options options_ = quern_default_basis_stft_options();
  std::shared_ptr<quern_basis_stft> op_;
};

QUERN_BINDINGS(module) {
  BindOperator<BasisStft>(
      module, "BasisStft",
      "The STFT of a model that ships its basis as weights, such as Silero VAD.")
      .def(nb::init<const ArrayLike&, const Integer&>(), "basis"_a, "stride"_a,
           "The basis is float16 or float32 [2*bins, C, K], with the real rows first.")
      .def("__call__", &BasisStft::Transform, "x"_a, nb::kw_only(), AxisArgument(), OutArgument(),
           ThreadsArgument(),
           "From [N, C, L] to [N, 2*bins, (L - K)//stride + 1], both of the basis's dtype.\n\n"
           "With axis=1, x is [N, L, C]. Sums are in float32, and are rounded to float16 once.");
}

}  // namespace
}  // namespace quern::python
