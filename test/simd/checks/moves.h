// The operations that only move lanes or bytes, within registers or to and from memory.
#ifndef QUERN_TEST_SIMD_CHECKS_MOVES_H
#define QUERN_TEST_SIMD_CHECKS_MOVES_H

#include <algorithm>

#include "test/simd/checks/check.h"

namespace quern::test {

// For each element of the output, the index of the input that it takes, or one of these.
using Sources = std::vector<size_t>;
inline constexpr size_t kZero = SIZE_MAX;
inline constexpr size_t kUntouched = SIZE_MAX - 1;

inline Sources Tabulate(size_t count, const std::function<size_t(size_t)>& source) {
  Sources sources(count);
  for (size_t i = 0; i < count; i++) {
    sources[i] = source(i);
  }
  return sources;
}

// The store that undoes a load.
inline Sources Inverse(const Sources& load) {
  Sources store(*std::max_element(load.begin(), load.end()) + 1, kUntouched);
  for (size_t i = 0; i < load.size(); i++) {
    store[load[i]] = i;
  }
  return store;
}

// Both buffers end with the last element that is used, or with `least_input` of them.
template <typename T>
void ExpectMoves(const Operation& operation, const Sources& sources, size_t n = 0,
                 size_t least_input = 0) {
  size_t count = least_input;
  for (const size_t source : sources) {
    count = source < kUntouched ? std::max(count, source + 1) : count;
  }
  for (const auto& [guard, offset] : kPlacements) {
    const GuardedBuffer<T> in(Random(offset).Integers<T>(offset + count), guard);
    const GuardedBuffer<T> out(offset + sources.size(), guard);
    std::vector<T> expected = out.ToVector();
    for (size_t i = 0; i < sources.size(); i++) {
      if (sources[i] != kUntouched) {
        expected[offset + i] = sources[i] == kZero ? 0 : in[offset + sources[i]];
      }
    }
    operation(in.data() + offset, out.data() + offset, n);
    ASSERT_EQ(out.ToVector(), expected) << "n = " << n;
  }
}

// A check of `vectors` vectors of output, whose element i is source(i, the elements in a vector).
template <typename T>
Check Moves(size_t vectors, size_t (*source)(size_t, size_t)) {
  return [=](const Operation& operation) {
    const size_t width = operation.lanes * sizeof(Word) / sizeof(T);
    ExpectMoves<T>(operation,
                   Tabulate(vectors * width, [&](size_t i) { return source(i, width); }));
  };
}

// Checks a load of bytes, whose sources are given for the bytes in a vector and n, and its store.
inline void AddLoadAndStore(Checks& checks, const char* load, const char* store,
                            const std::vector<size_t>& counts, Sources (*sources)(size_t, size_t)) {
  for (const char* name : {load, store}) {
    checks[name] = [=](const Operation& operation) {
      for (const size_t n : counts) {
        const Sources loaded = sources(4 * operation.lanes, n);
        ExpectMoves<uint8_t>(operation, name == load ? loaded : Inverse(loaded), n);
      }
    };
  }
}

// Where "paired order" keeps element i of four vectors.
inline size_t PairedPlace(size_t i, size_t lanes) { return i / 4 % 4 * lanes + i / 16 * 4 + i % 4; }

inline void AddLaneMoveChecks(Checks& checks) {
  checks["vf32_splat"] = checks["vi32_splat"] =
      Moves<Word>(1, [](size_t, size_t) { return size_t{0}; });
  checks["vi32x2_load"] = Moves<Word>(1, [](size_t, size_t) { return size_t{1}; });
  checks["vi16_load"] = checks["vi16_store"] =
      Moves<uint16_t>(1, [](size_t i, size_t) { return i; });
  checks["vf32_reverse"] = Moves<Word>(1, [](size_t i, size_t lanes) { return lanes - 1 - i; });
  checks["vf32_zip"] = Moves<Word>(2, [](size_t i, size_t lanes) { return i % 2 * lanes + i / 2; });
  checks["vf32_unzip"] =
      Moves<Word>(2, [](size_t i, size_t lanes) { return i % lanes * 2 + i / lanes; });
  checks["vf32_zip_parts"] = Moves<Word>(2, [](size_t i, size_t lanes) {
    const size_t part = std::min<size_t>(lanes, 4);
    const size_t place = i / lanes * part + i % part;
    return place % 2 * lanes + i % lanes / part * part + place / 2;
  });
  checks["vf32_unzip_parts"] = Moves<Word>(2, [](size_t i, size_t lanes) {
    const size_t part = std::min<size_t>(lanes, 4);
    const size_t place = i % part * 2 + i / lanes;
    return place / part * lanes + i % lanes / part * part + place % part;
  });
  checks["vf32_transpose"] = checks["vf32_load_transposed"] = [](const Operation& operation) {
    Moves<Word>(operation.lanes,
                [](size_t i, size_t lanes) { return i % lanes * lanes + i / lanes; })(operation);
  };
  checks["vi32_deal_quads"] = Moves<Word>(
      4, [](size_t i, size_t lanes) { return i % lanes / 4 * 16 + i / lanes * 4 + i % 4; });
  checks["vi32_order_quad"] = Moves<Word>(4, PairedPlace);
  checks["vu8_transpose_words"] = Moves<Word>(
      4, [](size_t i, size_t lanes) { return i % 4 * lanes + i % lanes / 4 * 4 + i / lanes; });
}

inline void AddByteMoveChecks(Checks& checks) {
  checks["vu8_load"] = checks["vu8_store"] = Moves<uint8_t>(1, [](size_t i, size_t) { return i; });
  checks["vu8_load_n"] = [](const Operation& operation) {
    for (size_t n = 1; n <= 4 * operation.lanes; n++) {
      ExpectMoves<uint8_t>(
          operation, Tabulate(4 * operation.lanes, [&](size_t i) { return i < n ? i : kZero; }), n);
    }
  };
  checks["vu8_store_n"] = [](const Operation& operation) {
    for (size_t n = 1; n <= 4 * operation.lanes; n++) {
      ExpectMoves<uint8_t>(operation, Tabulate(n, [](size_t i) { return i; }), n,
                           4 * operation.lanes);
    }
  };
  checks["vu8_quarter"] =
      Moves<uint8_t>(4, [](size_t i, size_t) { return i % 4 == 0 ? i / 4 : kZero; });
  checks["vu8_splat_part"] = Moves<uint8_t>(1, [](size_t i, size_t) { return i % 16; });
  checks["vu8_pair"] = Moves<uint8_t>(4, [](size_t i, size_t width) {
    const size_t byte = i % width / 16 * 16 + i / width * 4 + i / 4 % 4;
    return i % 2 == 1 ? kZero : i % 4 / 2 * width + byte;
  });
  AddLoadAndStore(
      checks, "vu8_gather_parts", "vu8_scatter_parts", {0, 5}, [](size_t width, size_t at) {
        return Tabulate(width, [&](size_t i) { return (width - 1 - i) / 16 * 24 + at + i % 16; });
      });
  AddLoadAndStore(checks, "vu8_load_parts", "vu8_store_parts", {16, 19, 48},
                  [](size_t width, size_t stride) {
                    return Tabulate(width, [&](size_t i) { return i / 16 * stride + i % 16; });
                  });
  AddLoadAndStore(checks, "vu8_load_interleaved", "vu8_store_interleaved",
                  {21, 22, 24, 31, 32, 34, 41, 42, 44}, [](size_t width, size_t n) {
                    const size_t channels = n / 10;
                    const size_t size = n % 10;
                    return Tabulate(channels * width, [&](size_t i) {
                      return (i % width / size * channels + i / width) * size + i % size;
                    });
                  });
}

}  // namespace quern::test

#endif
