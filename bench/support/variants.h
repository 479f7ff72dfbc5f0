// Registers a benchmark for each variant, or each ISA, that this CPU can run.
#ifndef QUERN_BENCH_SUPPORT_VARIANTS_H
#define QUERN_BENCH_SUPPORT_VARIANTS_H

#include <benchmark/benchmark.h>

#include <string>

#include "src/init/dispatch.h"
#include "src/init/select.h"

namespace quern::bench {

// Reports `amount` for each iteration as a rate.
inline void SetRate(benchmark::State& state, const char* unit, double amount) {
  state.counters[unit] = benchmark::Counter(amount, benchmark::Counter::kIsIterationInvariantRate);
}

// Times `run`, which returns a status and does `amount` of work.
template <typename Run>
void TimeOperator(benchmark::State& state, const char* unit, size_t amount, Run run) {
  for ([[maybe_unused]] auto _ : state) {
    if (const quern_status status = run(); status != quern_status_success) {
      state.SkipWithError(quern_status_string(status));
      break;
    }
  }
  SetRate(state, unit, static_cast<double>(amount));
}

// For operators: registers "<name>/<isa>", which runs `function` with dispatch capped at that ISA.
template <typename Function>
void RegisterOnEveryIsa(const std::string& name, const Function& function) {
  for (size_t i = 0; const quern_isa* isa = quern_select_isa(quern_get_cpu()->features, i); i++) {
    benchmark::RegisterBenchmark((name + "/" + isa->name).c_str(), [=](benchmark::State& state) {
      quern_reinitialize(isa->name);
      function(state);
    });
  }
}

}  // namespace quern::bench

// Calls `registrar(config)` before main, for each config of the family.
#define QUERN_BENCHMARK_VARIANTS(family, registrar)                       \
  [[maybe_unused]] static const bool family##_registered = [] {           \
    for (size_t i = 0; quern_list_##family##_config(i) != nullptr; i++) { \
      registrar(*quern_list_##family##_config(i));                        \
    }                                                                     \
    return true;                                                          \
  }()

// Calls `registrar()` before main.
#define QUERN_BENCHMARK_OPERATOR(registrar) \
  [[maybe_unused]] static const bool registrar##_registered = (registrar(), true)

#endif
