// Blurs an image on two threads.
#include <quern.h>
#include <quern/pthreadpool.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/support/support.h"

enum { height = 480, width = 640 };

int main(void) {
  static uint8_t input[height * width];
  static uint8_t output[height * width];
  input[100 * width + 100] = 160;

  struct quern_filter2d_options options = quern_default_filter2d_options();
  options.border = quern_border_replicate;
  const float taps[3] = {0.25f, 0.5f, 0.25f};
  struct quern_filter2d* blur = NULL;
  check(quern_create_separable_filter2d(&options, taps, taps, &blur), "create");

  pthreadpool_t pool = pthreadpool_create(2);
  const struct quern_threads threads = quern_pthreadpool_threads(pool);
  size_t size = 0;
  check(quern_get_filter2d_workspace_size(blur, height, width, threads.count, &size), "size");
  void* workspace = malloc(size);

  check(quern_run_filter2d(blur, height, width, input, width, output, width, workspace, size,
                           &threads),
        "run");

  free(workspace);
  pthreadpool_destroy(pool);
  quern_delete_filter2d(blur);

  const uint8_t* row = &output[100 * width + 99];
  printf("%d %d %d\n", row[0], row[1], row[2]);  // 20 40 20
  close_output(stdout, "the standard output");
  return 0;
}
