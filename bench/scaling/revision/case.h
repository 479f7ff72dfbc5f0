// A case is one call, which either library can be asked to make. Both use the same inputs, output
// and workspace, so that neither is favoured by where its memory lies.
#ifndef QUERN_BENCH_SCALING_REVISION_CASE_H
#define QUERN_BENCH_SCALING_REVISION_CASE_H

#if !defined(QUERN_BENCH_LINKED)
#include <dlfcn.h>
#endif

#include <cstdint>
#include <vector>

#include "bench/support/buffer.h"
#include "bench/support/operators.h"
#include "quern.h"

namespace quern::bench {

#if defined(QUERN_BENCH_LINKED)
// The program has one library, linked in.
class Library {};
#define API(function) ((void)library, &(function))
#else
class Library {
 public:
  explicit Library(const char* path) : handle_(Found(dlopen(path, RTLD_NOW | RTLD_LOCAL))) {}

  void* Find(const char* name) const { return Found(dlsym(handle_, name)); }

 private:
  static void* Found(void* address) {
    if (address == nullptr) {
      throw std::runtime_error(dlerror());
    }
    return address;
  }

  void* handle_;
};

// A public function, as the `library` in scope has it.
#define API(function) reinterpret_cast<decltype(&(function))>(library.Find(#function))
#endif

// An older library refuses options that are longer than it knows, so they are cut to its length.
template <typename Op, typename Function, typename Options, typename... Arguments>
std::shared_ptr<Op> CreateWith(Function create, void (*destroy)(Op*), Options options,
                               Arguments... arguments) {
  const auto cutting = [&](Op** op) {
    quern_status status = create(&options, arguments..., op);
    while (status == quern_status_invalid_struct_size && --options.struct_size != 0) {
      status = create(&options, arguments..., op);
    }
    return status;
  };
  return Create(cutting, destroy);
}

// The most elements of any input.
inline constexpr size_t kMostInputs = size_t{17} << 20;

// From −1 to 1.
const float* Floats();
// Other such values, for weights.
const float* Weights();
// Random bits, as any integers.
const void* Bits();
// From 1/16 to 1, of either sign, in f16.
const uint16_t* Halves();
void* Workspace(size_t size);

// Like Bind, for a run that ends with its workspace and its threads.
template <typename Run, typename Op, typename... Arguments>
Call BindWorkspace(size_t size, Run run, const std::shared_ptr<Op>& op, Arguments... arguments) {
  return Bind(run, op, arguments..., Workspace(size), size, nullptr);
}

struct Case {
  std::string name;
  // Of the output. Its type is u8, u16, u32, f16 or f32.
  quern_type type;
  size_t count;
  // How far the two outputs may differ, as a share of their peak.
  double tolerance;
  // Creates the operator. The call gives the same output each time.
  std::function<Call(const Library& library, void* output)> prepare;
};

using Cases = std::vector<Case>;
Cases AllCases();

// Room for any case's output.
void* Output();
// Fills that with the byte `fill`, makes the call once, and reads it.
std::vector<double> Results(const Case& c, const Library& library, int fill);

// For an output of f32, which `prepare` takes as such.
template <typename Prepare>
Case FloatCase(const std::string& name, size_t count, double tolerance, const Prepare& prepare) {
  return {name, quern_type_f32, count, tolerance, [=](const Library& library, void* output) {
            return Call(prepare(library, static_cast<float*>(output)));
          }};
}

inline std::string Sizes(std::initializer_list<size_t> sizes) {
  std::string text;
  for (const size_t size : sizes) {
    text += (text.empty() ? "" : "x") + std::to_string(size);
  }
  return text;
}

void AddMicrokernels(Cases& cases);
void AddNeuralNetworks(Cases& cases);
void AddTransformers(Cases& cases);
void AddAudio(Cases& cases);
void AddImages(Cases& cases);

}  // namespace quern::bench

#endif
