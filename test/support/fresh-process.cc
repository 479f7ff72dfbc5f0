#include "test/support/fresh-process.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace quern::test {
namespace {

void SetVariable(const char* name, const char* value) {
  value != nullptr ? setenv(name, value, 1) : unsetenv(name);
}

}  // namespace

void InFreshProcess(const Environment& environment, const std::function<void()>& body) {
  FILE* log = std::tmpfile();
  ASSERT_NE(log, nullptr);
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    dup2(fileno(log), STDOUT_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    SetVariable("QUERN_MAX_ISA", environment.max_isa);
    SetVariable("QUERN_DISABLE_EXTENSIONS", environment.disabled_extensions);
    body();
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  std::string printed(4096, '\0');
  EXPECT_EQ(std::fseek(log, 0, SEEK_SET), 0);
  printed.resize(std::fread(printed.data(), 1, printed.size(), log));
  std::fclose(log);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(printed, "");
}

}  // namespace quern::test
