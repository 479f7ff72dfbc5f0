#include "src/ukernels/matmul/face.h"

void quern_pack_for_face(size_t n, size_t k, const void* b, size_t b_stride, const float* scales,
                         void* packed_b, const struct quern_matmul_config* config) {
  struct quern_requantization requantization = quern_default_requantization();
  requantization.weight_scales = scales;
  struct quern_plain_weights shape = quern_plain_matrix(n, k, b_stride, config->weight_size);
  shape.requantization = &requantization;
  config->pack(&shape, b, packed_b);
}

void quern_multiply_for_face(size_t m, size_t n, size_t k, const void* prepared_a,
                             const void* packed_b, float* c, size_t c_stride,
                             const struct quern_f32_gemm_epilogue* epilogue,
                             const struct quern_matmul_config* config) {
  const struct quern_pixel_axis rows = {m, config->prepared_size(k), c_stride * sizeof *c, 0};
  struct quern_region region;
  quern_start_matrix(&region, rows, n, k);
  quern_set_gemm_epilogue(&region, epilogue);
  region.input = prepared_a;
  region.weights = packed_b;
  region.output = c;
  region.panel_channels = config->channels;
  region.panel_step = config->packed_size(config->channels, k);
  config->ukernel(&region);
}
