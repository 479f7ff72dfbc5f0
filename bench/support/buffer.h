#ifndef QUERN_BENCH_SUPPORT_BUFFER_H
#define QUERN_BENCH_SUPPORT_BUFFER_H

#include <cstddef>
#include <new>
#include <random>
#include <vector>

namespace quern::bench {

// Aligns to a cache line, as a runtime's tensors are, so that times do not depend on malloc's luck.
template <typename T>
struct AlignedAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  AlignedAllocator() = default;
  template <typename U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}
  T* allocate(size_t count) { return static_cast<T*>(operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* memory, size_t /*count*/) { operator delete(memory, kAlignment); }
  bool operator==(const AlignedAllocator& /*other*/) const { return true; }
  bool operator!=(const AlignedAllocator& /*other*/) const { return false; }
};

template <typename T>
using Buffer = std::vector<T, AlignedAllocator<T>>;

template <typename T = float>
Buffer<T> RandomBuffer(size_t count, double low = -1, double high = 1) {
  static std::minstd_rand engine;
  std::uniform_real_distribution<double> uniform(low, high);
  Buffer<T> values(count);
  for (T& value : values) {
    value = static_cast<T>(uniform(engine));
  }
  return values;
}

}  // namespace quern::bench

#endif
