// Transforms and packs Winograd's weights.
#include <string.h>

#include "src/ops/nn/conv2d/winograd.h"

// The best variants that agree in their lanes. The scalar ones always do.
struct quern_winograd quern_plan_winograd(const struct quern_conv2d_layer* layer) {
  struct quern_winograd plan = {.layer = *layer,
                                .setting = *(const struct quern_winograd_setting*)layer->setting};
  for (size_t t = 0, m = 0, p = 0;;) {
    plan.transforms = quern_list_f32_winograd_config(t);
    plan.matmul = quern_list_f32_matmul_config(m);
    plan.product = quern_list_f32_winograd_product_config(p);
    plan.lanes =
        size_min(plan.transforms->lanes, size_min(plan.matmul->lanes, plan.product->lanes));
    if (plan.transforms->lanes > plan.lanes) {
      t++;
    } else if (plan.matmul->lanes > plan.lanes) {
      m++;
    } else if (plan.product->lanes > plan.lanes) {
      p++;
    } else {
      return plan;
    }
  }
}

size_t quern_winograd_packed_size(const struct quern_conv2d_layer* layer) {
  const struct quern_winograd plan = quern_plan_winograd(layer);
  return size_mul(size_add(quern_winograd_weight_count(&plan), layer->group_inputs), sizeof(float));
}

// The value at `index` along an axis of `size` packed values, where 3 means left as it is.
static double along_axis(double g0, double g1, double g2, size_t size, size_t index) {
  const double plain[] = {g0, g1, g2};
  return size == 3 ? plain[index] : quern_winograd_weight(g0, g1, g2, index);
}

// Writes one 3×3 filter's values, `step` apart along a row and `row_step` between rows.
static void transform_filter(const struct quern_winograd* plan, const float* g, float* packed,
                             size_t step, size_t row_step) {
  const size_t rows = quern_winograd_weight_rows(plan);
  const size_t columns = quern_winograd_weight_columns(plan);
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
// outputs], which is how f32_matmul packs.
static void pack_span(const struct quern_winograd* plan, const float* filters, size_t count,
                      float* packed) {
  static const float no_filter[9] = {0};
  const size_t depth = plan->layer.group_inputs;
  const size_t width = quern_winograd_whole_vectors(plan, count);
  const size_t panel = quern_winograd_uses_matmul(plan) ? plan->matmul->channels : plan->lanes;
  for (size_t first = 0; first < width; first += panel) {
    const size_t columns = size_min(width - first, panel);
    for (size_t k = 0; k < depth; k++) {
      size_t offset = first * depth + k * columns;
      size_t step = depth * width;
      size_t row_step = quern_winograd_points(plan) * step;
      if (!quern_winograd_uses_matmul(plan)) {
        const size_t slice = k - k % QUERN_WINOGRAD_SLICE_DEPTH;
        const size_t slice_depth = size_min(depth - slice, QUERN_WINOGRAD_SLICE_DEPTH);
        offset = 3 * ((slice * width + first * slice_depth) * quern_winograd_weight_rows(plan) +
                      (k - slice) * columns);
        step = columns;
        row_step = 3 * slice_depth * columns;
      }
      for (size_t j = 0; j < columns; j++) {
        const float* filter =
            first + j < count ? filters + ((first + j) * depth + k) * 9 : no_filter;
        transform_filter(plan, filter, packed + offset + j, step, row_step);
      }
    }
  }
}

static void pack(const struct quern_winograd* plan, const float* weights) {
  const size_t span = quern_winograd_span(plan);
  float* packed = plan->weights;
  for (size_t group = 0; group < plan->layer.groups; group++) {
    for (size_t first = 0; first < plan->layer.group_outputs; first += span) {
      const size_t count = size_min(plan->layer.group_outputs - first, span);
      pack_span(
          plan,
          weights + (group * plan->layer.group_outputs + first) * plan->layer.group_inputs * 9,
          count, packed);
      packed += quern_winograd_whole_vectors(plan, count) * quern_winograd_filter_size(plan);
    }
  }
  memset(packed, 0, plan->layer.group_inputs * sizeof(float));
}

void quern_pack_winograd(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                         void* plan) {
  struct quern_winograd* planned = plan;
  *planned = quern_plan_winograd(layer);
  planned->weights = packed;
  pack(planned, weights);
}
