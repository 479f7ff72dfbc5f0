// Initialisation happens once in a process, so each case that needs it runs in a child of its own.
// Nothing in this file may initialise Quern in the parent.
#undef _FORTIFY_SOURCE  // It makes open() an inline function, which could not be replaced below.

#include "src/init/dispatch.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "quern.h"
#include "src/init/select.h"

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

using Names = std::vector<std::string>;

#if QUERN_ARCH_X86_64
const Names kIsas = {"scalar", "sse41", "avx2", "avx512"};
const char kBaseline[] = "scalar";
const char kForeignIsa[] = "neon";

// Asks the compiler's run time, which shares nothing with cpuinfo.
size_t WidestIsa() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    return __builtin_cpu_supports("sse4.1") ? 1 : 0;
  }
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") ? 3 : 2;
}
#else
const Names kIsas = {"scalar", "neon"};
const char kBaseline[] = "neon";
const char kForeignIsa[] = "avx2";

size_t WidestIsa() { return 1; }
#endif

// Fails if the child fails, crashes or prints anything.
void InFreshProcess(const char* max_isa, const std::function<void()>& body) {
  FILE* log = std::tmpfile();
  ASSERT_NE(log, nullptr);
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    dup2(fileno(log), STDOUT_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    max_isa != nullptr ? setenv("QUERN_MAX_ISA", max_isa, 1) : unsetenv("QUERN_MAX_ISA");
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

bool IsOfIsa(const std::string& variant, const std::string& isa) {
  return variant.find("__" + isa) != std::string::npos;
}

void ExpectToRunOn(const std::string& isa) {
  float x = 0.5f;
  quern_get_f32_vtanh_config()->ukernel(1, &x, &x);
  EXPECT_NEAR(x, std::tanh(0.5), 1e-6);
  EXPECT_EQ(quern_get_isa_name(), isa);
  EXPECT_EQ(quern_list_f32_vtanh_config(0), quern_get_f32_vtanh_config());
  size_t count = 0;
  for (; const quern_kernel_choice* choice = quern_list_kernel_choices(count); count++) {
    EXPECT_PRED2(IsOfIsa, choice->variant, isa);
  }
  EXPECT_NE(quern_list_families(count - 1), nullptr);
  EXPECT_EQ(quern_list_families(count), nullptr);
}

TEST(Dispatch, PicksTheWidestIsaOnFirstUse) {
  for (const char* no_cap : {static_cast<const char*>(nullptr), ""}) {
    InFreshProcess(no_cap, [] {
      ExpectToRunOn(kIsas[WidestIsa()]);
      EXPECT_EQ(quern_initialize(), quern_status_success);
      EXPECT_STRNE(quern_get_cpu_name(), "");
    });
  }
}

TEST(Dispatch, MaxIsaOnlyLowers) {
  for (size_t cap = 0; cap < kIsas.size(); cap++) {
    InFreshProcess(kIsas[cap].c_str(), [=] {
      EXPECT_EQ(quern_initialize(), quern_status_success);
      ExpectToRunOn(kIsas[std::min(cap, WidestIsa())]);
    });
  }
}

TEST(Dispatch, MaxIsaIsReadOnce) {
  InFreshProcess("scalar", [] {
    EXPECT_EQ(quern_initialize(), quern_status_success);
    setenv("QUERN_MAX_ISA", "nonsense", 1);
    EXPECT_EQ(quern_initialize(), quern_status_success);
    ExpectToRunOn("scalar");
  });
}

TEST(Dispatch, BadMaxIsaIsAnErrorAndTheBaselineServes) {
  for (const char* name : {"nonsense", "AVX2", "avx", "scalar ", kForeignIsa}) {
    InFreshProcess(name, [] {
      EXPECT_EQ(quern_initialize(), quern_status_invalid_max_isa);
      ExpectToRunOn(kBaseline);
      EXPECT_EQ(quern_initialize(), quern_status_invalid_max_isa);
    });
  }
}

TEST(Dispatch, WithoutProcTheBaselineServesInSilence) {
  InFreshProcess(nullptr, [] {
    hidden_folder = "/proc/";
    EXPECT_EQ(quern_initialize(), quern_status_success);
    EXPECT_GT(hidden_opens, 0);
    ExpectToRunOn(kBaseline);
    EXPECT_STREQ(quern_get_cpu_name(), "unknown");
    EXPECT_GT(quern_get_cpu()->l1_size, 0U);
    EXPECT_GT(quern_get_cpu()->l2_size, 0U);
  });
}

TEST(Dispatch, WithoutSysNothingIsLostOrPrinted) {
  InFreshProcess(nullptr, [] {
    hidden_folder = "/sys/";
    EXPECT_EQ(quern_initialize(), quern_status_success);
    EXPECT_GT(hidden_opens, 0);
    ExpectToRunOn(kIsas[WidestIsa()]);
  });
}

TEST(Dispatch, EightThreadsMakingTheFirstCallShareOneTable) {
  for (int round = 0; round < 8; round++) {
    InFreshProcess(nullptr, [] {
      std::vector<const quern_f32_vtanh_config*> seen(8);
      std::atomic<size_t> ready{0};
      std::vector<std::thread> threads;
      threads.reserve(seen.size());
      for (auto& config : seen) {
        threads.emplace_back([&, slot = &config] {
          for (ready++; ready < seen.size();) {
            std::this_thread::yield();
          }
          *slot = quern_get_f32_vtanh_config();
        });
      }
      for (std::thread& thread : threads) {
        thread.join();
      }
      EXPECT_EQ(std::set(seen.begin(), seen.end()), std::set{quern_get_f32_vtanh_config()});
      ExpectToRunOn(kIsas[WidestIsa()]);
    });
  }
}

TEST(Selection, EveryMaskGetsAVariantThatItCanRun) {
  for (size_t i = 0; const quern_family* family = quern_list_families(i); i++) {
    for (uint32_t mask = 0; mask < 2 * QUERN_FEATURE_NEON; mask++) {
      const quern_variant* variant = quern_select_variant(family, mask, 0);
      ASSERT_NE(variant, nullptr);
      ASSERT_EQ(variant->features & ~mask, 0U) << variant->name;
    }
  }
}

#if QUERN_ARCH_X86_64
TEST(Selection, OneMissingFeatureRulesOutItsIsa) {
  const std::pair<uint32_t, const char*> cases[] = {
      {QUERN_FEATURE_AVX512VNNI | QUERN_FEATURE_AVX512VBMI, "avx512"},
      {QUERN_FEATURE_AVX512F, "avx2"},
      {QUERN_FEATURE_AVX512CD, "avx2"},
      {QUERN_FEATURE_AVX512BW, "avx2"},
      {QUERN_FEATURE_AVX512DQ, "avx2"},
      {QUERN_FEATURE_AVX512VL, "avx2"},
      {QUERN_FEATURE_AVX2, "sse41"},
      {QUERN_FEATURE_FMA, "sse41"},
      {QUERN_FEATURE_F16C, "sse41"},
      {QUERN_FEATURE_SSE41, "scalar"},
  };
  for (const auto& [missing, isa] : cases) {
    EXPECT_STREQ(quern_select_isa(~missing, 0)->name, isa);
    for (size_t i = 0; const quern_family* family = quern_list_families(i); i++) {
      EXPECT_PRED2(IsOfIsa, quern_select_variant(family, ~missing, 0)->name, isa);
    }
  }
}
#endif

TEST(Status, EachHasASentenceOfItsOwn) {
  std::set<std::string> sentences;
  for (int status = 0; status <= quern_status_stream_ended; status++) {
    const char* sentence = quern_status_string(static_cast<quern_status>(status));
    ASSERT_NE(sentence, nullptr) << status;
    EXPECT_TRUE(sentences.insert(sentence).second) << sentence;
  }
}

}  // namespace
}  // namespace quern::test
