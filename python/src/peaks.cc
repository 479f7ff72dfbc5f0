// Private to quern/_peaks.py: the loops of peaks/, for the ISA and the extensions in use.
#include "python/src/peaks/peaks.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include <string_view>

#include "python/src/support/binding.h"

namespace quern::python {
namespace {

using Words = nb::ndarray<uint32_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

bool IsInUse(std::string_view extension) {
  for (size_t i = 0; const char* name = quern_list_extension_names(i); i++) {
    if (extension == name) {
      return true;
    }
  }
  return false;
}

// The ISA's own loops, and those of each extension.
std::vector<const quern_peak_loops*> LoopsInUse() {
  std::vector<const quern_peak_loops*> found;
  for (size_t i = 0; const quern_peak_loops* loops = quern_all_peak_loops[i]; i++) {
    bool runs = std::string_view(loops->isa) == quern_get_isa_name();
    for (size_t j = 0; const char* extension = loops->extensions[j]; j++) {
      runs = runs && IsInUse(extension);
    }
    if (runs) {
      found.push_back(loops);
    }
  }
  return found;
}

template <typename Word>
uint64_t Multiply(uint64_t (*loop)(size_t, Word*), size_t turns, Word start) {
  std::vector<Word> state(quern_peak_state_words, start);
  return loop(turns, state.data());
}

size_t LinesOf(const Words& words, size_t streams) {
  if (streams == 0 || words.size() / quern_peak_line_words % streams != 0 ||
      words.size() % quern_peak_line_words != 0) {
    throw nb::value_error("each stream must be whole cache lines");
  }
  return words.size() / quern_peak_line_words / streams;
}

using Loops = quern_peak_loops;

void Copy(const Loops& loops, const Words& input, const Words& output, size_t streams) {
  if (output.size() != input.size()) {
    throw nb::value_error("the output must be as long as the input");
  }
  loops.copy(streams, LinesOf(input, streams), input.data(), output.data());
}

QUERN_BINDINGS(module) {
  nb::class_<Loops>(module, "_PeakLoops")
      .def_static("in_use", LoopsInUse, nb::rv_policy::reference)
      .def_prop_ro("name",
                   [](const Loops& loops) {
                     return loops.extensions[0] != nullptr ? loops.extensions[0] : loops.isa;
                   })
      // From a half, the sums reach neither a subnormal nor infinity.
      .def("f32", [](const Loops& loops, size_t turns) { return Multiply(loops.f32, turns, 0.5F); })
      .def("int8", [](const Loops& loops,
                      size_t turns) { return Multiply(loops.int8, turns, 0x03050709U); })
      .def("read",
           [](const Loops& loops, const Words& input, size_t streams) {
             return loops.read(streams, LinesOf(input, streams), input.data());
           })
      .def("copy", Copy);
}

}  // namespace
}  // namespace quern::python
