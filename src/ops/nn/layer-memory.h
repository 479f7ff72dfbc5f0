// A layer is one allocation: its struct, its packed weights and a copy of its bias.
#ifndef QUERN_OPS_NN_LAYER_MEMORY_H
#define QUERN_OPS_NN_LAYER_MEMORY_H

#include <string.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"

struct quern_layer_memory {
  // The one to free.
  void* layer;
  void* weights;
  // NULL if there is none.
  const void* bias;
};

// Sizes are in bytes, and may have saturated.
static inline enum quern_status quern_allocate_layer(size_t layer_size, size_t weights_size,
                                                     const void* bias, size_t bias_size,
                                                     struct quern_layer_memory* memory) {
  const size_t weights_at = size_round_up(layer_size, QUERN_CACHE_LINE);
  const size_t bias_at = size_add(weights_at, size_round_up(weights_size, QUERN_CACHE_LINE));
  const size_t size = size_add(bias_at, bias_size);
  if (!size_fits(size, 1)) {
    return quern_status_size_overflow;
  }
  char* layer = quern_allocate(size, 1);
  if (layer == NULL) {
    return quern_status_out_of_memory;
  }
  *memory = (struct quern_layer_memory){
      layer, layer + weights_at, bias != NULL ? memcpy(layer + bias_at, bias, bias_size) : NULL};
  return quern_status_success;
}

#endif
