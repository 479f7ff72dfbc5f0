#ifndef QUERN_PYTHON_SUPPORT_CACHE_H
#define QUERN_PYTHON_SUPPORT_CACHE_H

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

namespace quern::python {

// make(), or what it gave for `key` if that is among the last few. It serves functions whose
// operator takes longer to create than to run on a short input. Each lambda has a cache of its own,
// which the GIL guards, and which outlives the interpreter.
template <typename Key, typename Make>
auto Cached(const Key& key, Make make) {
  constexpr size_t kCapacity = 8;
  // The latest comes first.
  static auto& entries = *new std::vector<std::pair<Key, decltype(make())>>;
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const auto& entry) { return entry.first == key; });
  if (found != entries.end()) {
    std::rotate(entries.begin(), found, found + 1);
    return entries.front().second;
  }
  auto made = make();
  entries.emplace(entries.begin(), key, made);
  if (entries.size() > kCapacity) {
    entries.pop_back();
  }
  return made;
}

// A key from options that hold no pointer. Padding that differs costs only a miss.
template <typename Options>
auto BytesOf(const Options& options) {
  std::array<unsigned char, sizeof options> bytes;
  std::memcpy(bytes.data(), &options, sizeof options);
  return bytes;
}

}  // namespace quern::python

#endif
