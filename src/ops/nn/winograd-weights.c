// Transforms and packs Winograd's weights.
#include "src/ops/nn/winograd.h"

static size_t zero_count(const struct quern_conv2d* conv) {
  return size_mul(quern_winograd_points(conv), conv->window.input_channels);
}

size_t quern_winograd_packed_count(const struct quern_conv2d* conv) {
  return size_add(quern_winograd_weight_count(conv), zero_count(conv));
}

// g0 + g1·p + g2·p² at f32_winograd's points, the first of which is infinity.
static double evaluate(double g0, double g1, double g2, size_t point) {
  static const double finite[] = {0, 1, -1, 2, -2, 0.5, -0.5};
  return point == 0 ? g2 : g0 + finite[point - 1] * (g1 + finite[point - 1] * g2);
}

// The value at `index` along an axis of `size` packed values, where 3 means left as it is.
static double along_axis(double g0, double g1, double g2, size_t size, size_t index) {
  const double plain[] = {g0, g1, g2};
  return size == 3 ? plain[index] : evaluate(g0, g1, g2, index);
}

// Writes one 3×3 filter's values, `step` apart along a row and `row_step` between rows.
static void transform_filter(const struct quern_conv2d* conv, const float* g, float* packed,
                             size_t step, size_t row_step) {
  const size_t rows = quern_winograd_weight_rows(conv);
  const size_t columns = quern_winograd_weight_columns(conv);
  for (size_t y = 0; y < rows; y++) {
    const double row[3] = {along_axis(g[0], g[3], g[6], rows, y),
                           along_axis(g[1], g[4], g[7], rows, y),
                           along_axis(g[2], g[5], g[8], rows, y)};
    for (size_t x = 0; x < columns; x++) {
      packed[y * row_step + x * step] = (float)along_axis(row[0], row[1], row[2], columns, x);
    }
  }
}

// A span is laid out for f32_winograd_product, or else as [point][panel][input][the panel's
// outputs], which is how the GEMM packs.
static void pack_span(const struct quern_conv2d* conv, const float* filters, size_t count,
                      float* packed) {
  static const float no_filter[9] = {0};
  const size_t depth = conv->group_inputs;
  const size_t width = quern_whole_vectors(conv, count);
  const size_t panel = quern_winograd_uses_gemm(conv) ? conv->gemm->nr : conv->lanes;
  for (size_t first = 0; first < width; first += panel) {
    const size_t columns = size_min(width - first, panel);
    for (size_t k = 0; k < depth; k++) {
      size_t offset = first * depth + k * columns;
      size_t step = depth * width;
      size_t row_step = quern_winograd_points(conv) * step;
      if (!quern_winograd_uses_gemm(conv)) {
        const size_t slice = k - k % QUERN_WINOGRAD_SLICE_DEPTH;
        const size_t slice_depth = size_min(depth - slice, QUERN_WINOGRAD_SLICE_DEPTH);
        offset = 3 * ((slice * width + first * slice_depth) * quern_winograd_weight_rows(conv) +
                      (k - slice) * columns);
        step = columns;
        row_step = 3 * slice_depth * columns;
      }
      for (size_t j = 0; j < columns; j++) {
        const float* filter =
            first + j < count ? filters + ((first + j) * depth + k) * 9 : no_filter;
        transform_filter(conv, filter, packed + offset + j, step, row_step);
      }
    }
  }
}

void quern_pack_winograd(const struct quern_conv2d* conv, const float* weights) {
  const size_t span = quern_winograd_span(conv);
  float* packed = conv->weights;
  for (size_t group = 0; group < conv->groups; group++) {
    for (size_t first = 0; first < conv->group_outputs; first += span) {
      const size_t count = size_min(conv->group_outputs - first, span);
      pack_span(conv, weights + (group * conv->group_outputs + first) * conv->group_inputs * 9,
                count, packed);
      packed += quern_whole_vectors(conv, count) * quern_winograd_filter_size(conv);
    }
  }
  memset(packed, 0, zero_count(conv) * sizeof(float));
}
