// Converts block by block. A block is part of a row, worked on either interleaved or as planes.
// Views that lie that way are used in place, and the others pass through a tile in the workspace.
#include "quern/convert.h"

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ops/common/parallel.h"
#include "src/ops/common/scratch.h"
#include "src/ops/image/image-spans.h"
#include "src/ops/image/pixel-block.h"
#include "src/ukernels/elementwise/f32_convert/convert.h"
#include "src/ukernels/image/interleave/interleave.h"

enum {
  // Three tiles of this many elements stay in the L1 cache.
  tile_elements = 2048,
  task_elements = 1 << 16,
  // Pixels that come from planes, or go to them, use one tile of this many.
  transposed_elements = 4096,
  // This many channels of f32 fill a cache line of a pixel.
  transposed_planes = 16,
};

struct quern_convert {
  const struct quern_f32_convert_config* kernels;
  const struct quern_interleave_config* interleave;
  const struct quern_f32_transpose_config* transpose;
  size_t channels;
  size_t output_count;
  struct quern_scaling scalings[QUERN_MAX_CONVERT_OUTPUTS];
  // Each output's scales and offsets, repeated as struct quern_scaling asks.
  _Alignas(QUERN_CACHE_LINE) float patterns[];
};

struct job {
  const struct quern_convert* op;
  size_t height;
  size_t width;
  // The operator's, unless an axis has been taken for them.
  size_t channels;
  // The input, and then the outputs.
  struct quern_view* views;
  bool planar;
  size_t block_width;
  size_t block_channels;
  size_t row_blocks;
  size_t task_blocks;
};

enum quern_status quern_create_convert(const struct quern_convert_options* options,
                                       struct quern_convert** op) {
  struct quern_convert_options o = quern_default_convert_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_convert_options, roundings), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (o.channels == 0) {
    return quern_status_invalid_channels;
  }
  if (o.output_count == 0 || o.output_count > QUERN_MAX_CONVERT_OUTPUTS) {
    return quern_status_invalid_parameter;
  }
  const size_t length = quern_count_scaling_floats(o.channels);
  const size_t pattern_size = size_mul3(length, o.output_count, sizeof(float));
  if (!size_fits(pattern_size, 1)) {
    return quern_status_size_overflow;
  }
  for (size_t i = 0; o.roundings != NULL && i < o.output_count; i++) {
    if ((unsigned)o.roundings[i] > quern_rounding_truncate) {
      return quern_status_invalid_enum;
    }
  }

  struct quern_convert* made = quern_allocate(1, sizeof *made + pattern_size);
  if (made == NULL) {
    return quern_status_out_of_memory;
  }
  made->kernels = quern_get_f32_convert_config();
  made->interleave = quern_get_interleave_config();
  made->transpose = quern_get_f32_transpose_config();
  made->channels = o.channels;
  made->output_count = o.output_count;
  for (size_t i = 0; i < o.output_count; i++) {
    const size_t first = i * o.channels;
    made->scalings[i] = quern_make_scaling(
        o.channels, o.scales ? o.scales + first : NULL, o.offsets ? o.offsets + first : NULL,
        o.roundings == NULL || o.roundings[i] == quern_rounding_nearest_even,
        made->patterns + i * length);
  }
  *op = made;
  return quern_status_success;
}

void quern_delete_convert(struct quern_convert* op) { quern_free(op); }

static size_t tile_size(const struct quern_convert* op) {
  return size_round_up(size_max(op->channels, transposed_elements) * sizeof(float),
                       QUERN_CACHE_LINE);
}

static bool too_large(const struct quern_convert* op, size_t height, size_t width) {
  return !size_fits(size_mul3(height, width, op->channels), 1);
}

enum quern_status quern_get_convert_workspace_size(const struct quern_convert* op, size_t height,
                                                   size_t width, size_t thread_count,
                                                   size_t* workspace_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  if (too_large(op, height, width)) {
    return quern_status_size_overflow;
  }
  return quern_size_workspace(3 * tile_size(op), thread_count, workspace_size);
}

static struct block block_of(const struct quern_view* view, size_t y, size_t x, size_t channel) {
  const ptrdiff_t size = (ptrdiff_t)size_of_type(view->type);
  const ptrdiff_t index = (ptrdiff_t)y * view->row_stride + (ptrdiff_t)x * view->column_stride +
                          (ptrdiff_t)channel * view->channel_stride;
  return (struct block){(char*)view->data + index * size, size, view->column_stride * size,
                        view->channel_stride * size};
}

static struct block tile_of(const struct job* job, char* tile, ptrdiff_t size) {
  return job->planar ? (struct block){tile, size, size, (ptrdiff_t)job->block_width * size}
                     : (struct block){tile, size, (ptrdiff_t)job->channels * size, size};
}

static bool usable_in_place(const struct job* job, const struct block* block) {
  const struct block tile = tile_of(job, NULL, block->element_size);
  return block->column_stride == tile.column_stride &&
         (job->planar || block->channel_stride == tile.channel_stride);
}

// If the interleave kernels can take the block, the elements from one of its pixels to the next,
// and otherwise 0. They see pixels from their lowest channel, so this turns both blocks that way.
static size_t face_interleaved(const struct job* job, size_t channels, struct block* pixels,
                               struct block* planes) {
  const ptrdiff_t size = pixels->element_size;
  const ptrdiff_t pitch = pixels->column_stride / size;
  if (!job->planar || pitch < 2 || pitch > QUERN_MAX_INTERLEAVED || (size_t)pitch < channels ||
      stride_magnitude(pixels->channel_stride) != (size_t)size) {
    return 0;
  }
  if (pixels->channel_stride < 0) {
    pixels->data += (ptrdiff_t)(channels - 1) * pixels->channel_stride;
    pixels->channel_stride = size;
    planes->data += (ptrdiff_t)(pitch - 1) * planes->channel_stride;
    planes->channel_stride = -planes->channel_stride;
  }
  return (size_t)pitch;
}

// The input's block in the working layout: itself, or a copy in `tile`.
static struct block fetch(const struct job* job, size_t count, size_t channels, struct block input,
                          char* tile) {
  if (usable_in_place(job, &input)) {
    return input;
  }
  struct block fetched = tile_of(job, tile, input.element_size);
  struct block planes = fetched;
  const size_t pitch = face_interleaved(job, channels, &input, &planes);
  size_t done = 0;
  if (pitch != 0) {
    // Unused channels, as in RGBA read as RGB, are split too. The last pixel may not have them.
    done = pitch == channels ? count : count - 1;
    job->op->interleave->split(done, pitch, (size_t)input.element_size, input.data, planes.data,
                               planes.channel_stride);
    fetched.data +=
        planes.channel_stride < 0 ? (ptrdiff_t)(pitch - channels) * fetched.channel_stride : 0;
  }
  quern_copy_block(job->op->transpose, done, count, channels, &input, &planes);
  return fetched;
}

static void deliver(const struct job* job, size_t count, size_t channels, struct block tile,
                    struct block output) {
  if (output.column_stride == (ptrdiff_t)channels * output.element_size &&
      face_interleaved(job, channels, &output, &tile) != 0) {
    job->op->interleave->merge(count, channels, (size_t)output.element_size, output.data, tile.data,
                               tile.channel_stride);
  } else {
    quern_copy_block(job->op->transpose, 0, count, channels, &tile, &output);
  }
}

static void apply(const struct job* job, quern_f32_convert_ukernel_fn ukernel,
                  const struct quern_scaling* scaling, size_t count, size_t first_channel,
                  size_t channels, const struct block* from, const struct block* to) {
  if (!job->planar) {
    ukernel(count * channels, from->data, to->data, scaling);
    return;
  }
  for (size_t c = 0; c < channels; c++) {
    const size_t entry = scaling->period != 0 ? first_channel + c : 0;
    const struct quern_scaling plane = {scaling->scale + entry, scaling->offset + entry, 0,
                                        scaling->nearest};
    ukernel(count, from->data + (ptrdiff_t)c * from->channel_stride,
            to->data + (ptrdiff_t)c * to->channel_stride, &plane);
  }
}

// Every kernel has f32 on one side.
static bool needs_widening(const struct job* job) {
  return job->views[0].type != quern_type_f32 &&
         (job->op->output_count > 1 || job->views[1].type != quern_type_f32);
}

static void convert_block(const struct job* job, size_t y, size_t x, size_t first_channel,
                          size_t channels, char* const tiles[3]) {
  const struct quern_convert* op = job->op;
  const size_t count = size_min(job->block_width, job->width - x);
  enum quern_type type = job->views[0].type;
  struct block source =
      fetch(job, count, channels, block_of(job->views, y, x, first_channel), tiles[0]);
  if (needs_widening(job)) {
    const struct block wide = tile_of(job, tiles[1], sizeof(float));
    apply(job, op->kernels->to_f32[type], quern_no_scaling(), count, 0, channels, &source, &wide);
    source = wide;
    type = quern_type_f32;
  }
  for (size_t i = 0; i < op->output_count; i++) {
    const struct quern_view* view = &job->views[1 + i];
    const struct block output = block_of(view, y, x, first_channel);
    const bool in_place = usable_in_place(job, &output);
    const struct block result = in_place ? output : tile_of(job, tiles[2], output.element_size);
    apply(job,
          type == quern_type_f32 ? op->kernels->from_f32[view->type] : op->kernels->to_f32[type],
          &op->scalings[i], count, first_channel, channels, &source, &result);
    if (!in_place) {
      deliver(job, count, channels, result, output);
    }
  }
}

static void convert_blocks(const void* context, size_t task, void* scratch) {
  const struct job* job = context;
  const size_t channels = job->channels;
  const size_t group = job->block_channels;
  const size_t size = tile_size(job->op);
  char* const tiles[3] = {scratch, (char*)scratch + size, (char*)scratch + 2 * size};
  const size_t last = size_min((task + 1) * job->task_blocks, job->height * job->row_blocks);
  for (size_t i = task * job->task_blocks; i < last; i++) {
    for (size_t c = 0; c < channels; c += group) {
      convert_block(job, i / job->row_blocks, i % job->row_blocks * job->block_width, c,
                    size_min(group, channels - c), tiles);
    }
  }
}

static void swap_axes(struct job* job) {
  const size_t height = job->height;
  job->height = job->width;
  job->width = height;
  for (size_t i = 0; i <= job->op->output_count; i++) {
    const ptrdiff_t row_stride = job->views[i].row_stride;
    job->views[i].row_stride = job->views[i].column_stride;
    job->views[i].column_stride = row_stride;
  }
}

// Transposing one channel is the same as moving between pixels and planes, with the shorter axis
// for their channels.
static void find_channels(struct job* job) {
  const struct quern_view* input = &job->views[0];
  const struct quern_view* output = &job->views[1];
  const bool is_transposed = input->row_stride == 1
                                 ? output->column_stride == 1
                                 : input->column_stride == 1 && output->row_stride == 1;
  if (job->channels != 1 || job->height == 1 || job->width == 1 || !is_transposed ||
      input->row_stride == input->column_stride) {
    return;
  }
  if (job->height > job->width) {
    swap_axes(job);
  }
  job->channels = job->height;
  job->height = 1;
  for (size_t i = 0; i <= job->op->output_count; i++) {
    job->views[i].channel_stride = job->views[i].row_stride;
  }
}

// Whether the transposing kernel can move the planes, and a tile holds a cache line of each. The
// arithmetic is then done on the pixels, in longer runs than the planes would give.
static bool transposes_tiles(const struct job* job) {
  const bool from_planes = job->views[0].column_stride == 1;
  const struct quern_view* planes = &job->views[from_planes ? 0 : 1];
  const struct quern_view* pixels = &job->views[from_planes ? 1 : 0];
  return job->channels >= 4 && job->channels <= transposed_elements / transposed_planes &&
         size_of_type(planes->type) == sizeof(float) && planes->column_stride == 1 &&
         pixels->column_stride == (ptrdiff_t)job->channels && pixels->channel_stride == 1;
}

// Makes rows as long and as dense as the views allow, and picks the working layout.
static void plan(struct job* job) {
  find_channels(job);
  const size_t channels = job->channels;
  const size_t view_count = 1 + job->op->output_count;
  bool by_columns = true;
  for (struct quern_view* view = job->views; view < job->views + view_count; view++) {
    // The stride along an axis of one element may be anything.
    view->channel_stride = channels > 1 ? view->channel_stride : 1;
    view->row_stride = job->height > 1 ? view->row_stride : 0;
    view->column_stride = job->width > 1 ? view->column_stride : (ptrdiff_t)channels;
    by_columns &= stride_magnitude(view->row_stride) < stride_magnitude(view->column_stride);
  }
  if (job->height > 1 && (by_columns || job->width == 1)) {
    swap_axes(job);
  }

  bool one_row = true;
  bool interleaved = true;
  for (const struct quern_view* view = job->views; view < job->views + view_count; view++) {
    one_row &= view->row_stride == (ptrdiff_t)job->width * view->column_stride;
    interleaved &= view->column_stride == (ptrdiff_t)channels && view->channel_stride == 1;
  }
  if (one_row) {
    job->width *= job->height;
    job->height = 1;
  }
  const bool long_pixels =
      channels >= 16 && job->views[0].channel_stride == 1 && job->views[1].channel_stride == 1;
  const bool transposes = view_count == 2 && transposes_tiles(job);
  job->planar = !transposes && !interleaved && !long_pixels && job->width >= channels / 4;
  if (job->planar) {
    const bool has_pixels = job->views[0].channel_stride == 1 || job->views[1].channel_stride == 1;
    job->block_channels =
        has_pixels && channels > QUERN_MAX_INTERLEAVED ? transposed_planes : QUERN_MAX_INTERLEAVED;
    job->block_width = tile_elements / job->block_channels;
  } else if (transposes) {
    job->block_channels = channels;
    job->block_width = transposed_elements / channels / transposed_planes * transposed_planes;
  } else {
    job->block_channels = channels;
    const bool tiled = !interleaved || needs_widening(job) || view_count > 2;
    const size_t pixels = (tiled ? tile_elements : task_elements) / channels;
    job->block_width = pixels > 64 ? pixels / 64 * 64 : size_max(pixels, 1);
  }
  job->row_blocks = size_divide_up(job->width, job->block_width);
  job->task_blocks =
      size_divide_up(task_elements, size_min(job->block_width, job->width) * channels);
}

static bool same_elements(const struct quern_view* a, const struct quern_view* b) {
  return a->data == b->data && size_of_type(a->type) == size_of_type(b->type) &&
         a->row_stride == b->row_stride && a->column_stride == b->column_stride &&
         a->channel_stride == b->channel_stride;
}

// The input's span, and then the outputs'.
static enum quern_status list_spans(const struct job* job, struct quern_span* spans) {
  for (size_t i = 0; i <= job->op->output_count; i++) {
    if (job->views[i].type < quern_type_u8 || job->views[i].type > quern_type_f32) {
      return quern_status_invalid_type;
    }
    spans[i] = quern_span_of_view(&job->views[i], job->height, job->width, job->channels, i > 0);
    if (i > 0 && !quern_span_axes_nest(&spans[i])) {
      return size_fits(spans[i].size, 1) ? quern_status_invalid_stride : quern_status_size_overflow;
    }
  }
  spans[0].may_be_output = job->op->output_count == 1 && same_elements(job->views, job->views + 1);
  return quern_status_success;
}

enum quern_status quern_run_convert(const struct quern_convert* op, size_t height, size_t width,
                                    const struct quern_view* input,
                                    const struct quern_view* outputs, void* workspace,
                                    size_t workspace_size, const struct quern_threads* threads) {
  if (op == NULL || input == NULL || outputs == NULL) {
    return quern_status_null_pointer;
  }
  if (too_large(op, height, width)) {
    return quern_status_size_overflow;
  }
  struct quern_view views[1 + QUERN_MAX_CONVERT_OUTPUTS];
  struct quern_span spans[QUERN_COUNT_OF(views)];
  struct job job = {
      .op = op, .height = height, .width = width, .channels = op->channels, .views = views};
  const size_t span_count = height == 0 || width == 0 ? 0 : 1 + op->output_count;
  if (span_count != 0) {
    views[0] = *input;
    memcpy(views + 1, outputs, op->output_count * sizeof *outputs);
    QUERN_RETURN_IF_ERROR(list_spans(&job, spans));
  }
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(span_count, spans, 3 * tile_size(op), workspace,
                                        workspace_size, threads, &workers));
  if (span_count == 0) {
    return quern_status_success;
  }
  plan(&job);
  quern_run_tasks(&workers, convert_blocks, &job,
                  size_divide_up(job.height * job.row_blocks, job.task_blocks));
  return quern_status_success;
}
