// Winograd convolution. A block of tiles goes through the input transform, the products and the
// output transform while it stays in the cache. Tiles at the bottom and right edges are only as
// large as they need to be, and so take part in fewer products.
#include "src/ops/nn/conv2d/winograd.h"

#include <string.h>

#include "src/base/memory.h"
#include "src/init/dispatch.h"

enum {
  line_floats = QUERN_CACHE_LINE / sizeof(float),
  max_block_tiles = 48,
  max_scratch_size = 1900 * 1000
};

// A block's tiles are sorted by kind. In this order, those that use any one point are consecutive.
enum tile_kind { short_tile, full_tile, narrow_tile, corner_tile, tile_kinds };

struct winograd_job {
  const struct quern_winograd* plan;
  struct quern_conv2d_job tensors;
  size_t tile_rows, tile_columns, tile_count;
  // Of the tiles at the bottom and at the right.
  size_t last_height, last_width;
  size_t block_tiles;
  // Threads share a block's outputs when there are too few blocks.
  size_t task_outputs, output_parts;
};

struct tile {
  size_t image, y, x, height, width;
  enum tile_kind kind;
  // Among the block's tiles of its kind.
  size_t rank;
};

// Where a block's transformed inputs, or their products, are.
struct points {
  float* data;
  struct quern_winograd_layout layout;
  size_t slot_step;
};

struct block {
  const struct winograd_job* job;
  size_t group;
  size_t tile_count;
  struct tile tiles[max_block_tiles];
  // The first slot of each kind, and the end.
  size_t slots[tile_kinds + 1];
  struct points inputs, products;
};

// An odd number of cache lines, so that the points of a tile fall in different sets.
static size_t staggered(size_t count) {
  return (size_divide_up(count, line_floats) | 1) * line_floats;
}

static size_t padded_inputs(const struct quern_winograd* plan) {
  return quern_winograd_whole_vectors(plan, plan->layer.group_inputs);
}

static size_t scratch_part_count(const struct quern_winograd* plan, size_t tiles, size_t channels) {
  const size_t points = quern_winograd_points(plan);
  return size_mul(points * points, staggered(tiles * channels));
}

static size_t count_tiles(const struct quern_winograd* plan,
                          const struct quern_geometry* geometry) {
  return geometry->batch * size_divide_up(geometry->output_height, plan->setting.tile) *
         size_divide_up(geometry->output_width, plan->setting.tile);
}

size_t quern_winograd_block_tiles(const struct quern_winograd* plan,
                                  const struct quern_geometry* geometry) {
  const size_t points = quern_winograd_points(plan);
  const size_t tile_size =
      size_mul3(points * points, padded_inputs(plan) + quern_winograd_span(plan), sizeof(float));
  // Weights that outgrow L2 are read again for each block, which calls for larger blocks.
  const bool cached =
      size_mul(quern_winograd_weight_count(plan), sizeof(float)) <= quern_get_cpu()->l2_size;
  const size_t mr = plan->matmul->pixels;
  size_t tiles = size_max(quern_get_cpu()->l2_size / 3 / tile_size / mr, cached ? 2 : 5) * mr;
  tiles = size_min(size_min(tiles, max_block_tiles), size_max(max_scratch_size / tile_size, 1));
  return size_min(tiles, count_tiles(plan, geometry));
}

static size_t scratch_size(const void* context, const struct quern_geometry* geometry) {
  const struct quern_winograd* plan = context;
  const size_t tiles = quern_winograd_block_tiles(plan, geometry);
  return size_mul(size_add(scratch_part_count(plan, tiles, padded_inputs(plan)),
                           scratch_part_count(plan, tiles, quern_winograd_span(plan))),
                  sizeof(float));
}

// Finds the block's tiles, and gives each a slot.
static void place_tiles(const struct winograd_job* job, size_t first, struct block* block) {
  const struct quern_geometry* geometry = &job->tensors.geometry;
  const size_t size = job->plan->setting.tile;
  const size_t row = first / job->tile_columns;
  struct tile tile = {.image = row / job->tile_rows,
                      .y = row % job->tile_rows * size,
                      .x = first % job->tile_columns * size};
  size_t counts[tile_kinds] = {0};
  block->tile_count = size_min(job->block_tiles, job->tile_count - first);
  for (size_t t = 0; t < block->tile_count; t++) {
    tile.height = size_min(geometry->output_height - tile.y, size);
    tile.width = size_min(geometry->output_width - tile.x, size);
    if (tile.width == size) {
      tile.kind = tile.height == size ? full_tile : short_tile;
    } else {
      tile.kind = tile.height == size ? narrow_tile : corner_tile;
    }
    tile.rank = counts[tile.kind]++;
    block->tiles[t] = tile;
    tile.x += size;
    if (tile.x >= geometry->output_width) {
      tile.x = 0;
      tile.y += size;
    }
    if (tile.y >= geometry->output_height) {
      tile.y = 0;
      tile.image++;
    }
  }
  block->slots[0] = 0;
  for (size_t kind = 0; kind < tile_kinds; kind++) {
    block->slots[kind + 1] = block->slots[kind] + counts[kind];
  }
}

static size_t slot_of(const struct block* block, const struct tile* tile) {
  return block->slots[tile->kind] + tile->rank;
}

// f32_matmul takes a matrix for each point. The product kernel takes whole rows of points.
static struct points lay_out(const struct winograd_job* job, float* data, size_t channels) {
  const struct quern_winograd* plan = job->plan;
  const size_t points = quern_winograd_points(plan);
  const size_t step = staggered(job->block_tiles * channels);
  if (quern_winograd_uses_matmul(plan)) {
    return (struct points){data, {points * step, step, plan->lanes}, channels};
  }
  const size_t slot_step = points * plan->lanes;
  return (struct points){
      data, {points * step, plan->lanes, job->block_tiles * slot_step}, slot_step};
}

static float* address_of(const struct points* points, size_t slot, size_t y, size_t x) {
  return points->data + slot * points->slot_step + y * points->layout.row_step +
         x * points->layout.column_step;
}

// A narrow tile's spare points are never used, but stale subnormals in them could slow the product
// kernel.
static void clear_spare_points(const struct quern_winograd* plan,
                               const struct quern_winograd_input* tile) {
  const size_t spare = (plan->setting.tile - tile->width) * plan->lanes;
  for (size_t y = 0; spare != 0 && y < tile->height + 2; y++) {
    float* row = tile->points + y * tile->layout.row_step + (tile->width + 2) * plan->lanes;
    for (size_t v = 0; v * plan->lanes < tile->channels; v++) {
      memset(row + v * tile->layout.vector_step, 0, spare * sizeof(float));
    }
  }
}

static void transform_inputs(const struct block* block) {
  const struct quern_conv2d_job* tensors = &block->job->tensors;
  const struct quern_winograd* plan = block->job->plan;
  const struct quern_geometry* geometry = &tensors->geometry;
  const size_t left = plan->layer.window.x.padding_before;
  const float* zeros = plan->weights + quern_winograd_weight_count(plan);
  struct quern_winograd_input input = {.channels = plan->layer.group_inputs,
                                       .pixel_step = geometry->window.input_step / sizeof(float),
                                       .layout = block->inputs.layout};
  for (size_t t = 0; t < block->tile_count; t++) {
    const struct tile tile = block->tiles[t];
    input.height = tile.height;
    input.width = tile.width;
    input.first_column = size_sub(left, tile.x);
    input.end_column = size_min(size_sub(left + geometry->width, tile.x), tile.width + 2);
    for (size_t i = 0; i < tile.height + 2; i++) {
      // Above the image this wraps, and so is out of range as well.
      const size_t y = tile.y + i - plan->layer.window.y.padding_before;
      const size_t pixel =
          (tile.image * geometry->height + y) * geometry->width + size_sub(tile.x, left);
      const bool inside = y < geometry->height && input.first_column < input.end_column;
      input.rows[i] = inside ? (const float*)tensors->input + pixel * input.pixel_step +
                                   block->group * plan->layer.group_inputs
                             : zeros;
      input.steps[i] = inside ? input.pixel_step : 0;
    }
    input.points = address_of(&block->inputs, slot_of(block, &tile), 0, 0);
    plan->transforms->transform_input(&input);
    if (!quern_winograd_uses_matmul(plan)) {
      clear_spare_points(plan, &input);
    }
  }
}

// The slots of the tiles that use point (y, x).
static struct quern_range slots_of_point(const struct block* block, size_t y, size_t x) {
  const bool in_short = y < block->job->last_height + 2;
  const bool in_narrow = x < block->job->last_width + 2;
  const enum tile_kind end = in_narrow ? (in_short ? tile_kinds : corner_tile) : narrow_tile;
  return (struct quern_range){block->slots[in_short ? short_tile : full_tile], block->slots[end]};
}

// These two compute `width` outputs, in whole vectors, from one span's weights.
static void multiply_by_point(const struct block* block, const float* weights, size_t width) {
  const struct quern_winograd* plan = block->job->plan;
  const size_t points = quern_winograd_points(plan);
  const size_t depth = plan->layer.group_inputs;
  const struct quern_pixel_axis rows = {0, block->inputs.slot_step * sizeof(float),
                                        block->products.slot_step * sizeof(float), 0};
  struct quern_region region;
  quern_start_matrix(&region, rows, width, depth);
  region.panel_channels = plan->matmul->channels;
  region.panel_step = plan->matmul->channels * depth * sizeof(float);
  region.weights_follow = true;
  for (size_t y = 0; y < points; y++) {
    for (size_t x = 0; x < points; x++, weights += depth * width) {
      const struct quern_range slots = slots_of_point(block, y, x);
      region.columns.count = range_count(slots);
      region.input = address_of(&block->inputs, slots.first, y, x);
      region.weights = weights;
      region.output = address_of(&block->products, slots.first, y, x);
      plan->matmul->ukernel(&region);
    }
  }
}

static void finish_weights_and_multiply(const struct block* block, const float* weights,
                                        size_t width) {
  const struct quern_winograd* plan = block->job->plan;
  struct quern_winograd_product product = {
      .points = quern_winograd_points(plan),
      .depth = plan->layer.group_inputs,
      .vectors = width / plan->lanes,
      .input = block->inputs.data,
      .input_row_step = block->inputs.layout.row_step,
      .input_vector_step = block->inputs.layout.vector_step,
      .weights = weights,
      .weight_rows = quern_winograd_weight_rows(plan),
      .output = block->products.data,
      .output_row_step = block->products.layout.row_step,
      .output_vector_step = block->products.layout.vector_step,
  };
  for (size_t y = 0; y < product.points; y++) {
    const struct quern_range slots = slots_of_point(block, y, 0);
    product.tiles[y].first = slots.first;
    product.tiles[y].end = slots.end;
  }
  plan->product->ukernel(&product);
}

static void transform_outputs(const struct block* block, size_t channel, size_t count) {
  const struct quern_conv2d_job* tensors = &block->job->tensors;
  const struct quern_winograd* plan = block->job->plan;
  const struct quern_geometry* geometry = &tensors->geometry;
  struct quern_winograd_output output = {
      .channels = count,
      .layout = block->products.layout,
      .image_width = geometry->output_width,
      .pixel_step = geometry->window.output_step / sizeof(float),
      .addend_step = geometry->window.addend_step / sizeof(float),
  };
  for (size_t t = 0; t < block->tile_count; t++) {
    const struct tile tile = block->tiles[t];
    const size_t pixel =
        (tile.image * geometry->output_height + tile.y) * output.image_width + tile.x;
    output.height = tile.height;
    output.width = tile.width;
    output.points = address_of(&block->products, slot_of(block, &tile), 0, 0);
    output.epilogue = tensors->epilogue;
    quern_advance_epilogue(&output.epilogue, channel,
                           (pixel * output.addend_step + channel) * sizeof(float));
    output.output = (float*)tensors->output + pixel * output.pixel_step + channel;
    plan->transforms->transform_output(&output);
  }
}

static void run_task(const void* context, size_t task, void* scratch) {
  const struct winograd_job* job = context;
  const struct quern_winograd* plan = job->plan;
  struct block block;
  block.job = job;
  block.group = task / job->output_parts % plan->layer.groups;
  place_tiles(job, task / job->output_parts / plan->layer.groups * job->block_tiles, &block);
  const size_t span = quern_winograd_span(plan);
  block.inputs = lay_out(job, scratch, padded_inputs(plan));
  block.products = lay_out(
      job, block.inputs.data + scratch_part_count(plan, job->block_tiles, padded_inputs(plan)),
      span);
  transform_inputs(&block);

  const size_t start = task % job->output_parts * job->task_outputs;
  const size_t end = size_min(start + job->task_outputs, plan->layer.group_outputs);
  for (size_t first = start; first < end; first += span) {
    const size_t count = size_min(end - first, span);
    const size_t packed_channel =
        block.group * quern_winograd_whole_vectors(plan, plan->layer.group_outputs) + first;
    (quern_winograd_uses_matmul(plan) ? multiply_by_point : finish_weights_and_multiply)(
        &block, plan->weights + packed_channel * quern_winograd_filter_size(plan),
        quern_winograd_whole_vectors(plan, count));
    transform_outputs(&block, block.group * plan->layer.group_outputs + first, count);
  }
}

static void run(const void* context, const struct quern_conv2d_job* tensors,
                const struct quern_workers* workers) {
  const struct quern_winograd* plan = context;
  const struct quern_geometry* geometry = &tensors->geometry;
  struct winograd_job job = {
      .plan = plan,
      .tensors = *tensors,
      .tile_rows = size_divide_up(geometry->output_height, plan->setting.tile),
      .tile_columns = size_divide_up(geometry->output_width, plan->setting.tile),
      .tile_count = count_tiles(plan, geometry),
      .last_height = (geometry->output_height - 1) % plan->setting.tile + 1,
      .last_width = (geometry->output_width - 1) % plan->setting.tile + 1,
  };
  const size_t span = quern_winograd_span(plan);
  const size_t spans = size_divide_up(plan->layer.group_outputs, span);
  size_t blocks = size_divide_up(job.tile_count, quern_winograd_block_tiles(plan, geometry));
  const size_t parts = size_min(spans, size_divide_up(workers->count, blocks * plan->layer.groups));
  job.task_outputs = size_divide_up(spans, parts) * span;
  job.output_parts = size_divide_up(plan->layer.group_outputs, job.task_outputs);
  // Even blocks, and as many for each thread.
  blocks =
      size_round_up(blocks, size_divide_up(workers->count, job.output_parts * plan->layer.groups));
  job.block_tiles = size_divide_up(job.tile_count, blocks);
  blocks = size_divide_up(job.tile_count, job.block_tiles);
  quern_run_tasks(workers, run_task, &job, blocks * plan->layer.groups * job.output_parts);
}

static bool supports(const struct quern_conv2d_layer* layer) {
  return quern_suits_winograd(&layer->window);
}

const struct quern_conv2d_driver quern_winograd_driver = {supports,
                                                          quern_winograd_cost,
                                                          sizeof(struct quern_winograd),
                                                          quern_winograd_packed_size,
                                                          quern_pack_winograd,
                                                          scratch_size,
                                                          run};
