#include "test/support/variants.h"

#include <sstream>
#include <string>

#include "test/support/targets.h"

namespace quern::test {

void ReportMissingVariant(const char* name, const char* needs) {
  std::istringstream words(needs);
  for (std::string need; words >> need;) {
    if (!CanRun(need)) {
      GTEST_SKIP() << "needs " << need;
    }
  }
  FAIL() << name << " can run here, but dispatch does not list it";
}

}  // namespace quern::test
