// int8 convolution where each output channel sees one input channel.
//
// A task goes down a strip of the output. It interleaves each unit of input rows once, padding
// included, into a ring of cells that stays in the cache. Units lie on a fixed grid, so a window's
// top may be any row of one: the weights are packed for each such phase.
#include "src/ops/common/scratch.h"
#include "src/ops/nn/conv2d/driver.h"
#include "src/ukernels/channelwise/i8_dwconv/dwconv.h"

enum {
  // For a strip's ring and weights. Fewer and larger strips repay some misses of L1.
  cached_size = 40 * 1024,
  // A strip's most tiles across, and most rows.
  strip_tiles = 4,
  strip_rows = 32,
  // Only a window of thousands of taps comes near it.
  largest_ring = 256 * 1024,
  // Repeating a channel writes whole words.
  repeat_slack = sizeof(uint64_t),
};

// A stride and a dilation over their common factor. Outputs that are this `dilation` apart make an
// undilated convolution, of this `stride`, over the inputs that they see.
struct reduced_axis {
  size_t stride, dilation;
};

struct plan {
  const struct quern_i8_dwconv_config* config;
  struct quern_window window;
  struct reduced_axis y, x;
  size_t multiplier;
  // The most units that a window meets.
  size_t slots;
  // `units` is 0 for a phase that never occurs.
  struct phase {
    size_t units, offset;
  } phases[quern_i8_dwconv_max_unit];
  size_t weights_size;
  const char* weights;
  const uint32_t* headers;
  bool shrinks;
  int8_t padding;
};

struct plans {
  struct plan upright, turned;
  bool turns;
};

// How the output is cut, and how a strip's cells lie. A slot of the ring is [panel][plane][column].
// Taps whose inputs coincide, at some shift, share a plane, in which outputs are one cell apart.
struct layout {
  size_t columns, channels;
  size_t planes, plane_cells;
  size_t panel_step, slot_size;
};

// The pixels of a plane that are not padding: their offsets in a slot and in a row of the input.
struct plane {
  size_t cells, count, input;
};

struct strip_scratch {
  char* ring;
  struct plane* planes;
  // In a slot, of each column of taps; and in the ring, of each tap.
  size_t *column_offsets, *offsets;
  // One pixel.
  int8_t* padding;
  // With a multiplier, a plane of each row of a unit, which has the output's channels.
  int8_t* repeated;
};

struct work {
  const struct plan* plan;
  const struct quern_conv2d_job* job;
  struct layout layout;
  size_t rows;
  size_t row_classes, row_blocks, column_blocks, channel_blocks;
};

// A task's part of one image. Its rows are `first_row` and those that share inputs with it.
struct strip {
  const struct plan* plan;
  const struct quern_geometry* geometry;
  const struct layout* layout;
  struct strip_scratch scratch;
  const int8_t* image;
  size_t first_row, rows;
  struct quern_range columns, channels;
};

static struct reduced_axis reduce_axis(const struct quern_window_axis* axis) {
  size_t factor = axis->stride;
  for (size_t rest = axis->dilation; rest != 0;) {
    const size_t next = factor % rest;
    factor = rest;
    rest = next;
  }
  return (struct reduced_axis){axis->stride / factor, axis->dilation / factor};
}

static size_t count_panels(const struct plan* plan, size_t channels) {
  return size_divide_up(channels, plan->config->panel_channels);
}

static struct plan make_plan(const struct quern_conv2d_layer* layer,
                             const struct quern_window* window) {
  struct plan plan = {quern_get_i8_dwconv_config(), *window, reduce_axis(&window->y),
                      reduce_axis(&window->x), .multiplier = layer->group_outputs};
  const size_t unit = plan.config->unit;
  const size_t unit_size = size_mul3(count_panels(&plan, window->output_pixel_size),
                                     window->x.kernel, plan.config->cell_size);
  for (size_t row = 0; row < unit; row++) {
    const size_t phase = row * (plan.y.stride % unit) % unit;
    if (plan.phases[phase].units == 0) {
      const size_t units = size_divide_up(phase + window->y.kernel, unit);
      plan.phases[phase] = (struct phase){units, plan.weights_size};
      plan.weights_size = size_add(plan.weights_size, size_mul(units, unit_size));
      plan.slots = size_max(plan.slots, units);
    }
  }
  return plan;
}

// The bytes of a panel's weights in one phase, and the most that its ring takes for each column.
static size_t window_size(const struct plan* plan) {
  return size_mul3(plan->slots, plan->window.x.kernel, plan->config->cell_size);
}

static bool supports(const struct quern_conv2d_layer* layer) {
  const struct plan plan = make_plan(layer, &layer->window);
  return layer->group_inputs == 1 && window_size(&plan) <= largest_ring;
}

// A signal whose samples are the rows of an image one pixel wide would fill one column of each
// tile. It has the same bytes as one row, so a window that may meet it is also planned on its side.
static bool may_turn(const struct quern_conv2d_layer* layer) {
  const struct quern_window_axis* x = &layer->window.x;
  return x->kernel == 1 && x->padding_before == 0 && x->padding_after == 0;
}

static struct quern_window turn(struct quern_window window) {
  // The one row then has one phase.
  const struct quern_window_axis row = {1, quern_i8_dwconv_max_unit, 1, 0, 0};
  return quern_make_window(row, window.y, window.input_pixel_size, window.output_pixel_size);
}

static struct plans make_plans(const struct quern_conv2d_layer* layer) {
  const struct quern_window turned = turn(layer->window);
  struct plans plans = {make_plan(layer, &layer->window), make_plan(layer, &turned), false};
  plans.turns = may_turn(layer) && window_size(&plans.turned) <= largest_ring;
  return plans;
}

static size_t packed_size(const struct quern_conv2d_layer* layer) {
  const struct plans plans = make_plans(layer);
  return size_add(
      size_add(plans.upright.weights_size, plans.turns ? plans.turned.weights_size : 0),
      quern_i8_dwconv_headers_size(plans.upright.config, layer->window.output_pixel_size));
}

static struct quern_i8_dwconv_filters filters_of(const struct plan* plan, const void* weights) {
  return (struct quern_i8_dwconv_filters){weights, plan->window.output_pixel_size,
                                          plan->window.y.kernel, plan->window.x.kernel};
}

static void pack(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                 void* context) {
  struct plans* plans = context;
  *plans = make_plans(layer);
  const struct quern_i8_dwconv_config* config = plans->upright.config;
  const struct quern_i8_dwconv_filters upright = filters_of(&plans->upright, weights);
  quern_pack_i8_dwconv_headers(config, &upright, layer->requantization, packed);
  char* cells = (char*)packed + quern_i8_dwconv_headers_size(config, upright.channels);
  for (int turned = 0; turned <= plans->turns; turned++) {
    struct plan* plan = turned ? &plans->turned : &plans->upright;
    const struct quern_i8_dwconv_filters filters = filters_of(plan, weights);
    for (size_t i = 0; i < config->unit; i++) {
      if (plan->phases[i].units != 0) {
        quern_pack_i8_dwconv_weights(config, &filters, i, cells + plan->phases[i].offset);
      }
    }
    plan->weights = cells;
    plan->headers = packed;
    plan->shrinks = quern_i8_dwconv_shrinks(layer->requantization, filters.channels);
    plan->padding = (int8_t)layer->requantization->input.zero_point;
    cells += plan->weights_size;
  }
}

// Turns the geometry too, if the plan is the turned one.
static const struct plan* choose_plan(const struct plans* plans, struct quern_geometry* g) {
  if (!plans->turns || g->width != 1) {
    return &plans->upright;
  }
  *g = (struct quern_geometry){plans->turned.window, g->batch, 1, g->height, 1, g->output_height};
  return &plans->turned;
}

// The cells that a plane needs beyond one for each output.
static size_t plane_overhang(const struct plan* plan, const struct layout* layout, size_t plane) {
  return (plan->window.x.kernel - 1 - plane) / layout->planes * plan->x.dilation;
}

// With as many channels as stay cached, or one panel.
static struct layout lay_out_columns(const struct plan* plan, size_t columns) {
  const struct quern_i8_dwconv_config* config = plan->config;
  const size_t taps = plan->window.x.kernel;
  // Taps that are a strip's width apart have no inputs to share.
  struct layout layout = {
      columns, .planes = plan->x.dilation < columns ? size_min(taps, plan->x.stride) : taps};
  layout.plane_cells = columns + plane_overhang(plan, &layout, 0);
  layout.panel_step = (layout.planes * layout.plane_cells | 1) * config->cell_size;
  const size_t panel_size = plan->slots * layout.panel_step + config->unit * window_size(plan);
  layout.channels = size_max(cached_size / panel_size, 1) * config->panel_channels;
  return layout;
}

static struct layout lay_out(const struct plan* plan, const struct quern_geometry* geometry) {
  const size_t pixels = plan->config->pixels, channels = plan->window.output_pixel_size;
  // A strip gets narrower, rather than take less than a cache line of each pixel.
  const size_t line = size_min(channels, QUERN_CACHE_LINE);
  // Few channels, or one row, take a wider strip to repay starting it.
  size_t tiles =
      strip_tiles * (geometry->output_height == 1 ? 4 : size_min(QUERN_CACHE_LINE / line, 4));
  struct layout layout;
  do {
    layout = lay_out_columns(plan, size_min(geometry->output_width, tiles * pixels));
    tiles /= 2;
  } while (layout.channels < line && tiles != 0);
  while (plan->slots * layout.panel_step > largest_ring && layout.columns > 1) {
    layout = lay_out_columns(plan, layout.columns / 2);
  }
  const size_t grain = layout.channels >= line ? QUERN_CACHE_LINE : plan->config->panel_channels;
  if (layout.channels < channels) {
    const size_t grains = size_even_part(size_divide_up(channels, grain), layout.channels / grain);
    layout.channels = grains * grain;
  }
  layout.channels = size_min(layout.channels, channels);
  layout.slot_size = count_panels(plan, layout.channels) * layout.panel_step;
  return layout;
}

static size_t repeated_row_size(const struct plan* plan, const struct layout* layout) {
  return plan->multiplier == 1 ? 0 : layout->plane_cells * layout->channels + repeat_slack;
}

static struct strip_scratch carve(const struct plan* plan, const struct layout* layout,
                                  struct quern_scratch* scratch) {
  struct strip_scratch carved;
  carved.ring = quern_carve(scratch, plan->slots, layout->slot_size);
  carved.planes = quern_carve(scratch, layout->planes, sizeof(struct plane));
  carved.column_offsets = quern_carve(scratch, plan->window.x.kernel, sizeof(size_t));
  carved.offsets = quern_carve(scratch, plan->slots * plan->window.x.kernel, sizeof(size_t));
  carved.padding = quern_carve(scratch, layout->channels, 1);
  carved.repeated = quern_carve(scratch, plan->config->unit, repeated_row_size(plan, layout));
  return carved;
}

static size_t scratch_size(const void* plans, const struct quern_geometry* geometry) {
  struct quern_geometry g = *geometry;
  const struct plan* plan = choose_plan(plans, &g);
  const struct layout layout = lay_out(plan, &g);
  struct quern_scratch scratch = {NULL, 0};
  carve(plan, &layout, &scratch);
  return scratch.size;
}

static void interleave(const struct strip* strip, const struct quern_i8_dwconv_unit* rows,
                       size_t columns, char* cells) {
  if (columns != 0) {
    strip->plan->config->interleave(rows, columns, range_count(strip->channels), cells,
                                    strip->layout->panel_step);
  }
}

// Finds each plane's pixels, and writes the padding on both sides of them in every slot, for good.
static void start_strip(const struct strip* strip) {
  const struct plan* plan = strip->plan;
  const struct layout* layout = strip->layout;
  const struct quern_window_axis* x = &plan->window.x;
  const size_t cell_size = plan->config->cell_size, first = strip->columns.first;
  const int8_t* pixel = memset(strip->scratch.padding, plan->padding, layout->channels);
  const struct quern_i8_dwconv_unit padding = {{pixel, pixel, pixel, pixel}, {0}};
  for (size_t p = 0; p < layout->planes; p++) {
    const struct quern_range all = {first, strip->columns.end + plane_overhang(plan, layout, p)};
    const struct quern_range inside = quern_outputs_of_tap(x, strip->geometry->width, p, all);
    const size_t count = range_count(inside), before = count != 0 ? inside.first - first : 0;
    const size_t start = p * layout->plane_cells * cell_size;
    strip->scratch.planes[p] =
        (struct plane){start + before * cell_size, count,
                       ((first + before) * x->stride + p * x->dilation - x->padding_before) *
                           plan->window.input_pixel_size};
    for (size_t tap = p, offset = start; tap < x->kernel; tap += layout->planes) {
      strip->scratch.column_offsets[tap] = offset;
      offset += plan->x.dilation * cell_size;
    }
    for (size_t slot = 0; slot < plan->slots; slot++) {
      char* cells = strip->scratch.ring + slot * layout->slot_size + start;
      interleave(strip, &padding, before, cells);
      interleave(strip, &padding, range_count(all) - before - count,
                 cells + (before + count) * cell_size);
    }
  }
}

// Gives each of the output's `channels` its own copy of its input, in each of `count` pixels.
static void repeat_channels(const int8_t* input, size_t step, size_t count, size_t multiplier,
                            struct quern_range channels, int8_t* output) {
  const size_t first = channels.first / multiplier, width = range_count(channels);
  for (size_t x = 0; x < count; x++) {
    const int8_t* in = input + x * step + first;
    int8_t* out = output + x * width;
    size_t end = (first + 1) * multiplier - channels.first;
    for (size_t at = 0; at < width; at = end, end += multiplier) {
      const uint64_t word = (uint8_t)*in++ * UINT64_C(0x0101010101010101);
      do {
        memcpy(out + at, &word, sizeof word);
        at += sizeof word;
      } while (at < end && at < width);
    }
  }
}

static void interleave_unit(const struct strip* strip, size_t index, char* slot) {
  const struct plan* plan = strip->plan;
  const struct quern_window* window = &plan->window;
  const size_t unit = plan->config->unit, pixel_size = window->input_pixel_size;
  // Above the image, it wraps.
  const size_t top = strip->first_row * window->y.stride + index * unit * window->y.dilation -
                     window->y.padding_before;
  for (size_t p = 0; p < strip->layout->planes; p++) {
    const struct plane* plane = &strip->scratch.planes[p];
    struct quern_i8_dwconv_unit rows;
    for (size_t i = 0, y = top; i < unit; i++, y += window->y.dilation) {
      if (y >= strip->geometry->height || plane->count == 0) {
        rows.first[i] = strip->scratch.padding;
        rows.step[i] = 0;
        continue;
      }
      const int8_t* input = strip->image + y * strip->geometry->width * pixel_size + plane->input;
      const size_t step = window->x.stride * pixel_size;
      if (plan->multiplier == 1) {
        rows.first[i] = input + strip->channels.first;
        rows.step[i] = step;
      } else {
        int8_t* repeated = strip->scratch.repeated + i * repeated_row_size(plan, strip->layout);
        repeat_channels(input, step, plane->count, plan->multiplier, strip->channels, repeated);
        rows.first[i] = repeated;
        rows.step[i] = range_count(strip->channels);
      }
    }
    interleave(strip, &rows, plane->count, slot + plane->cells);
  }
}

static void run_strip(const struct strip* strip, const struct quern_epilogue* epilogue,
                      int8_t* output) {
  const struct plan* plan = strip->plan;
  const struct quern_i8_dwconv_config* config = plan->config;
  const struct strip_scratch* scratch = &strip->scratch;
  const size_t width = plan->window.x.kernel, slot_size = strip->layout->slot_size;
  const size_t pixel_size = plan->window.output_pixel_size;
  const size_t first_panel = count_panels(plan, strip->channels.first);
  const int unit_bits = __builtin_ctz((unsigned)config->unit);
  struct quern_i8_dwconv_row row = {
      .columns = range_count(strip->columns),
      .channels = range_count(strip->channels),
      .cells = scratch->ring,
      .panel_step = strip->layout->panel_step,
      .offsets = scratch->offsets,
      .headers = plan->headers + strip->channels.first * quern_i8_dwconv_header_words,
      .shrinks = plan->shrinks,
      .epilogue = epilogue,
      .output_step = pixel_size,
  };
  start_strip(strip);
  size_t next_unit = 0, next_slot = 0;
  for (size_t i = 0, top = 0; i < strip->rows; i++, top += plan->y.stride) {
    const struct phase* phase = &plan->phases[top & (config->unit - 1)];
    const size_t first_unit = top >> unit_bits, end_unit = first_unit + phase->units;
    for (next_unit = size_max(next_unit, first_unit); next_unit < end_unit; next_unit++) {
      interleave_unit(strip, next_unit, scratch->ring + next_slot * slot_size);
      next_slot = next_slot + 1 < plan->slots ? next_slot + 1 : 0;
    }
    // The window's units are the newest in the ring.
    for (size_t u = phase->units, slot = next_slot; u-- != 0;) {
      slot = (slot != 0 ? slot : plan->slots) - 1;
      for (size_t x = 0; x < width; x++) {
        scratch->offsets[u * width + x] = slot * slot_size + scratch->column_offsets[x];
      }
    }
    const size_t y = strip->first_row + i * plan->y.dilation;
    row.taps = phase->units * width;
    row.weights = plan->weights + phase->offset + first_panel * row.taps * config->cell_size;
    row.output = output + (y * strip->geometry->output_width + strip->columns.first) * pixel_size +
                 strip->channels.first;
    config->convolve(&row);
  }
}

// The task's next digit, in a base of `count`.
static size_t take_index(size_t* task, size_t count) {
  const size_t index = *task % count;
  *task /= count;
  return index;
}

__attribute__((nonnull)) static void run_task(const void* context, size_t task, void* memory) {
  const struct work* work = context;
  const struct plan* plan = work->plan;
  const struct quern_geometry* g = &work->job->geometry;
  struct quern_scratch scratch = {memory, 0};
  struct strip strip = {plan, g, &work->layout, .scratch = carve(plan, &work->layout, &scratch)};
  strip.channels = range_part(plan->window.output_pixel_size, work->layout.channels,
                              take_index(&task, work->channel_blocks));
  strip.columns =
      range_part(g->output_width, work->layout.columns, take_index(&task, work->column_blocks));
  strip.first_row = take_index(&task, work->row_blocks) * work->rows * plan->y.dilation;
  strip.first_row += take_index(&task, work->row_classes);
  strip.rows = size_min(
      work->rows, size_divide_up(size_sub(g->output_height, strip.first_row), plan->y.dilation));
  strip.image =
      (const int8_t*)work->job->input + task * g->height * g->width * plan->window.input_pixel_size;
  run_strip(&strip, &work->job->epilogue,
            (int8_t*)work->job->output +
                task * g->output_height * g->output_width * plan->window.output_pixel_size);
}

static void run(const void* context, const struct quern_conv2d_job* job,
                const struct quern_workers* workers) {
  struct quern_conv2d_job chosen = *job;
  const struct plan* plan = choose_plan(context, &chosen.geometry);
  const struct quern_geometry* g = &chosen.geometry;
  struct work work = {plan, &chosen, .layout = lay_out(plan, g)};
  work.channel_blocks = size_divide_up(plan->window.output_pixel_size, work.layout.channels);
  work.column_blocks = size_divide_up(g->output_width, work.layout.columns);
  work.row_classes = size_min(plan->y.dilation, g->output_height);
  const size_t strips = g->batch * work.row_classes * work.column_blocks * work.channel_blocks;
  const size_t rows = size_divide_up(g->output_height, plan->y.dilation);
  // Threads share the work more evenly in several tasks each.
  const size_t cuts = workers->count > 1 ? size_divide_up(3 * workers->count, strips) : 1;
  work.rows = size_even_part(rows, size_min(strip_rows, size_divide_up(rows, cuts)));
  work.row_blocks = size_divide_up(rows, work.rows);
  quern_run_tasks(workers, run_task, &work, strips * work.row_blocks);
}

const struct quern_conv2d_driver quern_int8_depthwise_driver = {
    supports, quern_unrivalled_cost, sizeof(struct plans), packed_size, pack, scratch_size, run};
