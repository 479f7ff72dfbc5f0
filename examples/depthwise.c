// A depthwise convolution with nothing but its microkernel's config, a band of rows at a time.
#include <quern.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  enum { side = 4, channels = 2, taps = 9, band = 2 };
  float input[side * side * channels];
  float output[side * side * channels];
  for (size_t i = 0; i < side * side * channels; i++) {
    input[i] = 1;
  }
  // As [tap][channel], which is TFLite's order: a box sum, and a copy of the middle.
  const float weights[taps * channels] = {1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1, 0};

  const struct quern_f32_depthwise_conv_config* conv = quern_get_f32_depthwise_conv_config();
  float* packed = calloc(conv->packed_count(channels, 3, 3), sizeof(float));
  if (packed == NULL) {
    return 1;
  }
  conv->pack(channels, 3, 3, weights, /*channel_stride=*/1, /*tap_stride=*/channels, packed);

  struct quern_conv_block block = quern_default_conv_block();
  block.input_height = block.input_width = block.output_width = block.columns = side;
  block.kernel_height = block.kernel_width = 3;
  block.padding_top = block.padding_left = 1;
  block.rows = band;
  // Each band could be a thread's task. Only the block differs between them.
  for (block.first_row = 0; block.first_row < side; block.first_row += band) {
    conv->ukernel(&block, channels, input, /*input_row_stride=*/side * channels,
                  /*input_pixel_stride=*/channels, packed, output, /*output_stride=*/channels,
                  NULL);
  }
  free(packed);

  for (size_t i = 0; i < side * side; i++) {
    printf("%g,%g%c", output[i * channels], output[i * channels + 1],
           (i + 1) % side == 0 ? '\n' : ' ');
  }
  if (fflush(stdout) != 0 || ferror(stdout)) {
    perror("cannot write the standard output");
    return 1;
  }
  return 0;
}
