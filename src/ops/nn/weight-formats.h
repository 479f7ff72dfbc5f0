// What the operators know of each format of quantised weights.
#ifndef QUERN_OPS_NN_WEIGHT_FORMATS_H
#define QUERN_OPS_NN_WEIGHT_FORMATS_H

#include "quern/weight-formats.h"

// Checks the format and the matrix's shape, and gives its bytes.
enum quern_status quern_measure_blocks(enum quern_weight_format format, size_t output_channels,
                                       size_t input_channels, size_t* size);

// For a matrix that was measured.
enum quern_status quern_check_weight_scales(enum quern_weight_format format, size_t output_channels,
                                            size_t size, const void* blocks, const float* scales);

#endif
