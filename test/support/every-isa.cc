#include "test/support/every-isa.h"

#include <cstdlib>
#include <set>

namespace quern::test {
namespace {

std::vector<const quern_variant*> Choices(uint32_t features) {
  std::vector<const quern_variant*> choices;
  while (const quern_family* family = quern_list_families(choices.size())) {
    choices.push_back(quern_select_variant(family, features, 0));
  }
  return choices;
}

// From the fewest extensions up, so that a level's name lists only those that matter.
std::vector<Level> LevelsOfIsa(const quern_isa& isa, uint32_t features) {
  quern_cap_features(isa.name, &features);
  std::vector<std::string> extensions;
  while (const quern_extension* extension = quern_select_extension(features, extensions.size())) {
    extensions.emplace_back(extension->name);
  }
  std::vector<Level> levels;
  std::set<std::vector<const quern_variant*>> seen;
  for (size_t subset = 0; subset < size_t{1} << extensions.size(); subset++) {
    Level level{isa.name, isa.name, ""};
    for (size_t i = 0; i < extensions.size(); i++) {
      if (subset >> i & 1) {
        level.name += "_" + extensions[i];
      } else {
        level.disabled_extensions += extensions[i] + ",";
      }
    }
    uint32_t left = features;
    quern_disable_extensions(level.disabled_extensions.c_str(), &left);
    if (seen.insert(Choices(left)).second) {
      levels.push_back(level);
    }
  }
  return levels;
}

}  // namespace

void Level::Enter() const {
  const char* by_environment = std::getenv("QUERN_DISABLE_EXTENSIONS");
  const std::string disabled = disabled_extensions + (by_environment ? by_environment : "");
  ASSERT_EQ(quern_reinitialize_without(isa.c_str(), disabled.c_str()), quern_status_success);
  ASSERT_EQ(quern_get_isa_name(), isa);
}

void Level::Leave() { quern_reinitialize(std::getenv("QUERN_MAX_ISA")); }

std::vector<Level> LevelsOf(uint32_t features) {
  std::vector<Level> levels;
  for (size_t i = 0; const quern_isa* isa = quern_select_isa(features, i); i++) {
    const std::vector<Level> more = LevelsOfIsa(*isa, features);
    levels.insert(levels.end(), more.rbegin(), more.rend());
  }
  return levels;
}

const std::vector<Level>& Levels() {
  static const std::vector<Level> levels = LevelsOf(quern_get_cpu()->features);
  return levels;
}

}  // namespace quern::test
