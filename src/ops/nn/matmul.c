// A task is a span of channels over a block of pixels. How it finds its weights and its pixels is
// all that differs between the products.
#include "src/ops/nn/matmul.h"

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/init/dispatch.h"
#include "src/ops/nn/prepared-input.h"

// Changing weights are taken a slice of the depth at a time, and their partial sums rest in the
// output. So the slices decide the order of the sums, and depend on the shape alone.
enum {
  // A slice of a span is packed, then met by strips of the input. Both stay in L2.
  packed_slice_depth = 256,
  packed_span = 256,
  strip_rows = 60,
  // Inner products keep a slice of their narrow operand in L1.
  inner_slice_depth = 4096,
};

struct job {
  const struct quern_matmul* matmul;
  const struct quern_matmul_config* config;
  // Of one group.
  size_t channels, span_channels, spans;
  size_t groups;
  // The blocks of windows, or else of rows.
  struct quern_block_grid grid;
  size_t block_rows;
  bool by_tap;
  size_t channels_in_place;
};

// The region of `rows`, still without its weights.
static void start_region(const struct job* job, struct quern_range rows, size_t first_channel,
                         size_t channels, size_t depth, struct quern_region* region) {
  const struct quern_matmul* matmul = job->matmul;
  const size_t step = matmul->output_step;
  const size_t addend_step = matmul->addend_step != 0 ? matmul->addend_step : step;
  const size_t offset = first_channel * job->config->output_size;
  quern_start_matrix(
      region, (struct quern_pixel_axis){range_count(rows), matmul->input_step, step, addend_step},
      channels, depth);
  region->input =
      (const char*)matmul->input + (matmul->geometry == NULL ? rows.first * matmul->input_step : 0);
  region->output = (char*)matmul->output + rows.first * step + offset;
  region->epilogue = matmul->epilogue;
  quern_advance_epilogue(&region->epilogue, first_channel, rows.first * addend_step + offset);
}

static bool is_inner_product(const struct quern_matmul_config* config) {
  return config->channels == 1;
}

// The leading channels whose weights the kernel can read where they are, and gains by it.
static size_t channels_in_place(const struct quern_matmul* matmul) {
  const struct quern_matmul_config* config = matmul->changing->config;
  const struct quern_plain_weights* shape = &matmul->changing->shape;
  if (is_inner_product(config)) {
    return shape->depth_step == config->weight_size ? shape->channels : 0;
  }
  // Packing is not repaid by one tile's rows, or by weights that take a few cache lines.
  const bool suits = shape->channel_step == config->weight_size &&
                     (matmul->rows <= config->pixels || shape->channels * shape->depth <= 256);
  return suits ? shape->channels & ~(config->lanes - 1) : 0;
}

// A lone dot product has nothing to keep in L1, so only the drift of its sums limits it.
static size_t deepest_slice(const struct quern_matmul_config* config, size_t rows,
                            size_t channels) {
  return !is_inner_product(config) ? packed_slice_depth
         : (rows | channels) == 1  ? inner_slice_depth * config->depth_lanes
                                   : inner_slice_depth;
}

// The scratch holds a strip of the input, and then a slice of packed weights.
static size_t strip_size(const struct quern_matmul_config* config, size_t rows, size_t slice) {
  const size_t most = is_inner_product(config) ? quern_few_rows : strip_rows;
  return size_round_up(size_min(rows, most) * slice * config->input_size, QUERN_CACHE_LINE);
}

size_t quern_matmul_scratch_size(const struct quern_matmul_config* config, size_t rows,
                                 size_t channels, size_t depth, bool copies_input) {
  const size_t span = size_min(channels, is_inner_product(config) ? quern_few_rows : packed_span);
  const size_t slice = size_min(depth, deepest_slice(config, rows, channels));
  return (copies_input ? strip_size(config, rows, slice) : 0) + config->packed_size(span, slice);
}

static void multiply_changing(const struct job* job, struct quern_range rows,
                              struct quern_range channels, bool in_place, char* scratch) {
  const struct quern_changing_operands* operands = job->matmul->changing;
  const struct quern_matmul_config* config = job->config;
  const bool copies = operands->input_depth_step != config->input_size;
  const size_t strip = copies || !is_inner_product(config) ? strip_rows : range_count(rows);
  const size_t deepest =
      size_min(operands->shape.depth, deepest_slice(config, job->matmul->rows, job->channels));
  char* packed = scratch + (copies ? strip_size(config, job->matmul->rows, deepest) : 0);
  struct quern_plain_weights slice = operands->shape;
  slice.channels = range_count(channels);
  for (size_t start = 0; start < operands->shape.depth; start += slice.depth) {
    slice.depth = size_min(operands->shape.depth - start, deepest);
    const char* weights = (const char*)operands->weights + channels.first * slice.channel_step +
                          start * slice.depth_step;
    if (!in_place) {
      config->pack(&slice, weights, packed);
    }
    for (size_t row = rows.first; row < rows.end; row += strip) {
      struct quern_region region;
      start_region(job, (struct quern_range){row, size_min(row + strip, rows.end)}, channels.first,
                   slice.channels, slice.depth, &region);
      region.weights = in_place ? weights : packed;
      region.panel_channels = config->channels;
      region.panel_step = in_place ? config->channels * slice.channel_step
                                   : config->packed_size(config->channels, slice.depth);
      region.depth_step = in_place ? slice.depth_step : 0;
      region.input = (const char*)region.input + start * operands->input_depth_step;
      if (copies) {
        const struct quern_plain_weights part =
            quern_plain_matrix(region.columns.count, slice.depth, region.columns.input_step,
                               operands->input_depth_step);
        operands->copier->pack(&part, region.input, scratch);
        region.input = scratch;
        region.columns.input_step = slice.depth * config->input_size;
      }
      if (start != 0) {
        region.epilogue.addend = region.output;
      }
      config->ukernel(&region);
    }
  }
}

// Sums into the output, one tap at a time. Each tap's weights are then read once, for all the
// pixels that see it, where cutting a small image by its borders would leave tiles of one or two
// pixels.
static void multiply_by_tap(const struct job* job, struct quern_region region,
                            const struct quern_block* block) {
  struct quern_geometry copy = *job->matmul->geometry, *geometry = &copy;
  const quern_region_ukernel_fn ukernel = job->config->ukernel;
  const struct quern_range none = {0, 0};
  struct quern_epilogue last = region.epilogue;
  region.epilogue = quern_no_epilogue();
  region.epilogue.bias = last.bias;
  region.epilogue.channel = last.channel;
  region.epilogue.addend = last.addend;
  quern_run_region(geometry, ukernel, &region, block, none, none);
  region.epilogue.bias = last.bias = NULL;
  region.epilogue.addend = last.addend = region.output;
  geometry->window.addend_step = geometry->window.output_step;
  struct quern_block part = *block;
  for (size_t y = 0; y < geometry->window.y.kernel; y++) {
    part.rows = quern_outputs_of_tap(&geometry->window.y, geometry->height, y, block->rows);
    for (size_t x = 0; x < geometry->window.x.kernel; x++) {
      part.columns = quern_outputs_of_tap(&geometry->window.x, geometry->width, x, block->columns);
      quern_run_region(geometry, ukernel, &region, &part, (struct quern_range){y, y + 1},
                       (struct quern_range){x, x + 1});
    }
  }
  last.addend_last = false;
  if (last.activation != quern_activation_none || quern_clamps(&last)) {
    region.epilogue = last;
    quern_run_region(geometry, ukernel, &region, block, none, none);
  }
}

static void multiply_packed(const struct job* job, size_t block_index, struct quern_range rows,
                            size_t group, struct quern_range channels, char* scratch) {
  const struct quern_weights* weights = job->matmul->packed;
  const struct quern_geometry* geometry = job->matmul->geometry;
  struct quern_region region;
  start_region(job, rows, group * job->channels + channels.first, range_count(channels),
               weights->depth, &region);
  region.weights = (const char*)weights->packed + group * weights->group_size +
                   channels.first / weights->panel_channels * weights->panel_size;
  region.panel_channels = weights->panel_channels;
  region.panel_step = weights->panel_size;
  if (job->config->prepare != NULL) {
    region.input = scratch;
    region.columns.input_step = quern_prepare_input(job->matmul, rows, group, scratch);
    geometry = NULL;
  } else {
    region.input = (const char*)region.input + group * weights->depth * job->config->input_size;
  }
  if (geometry == NULL) {
    job->config->ukernel(&region);
    return;
  }
  const size_t tap_size =
      job->config->packed_size(size_min(region.channels, weights->panel_channels), weights->depth);
  region.tap_columns = (struct quern_tap_axis){0, 0, tap_size};
  region.tap_rows = (struct quern_tap_axis){0, 0, geometry->window.x.kernel * tap_size};
  const struct quern_block block = quern_get_block(geometry, &job->grid, block_index);
  if (job->by_tap) {
    multiply_by_tap(job, region, &block);
  } else {
    quern_run_block(geometry, job->config->ukernel, &region, &block);
  }
}

static void multiply(const struct job* job, size_t block, size_t group, size_t span,
                     void* scratch) {
  const struct quern_range rows = range_part(job->matmul->rows, job->block_rows, block);
  const struct quern_range channels = range_part(job->channels, job->span_channels, span);
  if (job->matmul->packed != NULL) {
    multiply_packed(job, block, rows, group, channels, scratch);
    return;
  }
  const size_t split = size_max(channels.first, size_min(job->channels_in_place, channels.end));
  if (split != channels.first) {
    multiply_changing(job, rows, (struct quern_range){channels.first, split}, true, scratch);
  }
  if (split != channels.end) {
    multiply_changing(job, rows, (struct quern_range){split, channels.end}, false, scratch);
  }
}

static void run_task(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const size_t strip = task / job->spans;
  multiply(job, strip / job->groups, strip % job->groups, task % job->spans, scratch);
}

// Every thread gets a few tasks, so that a slow one can take fewer. But a task should be worth what
// it costs to hand out, and to start on its weights.
static size_t wanted_tasks(const struct quern_matmul* matmul, size_t threads) {
  if (threads == 1) {
    return 1;
  }
  const size_t cycles = size_mul(matmul->packed->size, matmul->rows + 2) / 64;
  return cycles < 5000 ? 1 : threads * size_min(size_divide_up(cycles / threads + 1, 40000), 4);
}

// The pixels of a block whose input stays in L2 while the panels pass over it.
static size_t cached_pixels(size_t bytes_a_pixel) {
  return size_max(quern_get_cpu()->l2_size / 2 / bytes_a_pixel, 96);
}

// These set the spans and the blocks, and give the count of blocks.
static size_t plan_windows(struct job* job, size_t threads) {
  job->block_rows = 0;
  const struct quern_weights* weights = job->matmul->packed;
  const struct quern_geometry* geometry = job->matmul->geometry;
  const struct quern_window* window = &geometry->window;
  // Only panels of one width share the steps between their taps.
  const bool joins = job->channels % weights->panel_channels == 0 && weights->group_size <= 32768;
  job->span_channels = joins ? job->channels : weights->panel_channels;
  job->spans = size_divide_up(job->channels, job->span_channels);
  // Going by tap costs a load and a store of the sums, which only a deep tap repays.
  const size_t image_pixels = geometry->output_height * geometry->output_width;
  job->by_tap = job->config->output_holds_sums && !quern_adds_last(&job->matmul->epilogue) &&
                weights->taps > 1 && weights->depth >= quern_least_depth_by_tap &&
                (image_pixels <= 64 || weights->panel_size > quern_get_cpu()->l2_size / 4);
  const size_t read_pixels =
      size_min(window->y.stride, window->y.kernel) * size_min(window->x.stride, window->x.kernel);
  const size_t cached = cached_pixels(size_mul(read_pixels, window->input_pixel_size));
  const size_t blocks =
      size_divide_up(wanted_tasks(job->matmul, threads), job->spans * job->groups);
  job->grid = quern_make_block_grid(
      geometry, size_min(cached, size_divide_up(geometry->batch * image_pixels, blocks)));
  return quern_count_blocks(&job->grid);
}

static void split_channels(struct job* job, size_t spans) {
  job->span_channels = job->channels;
  job->spans = 1;
  if (spans > 1) {
    // The tiles of few rows cross up to four panels.
    const size_t unit =
        job->matmul->packed->panel_channels * (job->matmul->rows <= job->config->pixels ? 4 : 1);
    job->span_channels = size_round_up(size_divide_up(job->channels, spans), unit);
    job->spans = size_divide_up(job->channels, job->span_channels);
  }
}

// Rows are split first: a thread then keeps its pixels from layer to layer, and prepares no
// other's. Each block reads all the weights, so channels are split instead where rows are few.
static size_t plan_packed_rows(struct job* job, size_t threads) {
  const struct quern_weights* weights = job->matmul->packed;
  const size_t rows = job->matmul->rows, tile = job->config->pixels;
  const size_t most = job->config->prepare != NULL
                          ? quern_most_prepared_rows(weights)
                          : cached_pixels(job->groups * weights->depth * job->config->input_size);
  const size_t tasks = wanted_tasks(job->matmul, threads);
  if (tasks == 1 && rows <= most) {
    split_channels(job, 1);
    return 1;
  }
  const size_t group_tasks = size_divide_up(tasks, job->groups);
  size_t blocks = size_max(size_divide_up(rows, most), size_min(group_tasks, rows / 48));
  blocks = blocks > threads ? size_round_up(blocks, threads) : blocks;
  // A few small blocks are better even than made of whole tiles.
  const size_t even = size_divide_up(rows, blocks);
  const bool rounds = blocks > tasks || even > 16 * tile;
  job->block_rows = size_min(rounds ? size_round_up(even, tile) : even, most);
  blocks = size_divide_up(rows, job->block_rows);
  split_channels(job, blocks % threads == 0 ? 1 : size_divide_up(group_tasks, blocks));
  return blocks;
}

static size_t plan_changing_rows(struct job* job, size_t threads) {
  const struct quern_matmul* matmul = job->matmul;
  job->channels_in_place = channels_in_place(matmul);
  job->span_channels = packed_span;
  job->spans = size_divide_up(job->channels, packed_span);
  // In place, long rows stream best.
  if (job->channels_in_place != 0 && job->spans > threads) {
    job->span_channels *= size_divide_up(job->spans, threads);
    job->spans = size_divide_up(job->channels, job->span_channels);
  }
  // Each task packs for itself, so rows are split only as far as keeps every thread busy.
  const size_t blocks = threads == 1 || job->spans % threads == 0
                            ? 1
                            : size_min(threads, size_divide_up(4 * threads, job->spans));
  if (blocks == 1) {
    return 1;
  }
  job->block_rows = size_round_up(size_divide_up(matmul->rows, blocks), job->config->pixels);
  return size_divide_up(matmul->rows, job->block_rows);
}

void quern_run_matmul(const struct quern_matmul* matmul, const struct quern_workers* workers) {
  const struct quern_weights* packed = matmul->packed;
  struct job job;
  job.matmul = matmul;
  job.config = packed != NULL ? packed->config : matmul->changing->config;
  job.channels = packed != NULL ? packed->channels : matmul->changing->shape.channels;
  job.groups = packed != NULL ? packed->groups : 1;
  job.block_rows = matmul->rows;
  const bool takes_windows = matmul->geometry != NULL && job.config->prepare == NULL;
  const size_t blocks = packed == NULL  ? plan_changing_rows(&job, workers->count)
                        : takes_windows ? plan_windows(&job, workers->count)
                                        : plan_packed_rows(&job, workers->count);
  const size_t tasks = blocks * job.groups * job.spans;
  if (tasks == 1) {
    // The divisions would show in a small product.
    multiply(&job, 0, 0, 0, workers->scratch);
  } else {
    quern_run_tasks(workers, run_task, &job, tasks);
  }
}
