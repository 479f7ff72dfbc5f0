// One block of a ResNet: x = relu(conv2(relu(conv1(x))) + x).
#include <quern.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/support/support.h"

enum { side = 28, channels = 32, values = side * side * channels };

// In place of trained weights, each output is the mean of its window.
static struct quern_conv2d* create_layer(void) {
  static float weights[channels * channels * 3 * 3];
  for (size_t i = 0; i < sizeof weights / sizeof weights[0]; i++) {
    weights[i] = 1.0f / (channels * 3 * 3);
  }
  struct quern_conv2d_options options = quern_default_conv2d_options();
  options.input_channels = options.output_channels = channels;
  options.kernel_height = options.kernel_width = 3;
  options.padding_top = options.padding_left = options.padding_bottom = options.padding_right = 1;
  options.expected_height = options.expected_width = side;
  options.output_min = 0;  // ReLU
  struct quern_conv2d* layer = NULL;
  check(quern_create_conv2d(&options, weights, /*bias=*/NULL, &layer), "create");
  return layer;
}

int main(void) {
  static float x[values];
  static float hidden[values];
  for (size_t i = 0; i < values; i++) {
    x[i] = 1;
  }
  struct quern_conv2d* conv1 = create_layer();
  struct quern_conv2d* conv2 = create_layer();

  // Layers that run one after another can share the largest workspace. These two are alike.
  size_t size = 0;
  check(quern_get_conv2d_workspace_size(conv1, /*batch=*/1, side, side, /*thread_count=*/1, &size),
        "size");
  void* workspace = malloc(size);

  check(quern_run_conv2d(conv1, 1, side, side, x, /*residual=*/NULL, hidden, workspace, size, NULL),
        "conv1");
  check(quern_run_conv2d(conv2, 1, side, side, hidden, /*residual=*/x, x, workspace, size, NULL),
        "conv2");
  // 1 + 25/81 at the corner, where the windows hold padding, and 2 inside.
  printf("%.3f %.3f\n", x[0], x[values / 2 + side / 2 * channels]);

  free(workspace);
  quern_delete_conv2d(conv1);
  quern_delete_conv2d(conv2);
  close_output(stdout, "the standard output");
  return 0;
}
