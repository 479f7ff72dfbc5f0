// Strided rows of float or int8_t, and the runs of the layers that take them.
#ifndef QUERN_TEST_ROBUSTNESS_ROW_LAYOUTS_H
#define QUERN_TEST_ROBUSTNESS_ROW_LAYOUTS_H

#include "test/robustness/layers.h"

namespace quern::test {

template <typename T>
struct RowLayout {
  size_t stride;
  size_t size;

  RowLayout(Trial& t, size_t rows, size_t count)
      : stride(count + (t.Flag() ? 0 : t.Size(0, 3))), size(Span(rows, stride, count, sizeof(T))) {}

  const T* Draw(Trial& t) const {
    return static_cast<const T*>(
        t.Input(size, std::is_same_v<T, float> ? quern_type_f32 : quern_type_i8));
  }
};

// run(rows, input, its stride, output, its stride, threads).
template <typename T, typename Run>
void RunRows(Trial& t, size_t count, Run run) {
  const size_t rows = t.Size(0, 40);
  const RowLayout<T> x(t, rows, count);
  const RowLayout<T> y = t.Flag() ? x : RowLayout<T>(t, rows, count);
  const T* input = x.Draw(t);
  if (x.size == y.size) {
    t.MayBeOutput(input);
  }
  t.Run(y.size, nullptr, [&](const Call& call) {
    return run(rows, input, x.stride, static_cast<T*>(call.output), y.stride, call.threads);
  });
}

// `run` takes the arguments of quern_run_binary that follow the operator.
template <typename T, typename Run>
void RunBinary(Trial& t, Run run) {
  // Of a, b and the output.
  std::vector<size_t> shapes[3];
  size_t rows[] = {1, 1, 1};
  for (size_t left = t.Plain(1, 4); left > 0; left--) {
    const size_t size = t.Size(1, left > 2 ? 4 : 50);
    const size_t repeating = t.Plain(0, 3);
    for (size_t i = 0; i < 3; i++) {
      shapes[i].push_back(i == repeating && i < 2 ? 1 : size);
      rows[i] = Product({rows[i], left > 1 ? shapes[i].back() : 1});
    }
  }
  const RowLayout<T> a(t, rows[0], shapes[0].back());
  const RowLayout<T> b(t, rows[1], shapes[1].back());
  const RowLayout<T> y(t, rows[2], shapes[2].back());
  const T* first = a.Draw(t);
  const T* second = b.Draw(t);
  const bool may_be_a = shapes[0] == shapes[2] && a.size == y.size;
  const bool may_be_b = shapes[1] == shapes[2] && b.size == y.size;
  if (may_be_a && may_be_b) {
    t.EitherMayBeOutput(first, second);
  } else {
    t.MayBeOutput(may_be_a ? first : may_be_b ? second : nullptr);
  }
  t.Run(y.size, nullptr, [&](const Call& call) {
    return run(shapes[0].size(), shapes[0].data(), shapes[1].data(), first, a.stride, second,
               b.stride, static_cast<T*>(call.output), y.stride, call.threads);
  });
}

}  // namespace quern::test

#endif
