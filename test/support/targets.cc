#include "test/support/targets.h"

#include <algorithm>
#include <cstdlib>
#include <set>

namespace quern::test {
namespace {

bool Lists(std::string list, const std::string& name) {
  std::replace(list.begin(), list.end(), ' ', ',');
  return ("," + list + ",").find("," + name + ",") != std::string::npos;
}

}  // namespace

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> Runnable(Target::Kind kind, const std::string& max_isa,
                                  const std::string& disabled) {
  static const std::vector<Target> targets = Targets();
  std::set<std::string> allowed;
  std::vector<std::string> names;
  for (const Target& target : targets) {
    const bool ruled_out =
        target.kind == Target::kIsa ? allowed.count(max_isa) != 0 : Lists(disabled, target.name);
    if (target.is_present && !ruled_out && (target.base.empty() || allowed.count(target.base))) {
      allowed.insert(target.name);
      if (target.kind == kind) {
        names.push_back(target.name);
      }
    }
  }
  return names;
}

bool CanRun(const std::string& name) {
  for (const Target::Kind kind : {Target::kIsa, Target::kExtension}) {
    const auto names =
        Runnable(kind, Variable("QUERN_MAX_ISA"), Variable("QUERN_DISABLE_EXTENSIONS"));
    if (std::count(names.begin(), names.end(), name) != 0) {
      return true;
    }
  }
  return false;
}

}  // namespace quern::test
