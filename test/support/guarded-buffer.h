// Buffers that lie against an unmapped page, so that one stray access faults.
#ifndef QUERN_TEST_SUPPORT_GUARDED_BUFFER_H
#define QUERN_TEST_SUPPORT_GUARDED_BUFFER_H

#include <algorithm>
#include <cstddef>
#include <vector>

namespace quern::test {

// The end of the buffer that touches a guard page.
enum class Guard { kAfter, kBefore };
inline constexpr Guard kBothGuards[] = {Guard::kAfter, Guard::kBefore};

// Starts as 0xFF bytes, which is NaN in every float type. A write to the rest of the mapping fails
// the test when the buffer is destroyed.
class GuardedBytes {
 public:
  GuardedBytes(size_t size, Guard guard);
  GuardedBytes(const GuardedBytes&) = delete;
  GuardedBytes& operator=(const GuardedBytes&) = delete;
  ~GuardedBytes();

  unsigned char* data() const { return data_; }

 private:
  size_t size_;
  size_t usable_size_;
  unsigned char* usable_;
  unsigned char* data_;
};

template <typename T>
class GuardedBuffer {
 public:
  explicit GuardedBuffer(size_t count, Guard guard = Guard::kAfter)
      : bytes_(count * sizeof(T), guard), count_(count) {}
  explicit GuardedBuffer(const std::vector<T>& values, Guard guard = Guard::kAfter)
      : GuardedBuffer(values.size(), guard) {
    std::copy(values.begin(), values.end(), data());
  }

  T* data() const { return reinterpret_cast<T*>(bytes_.data()); }
  size_t size() const { return count_; }
  T* begin() const { return data(); }
  T* end() const { return data() + count_; }
  T& operator[](size_t i) const { return data()[i]; }
  std::vector<T> ToVector() const { return {begin(), end()}; }

  // Whether elements [first, last) still hold the bytes that they started with.
  bool Untouched(size_t first, size_t last) const {
    return std::all_of(bytes_.data() + first * sizeof(T), bytes_.data() + last * sizeof(T),
                       [](unsigned char byte) { return byte == 0xFF; });
  }
  bool Untouched() const { return Untouched(0, count_); }

 private:
  GuardedBytes bytes_;
  size_t count_;
};

}  // namespace quern::test

#endif
