#include "quern/resize.h"

#include "src/ops/common/arguments.h"
#include "src/ops/image/resizer.h"

struct quern_resize {
  struct quern_resizer resizer;
};

enum quern_status quern_create_resize(const struct quern_resize_options* options,
                                      struct quern_resize** op) {
  struct quern_resize_options o = quern_default_resize_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_resize_options, pass_order), &o, sizeof o));
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_resizer resizer = {
      .options = o,
      .fit = quern_fit_stretch,
      .box_height = o.output_height,
      .box_width = o.output_width,
  };
  QUERN_RETURN_IF_ERROR(quern_init_resizer(&resizer));
  struct quern_resize* made = quern_allocate(1, sizeof *made);
  if (made == NULL) {
    quern_release_resizer(&resizer);
    return quern_status_out_of_memory;
  }
  made->resizer = resizer;
  *op = made;
  return quern_status_success;
}

enum quern_status quern_get_resize_workspace_size(const struct quern_resize* op, size_t height,
                                                  size_t width, size_t thread_count,
                                                  size_t* workspace_size) {
  return op == NULL ? quern_status_null_pointer
                    : quern_get_resizer_workspace_size(&op->resizer, height, width, thread_count,
                                                       workspace_size);
}

enum quern_status quern_run_resize(const struct quern_resize* op, size_t height, size_t width,
                                   const uint8_t* input, size_t input_stride, uint8_t* output,
                                   size_t output_stride, void* workspace, size_t workspace_size,
                                   const struct quern_threads* threads) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  const struct quern_resize_options* o = &op->resizer.options;
  struct quern_row_sink sink = {
      .span = quern_output_span(output, o->output_width * o->channels),
      .output = output,
      .output_stride = output_stride,
  };
  QUERN_RETURN_IF_ERROR(quern_repeat_row(&sink.span, o->output_height, output_stride, 1));
  const struct quern_image_plane plane = {input, input_stride};
  return quern_run_resizer(&op->resizer, height, width, &plane, &sink, workspace, workspace_size,
                           threads);
}

void quern_delete_resize(struct quern_resize* op) {
  if (op != NULL) {
    quern_release_resizer(&op->resizer);
    quern_free(op);
  }
}
