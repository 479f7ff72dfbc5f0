// A convolution of any element type: the choice of its driver, and the calls that follow create.
#ifndef QUERN_OPS_NN_CONV2D_CONVOLUTION_H
#define QUERN_OPS_NN_CONV2D_CONVOLUTION_H

#include "src/ops/nn/conv2d/driver.h"
#include "src/ops/nn/conv2d/method.h"

// Each public operator's struct holds one of these. The plan and the weights follow it, in the same
// allocation.
struct quern_convolution {
  struct quern_window window;
  struct quern_epilogue epilogue;
  const struct quern_conv2d_method* method;
  void* plan;
};

struct quern_conv2d {
  struct quern_convolution convolution;
};

// What the options of every type say.
struct quern_conv2d_shape {
  struct quern_window window;
  size_t input_channels, output_channels, groups;
  size_t expected_batch, expected_height, expected_width;
};

#define QUERN_CONV2D_SHAPE_OF(o, element_size)                                       \
  (struct quern_conv2d_shape) {                                                      \
    QUERN_WINDOW_OF(o, size_mul((o)->input_channels, element_size),                  \
                    size_mul((o)->output_channels, element_size)),                   \
        (o)->input_channels, (o)->output_channels, (o)->groups, (o)->expected_batch, \
        (o)->expected_height, (o)->expected_width                                    \
  }

enum quern_status quern_describe_conv2d(const struct quern_conv2d_shape* shape,
                                        struct quern_conv2d_layer* layer);

// Which of a type's methods may serve.
struct quern_conv2d_candidates {
  const struct quern_conv2d_method* (*list)(size_t index);
  enum quern_conv2d_algorithm algorithm;
  // Unless it is NULL, the one candidate.
  const struct quern_conv2d_method* only;
};

// Takes the cheapest candidate. The epilogue's arrays are copied.
enum quern_status quern_create_convolution(const struct quern_conv2d_shape* shape,
                                           struct quern_conv2d_layer layer,
                                           struct quern_conv2d_candidates candidates,
                                           const void* weights, struct quern_epilogue epilogue,
                                           struct quern_convolution** convolution);

enum quern_status quern_size_convolution_workspace(const struct quern_convolution* convolution,
                                                   size_t batch, size_t height, size_t width,
                                                   size_t thread_count, size_t* workspace_size);

// quern_check_run() for the three tensors of a convolution, transposed or not.
QUERN_CHECK_INLINE enum quern_status quern_check_convolution_run(
    const struct quern_geometry* geometry, const void* input, const void* residual,
    const void* output, size_t scratch_size, void* workspace, size_t workspace_size,
    const struct quern_threads* threads, struct quern_workers* workers) {
  const struct quern_window* window = &geometry->window;
  const size_t pixels = quern_count_output_pixels(geometry);
  const struct quern_span spans[] = {
      quern_span_of_pixels(quern_input_span(input, window->input_pixel_size),
                           quern_count_input_pixels(geometry), window->input_step),
      quern_span_of_pixels(quern_residual_span(residual, window->output_pixel_size), pixels,
                           window->addend_step),
      quern_span_of_pixels(quern_output_span(output, window->output_pixel_size), pixels,
                           window->output_step),
  };
  return quern_check_run(QUERN_COUNT_OF(spans), spans, scratch_size, workspace, workspace_size,
                         threads, workers);
}

enum quern_status quern_run_convolution(const struct quern_convolution* convolution, size_t batch,
                                        size_t height, size_t width, const void* input,
                                        const void* residual, void* output, void* workspace,
                                        size_t workspace_size, const struct quern_threads* threads);

#endif
