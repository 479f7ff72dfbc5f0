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

// Writes one 3×3 filter's values, `step` apart along a row of points and `row_step` between rows.
static void transform_filter(const struct quern_conv2d* conv, const float* g, float* packed,
                             size_t step, size_t row_step) {
  const size_t points = quern_winograd_points(conv);
  const bool half = conv->method.half_transformed;
  for (size_t y = 0; y < points; y++) {
    const double row[3] = {evaluate(g[0], g[3], g[6], y), evaluate(g[1], g[4], g[7], y),
                           evaluate(g[2], g[5], g[8], y)};
    for (size_t x = 0; x < (half ? 3 : points); x++) {
      packed[y * row_step + x * step] =
          (float)(half ? row[x] : evaluate(row[0], row[1], row[2], x));
    }
  }
}

// A span is [row of points][vector][input][3][lanes] when half transformed. Otherwise it is
// [point][panel][input][the panel's outputs], which is how the GEMM packs.
static void pack_span(const struct quern_conv2d* conv, const float* filters, size_t count,
                      float* packed) {
  static const float no_filter[9] = {0};
  const size_t depth = conv->group_inputs;
  const size_t width = quern_whole_vectors(conv, count);
  const bool half = conv->method.half_transformed;
  const size_t panel = half ? conv->lanes : conv->gemm->nr;
  const size_t row_step = quern_winograd_filter_size(conv) / quern_winograd_points(conv) * width;
  for (size_t first = 0; first < width; first += panel) {
    const size_t columns = size_min(width - first, panel);
    for (size_t k = 0; k < depth; k++) {
      float* row = packed + (first * depth + k * columns) * (half ? 3 : 1);
      for (size_t j = 0; j < columns; j++) {
        const float* filter =
            first + j < count ? filters + ((first + j) * depth + k) * 9 : no_filter;
        transform_filter(conv, filter, row + j, half ? columns : depth * width, row_step);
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
