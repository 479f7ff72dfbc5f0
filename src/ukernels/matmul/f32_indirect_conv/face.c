// The weights are [panel of outputs][tap][the kernel's own layout].
#include "src/ukernels/matmul/f32_indirect_conv/face.h"

#include "src/ukernels/conv-block.h"

// In bytes: weights that stay in L1 together, and a panel that would crowd a common L2.
enum { small_weights = 32 << 10, large_panel = 256 << 10 };

size_t quern_count_indirect_weights(size_t n, size_t k, size_t kernel_height, size_t kernel_width,
                                    const struct quern_matmul_config* kernels) {
  return size_mul3(size_round_up(n, kernels->lanes), k, size_mul(kernel_height, kernel_width));
}

void quern_pack_indirect_weights(size_t n, size_t k, size_t kernel_height, size_t kernel_width,
                                 const float* weights, size_t n_stride, size_t k_stride,
                                 size_t tap_stride, float* packed,
                                 const struct quern_matmul_config* kernels) {
  const size_t panel = n != 0 ? quern_even_panel(kernels, n) : 0;
  for (size_t first = 0; first < n && k != 0; first += panel) {
    const struct quern_plain_weights shape = quern_plain_matrix(
        size_min(n - first, panel), k, n_stride * sizeof(float), k_stride * sizeof(float));
    for (size_t tap = 0; tap < kernel_height * kernel_width; tap++) {
      kernels->pack(&shape, weights + first * n_stride + tap * tap_stride, packed);
      packed += kernels->packed_size(shape.channels, k) / sizeof(float);
    }
  }
}

// Along one axis: some outputs, and taps that all of them have inside the image.
struct run {
  struct quern_inside outputs, taps;
};

static struct quern_inside taps_of(const struct quern_sliding_axis* axis, size_t output) {
  return quern_find_inside(axis->start + output * axis->stride, axis->dilation, axis->kernel,
                           axis->size);
}

static struct run run_of_tap(const struct quern_sliding_axis* axis, size_t tap) {
  return (struct run){
      quern_find_inside(axis->start + tap * axis->dilation, axis->stride, axis->count, axis->size),
      {tap, tap + 1}};
}

// The outputs from `first` on that have the same taps as it.
static struct run run_from(const struct quern_sliding_axis* axis, size_t first) {
  struct run run = {{first, first}, taps_of(axis, first)};
  if (run.taps.end - run.taps.first == axis->kernel) {
    run.outputs.end = run_of_tap(axis, axis->kernel - 1).outputs.end;
    return run;
  }
  for (; run.outputs.end < axis->count; run.outputs.end++) {
    const struct quern_inside taps = taps_of(axis, run.outputs.end);
    if (taps.first != run.taps.first || taps.end != run.taps.end) {
      break;
    }
  }
  return run;
}

// Narrows one axis of a region, whose pointers were at the block's and the image's first pixels.
static void narrow(const struct quern_sliding_axis* axis, struct run run, bool has_taps,
                   struct quern_pixel_axis* pixels, struct quern_tap_axis* taps,
                   struct quern_region* region) {
  const size_t first = run.outputs.first;
  *pixels =
      (struct quern_pixel_axis){run.outputs.end - first, 0, axis->output_step, axis->addend_step};
  region->output = (char*)region->output + first * axis->output_step;
  quern_advance_epilogue(&region->epilogue, 0, first * axis->addend_step);
  if (has_taps) {
    const size_t position = axis->start + first * axis->stride + run.taps.first * axis->dilation;
    pixels->input_step = axis->stride * axis->input_step;
    taps->count = run.taps.end - run.taps.first;
    taps->input_step = axis->dilation * axis->input_step;
    region->input = (const char*)region->input + position * axis->input_step;
    region->weights = (const char*)region->weights + run.taps.first * taps->weight_step;
  }
}

// Some of the outputs' channels, over the whole block.
struct span {
  quern_region_ukernel_fn ukernel;
  struct quern_sliding_axis y, x;
  struct quern_region whole;
};

static void multiply(const struct span* span, struct run rows, struct run columns) {
  if (rows.outputs.end == 0 || columns.outputs.end == 0) {
    return;
  }
  const bool has_taps = rows.taps.end != 0 && columns.taps.end != 0;
  struct quern_region region = span->whole;
  narrow(&span->y, rows, has_taps, &region.rows, &region.tap_rows, &region);
  narrow(&span->x, columns, has_taps, &region.columns, &region.tap_columns, &region);
  span->ukernel(&region);
}

static void multiply_by_region(const struct span* span) {
  for (struct run rows = {0}; rows.outputs.end < span->y.count;) {
    rows = run_from(&span->y, rows.outputs.end);
    for (struct run columns = {0}; columns.outputs.end < span->x.count;) {
      columns = run_from(&span->x, columns.outputs.end);
      multiply(span, rows, columns);
    }
  }
}

// Sums into the output, and reads each tap's weights once. Cutting a small image by its borders
// would read them again for regions of one or two pixels.
static void multiply_by_tap(struct span span) {
  const struct run rows = {{0, span.y.count}, {0, 0}}, columns = {{0, span.x.count}, {0, 0}};
  struct quern_epilogue* epilogue = &span.whole.epilogue;
  const struct quern_epilogue wanted = *epilogue;
  epilogue->min = -INFINITY;
  epilogue->max = INFINITY;
  multiply(&span, rows, columns);
  epilogue->bias = NULL;
  epilogue->addend = span.whole.output;
  span.y.addend_step = span.y.output_step;
  span.x.addend_step = span.x.output_step;
  for (size_t i = 0; i < span.y.kernel; i++) {
    for (size_t j = 0; j < span.x.kernel; j++) {
      multiply(&span, run_of_tap(&span.y, i), run_of_tap(&span.x, j));
    }
  }
  if (quern_clamps(&wanted)) {
    epilogue->min = wanted.min;
    epilogue->max = wanted.max;
    multiply(&span, rows, columns);
  }
}

void quern_convolve_indirect(const struct quern_conv_block* block, size_t n, size_t k,
                             const float* input, size_t input_row_stride, size_t input_pixel_stride,
                             const float* packed, float* output, size_t output_stride,
                             const struct quern_f32_gemm_epilogue* epilogue,
                             const struct quern_matmul_config* kernels) {
  if (block->rows == 0 || block->columns == 0 || n == 0) {
    return;
  }
  const struct quern_conv_box box = quern_make_conv_box(block, input_row_stride, input_pixel_stride,
                                                        output, output_stride, epilogue);
  const size_t taps = box.y.kernel * box.x.kernel, panel = quern_even_panel(kernels, n);
  const size_t panel_size = taps * kernels->packed_size(panel, k);
  // This changes the order of the sums, so it must not look at the block's own size.
  const size_t pixels =
      size_mul(size_divide_up(box.y.size, box.y.stride), size_divide_up(box.x.size, box.x.stride));
  const bool by_tap =
      taps > 1 && k >= quern_least_depth_by_tap && (pixels <= 64 || panel_size > large_panel);
  // Only panels of one width share the steps between their taps.
  const size_t width = n % panel == 0 && n / panel * panel_size <= small_weights ? n : panel;
  for (size_t first = 0; first < n; first += width) {
    const size_t channels = size_min(n - first, width);
    const size_t tap_size = kernels->packed_size(size_min(channels, panel), k);
    struct span span = {kernels->ukernel,
                        box.y,
                        box.x,
                        {
                            .images.count = 1,
                            .tap_rows.weight_step = box.x.kernel * tap_size,
                            .tap_columns.weight_step = tap_size,
                            .channels = channels,
                            .input = input,
                            .weights = packed + first * taps * k,
                            .output = box.output + first,
                            .epilogue = box.epilogue,
                            .depth = k,
                            .panel_channels = panel,
                            .panel_step = panel_size,
                        }};
    quern_advance_epilogue(&span.whole.epilogue, first, first * sizeof(float));
    if (by_tap) {
      multiply_by_tap(span);
    } else {
      multiply_by_region(&span);
    }
  }
}
