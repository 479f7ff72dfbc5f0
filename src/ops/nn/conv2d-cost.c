// Chooses a convolution's method by a model of its arithmetic and its memory traffic. Costs are in
// cycles of a core with two vector multiply-add pipes. The constants are fitted to Zen 4 and
// Skylake.
#include "src/ops/nn/winograd.h"

const struct quern_conv2d_method quern_conv2d_methods[] = {
    {quern_conv2d_algorithm_direct, 0, quern_plain_weights},
    {quern_conv2d_algorithm_winograd23, 2, quern_fully_transformed},
    {quern_conv2d_algorithm_winograd23, 2, quern_half_transformed},
    {quern_conv2d_algorithm_winograd43, 4, quern_fully_transformed},
    {quern_conv2d_algorithm_winograd43, 4, quern_half_transformed},
    {quern_conv2d_algorithm_winograd43, 4, quern_plain_weights},
    {quern_conv2d_algorithm_winograd63, 6, quern_fully_transformed},
};

// Elsewhere, a 512-bit vector takes both pipes.
static double vector_cycles(const struct quern_conv2d* conv) {
  return conv->lanes > 8 && !conv->is_intel_server ? 1 : 0.5;
}

// Inside a network, the weights come from memory or a shared cache. Later passes find them nearer.
static double reading_cycles(const struct quern_conv2d* conv, double vectors, double rereads) {
  const double bytes = vectors * (double)(conv->lanes * sizeof(float));
  const double warm_bytes = bytes > 0.75 * (double)conv->l2_size ? rereads * bytes : 0;
  return conv->is_intel_server ? bytes / 6.5 + warm_bytes / 8 : bytes / 13 + warm_bytes / 24;
}

static double vectors_of(const struct quern_conv2d* conv, size_t channels) {
  return (double)size_divide_up(channels, conv->lanes);
}

// Prefetching hides most of the shorter behind the longer.
static double overlap(double arithmetic, double traffic) {
  return arithmetic > traffic ? arithmetic + 0.2 * traffic : traffic + 0.2 * arithmetic;
}

static double count_taps_inside(const struct quern_window_axis* axis, size_t size, size_t outputs) {
  double count = 0;
  for (size_t tap = 0; tap < axis->kernel; tap++) {
    count += (double)range_count(
        quern_outputs_of_tap(axis, size, tap, (struct quern_range){0, outputs}));
  }
  return count;
}

// Like winograd_cost, this is for one group.
static double direct_cost(const struct quern_conv2d* conv, const struct quern_geometry* g) {
  const double taps = (double)g->batch *
                      count_taps_inside(&g->window.y, g->height, g->output_height) *
                      count_taps_inside(&g->window.x, g->width, g->output_width);
  const double pixels = (double)(g->batch * g->output_height * g->output_width);
  const double vectors = vectors_of(conv, conv->group_outputs);
  const double depth = (double)conv->group_inputs;
  const double borders = 2000;
  const double arithmetic =
      (taps * depth + 4 * pixels) * (vectors * vector_cycles(conv) + 0.15) + borders;
  return overlap(arithmetic, reading_cycles(conv, 9 * depth * vectors, 0));
}

static double winograd_cost(const struct quern_conv2d* conv, const struct quern_geometry* g) {
  const size_t tile_rows = size_divide_up(g->output_height, conv->method.tile);
  const size_t tile_columns = size_divide_up(g->output_width, conv->method.tile);
  const size_t tile_count = g->batch * tile_rows * tile_columns;
  const double blocks = (double)size_divide_up(tile_count, quern_winograd_block_tiles(conv, g));
  const double side = (double)quern_winograd_points(conv);
  const double point_rows = (double)(g->batch * (g->output_height + 2 * tile_rows));
  const double points = point_rows * (double)(g->output_width + 2 * tile_columns);
  const double vectors = vectors_of(conv, conv->group_outputs);
  const double depth = (double)conv->group_inputs;

  // For each vector of outputs.
  double products = points * (depth + 6) * vector_cycles(conv);
  if (!quern_winograd_uses_gemm(conv)) {
    // Whole rows of points, with a load for every product, and weights to finish in every pass.
    const double whole_rows = point_rows * (double)tile_columns * side;
    const double passes = fmax(whole_rows / (double)conv->product->sums, side);
    const double unpacking = conv->method.form == quern_plain_weights ? 30 * blocks : 0;
    products = (whole_rows * (vector_cycles(conv) + 0.15) + 4 * passes + unpacking) * (depth + 2);
  }
  const double traffic =
      reading_cycles(conv, (double)quern_winograd_filter_size(conv) * vectors, blocks - 1);
  const double transforms = points * 6 * (vectors_of(conv, conv->group_inputs) + vectors);
  const double calls = blocks * (quern_winograd_uses_gemm(conv) ? side * side : side) * 50 +
                       (double)tile_count * 150;
  return overlap(products * vectors, traffic) + transforms + calls;
}

static bool suits_winograd(const struct quern_window_axis* axis) {
  return axis->kernel == 3 && axis->stride == 1 && axis->dilation == 1;
}

bool quern_choose_conv2d_method(struct quern_conv2d* conv, const struct quern_geometry* geometry,
                                enum quern_conv2d_algorithm algorithm) {
  const bool automatic = algorithm == quern_conv2d_algorithm_auto;
  conv->method = quern_conv2d_methods[0];
  if (!suits_winograd(&conv->window.y) || !suits_winograd(&conv->window.x) ||
      (automatic && quern_is_depthwise(conv))) {
    return automatic || algorithm == quern_conv2d_algorithm_direct;
  }
  struct quern_conv2d trial = *conv;
  double least = INFINITY;
  for (size_t i = 0; i < quern_conv2d_method_count; i++) {
    trial.method = quern_conv2d_methods[i];
    const double cost =
        trial.method.tile != 0 ? winograd_cost(&trial, geometry) : direct_cost(&trial, geometry);
    if ((automatic || algorithm == trial.method.algorithm) && cost < least) {
      least = cost;
      conv->method = trial.method;
    }
  }
  return true;
}
