// int8 depthwise convolution with the commonest window, which slides along the input in place.
#include "src/ops/nn/conv2d/driver.h"
#include "src/ukernels/channelwise/i8_dwconv/dwconv.h"

enum {
  // The most input columns of a slide. Its cache lines must stay in L1 for the next panels.
  longest_slide = 56,
  // It bounds the scratch, which is a slide's length of padding.
  most_channels = 8192,
};

struct plan {
  const struct quern_i8_dwconv_config* config;
  int8_t padding;
  // All but the tensors, the padding and the epilogue.
  struct quern_i8_dwconv_slide slide;
};

struct work {
  const struct plan* plan;
  const struct quern_conv2d_job* job;
  struct quern_block_grid grid;
};

static bool supports(const struct quern_conv2d_layer* layer) {
  const struct quern_window_axis* x = &layer->window.x;
  return quern_is_depthwise(layer) && layer->window.y.kernel == 3 && x->kernel == 3 &&
         x->stride <= 2 && x->dilation == 1 && layer->groups <= most_channels &&
         quern_get_i8_dwconv_config()->slide != NULL &&
         quern_i8_dwconv_shrinks(layer->requantization, layer->groups);
}

static size_t weights_size(const struct quern_conv2d_layer* layer) {
  const struct quern_i8_dwconv_config* config = quern_get_i8_dwconv_config();
  return size_mul(size_divide_up(layer->groups, config->panel_channels),
                  quern_count_i8_dwconv_slide_cells(config) * config->cell_size);
}

static size_t packed_size(const struct quern_conv2d_layer* layer) {
  return size_add(weights_size(layer),
                  quern_i8_dwconv_headers_size(quern_get_i8_dwconv_config(), layer->groups));
}

static void pack(const struct quern_conv2d_layer* layer, const void* weights, void* packed,
                 void* plan) {
  const struct quern_i8_dwconv_config* config = quern_get_i8_dwconv_config();
  const struct quern_i8_dwconv_filters filters = {weights, layer->groups, 3, 3};
  uint32_t* headers = (uint32_t*)((char*)packed + weights_size(layer));
  quern_pack_i8_dwconv_headers(config, &filters, layer->requantization, headers);
  quern_pack_i8_dwconv_slide(config, &filters, packed);
  *(struct plan*)plan = (struct plan){
      config,
      (int8_t)layer->requantization->input.zero_point,
      {
          .stride = layer->window.x.stride,
          .channels = layer->groups,
          .weights = packed,
          .headers = headers,
      },
  };
}

static size_t scratch_size(const void* plan, const struct quern_geometry* g) {
  (void)plan;
  const bool pads_rows = g->window.y.padding_before != 0 || g->window.y.padding_after != 0;
  const size_t pixels = pads_rows ? size_min(g->width, longest_slide + 2) : 0;
  return pixels * g->window.input_pixel_size + quern_i8_dwconv_max_panel;
}

static void slide_along(const struct work* work, size_t image, size_t row,
                        struct quern_range columns, struct quern_i8_dwconv_slide* slide) {
  const struct quern_geometry* g = &work->job->geometry;
  const struct quern_window_axis *y = &g->window.y, *x = &g->window.x;
  const size_t start = columns.first * x->stride, end = (columns.end - 1) * x->stride + 3;
  const struct quern_range inside = {size_sub(start, x->padding_before),
                                     size_min(size_sub(end, x->padding_before), g->width)};
  slide->before = size_min(size_sub(x->padding_before, start), end - start);
  slide->inside = range_count(inside);
  slide->columns = range_count(columns);
  const size_t input_size = g->batch * g->height * g->width * slide->channels;
  size_t reach = 0;
  for (size_t tap = 0; tap < 3; tap++) {
    // Above the image, it wraps.
    const size_t input_row = row * y->stride + tap * y->dilation - y->padding_before;
    slide->rows[tap] = slide->padding;
    if (input_row < g->height && slide->inside != 0) {
      const size_t pixel = (image * g->height + input_row) * g->width + inside.first;
      slide->rows[tap] = (const int8_t*)work->job->input + pixel * slide->channels;
      reach = (pixel + slide->inside) * slide->channels;
    }
  }
  slide->has_slack = input_size - reach >= quern_i8_dwconv_max_panel;
  const size_t pixel = (image * g->output_height + row) * g->output_width + columns.first;
  slide->output = (int8_t*)work->job->output + pixel * slide->channels;
  work->plan->config->slide(slide);
}

static void run_task(const void* context, size_t task, void* scratch) {
  const struct work* work = context;
  const struct quern_block block = quern_get_block(&work->job->geometry, &work->grid, task);
  struct quern_i8_dwconv_slide slide = work->plan->slide;
  slide.padding =
      memset(scratch, work->plan->padding, scratch_size(work->plan, &work->job->geometry));
  slide.epilogue = &work->job->epilogue;
  const size_t run = size_even_part(range_count(block.columns), longest_slide / slide.stride);
  for (size_t image = block.images.first; image < block.images.end; image++) {
    for (size_t row = block.rows.first; row < block.rows.end; row++) {
      for (size_t x = block.columns.first; x < block.columns.end; x += run) {
        const struct quern_range columns = {x, size_min(x + run, block.columns.end)};
        slide_along(work, image, row, columns, &slide);
      }
    }
  }
}

static void run(const void* plan, const struct quern_conv2d_job* job,
                const struct quern_workers* workers) {
  const struct quern_geometry* g = &job->geometry;
  // Threads share the work more evenly in several tasks each.
  const size_t tasks = workers->count > 1 ? 3 * workers->count : 1;
  const size_t pixels = size_divide_up(g->batch * g->output_height * g->output_width, tasks);
  const struct work work = {plan, job, quern_make_block_grid(g, pixels)};
  quern_run_tasks(workers, run_task, &work, quern_count_blocks(&work.grid));
}

const struct quern_conv2d_driver quern_int8_depthwise3x3_driver = {
    supports, quern_unrivalled_cost, sizeof(struct plan), packed_size, pack, scratch_size, run};
