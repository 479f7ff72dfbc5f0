#include "src/ops/nn/conv2d/cost.h"
#include "src/ops/nn/conv2d/winograd.h"

double quern_winograd_cost(const struct quern_conv2d_layer* layer,
                           const struct quern_geometry* geometry) {
  const struct quern_winograd planned = quern_plan_winograd(layer), *plan = &planned;
  const size_t tile_rows = size_divide_up(geometry->output_height, plan->setting.tile);
  const size_t tile_columns = size_divide_up(geometry->output_width, plan->setting.tile);
  const size_t tile_count = geometry->batch * tile_rows * tile_columns;
  const double blocks =
      (double)size_divide_up(tile_count, quern_winograd_block_tiles(plan, geometry));
  const double side = (double)quern_winograd_points(plan);
  const double point_rows = (double)(geometry->batch * (geometry->output_height + 2 * tile_rows));
  const double points = point_rows * (double)(geometry->output_width + 2 * tile_columns);
  const double vectors = cost_count_vectors(plan->layer.group_outputs, plan->lanes);
  const double depth = (double)plan->layer.group_inputs;

  // For each vector of outputs.
  double products = points * (depth + 6) * cost_of_vector(plan->lanes);
  if (!quern_winograd_uses_matmul(plan)) {
    // Whole rows of points, with a load for every product, and weights to finish in every pass.
    const double whole_rows = point_rows * (double)tile_columns * side;
    const double passes = fmax(whole_rows / (double)plan->product->sums, side);
    const double unpacking = plan->setting.form == quern_untransformed ? 30 * blocks : 0;
    products =
        (whole_rows * (cost_of_vector(plan->lanes) + 0.15) + 4 * passes + unpacking) * (depth + 2);
  }
  const double traffic = cost_of_reading(
      (double)quern_winograd_filter_size(plan) * vectors * (double)(plan->lanes * sizeof(float)),
      blocks - 1);
  const double transforms =
      points * 6 * (cost_count_vectors(plan->layer.group_inputs, plan->lanes) + vectors);
  const double calls = blocks * (quern_winograd_uses_matmul(plan) ? side * side : side) * 50 +
                       (double)tile_count * 150;
  // A lone vector of outputs leaves the products' tiles short of sums.
  return (cost_of_both(products * vectors, traffic) + transforms + calls) *
         (vectors == 1 ? 1.3 : 1);
}
