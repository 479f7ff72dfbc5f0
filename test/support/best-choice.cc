#include "test/support/best-choice.h"

#include <gtest/gtest.h>

#include <cmath>

#include "quern/unary.h"
#include "src/init/dispatch.h"
#include "src/init/select.h"
#include "test/support/targets.h"

namespace quern::test {
namespace {

// The mask of these ISAs and extensions.
uint32_t FeaturesOf(const std::string& isa, const std::vector<std::string>& extensions) {
  uint32_t features = 0;
  for (const quern_isa* each = quern_isas; each->name != nullptr; each++) {
    features |= each->name == isa ? each->features : 0;
  }
  for (const quern_extension* each = quern_extensions; each->name != nullptr; each++) {
    for (const std::string& name : extensions) {
      features |= each->name == name ? each->own_features : 0;
    }
  }
  return features;
}

}  // namespace

void ExpectBestChoice(const std::string& max_isa, const std::string& disabled) {
  float x = 0.5f;
  quern_get_f32_vtanh_config()->ukernel(1, &x, &x);
  EXPECT_NEAR(x, std::tanh(0.5), 1e-6);
  EXPECT_EQ(quern_list_f32_vtanh_config(0), quern_get_f32_vtanh_config());

  const std::string isa = Runnable(Target::kIsa, max_isa).back();
  EXPECT_EQ(quern_get_isa_name(), isa);
  std::vector<std::string> extensions;
  while (const char* name = quern_list_extension_names(extensions.size())) {
    extensions.emplace_back(name);
  }
  EXPECT_EQ(extensions, Runnable(Target::kExtension, max_isa, disabled));

  const uint32_t features = FeaturesOf(isa, extensions);
  size_t count = 0;
  bool lists_tanh = false;
  for (; const quern_family* family = quern_list_families(count); count++) {
    const quern_kernel_choice* choice = quern_list_kernel_choices(count);
    ASSERT_NE(choice, nullptr);
    EXPECT_STREQ(choice->variant, quern_select_variant(family, features, 0)->names.variant);
    lists_tanh |= choice->variant == std::string(quern_get_f32_vtanh_config()->name);
  }
  EXPECT_TRUE(lists_tanh);
  EXPECT_EQ(quern_list_kernel_choices(count), nullptr);
}

}  // namespace quern::test
