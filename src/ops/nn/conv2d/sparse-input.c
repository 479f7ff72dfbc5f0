#include "src/ops/nn/conv2d/sparse-input.h"

#include "src/base/sizes.h"

enum { sample_depth = 128, sample_count = 3, least_vectors = 4 };

// Zero times any other weight is NaN, which must not be lost.
static bool are_finite(const struct quern_weights* weights) {
  const float* values = weights->packed;
  bool finite = true;
  for (size_t i = 0; i < weights->size / sizeof(float); i++) {
    finite &= isfinite(values[i]) != 0;
  }
  return finite;
}

const struct quern_f32_sparse_matmul_config* quern_find_sparse_kernels(
    const struct quern_weights* weights) {
  const struct quern_f32_sparse_matmul_config* kernels = quern_get_f32_sparse_matmul_config();
  const bool suits = kernels->lanes == weights->config->lanes &&
                     kernels->channels >= weights->panel_channels && weights->groups == 1 &&
                     weights->depth >= sample_depth && weights->depth <= QUERN_SPARSE_MAX_DEPTH &&
                     weights->channels >= least_vectors * kernels->lanes;
  return suits && are_finite(weights) ? kernels : NULL;
}

bool quern_is_sparse_enough(const struct quern_f32_sparse_matmul_config* kernels,
                            const struct quern_matmul* matmul) {
  if (matmul->rows < sample_count * kernels->pixels) {
    return false;
  }
  size_t live = 0;
  for (size_t i = 0; i < sample_count; i++) {
    const size_t row = (matmul->rows - kernels->pixels) / (sample_count + 1) * (i + 1);
    const size_t first = (matmul->packed->depth - sample_depth) / (sample_count - 1) * i;
    const char* input = (const char*)matmul->input + row * matmul->input_step;
    uint16_t list[sample_depth];
    live += kernels->list_live(kernels->pixels, sample_depth, input + first * sizeof(float),
                               matmul->input_step, list);
    // Inputs with no zeros are common, and should lose the least.
    if (live == (i + 1) * sample_depth) {
      return false;
    }
  }
  // As shares of the dense product's time: the listed inputs' products, and making the lists.
  const double products = 1.15 * (double)live / (sample_count * sample_depth);
  const double listing = 0.7 * (double)kernels->lanes / (double)matmul->packed->channels;
  return products + listing < 0.95;
}
