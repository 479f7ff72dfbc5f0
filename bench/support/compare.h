// Times Quern and its peers in turns, in one run, and prints rows of the performance table.
// compare.py does the same for the peers that are Python packages.
#ifndef QUERN_BENCH_SUPPORT_COMPARE_H
#define QUERN_BENCH_SUPPORT_COMPARE_H

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "bench/support/operators.h"

namespace quern::bench {

inline double SecondsEach(const Call& call, size_t repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < repeats; i++) {
    call();
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(repeats);
}

template <typename T>
T Median(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// The median seconds of each call. A turn is one untimed call, to warm the caches, and then about
// 2 ms of timed ones.
inline std::vector<double> TimeInTurns(const std::vector<Call>& calls, size_t turns = 41) {
  std::vector<size_t> repeats;
  for (const Call& call : calls) {
    call();
    repeats.push_back(static_cast<size_t>(2e-3 / SecondsEach(call, 3)) + 1);
  }
  std::vector<std::vector<double>> samples(calls.size());
  for (size_t turn = 0; turn < turns; turn++) {
    for (size_t i = 0; i < calls.size(); i++) {
      calls[i]();
      samples[i].push_back(SecondsEach(calls[i], repeats[i]));
    }
  }
  std::vector<double> medians(calls.size());
  std::transform(samples.begin(), samples.end(), medians.begin(), Median<double>);
  return medians;
}

// Prints a line of JSON, with the fields of tools/performance/record.py's Row. A target of 0 is
// none.
inline void Report(const std::string& work, const std::string& peer, double ours, double theirs,
                   double target = 0) {
  std::cout << std::setprecision(5) << R"({"work": )" << std::quoted(work) << R"(, "peer": )"
            << std::quoted(peer) << R"(, "quern_us": )" << ours * 1e6 << R"(, "peer_us": )"
            << theirs * 1e6 << R"(, "ratio": )" << theirs / ours;
  if (target > 0) {
    std::cout << R"(, "target": )" << target;
  }
  std::cout << "}\n" << std::flush;
}

inline void Require(bool condition, const std::string& complaint) {
  if (!condition) {
    std::fprintf(stderr, "%s\n", complaint.c_str());
    std::exit(EXIT_FAILURE);
  }
}

// Whether both sides computed the same thing, within `tolerance` of the peer's peak.
template <typename Ours, typename Theirs>
bool AreClose(const Ours& ours, const Theirs& theirs, double tolerance) {
  double peak = 0;
  for (const double value : theirs) {
    peak = std::max(peak, std::abs(value));
  }
  const auto close = [&](double a, double b) { return std::abs(a - b) <= tolerance * peak; };
  return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), close);
}

template <typename Ours, typename Theirs>
void RequireSame(const std::string& work, const Ours& ours, const Theirs& theirs,
                 double tolerance) {
  Require(AreClose(ours, theirs, tolerance), work + ": the results differ");
}

}  // namespace quern::bench

#endif
