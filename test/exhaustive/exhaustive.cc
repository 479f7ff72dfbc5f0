// Puts all 2^32 inputs through every unary kernel and every conversion from f32, on each variant
// that the CPU has, and prints the worst errors. Arguments, if any, name the families to sweep.
#include <array>
#include <cstdio>
#include <list>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "src/ukernels/gen/families.h"
#include "test/references/convert.h"
#include "test/references/unary.h"
#include "test/references/vlog.h"
#include "test/simd/operation.h"

namespace quern::test {
namespace {

// Consecutive bit patterns, which share one sign and one exponent.
constexpr uint32_t kBlock = 1024;
template <typename T>
struct alignas(64) Block : std::array<T, kBlock> {};

template <typename Input, typename Visit>
void ForEachBlock(Visit visit) {
  Block<Input> input;
  for (uint64_t first = 0; first <= UINT32_MAX; first += kBlock) {
    for (uint32_t i = 0; i < kBlock; i++) {
      const auto bits = static_cast<uint32_t>(first) + i;
      std::memcpy(&input[i], &bits, sizeof bits);
    }
    visit(input);
  }
}

template <typename Config>
struct Variant {
  const Config* config;
  double worst_ulp = 0;
  float worst_input = 0;
  // Results that break the contract.
  uint64_t wrong = 0;
};

template <typename Config>
std::vector<Variant<Config>> VariantsOf(const Config* (*list)(size_t)) {
  std::vector<Variant<Config>> variants;
  while (list(variants.size()) != nullptr) {
    variants.push_back({list(variants.size())});
  }
  return variants;
}

template <typename Config>
bool Report(const std::string& work, const std::vector<Variant<Config>>& variants) {
  bool passed = true;
  for (const auto& variant : variants) {
    const char* label = std::strstr(variant.config->name, "__");
    std::printf("%-28s %-12s %s wrong", work.c_str(),
                label != nullptr ? label + 2 : variant.config->name,
                std::to_string(variant.wrong).c_str());
    if (variant.worst_ulp != 0) {
      std::printf(", worst %.3f ULP at %.9g", variant.worst_ulp, variant.worst_input);
    }
    std::printf("\n");
    passed = passed && variant.wrong == 0;
  }
  std::fflush(stdout);
  return passed;
}

// libm would take most of the time, so a cubic through four of its values stands in wherever three
// more agree with it to 1e-11, which is 0.0002 ULP. The function must be monotonic in the block.
void FillExact(double (*function)(double), const Block<float>& x, Block<double>& y) {
  const auto at = [&](int i) { return function(x[i]); };
  constexpr int kStep = (kBlock - 1) / 3;
  const double first = at(0);
  const double last = at(3 * kStep);
  if (SameValue(first, last)) {
    y.fill(first);
    return;
  }
  const double slope = at(kStep) - first;
  const double bend = at(2 * kStep) - first - 2 * slope;
  const double twist = last - first - 3 * slope - 3 * bend;
  for (int i = 0; i < static_cast<int>(kBlock); i++) {
    const double t = i * (1.0 / kStep);
    y[i] = first + t * (slope + (t - 1) * (bend / 2 + (t - 2) * (twist / 6)));
  }
  const auto agrees = [&](int i) { return std::abs(y[i] / at(i) - 1) < 1e-11; };
  if (!agrees(kStep / 3) || !agrees(3 * kStep / 2) || !agrees(8 * kStep / 3)) {
    std::transform(x.begin(), x.end(), y.begin(), function);
  }
}

// A quick look, for a block whose ULPs are at least `ulp`. False means that none of its results is
// wrong, or worse than both `worst_ulp` and the rounding that no result escapes.
bool MayBeWorse(const UnaryContract& contract, const Block<float>& y, const Block<double>& exact,
                double ulp, double worst_ulp) {
  const double limit = std::clamp(worst_ulp, 0.5, contract.max_ulp) * ulp;
  int doubts = 0;
  for (size_t i = 0; i < kBlock; i++) {
    // Integers, so that the loop has no branches and is vectorised.
    const auto flag = [](bool condition) { return condition ? 1 : 0; };
    const int is_near = flag(std::abs(y[i] - exact[i]) <= limit);
    const int is_inside = flag(y[i] >= contract.min_output) & flag(y[i] <= contract.max_output);
    const int is_infinity = flag(std::isinf(y[i])) & flag(y[i] == static_cast<float>(exact[i]));
    const int is_nan = flag(std::isnan(y[i])) & flag(std::isnan(exact[i]));
    doubts += 1 - ((is_near & is_inside) | is_infinity | is_nan);
  }
  return doubts != 0;
}

template <typename Config>
bool SweepUnary(const char* family, std::vector<Variant<Config>> variants,
                const UnaryContract& contract) {
  Block<double> exact;
  Block<float> y;
  ForEachBlock<float>([&](const Block<float>& x) {
    FillExact(contract.exact, x, exact);
    const double least = std::fmin(std::abs(exact.front()), std::abs(exact.back()));
    const double ulp = x.front() < contract.tail_start
                           ? contract.tail_error / contract.max_ulp
                           : std::ldexp(1, std::clamp(std::ilogb(least), -126, 127) - 23);
    for (auto& variant : variants) {
      variant.config->ukernel(kBlock, x.data(), y.data());
      if (!MayBeWorse(contract, y, exact, ulp, variant.worst_ulp)) {
        continue;
      }
      for (size_t i = 0; i < kBlock; i++) {
        const double error = contract.Error(x[i], y[i], exact[i]);
        variant.wrong +=
            error > contract.max_ulp || y[i] < contract.min_output || y[i] > contract.max_output;
        if (error > variant.worst_ulp) {
          variant.worst_ulp = error;
          variant.worst_input = x[i];
        }
      }
    }
  });
  return Report(family, variants);
}

// A function of src/simd/math.h on one ISA, in the shape of a unary family's config.
struct MathConfig {
  void ukernel(size_t count, const float* x, float* y) const {
    operation(x, y, count / operation.lanes);
  }

  const char* name;
  Operation operation;
};

bool SweepMath(const char* function, const UnaryContract& contract) {
  std::list<MathConfig> configs;
  std::vector<Variant<MathConfig>> variants;
  for (const quern_vocabulary* const* each = quern_vocabularies; *each != nullptr; each++) {
    const bool has_extension = (*each)->needs[1] != nullptr;
    if (!has_extension && FirstMissing(**each) == nullptr) {
      configs.push_back({(*each)->name, Operation(**each, function)});
      variants.push_back({&configs.back()});
    }
  }
  return SweepUnary(function, variants, contract);
}

template <typename Config>
bool SweepVLog(const char* family, const Config* (*list)(size_t), bool signed_slope) {
  // The finest scale at which the true logarithm never saturates.
  constexpr uint32_t kScale = 1477;
  auto variants = VariantsOf(list);
  Block<uint16_t> expected;
  Block<uint16_t> y;
  ForEachBlock<uint32_t>([&](const Block<uint32_t>& x) {
    // The definition reads only the leading 17 bits.
    const uint32_t run = std::min(1U << std::max(15 - __builtin_clz(x.back()), 0), kBlock);
    for (uint32_t i = 0; i < kBlock; i += run) {
      std::fill_n(&expected[i], run, ReferenceVLog(x[i], 0, kScale, signed_slope));
    }
    for (auto& variant : variants) {
      variant.config->ukernel(kBlock, x.data(), y.data(), 0, kScale);
      variant.wrong += std::inner_product(y.begin(), y.end(), expected.begin(), 0U, std::plus(),
                                          std::not_equal_to());
    }
  });
  return Report(family, variants);
}

// A cast is monotonic, so it is constant between two inputs that it takes to one value.
template <typename Bits, typename Cast>
void FillSteps(const Cast& cast, size_t first, size_t last, Block<Bits>& y) {
  if (y[first] == y[last]) {
    std::fill(&y[first], &y[last], y[last]);
  } else if (last - first > 1) {
    const size_t middle = (first + last) / 2;
    y[middle] = cast(middle);
    FillSteps(cast, first, middle, y);
    FillSteps(cast, middle, last, y);
  }
}

template <typename Bits>
bool SweepConversion(const std::string& work, quern_type type, bool nearest) {
  auto variants = VariantsOf(quern_list_f32_convert_config);
  const Element element(type);
  quern_scaling scaling = *quern_no_scaling();
  scaling.nearest = nearest;
  Block<Bits> expected;
  Block<Bits> y;
  ForEachBlock<float>([&](const Block<float>& x) {
    const auto cast = [&](size_t i) {
      uint32_t bits = 0;
      element.Store(&bits, 0, element.IsInteger() && !nearest ? std::trunc(x[i]) : x[i]);
      return static_cast<Bits>(bits);
    };
    expected.front() = cast(0);
    expected.back() = cast(kBlock - 1);
    FillSteps(cast, 0, kBlock - 1, expected);
    for (auto& variant : variants) {
      variant.config->from_f32[type](kBlock, x.data(), y.data(), &scaling);
      if (y == expected) {
        continue;
      }
      for (size_t i = 0; i < kBlock; i++) {
        variant.wrong += !SameValue(element.Load(&y[i], 0), element.Load(&expected[i], 0));
      }
    }
  });
  return Report("f32_convert to " + work, variants);
}

template <typename Bits>
bool SweepRoundings(const std::string& name, quern_type type) {
  const bool passed = SweepConversion<Bits>(name + ", nearest", type, true);
  return SweepConversion<Bits>(name + ", truncate", type, false) && passed;
}

bool SweepConversions() {
  const std::set<bool> results = {SweepConversion<uint16_t>("f16", quern_type_f16, true),
                                  SweepConversion<uint16_t>("bf16", quern_type_bf16, true),
                                  SweepRoundings<uint8_t>("u8", quern_type_u8),
                                  SweepRoundings<uint8_t>("i8", quern_type_i8),
                                  SweepRoundings<uint16_t>("u16", quern_type_u16),
                                  SweepRoundings<uint16_t>("i16", quern_type_i16),
                                  SweepRoundings<uint32_t>("u32", quern_type_u32),
                                  SweepRoundings<uint32_t>("i32", quern_type_i32)};
  return results.count(false) == 0;
}

}  // namespace
}  // namespace quern::test

int main(int argc, char** argv) {
  using namespace quern::test;
  using Sweep = bool (*)(const char*);
#define UNARY(family)                                                                        \
  {#family, [](const char* name) {                                                           \
     return SweepUnary(name, VariantsOf(quern_list_##family##_config), contracts::family()); \
   }},
  const std::vector<std::pair<std::string, Sweep>> sweeps = {
      QUERN_FOR_EACH_UNARY_FAMILY(UNARY)  //
      {"vf32_erf", [](const char* name) { return SweepMath(name, contracts::vf32_erf()); }},
      {"u32_vlog",
       [](const char* name) { return SweepVLog(name, quern_list_u32_vlog_config, true); }},
      {"u32_vlog_xnn2022",
       [](const char* name) { return SweepVLog(name, quern_list_u32_vlog_xnn2022_config, false); }},
      {"f32_convert", [](const char* /*name*/) { return SweepConversions(); }},
  };
  std::set<std::string> wanted(argv + 1, argv + argc);
  std::printf("%s\n", quern_get_cpu_name());
  bool passed = true;
  for (const auto& [family, sweep] : sweeps) {
    if (argc == 1 || wanted.erase(family) != 0) {
      passed = sweep(family.c_str()) && passed;
    }
  }
  for (const std::string& name : wanted) {
    std::fprintf(stderr, "%s is not a family that can be swept\n", name.c_str());
  }
  return passed && wanted.empty() ? 0 : 1;
}
