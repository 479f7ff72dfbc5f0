// Integer Winograd convolution, for the ISAs that multiply int8 in 16 bits anyway: there its 16
// products for four outputs cost what 16 of direct convolution's 36 do. It is exact.
#include "src/init/dispatch.h"
#include "src/ops/common/scratch.h"
#include "src/ops/nn/conv2d/cost.h"
#include "src/ops/nn/conv2d/driver.h"
#include "src/ukernels/matmul/i8_winograd/winograd.h"
#include "src/ukernels/matmul/matmul.h"

enum {
  points = 16,
  // Outputs are computed this many at a time. It is whole panels on every ISA.
  span = 64,
  // Four times a sum must fit an int32.
  most_inputs = INT32_MAX / (4 * 9 * 128 * 128),
  most_scratch_size = 1900 * 1000,
};

struct plan {
  struct quern_conv2d_layer layer;
  const struct quern_i8_winograd_config* transforms;
  const struct quern_matmul_config* matmul;
  // [group][span][point][panels].
  char* weights;
  // Each is [group][outputs, padded to a run].
  uint32_t *starts, *multipliers, *shifts;
  // A pixel of padding.
  int8_t* padding;
  size_t group_size, size;
};

static size_t pad(size_t channels) { return size_round_up(channels, QUERN_INT8_WINOGRAD_RUN); }

static struct plan lay_out(const struct quern_conv2d_layer* layer, void* packed) {
  struct plan plan = {.layer = *layer,
                      .transforms = quern_get_i8_winograd_config(),
                      .matmul = quern_get_i16_matmul_config()};
  plan.group_size =
      size_mul(points, plan.matmul->packed_size(layer->group_outputs, layer->group_inputs));
  const size_t channels = size_mul(layer->groups, pad(layer->group_outputs));
  struct quern_scratch memory = {packed, 0};
  plan.padding = quern_carve(&memory, layer->group_inputs, 1);
  plan.weights = quern_carve(&memory, layer->groups, plan.group_size);
  plan.starts = quern_carve(&memory, channels, sizeof(uint32_t));
  plan.multipliers = quern_carve(&memory, channels, sizeof(uint32_t));
  plan.shifts = quern_carve(&memory, channels, sizeof(uint32_t));
  plan.size = memory.size;
  return plan;
}

static char* span_weights(const struct plan* plan, size_t group, size_t first) {
  return plan->weights + group * plan->group_size +
         points * plan->matmul->packed_size(first, plan->layer.group_inputs);
}

static int16_t transform_filter(const int8_t* g, size_t point) {
  static const int factors[4][3] = {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}};
  const int *down = factors[point / 4], *along = factors[point % 4];
  int sum = 0;
  for (size_t y = 0; y < 3; y++, g += 3) {
    sum += down[y] * (along[0] * g[0] + along[1] * g[1] + along[2] * g[2]);
  }
  return (int16_t)sum;
}

// A panel's rows follow the depth, so it can be packed a slice at a time.
static void pack_panel(const struct plan* plan, const int8_t* filters, size_t channels,
                       size_t point, char* panel) {
  enum { slice = 32 };
  const size_t depth = plan->layer.group_inputs;
  int16_t plain[span][slice];
  for (size_t first = 0; first < depth; first += slice) {
    const struct quern_plain_weights shape =
        quern_plain_matrix(channels, size_min(depth - first, slice), sizeof *plain, sizeof **plain);
    for (size_t j = 0; j < channels; j++) {
      for (size_t i = 0; i < shape.depth; i++) {
        plain[j][i] = transform_filter(filters + (j * depth + first + i) * 9, point);
      }
    }
    plan->matmul->pack(&shape, plain, panel + plan->matmul->packed_size(channels, first));
  }
}

static void pack_group(const struct plan* plan, size_t group, const int8_t* filters) {
  const size_t depth = plan->layer.group_inputs, outputs = plan->layer.group_outputs;
  const size_t width = plan->matmul->channels;
  for (size_t first = 0; first < outputs; first += span) {
    const size_t end = size_min(first + span, outputs);
    char* panel = span_weights(plan, group, first);
    for (size_t point = 0; point < points; point++) {
      for (size_t j = first; j < end; j += width) {
        pack_panel(plan, filters + j * depth * 9, size_min(end - j, width), point, panel);
        panel += plan->matmul->packed_size(size_min(end - j, width), depth);
      }
    }
  }
  for (size_t j = 0; j < pad(outputs); j++) {
    // The run is filled up with the last channel.
    const size_t source = size_min(j, outputs - 1), at = group * pad(outputs) + j;
    int32_t total = 0;
    for (size_t i = 0; i < depth * 9; i++) {
      total += filters[source * depth * 9 + i];
    }
    const struct quern_requantization* r = plan->layer.requantization;
    const struct quern_channel_scaling scaling = quern_scale_channel(r, group * outputs + source);
    plan->starts[at] = quern_start_channel(r, group * outputs + source, total, 0);
    plan->multipliers[at] = scaling.multiplier;
    plan->shifts[at] = scaling.shifts;
  }
}

static size_t packed_size(const struct quern_conv2d_layer* layer) {
  return lay_out(layer, NULL).size;
}

static void pack(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                 void* context) {
  struct plan* plan = context;
  // The pixel of padding comes first.
  memset(packed, layer->requantization->input.zero_point, layer->group_inputs);
  *plan = lay_out(layer, packed);
  for (size_t group = 0; group < layer->groups; group++) {
    pack_group(plan, group,
               (const int8_t*)weights + group * layer->group_outputs * layer->group_inputs * 9);
  }
  plan->layer.requantization = NULL;
}

static size_t count_tiles(const struct quern_geometry* g) {
  return g->batch * size_divide_up(g->output_height, 2) * size_divide_up(g->output_width, 2);
}

static size_t input_row_size(const struct plan* plan) {
  return pad(plan->layer.group_inputs) * sizeof(int16_t);
}

// The most tiles that are transformed and multiplied together. They stay in L2 if they can.
static size_t block_tiles(const struct plan* plan, const struct quern_geometry* geometry) {
  const size_t tile_size = points * (input_row_size(plan) + span * sizeof(uint32_t));
  const size_t rows = plan->matmul->pixels;
  const size_t cached = size_max(quern_get_cpu()->l2_size / 3 / tile_size / rows, 3) * rows;
  return size_min(size_min(cached, most_scratch_size / tile_size), count_tiles(geometry));
}

static size_t scratch_size(const void* plan, const struct quern_geometry* geometry) {
  const size_t tiles = block_tiles(plan, geometry);
  return points * (quern_spread_stride(tiles * input_row_size(plan)) +
                   quern_spread_stride(tiles * span * sizeof(uint32_t)));
}

struct job {
  const struct plan* plan;
  const struct quern_conv2d_job* tensors;
  size_t block_tiles;
  // Threads share a block's outputs when there are too few blocks.
  size_t task_outputs, parts;
};

// The output pixel at a tile's corner.
struct corner {
  size_t image, y, x;
};

static struct corner corner_of(const struct quern_geometry* g, size_t tile) {
  const size_t columns = size_divide_up(g->output_width, 2);
  const size_t rows = size_divide_up(g->output_height, 2);
  return (struct corner){tile / columns / rows, tile / columns % rows * 2, tile % columns * 2};
}

static struct corner next_corner(const struct quern_geometry* g, struct corner at) {
  if (at.x + 2 < g->output_width) {
    return (struct corner){at.image, at.y, at.x + 2};
  }
  return at.y + 2 < g->output_height ? (struct corner){at.image, at.y + 2, 0}
                                     : (struct corner){at.image + 1, 0, 0};
}

static void transform_inputs(const struct job* job, size_t group, struct quern_range tiles,
                             char* rows, size_t point_step) {
  const struct plan* plan = job->plan;
  const struct quern_geometry* g = &job->tensors->geometry;
  const int8_t* input = (const int8_t*)job->tensors->input + group * plan->layer.group_inputs;
  struct corner at = corner_of(g, tiles.first);
  for (size_t left = range_count(tiles); left != 0; left--, at = next_corner(g, at)) {
    const int8_t* pixels[points];
    for (size_t i = 0; i < 4; i++) {
      // Above and left of the image these wrap, and so are out of range as well.
      const size_t y = at.y + i - g->window.y.padding_before;
      const size_t width = y < g->height ? g->width : 0;
      const size_t line = (at.image * g->height + y) * g->width;
      for (size_t j = 0, x = at.x - g->window.x.padding_before; j < 4; j++, x++) {
        pixels[4 * i + j] =
            x < width ? input + (line + x) * g->window.input_pixel_size : plan->padding;
      }
    }
    plan->transforms->transform_input(plan->layer.group_inputs, pixels, (int16_t*)rows, point_step);
    rows += input_row_size(plan);
  }
}

static void transform_outputs(const struct job* job, size_t group, struct quern_range tiles,
                              struct quern_range channels, const uint32_t* products,
                              size_t point_step) {
  const struct plan* plan = job->plan;
  const struct quern_geometry* g = &job->tensors->geometry;
  const size_t first = group * pad(plan->layer.group_outputs) + channels.first;
  const struct quern_channel_constants constants = {plan->starts + first, plan->multipliers + first,
                                                    plan->shifts + first};
  int8_t* output =
      (int8_t*)job->tensors->output + group * plan->layer.group_outputs + channels.first;
  int8_t beyond_the_edge[span];
  struct corner at = corner_of(g, tiles.first);
  for (size_t left = range_count(tiles); left != 0; left--, at = next_corner(g, at)) {
    int8_t* pixels[4];
    for (size_t i = 0; i < 4; i++) {
      const size_t y = at.y + i / 2, x = at.x + i % 2;
      const size_t pixel = (at.image * g->output_height + y) * g->output_width + x;
      pixels[i] = y < g->output_height && x < g->output_width
                      ? output + pixel * g->window.output_pixel_size
                      : beyond_the_edge;
    }
    plan->transforms->transform_output(range_count(channels), products, point_step, &constants,
                                       &job->tensors->epilogue, pixels);
    products += span;
  }
}

static void run_task(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const struct plan* plan = job->plan;
  const struct quern_matmul_config* matmul = plan->matmul;
  const size_t group = task / job->parts % plan->layer.groups, depth = plan->layer.group_inputs;
  const struct quern_range tiles =
      range_part(count_tiles(&job->tensors->geometry), job->block_tiles,
                 task / job->parts / plan->layer.groups);
  const struct quern_range outputs =
      range_part(plan->layer.group_outputs, job->task_outputs, task % job->parts);
  const size_t input_step = quern_spread_stride(job->block_tiles * input_row_size(plan));
  const size_t product_step = quern_spread_stride(job->block_tiles * span * sizeof(uint32_t));
  char *inputs = scratch, *products = inputs + points * input_step;
  transform_inputs(job, group, tiles, inputs, input_step);

  const struct quern_pixel_axis rows = {range_count(tiles), input_row_size(plan),
                                        span * sizeof(uint32_t), 0};
  for (size_t first = outputs.first; first < outputs.end; first += span) {
    const struct quern_range channels = {first, size_min(first + span, outputs.end)};
    struct quern_region region;
    quern_start_matrix(&region, rows, size_round_up(range_count(channels), matmul->lanes), depth);
    region.panel_channels = matmul->channels;
    region.panel_step = matmul->packed_size(matmul->channels, depth);
    const char* weights = span_weights(plan, group, first);
    const size_t point_size = matmul->packed_size(region.channels, depth);
    for (size_t point = 0; point < points; point++) {
      region.input = inputs + point * input_step;
      region.weights = weights + point * point_size;
      region.output = products + point * product_step;
      matmul->ukernel(&region);
    }
    transform_outputs(job, group, tiles, channels, (const uint32_t*)products, product_step);
  }
}

static void run(const void* context, const struct quern_conv2d_job* tensors,
                const struct quern_workers* workers) {
  const struct plan* plan = context;
  const size_t tiles = count_tiles(&tensors->geometry), groups = plan->layer.groups;
  struct job job = {plan, tensors, size_even_part(tiles, block_tiles(plan, &tensors->geometry)), 0,
                    0};
  const size_t blocks = size_divide_up(tiles, job.block_tiles);
  const size_t parts =
      workers->count == 1 ? 1 : size_divide_up(2 * workers->count, blocks * groups);
  job.task_outputs = size_round_up(size_divide_up(plan->layer.group_outputs, parts), span);
  job.parts = size_divide_up(plan->layer.group_outputs, job.task_outputs);
  quern_run_tasks(workers, run_task, &job, blocks * groups * job.parts);
}

static bool supports(const struct quern_conv2d_layer* layer) {
  return quern_suits_winograd(&layer->window) && layer->group_inputs <= most_inputs;
}

static double cost(const struct quern_conv2d_layer* layer, const struct quern_geometry* geometry) {
  const struct plan plan = lay_out(layer, NULL);
  const struct quern_matmul_config* direct = quern_get_i8_matmul_config();
  // An extension that multiplies bytes leaves nothing to gain.
  if (direct->prepared_size(span) < span * sizeof(int16_t)) {
    return INFINITY;
  }
  const size_t lanes = plan.matmul->lanes;
  const double tiles = (double)count_tiles(geometry);
  const double words = (double)direct->prepared_size(layer->group_inputs) / 4;
  const double vectors = cost_count_vectors(layer->group_outputs, lanes);
  const double products = points * vectors * (words + 3) * cost_of_vector(lanes);
  const double transforms =
      60 + 20 * cost_count_vectors(layer->group_inputs, 2 * lanes) + 25 * vectors;
  const double blocks = tiles / (double)block_tiles(&plan, geometry);
  return cost_of_both(tiles * products, cost_of_reading((double)plan.group_size, blocks - 1)) +
         tiles * transforms;
}

const struct quern_conv2d_driver quern_int8_winograd_driver = {
    supports, cost, sizeof(struct plan), packed_size, pack, scratch_size, run};
