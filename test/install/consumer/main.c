/* A user's program: it sums each 3×3 window of a 4×4 image that counts from 0. */
#include <quern.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const float weights[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
  const float image[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  float sums[4];
  struct quern_conv2d_options options = quern_default_conv2d_options();
  options.input_channels = options.output_channels = 1;
  options.kernel_height = options.kernel_width = 3;

  struct quern_conv2d* conv = NULL;
  size_t size = 0;
  if (quern_create_conv2d(&options, weights, NULL, &conv) != quern_status_success ||
      quern_get_conv2d_workspace_size(conv, 1, 4, 4, 1, &size) != quern_status_success) {
    return 1;
  }
  void* workspace = malloc(size + 1);
  const enum quern_status status =
      quern_run_conv2d(conv, 1, 4, 4, image, NULL, sums, workspace, size, NULL);
  free(workspace);
  quern_delete_conv2d(conv);
  if (status != quern_status_success) {
    return 1;
  }
  printf("%.0f %.0f %.0f %.0f\n", sums[0], sums[1], sums[2], sums[3]);
  return 0;
}
