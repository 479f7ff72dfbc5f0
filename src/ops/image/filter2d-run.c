// Checks a run, and hands it to one of the methods.
#include "src/ops/common/arguments.h"
#include "src/ops/image/filter2d.h"
#include "src/ops/image/image-spans.h"

enum {
  // A smaller image may be in the L2 cache, where prefetching only costs time.
  min_prefetched_size = 1 << 20,
  min_task_products = 1 << 18,
};

// Fills in what depends on the sizes alone.
static enum quern_status plan(const struct quern_filter2d* op, size_t height, size_t width,
                              struct quern_filter_job* job, size_t* scratch_size) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_filter2d_options* o = &op->options;
  const size_t image_size = size_of_type(o->type);
  if (!size_fits(size_mul3(size_max(height, 1), width, o->channels), image_size)) {
    return quern_status_size_overflow;
  }
  *job = (struct quern_filter_job){
      .op = op,
      .height = height,
      .width = width,
      .image_size = image_size,
      .columns = width * o->channels,
      .left = o->mask_width / 2 * o->channels,
      .right = (o->mask_width - 1) / 2 * o->channels,
  };
  // There is room for each method, so that a larger image never needs less.
  *scratch_size =
      size_max(quern_measure_filter_strips(job),
               size_max(quern_measure_filter_lines(job), quern_measure_filter_tiles(job)));
  return quern_status_success;
}

enum quern_status quern_get_filter2d_workspace_size(const struct quern_filter2d* op, size_t height,
                                                    size_t width, size_t thread_count,
                                                    size_t* workspace_size) {
  struct quern_filter_job job;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(plan(op, height, width, &job, &scratch_size));
  return quern_size_workspace(scratch_size, thread_count, workspace_size);
}

// Each band takes in a mask's height of rows again, so there are only enough to keep threads busy.
size_t quern_filter_band_height(const struct quern_filter_job* job, size_t strip_count,
                                size_t group, size_t thread_count) {
  const struct quern_filter2d* op = job->op;
  const size_t products = op->mask.height * op->mask.width + op->vertical.height;
  const size_t least = min_task_products / products / job->columns + op->vertical.height;
  const size_t bands = thread_count > 1 ? size_divide_up(4 * thread_count, strip_count) : 1;
  return size_round_up(size_max(size_divide_up(job->height, bands), least), group);
}

// While it works on a group of rows, the kernel asks for the next. Narrower types take long enough
// over each cache line for the hardware to keep up.
size_t quern_filter_lookahead(const struct quern_filter_job* job, size_t group, size_t stride) {
  const bool gains = job->image_size == 4 && job->height * job->columns * 4 >= min_prefetched_size;
  return gains ? group * stride * job->image_size : 0;
}

enum quern_status quern_run_filter2d(const struct quern_filter2d* op, size_t height, size_t width,
                                     const void* input, size_t input_stride, void* output,
                                     size_t output_stride, void* workspace, size_t workspace_size,
                                     const struct quern_threads* threads) {
  struct quern_filter_job job;
  size_t scratch_size = 0;
  QUERN_RETURN_IF_ERROR(plan(op, height, width, &job, &scratch_size));
  const bool is_empty = height == 0 || width == 0;
  const size_t row_size = is_empty ? 0 : job.columns * job.image_size;
  struct quern_span spans[] = {quern_input_span(input, row_size),
                               quern_output_span(output, row_size)};
  if (!is_empty) {
    QUERN_RETURN_IF_ERROR(quern_repeat_row(&spans[0], height, input_stride, job.image_size));
    QUERN_RETURN_IF_ERROR(quern_repeat_row(&spans[1], height, output_stride, job.image_size));
  }
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size, workspace,
                                        workspace_size, threads, &workers));
  if (is_empty) {
    return quern_status_success;
  }

  job.input = input;
  job.input_stride = input_stride;
  job.output = output;
  job.output_stride = output_stride;
  if (quern_filter_tiles_pay(&job)) {
    quern_run_filter_tiles(&job, &workers);
  } else if (quern_measure_filter_lines(&job) != 0) {
    quern_run_filter_lines(&job, &workers);
  } else {
    quern_run_filter_strips(&job, &workers);
  }
  return quern_status_success;
}
