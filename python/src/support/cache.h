#ifndef QUERN_PYTHON_SUPPORT_CACHE_H
#define QUERN_PYTHON_SUPPORT_CACHE_H

#include <memory>
#include <tuple>

namespace quern::python {

// make(settings...), or what it gave last if the settings are the same. It serves functions whose
// operator takes longer to create than to run on a short input. The GIL guards it.
template <auto make, typename... Settings>
auto Cached(Settings... settings) {
  static std::pair<std::tuple<Settings...>, decltype(make(settings...))> last;
  const std::tuple key(settings...);
  auto made = last.second && last.first == key ? last.second : make(settings...);
  last = {key, made};
  return made;
}

}  // namespace quern::python

#endif
