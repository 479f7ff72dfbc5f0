// Times two builds of the shared library in turns, in one process, on every public call. It fails
// if the new one is over 5% slower in any case, or gives other results.
#include <array>
#include <cmath>
#include <cstring>
#include <regex>

#include "bench/scaling/revision/case.h"
#include "bench/support/compare.h"

namespace quern::bench {
namespace {

constexpr double kMostSlowdown = 1.05;
constexpr double kSecondsARound = 0.03;
// Where an operator's weights happen to lie can move its time by a tenth or more. So each round
// creates it anew, and a case that looks slower than kSuspectSlowdown is given more rounds.
constexpr double kSuspectSlowdown = 1.025;
constexpr size_t kFewestRounds = 3;
constexpr size_t kMostRounds = 15;

struct Libraries {
  Library before, after;
};

struct Timing {
  double before, after, slowdown;

  bool operator<(const Timing& other) const { return slowdown < other.slowdown; }
};

using Calls = std::array<Call, 2>;

// The old library's call, and then the new one's.
Calls Prepare(const Case& c, const Libraries& libraries, size_t first) {
  Calls calls;
  for (const size_t side : {first, 1 - first}) {
    calls[side] = c.prepare(side == 0 ? libraries.before : libraries.after, Output());
    calls[side]();
  }
  return calls;
}

// Each turn times both sides back to back, and the two swap places from one turn to the next.
Timing TimeRound(const Calls& calls) {
  const double once = SecondsEach(calls[0], 1) + SecondsEach(calls[1], 1);
  const size_t repeats = static_cast<size_t>(1e-3 / once) + 1;
  const auto turns = static_cast<size_t>(kSecondsARound / once) / (repeats + 1);
  std::vector<Timing> timings;
  for (size_t turn = 0; turn < std::max<size_t>(turns, 3); turn++) {
    std::array<double, 2> seconds{};
    for (const size_t side : {turn % 2, 1 - turn % 2}) {
      calls[side]();
      seconds[side] = SecondsEach(calls[side], repeats);
    }
    timings.push_back({seconds[0], seconds[1], seconds[1] / seconds[0]});
  }
  return Median(timings);
}

Timing Time(const Case& c, const Libraries& libraries) {
  // Earlier operators are kept, or each round would be given the same memory.
  std::vector<Calls> kept;
  std::vector<Timing> rounds;
  while (rounds.size() < kFewestRounds || rounds.size() % 2 == 0 ||
         (rounds.size() < kMostRounds && Median(rounds).slowdown > kSuspectSlowdown)) {
    kept.push_back(Prepare(c, libraries, rounds.size() % 2));
    rounds.push_back(TimeRound(kept.back()));
  }
  return Median(rounds);
}

struct Tally {
  std::vector<double> slowdowns;
  std::vector<std::string> faults;
  size_t agreeing = 0;
};

void Compare(const Case& c, const Libraries& libraries, bool timed, Tally& tally) {
  // The sides are given different fills, so that an element which neither writes shows too.
  std::vector<double> expected;
  try {
    expected = Results(c, libraries.before, 0x11);
  } catch (const std::runtime_error& error) {
    std::printf("%-36s%s: %s\n", "Not in the old library:", c.name.c_str(), error.what());
    return;
  }
  const std::vector<double> results = Results(c, libraries.after, 0x55);
  if (!AreClose(results, expected, c.tolerance)) {
    tally.faults.push_back("The results differ: " + c.name);
    return;
  }
  tally.agreeing++;
  if (timed) {
    const Timing timing = Time(c, libraries);
    const bool is_slower = timing.slowdown > kMostSlowdown;
    std::printf("%10.3f %10.3f %6.3f %-6s %s%s\n", timing.before * 1e6, timing.after * 1e6,
                timing.slowdown, results == expected ? "same" : "close", c.name.c_str(),
                is_slower ? "   SLOWER" : "");
    std::fflush(stdout);
    tally.slowdowns.push_back(timing.slowdown);
    if (is_slower) {
      const long percent = std::lround(100 * (timing.slowdown - 1));
      tally.faults.push_back(std::to_string(percent) + "% slower: " + c.name);
    }
  }
}

int Main(const Libraries& libraries, bool timed, const std::regex& filter) {
  if (timed) {
    std::printf("   Old, µs    New, µs  Ratio Output Case\n");
  }
  Tally tally;
  for (const Case& c : AllCases()) {
    try {
      if (std::regex_search(c.name, filter)) {
        Compare(c, libraries, timed, tally);
      }
    } catch (const std::runtime_error& error) {
      tally.faults.push_back(c.name + ": " + error.what());
    }
  }
  if (tally.agreeing == 0) {
    tally.faults.emplace_back("No case was compared");
  }
  std::printf("\nThe results agree in %zu cases.\n", tally.agreeing);
  if (!tally.slowdowns.empty()) {
    const auto [least, most] = std::minmax_element(tally.slowdowns.begin(), tally.slowdowns.end());
    std::printf("The new time is %.3f to %.3f of the old, with a median of %.3f.\n", *least, *most,
                Median(tally.slowdowns));
  }
  for (const std::string& fault : tally.faults) {
    std::printf("%s\n", fault.c_str());
  }
  return tally.faults.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace quern::bench

int main(int argc, char** argv) try {
  using quern::bench::Library;
  quern::bench::Require(argc == 5, "Usage: revision OLD.so NEW.so time|check PATTERN");
  return quern::bench::Main({Library(argv[1]), Library(argv[2])}, std::strcmp(argv[3], "time") == 0,
                            std::regex(argv[4]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
