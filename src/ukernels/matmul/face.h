// The calls of a config's `face`, the same for every product that quantises its f32 input.
#ifndef QUERN_UKERNELS_MATMUL_FACE_H
#define QUERN_UKERNELS_MATMUL_FACE_H

#include "src/ukernels/matmul/matmul.h"

void quern_pack_for_face(size_t n, size_t k, const void* b, size_t b_stride, const float* scales,
                         void* packed_b, const struct quern_matmul_config* config);

void quern_multiply_for_face(size_t m, size_t n, size_t k, const void* prepared_a,
                             const void* packed_b, float* c, size_t c_stride,
                             const struct quern_f32_gemm_epilogue* epilogue,
                             const struct quern_matmul_config* config);

#endif
