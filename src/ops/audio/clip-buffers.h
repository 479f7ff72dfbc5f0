// The checks on the buffers of an operator that turns one input into one output.
#ifndef QUERN_OPS_AUDIO_CLIP_BUFFERS_H
#define QUERN_OPS_AUDIO_CLIP_BUFFERS_H

#include "src/ops/common/arguments.h"

// Sizes are in bytes. An empty buffer may be NULL.
static inline enum quern_status quern_check_clip_buffers(const void* input, size_t input_size,
                                                         const void* output, size_t output_size,
                                                         const void* workspace,
                                                         size_t workspace_size) {
  if ((input == NULL && input_size != 0) || (output == NULL && output_size != 0)) {
    return quern_status_null_pointer;
  }
  if (quern_overlaps(output, output_size, input, input_size) ||
      quern_overlaps(workspace, workspace_size, input, input_size) ||
      quern_overlaps(workspace, workspace_size, output, output_size)) {
    return quern_status_buffers_overlap;
  }
  return quern_status_success;
}

// For a push that will give `count` items of `item_size` bytes.
static inline enum quern_status quern_check_push(const void* input, size_t input_size, size_t count,
                                                 size_t item_size, size_t output_capacity,
                                                 const void* output, const size_t* output_count) {
  if (output_count == NULL) {
    return quern_status_null_pointer;
  }
  if (output_capacity < count) {
    return quern_status_output_too_small;
  }
  return quern_check_clip_buffers(input, input_size, output, count * item_size, NULL, 0);
}

#endif
