// Initialisation where /proc or /sys is not mounted, as in some sandboxes.
#undef _FORTIFY_SOURCE  // It makes open() an inline function, which could not be replaced below.

#include <fcntl.h>
#include <gtest/gtest.h>

#include <cerrno>
#include <string>

#include "src/init/dispatch.h"
#include "test/support/best-choice.h"
#include "test/support/fresh-process.h"

static std::string hidden_folder;
static int hidden_opens = 0;

// Stands in for the C library's, in Quern and in cpuinfo, which only read. Hiding a folder this way
// needs no privilege, and works under emulation.
extern "C" int open(const char* file, int oflag, ...) {
  if (!hidden_folder.empty() && std::string(file).rfind(hidden_folder, 0) == 0) {
    hidden_opens++;
    errno = ENOENT;
    return -1;
  }
  return openat(AT_FDCWD, file, oflag, 0600);
}

namespace quern::test {
namespace {

TEST(MissingFiles, NoFeatureIsLostAndNothingIsPrinted) {
  for (const char* folder : {"/proc/", "/sys/"}) {
    InFreshProcess({}, [=] {
      hidden_folder = folder;
      EXPECT_EQ(quern_initialize(), quern_status_success);
      EXPECT_GT(hidden_opens, 0);
      ExpectBestChoice();
      EXPECT_STRNE(quern_get_cpu_name(), "");
      EXPECT_GT(quern_get_cpu()->l2_size, 0U);
    });
  }
}

}  // namespace
}  // namespace quern::test
