// Chooses a convolution's method by a model of its arithmetic and its memory traffic. Costs are in
// cycles of a core with two vector multiply-add pipes, each at most 256 bits wide.
#include "src/ops/nn/winograd.h"

// Inside a network, the weights come from memory or a shared cache. Later passes find them nearer.
static const double cold_bytes_per_cycle = 13;
static const double warm_bytes_per_cycle = 24;

static const struct quern_conv2d_method methods[] = {
    {quern_conv2d_algorithm_direct, 0, false},    {quern_conv2d_algorithm_winograd23, 2, false},
    {quern_conv2d_algorithm_winograd23, 2, true}, {quern_conv2d_algorithm_winograd43, 4, false},
    {quern_conv2d_algorithm_winograd43, 4, true}, {quern_conv2d_algorithm_winograd63, 6, false},
};

static double vector_cycles(const struct quern_conv2d* conv) { return conv->lanes > 8 ? 1 : 0.5; }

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
  const double arithmetic = (taps * depth + 4 * pixels) * vectors * vector_cycles(conv);
  const double weight_size = 9 * depth * vectors * (double)(conv->lanes * sizeof(float));
  return overlap(arithmetic, weight_size / cold_bytes_per_cycle);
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

  double products = points;
  if (conv->method.half_transformed) {
    // Whole rows of points, and three loads for each register tile of them.
    const double whole_rows = point_rows * (double)tile_columns * side;
    products = whole_rows + 4 * fmax(whole_rows / (double)conv->product->sums, side);
  }
  const double weight_size =
      (double)quern_winograd_filter_size(conv) * vectors * (double)(conv->lanes * sizeof(float));
  const double rereads = weight_size > (double)conv->l2_size ? blocks - 1 : 0;
  const double traffic = weight_size * (1 / cold_bytes_per_cycle + rereads / warm_bytes_per_cycle);
  const double transforms = points * (7 * vectors_of(conv, conv->group_inputs) + 7 * vectors);
  const double calls = blocks * side * side * 40 + (double)tile_count * 100;
  return overlap(products * depth * vectors * vector_cycles(conv), traffic) +
         transforms * vector_cycles(conv) + calls;
}

static bool suits_winograd(const struct quern_window_axis* axis) {
  return axis->kernel == 3 && axis->stride == 1 && axis->dilation == 1;
}

bool quern_choose_conv2d_method(struct quern_conv2d* conv, const struct quern_geometry* geometry,
                                enum quern_conv2d_algorithm algorithm) {
  const bool automatic = algorithm == quern_conv2d_algorithm_auto;
  conv->method = methods[0];
  if (!suits_winograd(&conv->window.y) || !suits_winograd(&conv->window.x) ||
      (automatic && quern_is_depthwise(conv))) {
    return automatic || algorithm == quern_conv2d_algorithm_direct;
  }
  struct quern_conv2d trial = *conv;
  double least = INFINITY;
  for (size_t i = 0; i < sizeof methods / sizeof methods[0]; i++) {
    trial.method = methods[i];
    const double cost =
        trial.method.tile != 0 ? winograd_cost(&trial, geometry) : direct_cost(&trial, geometry);
    if ((automatic || algorithm == trial.method.algorithm) && cost < least) {
      least = cost;
      conv->method = trial.method;
    }
  }
  return true;
}
