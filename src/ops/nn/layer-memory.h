// A layer is one allocation: its struct, its packed weights, and copies of its epilogue's arrays.
#ifndef QUERN_OPS_NN_LAYER_MEMORY_H
#define QUERN_OPS_NN_LAYER_MEMORY_H

#include <string.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ukernels/epilogue.h"

struct quern_layer_memory {
  // The one to free.
  void* layer;
  void* weights;
};

// Sizes are in bytes, and may have saturated. It leaves the epilogue pointing to the copies of its
// bias and its slopes, which have a float for each of `channels`.
static inline enum quern_status quern_allocate_layer(size_t layer_size, size_t weights_size,
                                                     struct quern_epilogue* epilogue,
                                                     size_t channels,
                                                     struct quern_layer_memory* memory) {
  const size_t array_size = size_mul(channels, sizeof(float));
  const size_t weights_at = size_round_up(layer_size, QUERN_CACHE_LINE);
  const size_t bias_at = size_add(weights_at, size_round_up(weights_size, QUERN_CACHE_LINE));
  const size_t slopes_at = size_add(bias_at, epilogue->bias != NULL ? array_size : 0);
  const size_t size = size_add(slopes_at, epilogue->slopes != NULL ? array_size : 0);
  if (!size_fits(size, 1)) {
    return quern_status_size_overflow;
  }
  char* layer = quern_allocate(size, 1);
  if (layer == NULL) {
    return quern_status_out_of_memory;
  }
  if (epilogue->bias != NULL) {
    epilogue->bias = memcpy(layer + bias_at, epilogue->bias, array_size);
  }
  if (epilogue->slopes != NULL) {
    epilogue->slopes = memcpy(layer + slopes_at, epilogue->slopes, array_size);
  }
  *memory = (struct quern_layer_memory){layer, layer + weights_at};
  return quern_status_success;
}

#endif
