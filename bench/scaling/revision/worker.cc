// Serves one build of the library to bench/scaling/wasm_builds.py, which times several in turns.
// It prints a line of the cases' names, and then takes requests, one to a line:
//   prepare INDEX  prints the output's count and tolerance, and then its values as raw doubles
//   time REPEATS   prints the seconds that each call of that case takes
#include <iostream>

#include "bench/scaling/revision/case.h"
#include "bench/support/compare.h"

int main() {
  using namespace quern::bench;
  // They draw from one random stream, and compilers evaluate arguments in different orders.
  Floats(), Weights(), Bits(), Halves();
  const Cases cases = AllCases();
  for (const Case& c : cases) {
    std::cout << c.name << '\t';
  }
  std::cout << '\n' << std::flush;

  Call call;
  size_t number = 0;
  for (std::string request; std::cin >> request >> number; std::cout << std::flush) {
    if (request == "prepare") {
      const std::vector<double> values = Results(cases.at(number), {}, 0x55);
      call = cases[number].prepare({}, Output());
      std::cout << values.size() << ' ' << cases[number].tolerance << '\n';
      std::cout.write(reinterpret_cast<const char*>(values.data()),
                      static_cast<std::streamsize>(values.size() * sizeof(double)));
    } else {
      call();
      std::cout << SecondsEach(call, number) << '\n';
    }
  }
}
