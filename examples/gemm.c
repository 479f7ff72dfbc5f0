// Multiplies two matrices with nothing but the GEMM microkernel's config.
#include <quern.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  enum { m = 2, k = 3, n = 2 };
  const float a[m * k] = {1, 2, 3, 4, 5, 6};
  const float b[k * n] = {7, 8, 9, 10, 11, 12};
  float c[m * n];

  // B is packed once, in the layout of whichever variant this CPU runs.
  const struct quern_f32_gemm_config* gemm = quern_get_f32_gemm_config();
  float* packed_b = calloc(gemm->packed_count(n, k), sizeof(float));
  if (packed_b == NULL) {
    return 1;
  }
  gemm->pack(n, k, b, /*k_stride=*/n, /*n_stride=*/1, packed_b);
  // Start from the default: a zeroed epilogue would clamp every result to 0.
  struct quern_f32_gemm_epilogue epilogue = quern_default_f32_gemm_epilogue();
  epilogue.min = 0;  // ReLU
  gemm->ukernel(m, n, k, a, /*a_stride=*/k, packed_b, c, /*c_stride=*/n, &epilogue);
  free(packed_b);

  printf("%g %g\n%g %g\nby %s\n", c[0], c[1], c[2], c[3], gemm->name);  // 58 64, 139 154
  if (fflush(stdout) != 0 || ferror(stdout)) {
    perror("cannot write the standard output");
    return 1;
  }
  return 0;
}
