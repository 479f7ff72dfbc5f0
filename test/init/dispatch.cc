// What initialisation picks, for each environment.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "quern/unary.h"
#include "src/init/select.h"
#include "test/support/best-choice.h"
#include "test/support/fresh-process.h"
#include "test/support/targets.h"

namespace quern::test {
namespace {

const char* const kBaseline = QUERN_ARCH_AARCH64 ? "neon" : "scalar";
const char* const kForeignIsa = QUERN_ARCH_AARCH64 ? "avx2" : "neon";

TEST(Dispatch, PicksTheBestOnFirstUse) {
  for (const Environment& unlimited : {Environment{}, Environment{"", ""}}) {
    InFreshProcess(unlimited, [] {
      ExpectBestChoice();
      EXPECT_EQ(quern_initialize(), quern_status_success);
      EXPECT_STRNE(quern_get_cpu_name(), "");
    });
  }
}

TEST(Dispatch, MaxIsaOnlyLowers) {
  for (const Target& target : Targets()) {
    if (target.kind == Target::kIsa) {
      InFreshProcess({target.name.c_str()}, [&] {
        EXPECT_EQ(quern_initialize(), quern_status_success);
        ExpectBestChoice(target.name);
      });
    }
  }
}

TEST(Dispatch, TheEnvironmentIsReadOnce) {
  InFreshProcess({"scalar"}, [] {
    EXPECT_EQ(quern_initialize(), quern_status_success);
    setenv("QUERN_MAX_ISA", "nonsense", 1);
    setenv("QUERN_DISABLE_EXTENSIONS", "nonsense", 1);
    EXPECT_EQ(quern_initialize(), quern_status_success);
    ExpectBestChoice("scalar");
  });
}

TEST(Dispatch, BadMaxIsaIsAnErrorAndTheBaselineServes) {
  for (const char* name : {"nonsense", "AVX2", "avx", "scalar ", "avx512vnni", kForeignIsa}) {
    InFreshProcess({name}, [] {
      EXPECT_EQ(quern_initialize(), quern_status_invalid_max_isa);
      ExpectBestChoice(kBaseline, QUERN_EXTENSION_NAMES);
      EXPECT_EQ(quern_initialize(), quern_status_invalid_max_isa);
    });
  }
}

TEST(Dispatch, ExtensionsSwitchOff) {
  for (const char* names :
       {"avxvnni", "avx512vnni", "dotprod", "i8mm", "relaxedsimd", "i8mm,avx512vnni,dotprod"}) {
    InFreshProcess({nullptr, names}, [=] {
      EXPECT_EQ(quern_initialize(), quern_status_success);
      ExpectBestChoice("", names);
    });
  }
}

TEST(Dispatch, ABadExtensionIsAnErrorAndAllAreOff) {
  InFreshProcess({nullptr, "vnni"}, [] {
    EXPECT_EQ(quern_initialize(), quern_status_invalid_extension);
    ExpectBestChoice("", QUERN_EXTENSION_NAMES);
  });
  InFreshProcess({"scalar", "vnni"}, [] {
    EXPECT_EQ(quern_initialize(), quern_status_invalid_extension);
    ExpectBestChoice("scalar");
  });
}

TEST(Dispatch, EightThreadsMakingTheFirstCallAgree) {
  for (int round = 0; round < 8; round++) {
    InFreshProcess({}, [] {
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
      ExpectBestChoice();
    });
  }
}

TEST(Status, EachHasASentenceOfItsOwn) {
  std::set<std::string> sentences = {"unknown status"};
  for (int status = 0; status <= quern_status_invalid_extension; status++) {
    const char* sentence = quern_status_string(static_cast<quern_status>(status));
    ASSERT_NE(sentence, nullptr) << status;
    EXPECT_TRUE(sentences.insert(sentence).second) << sentence;
  }
}

}  // namespace
}  // namespace quern::test
