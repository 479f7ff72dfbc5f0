// Initialisation in a program that links another cpuinfo than Quern was compiled with. This file
// defines all that Quern takes from cpuinfo, so the real one is never reached.
#include <cpuinfo.h>
#include <gtest/gtest.h>

#include <cstring>

#include "src/init/dispatch.h"
#include "test/support/best-choice.h"
#include "test/support/fresh-process.h"
#include "test/support/targets.h"

namespace {

// A struct, with room for a later version to add a field.
template <typename Struct>
struct Growable {
  Struct fields;
  char room[8];

  void Insert(size_t offset, size_t size, int filling) {
    char* bytes = reinterpret_cast<char*>(this);
    std::memmove(bytes + offset + size, bytes + offset, sizeof fields - offset);
    std::memset(bytes + offset, filling, size);
  }
};

struct {
  bool initializes = true;
  bool has_topology = true;
  uint32_t processors = 16;
  Growable<cpuinfo_cache> l2{};
  Growable<cpuinfo_core> core{};
  Growable<cpuinfo_package> package{};
} machine;

template <typename Struct>
const Struct* Answer(const Growable<Struct>& held, uint32_t index) {
  // The real one aborts.
  EXPECT_TRUE(machine.initializes);
  return machine.has_topology && index == 0 ? &held.fields : nullptr;
}

}  // namespace

extern "C" {
decltype(cpuinfo_isa) cpuinfo_isa;
bool cpuinfo_initialize() { return machine.initializes; }
uint32_t cpuinfo_get_processors_count() { return machine.processors; }
const cpuinfo_cache* cpuinfo_get_l2_cache(uint32_t index) { return Answer(machine.l2, index); }
const cpuinfo_core* cpuinfo_get_core(uint32_t index) { return Answer(machine.core, index); }
const cpuinfo_package* cpuinfo_get_package(uint32_t index) {
  return Answer(machine.package, index);
}
}

namespace quern::test {
namespace {

constexpr uint32_t kKiB = 1024;
constexpr size_t kDefaultL2 = 512 * kKiB;

void Describe(uint32_t l2_size, uint32_t threads_on_l2, uint32_t threads_on_core) {
  machine = {};
  cpuinfo_cache& l2 = machine.l2.fields;
  l2.size = l2_size;
  l2.associativity = 16;
  l2.line_size = 64;
  l2.sets = l2_size / 16 / 64;
  l2.partitions = 1;
  l2.flags = CPUINFO_CACHE_UNIFIED;
  l2.processor_count = threads_on_l2;
  machine.core.fields.processor_count = threads_on_core;
  std::strcpy(machine.package.fields.name, "Stand-in 9000");
}

quern_cpu ReadCpu() {
  quern_cpu cpu;
  quern_read_cpu(&cpu);
  return cpu;
}

// Reports what this CPU has, of the features that every version of cpuinfo knows.
void ReportFeatures() {
  cpuinfo_isa = {};
#if defined(__x86_64__)
  cpuinfo_isa.sse4_1 = CanRun("sse41");
  cpuinfo_isa.avx = cpuinfo_isa.fma3 = cpuinfo_isa.f16c = cpuinfo_isa.avx2 = CanRun("avx2");
  cpuinfo_isa.avx512f = cpuinfo_isa.avx512cd = cpuinfo_isa.avx512dq = cpuinfo_isa.avx512bw =
      cpuinfo_isa.avx512vl = CanRun("avx512");
  cpuinfo_isa.avx512vnni = CanRun("avx512vnni");
#else
  cpuinfo_isa.dot = CanRun("dotprod");
#endif
}

// cpuinfo put `avxvnni` before `fma3`, and `i8mm` before `dot`.
TEST(OtherCpuinfo, FeaturesMayHaveMoved) {
  for (const size_t shift : {1, 2, 5}) {
    InFreshProcess({}, [=] {
      Describe(1024 * kKiB, 2, 2);
      ReportFeatures();
      char* bytes = reinterpret_cast<char*>(&cpuinfo_isa);
      std::memmove(bytes + shift, bytes, sizeof cpuinfo_isa - shift);
      ExpectBestChoice();
      EXPECT_STREQ(quern_get_cpu_name(), "Stand-in 9000");
    });
  }
}

TEST(OtherCpuinfo, ItMayClaimEveryFeatureOrNone) {
  for (const bool claim : {true, false}) {
    InFreshProcess({}, [=] {
      std::memset(&cpuinfo_isa, claim, sizeof cpuinfo_isa);
      ExpectBestChoice();
    });
  }
}

TEST(OtherCpuinfo, ItMayFailOrKnowNoCore) {
  for (const bool initializes : {false, true}) {
    InFreshProcess({}, [=] {
      machine.initializes = initializes;
      machine.has_topology = false;
      EXPECT_EQ(quern_initialize(), quern_status_success);
      ExpectBestChoice();
      EXPECT_STREQ(quern_get_cpu_name(), "unknown");
      EXPECT_EQ(quern_get_cpu()->l2_size, kDefaultL2);
    });
  }
}

TEST(OtherCpuinfo, CoresShareAnL2AndHyperthreadsDoNot) {
  const struct {
    uint32_t kibibytes, threads_on_l2, threads_on_core, share;
  } cases[] = {
      {1024, 1, 1, 1024},  {1280, 2, 2, 1280},  // Golden Cove
      {4096, 4, 1, 1024},                       // Gracemont
      {12288, 4, 1, 3072},                      // Firestorm
      {512, 4, 1, 128},                         // Cortex-A53
      {1024, 8, 4, 512},                        // Knights Landing
      {2048, 1, 2, 2048},                       // A hypervisor that gives each thread a cache
  };
  for (const auto& each : cases) {
    Describe(each.kibibytes * kKiB, each.threads_on_l2, each.threads_on_core);
    EXPECT_EQ(ReadCpu().l2_size, each.share * kKiB) << each.kibibytes;
  }
}

TEST(OtherCpuinfo, AnL2ThatMakesNoSenseIsNotBelieved) {
  const uint32_t cases[][3] = {{0, 1, 1},           {1, 1, 1},           {UINT32_MAX, 1, 1},
                               {1024 * kKiB, 0, 1}, {1024 * kKiB, 1, 0}, {1024 * kKiB, 17, 1},
                               {64 * kKiB, 16, 1}};
  for (const auto& [size, threads_on_l2, threads_on_core] : cases) {
    Describe(size, threads_on_l2, threads_on_core);
    EXPECT_EQ(ReadCpu().l2_size, kDefaultL2) << size << " " << threads_on_l2;
  }
}

TEST(OtherCpuinfo, ANewFieldAnywhereLeavesTheL2RightOrDefault) {
  for (const int filling : {0, 1, 0xFF}) {
    for (size_t offset = 0; offset < sizeof(cpuinfo_core); offset += 4) {
      for (const bool in_cache : {false, true}) {
        Describe(4096 * kKiB, 4, 2);
        if (!in_cache) {
          machine.core.Insert(offset, 4, filling);
        } else if (offset < sizeof(cpuinfo_cache)) {
          machine.l2.Insert(offset, 4, filling);
        }
        const size_t size = ReadCpu().l2_size;
        EXPECT_TRUE(size == 2048 * kKiB || size == kDefaultL2) << size << " at " << offset;
      }
    }
  }
}

TEST(OtherCpuinfo, TheNameIsAlwaysText) {
  for (const int filling : {0, 1, 0xFF}) {
    Describe(1024 * kKiB, 1, 1);
    machine.package.Insert(0, 4, filling);
    EXPECT_STREQ(ReadCpu().name, "unknown");
  }
  // A later version's name is longer, so the end may be missing.
  std::memset(&machine.package, 'x', sizeof machine.package);
  const std::string name = ReadCpu().name;
  EXPECT_EQ(name, std::string(std::min(CPUINFO_PACKAGE_NAME_MAX, 63), 'x'));
}

}  // namespace
}  // namespace quern::test
