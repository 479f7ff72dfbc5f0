// Selection is a pure function of a feature mask, so these cases cover CPUs that are not here.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "test/support/every-isa.h"

namespace quern::test {
namespace {

constexpr uint32_t kAll = (uint32_t{1} << QUERN_FEATURE_COUNT) - 1;

std::string Extensions(uint32_t features) {
  std::string names;
  for (size_t i = 0; const quern_extension* each = quern_select_extension(features, i); i++) {
    names += (i == 0 ? "" : " ") + std::string(each->name);
  }
  return names;
}

TEST(Selection, EveryFamilyHasAVariantWhicheverFeaturesAreMissing) {
  for (size_t i = 0; const quern_family* family = quern_list_families(i); i++) {
    EXPECT_NE(quern_select_variant(family, 0, 0), nullptr);
    for (int bit = 0; bit < QUERN_FEATURE_COUNT; bit++) {
      const uint32_t missing = uint32_t{1} << bit;
      for (size_t j = 0; const quern_variant* each = quern_select_variant(family, ~missing, j);
           j++) {
        EXPECT_EQ(each->features & missing, 0U) << each->names.variant;
      }
    }
  }
}

TEST(Selection, TheListOfExtensionsMayBeUntidy) {
  const uint32_t both = QUERN_EXTENSION_AVXVNNI | QUERN_EXTENSION_I8MM;
  for (const char* names : {"avxvnni,i8mm", "i8mm, avxvnni", ",i8mm,,avxvnni,i8mm, "}) {
    uint32_t features = kAll;
    EXPECT_EQ(quern_disable_extensions(names, &features), quern_status_success);
    EXPECT_EQ(features, kAll & ~both) << names;
  }
}

TEST(Selection, AnUnknownExtensionTakesAllButNoIsa) {
  for (const char* names :
       {"avx", "avx2", "avxvnni2", "I8MM", "i8mm;dotprod", "i8mm,x", "x,i8mm"}) {
    uint32_t features = kAll;
    EXPECT_EQ(quern_disable_extensions(names, &features), quern_status_invalid_extension) << names;
    EXPECT_EQ(Extensions(features), "");
    EXPECT_EQ(quern_select_isa(features, 0), quern_isas);
  }
}

TEST(Selection, AnExtensionNeedsItsIsa) {
  EXPECT_EQ(Extensions(QUERN_ISA_AVX2 | QUERN_EXTENSION_AVX512VNNI), "");
  EXPECT_EQ(Extensions(QUERN_ISA_AVX512 | QUERN_EXTENSION_AVX512VNNI), "avx512vnni");
  EXPECT_EQ(Extensions(QUERN_ISA_NEON | QUERN_EXTENSION_I8MM), "i8mm");
}

// Otherwise no operator's test would reach that ISA or extension.
TEST(Selection, SomeLevelPicksAVariantForEachTarget) {
  for (size_t i = 0; const quern_family* family = quern_list_families(i); i++) {
    for (size_t j = 0; j < family->variant_count; j++) {
      const uint32_t needed = family->variants[j].features;
      bool is_picked = false;
      for (const Level& level : LevelsOf(needed)) {
        uint32_t features = needed;
        quern_cap_features(level.isa.c_str(), &features);
        quern_disable_extensions(level.disabled_extensions.c_str(), &features);
        is_picked |= quern_select_variant(family, features, 0)->features == needed;
      }
      EXPECT_TRUE(is_picked) << family->variants[j].names.variant;
    }
  }
}

#if QUERN_ARCH_X86_64
constexpr uint32_t kBothVnnis = QUERN_EXTENSION_AVXVNNI | QUERN_EXTENSION_AVX512VNNI;

// Whatever the compilers may emit for an ISA, the CPU must have.
TEST(Selection, OneMissingFeatureRulesOutItsIsaAndTheWiderOnes) {
  const std::pair<uint32_t, std::vector<uint32_t>> cases[] = {
      {QUERN_ISA_SSE41, {QUERN_FEATURE_SSE41}},
      {QUERN_ISA_AVX2, {QUERN_FEATURE_AVX2, QUERN_FEATURE_FMA, QUERN_FEATURE_F16C}},
      {QUERN_ISA_AVX512,
       {QUERN_FEATURE_AVX512F, QUERN_FEATURE_AVX512CD, QUERN_FEATURE_AVX512BW,
        QUERN_FEATURE_AVX512DQ, QUERN_FEATURE_AVX512VL}},
  };
  for (const auto& [isa_features, needs] : cases) {
    const quern_isa* next_narrower = quern_select_isa(isa_features, 1);
    for (const uint32_t missing : needs) {
      EXPECT_STREQ(quern_select_isa(kAll & ~missing, 0)->name, next_narrower->name);
    }
  }
}

TEST(Selection, ACapKeepsItsOwnExtensionsAndDropsThoseOfWiderIsas) {
  const std::pair<const char*, uint32_t> cases[] = {
      {"avx512", QUERN_ISA_AVX512 | kBothVnnis},
      {"avx2", QUERN_ISA_AVX2 | QUERN_EXTENSION_AVXVNNI},
      {"sse41", QUERN_ISA_SSE41},
      {"scalar", 0},
  };
  for (const auto& [cap, left] : cases) {
    uint32_t features = QUERN_ISA_AVX512 | kBothVnnis;
    EXPECT_EQ(quern_cap_features(cap, &features), quern_status_success);
    EXPECT_EQ(features, left) << cap;
  }
}

TEST(Selection, OperatorsAreTestedWithAndWithoutAnExtension) {
  const std::vector<Level> levels = LevelsOf(QUERN_ISA_AVX512 | QUERN_EXTENSION_AVX512VNNI);
  EXPECT_EQ(levels.at(0).name, "avx512_avx512vnni");
  EXPECT_EQ(levels.at(1).name, "avx512");
  EXPECT_EQ(levels.back().name, "scalar");
}
#endif

}  // namespace
}  // namespace quern::test
