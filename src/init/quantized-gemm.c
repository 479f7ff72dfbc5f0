// The public getters of the products over quantised weights.
#include "src/ukernels/matmul/matmul.h"

static const struct quern_quantized_gemm_config* face_of(const struct quern_matmul_config* config) {
  return config != NULL ? config->face : NULL;
}

const struct quern_quantized_gemm_config* quern_get_qi8_gemm_config(void) {
  return quern_get_qi8_matmul_config()->face;
}

const struct quern_quantized_gemm_config* quern_list_qi8_gemm_config(size_t index) {
  return face_of(quern_list_qi8_matmul_config(index));
}

const struct quern_quantized_gemm_config* quern_get_q8_0_gemm_config(void) {
  return quern_get_q8_0_matmul_config()->face;
}

const struct quern_quantized_gemm_config* quern_list_q8_0_gemm_config(size_t index) {
  return face_of(quern_list_q8_0_matmul_config(index));
}

const struct quern_quantized_gemm_config* quern_get_q4_0_gemm_config(void) {
  return quern_get_q4_0_matmul_config()->face;
}

const struct quern_quantized_gemm_config* quern_list_q4_0_gemm_config(size_t index) {
  return face_of(quern_list_q4_0_matmul_config(index));
}

const struct quern_quantized_gemm_config* quern_get_q4_k_gemm_config(void) {
  return quern_get_q4_k_matmul_config()->face;
}

const struct quern_quantized_gemm_config* quern_list_q4_k_gemm_config(size_t index) {
  return face_of(quern_list_q4_k_matmul_config(index));
}

const struct quern_quantized_gemm_config* quern_get_q6_k_gemm_config(void) {
  return quern_get_q6_k_matmul_config()->face;
}

const struct quern_quantized_gemm_config* quern_list_q6_k_gemm_config(size_t index) {
  return face_of(quern_list_q6_k_matmul_config(index));
}
