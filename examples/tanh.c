#include <quern.h>
#include <stdio.h>

int main(void) {
  if (quern_initialize() != quern_status_success) {
    return 1;
  }
  const struct quern_f32_vtanh_config* config = quern_get_f32_vtanh_config();
  float x[3] = {-1.0f, 0.5f, 100.0f};
  config->ukernel(3, x, x);
  printf("%.4f %.4f %.4f by %s\n", x[0], x[1], x[2], config->name);  // -0.7616 0.4621 1.0000
  if (fflush(stdout) != 0 || ferror(stdout)) {
    perror("cannot write the standard output");
    return 1;
  }
  return 0;
}
