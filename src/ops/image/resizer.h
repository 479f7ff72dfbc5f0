// What resize and preprocess share: fits an image to an output, and hands its rows to a sink.
#ifndef QUERN_OPS_IMAGE_RESIZER_H
#define QUERN_OPS_IMAGE_RESIZER_H

#include "quern/preprocess.h"
#include "src/ops/image/image-spans.h"
#include "src/ops/image/resize-samples.h"

// What depends on the input's size. The axes are those of the upright image.
struct quern_resize_plan {
  struct quern_resize_axis rows;
  struct quern_resize_axis columns;
  bool vertical_first;
  // Whether OpenCV's resize has anything to do.
  bool is_sampled;
  struct quern_sample_tables samples;
  // Whether the weights and the tables are there.
  bool is_weighed;
};

struct quern_resizer {
  struct quern_resize_options options;
  struct quern_image_storage storage;
  enum quern_fit fit;
  size_t box_height;
  size_t box_width;
  // The bytes that the sink needs for each thread: 0 if, and only if, it has no `write`.
  size_t sink_scratch_size;

  // quern_init_resizer() sets the rest. The expected plan's sizes are 0 if there is none.
  const struct quern_u8_resize_config* kernels;
  struct quern_resize_plan expected;
  void* expected_tables;
};

struct quern_row_sink {
  struct quern_span span;
  void* output;
  size_t output_stride;
  // Takes output row y, of which `count` pixels from `first` are image and the others padding. If
  // it is NULL, the rows go to the output as they are, and there must be no padding.
  void (*write)(const struct quern_row_sink* sink, size_t y, size_t first, size_t count,
                const uint8_t* pixels, void* scratch);
  const void* context;
  // Whether `write` can take several whole rows as one long one.
  bool joins_rows;
};

// Checks the fields that the caller set. If it succeeds, release the resizer after use.
enum quern_status quern_init_resizer(struct quern_resizer* resizer);
void quern_release_resizer(struct quern_resizer* resizer);

// Here and below, the height and the width are those of the input as it is stored.
// The plan has no weights, unless the size is the expected one.
enum quern_status quern_plan_resize(const struct quern_resizer* resizer, size_t height,
                                    size_t width, struct quern_resize_plan* plan);

enum quern_status quern_get_resizer_workspace_size(const struct quern_resizer* resizer,
                                                   size_t height, size_t width, size_t thread_count,
                                                   size_t* workspace_size);

enum quern_status quern_run_resizer(const struct quern_resizer* resizer, size_t height,
                                    size_t width, const struct quern_image_plane* planes,
                                    const struct quern_row_sink* sink, void* workspace,
                                    size_t workspace_size, const struct quern_threads* threads);

// Takes the weights of both axes from `memory`, and returns the bytes taken. With no memory, that
// is all it does.
size_t quern_weigh_resize(const struct quern_resizer* resizer, struct quern_resize_plan* plan,
                          void* memory);

#endif
