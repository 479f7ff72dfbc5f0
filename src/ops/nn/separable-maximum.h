// Max pooling in two passes: down the window's rows into a line on the stack, then along that.
#ifndef QUERN_OPS_NN_SEPARABLE_MAXIMUM_H
#define QUERN_OPS_NN_SEPARABLE_MAXIMUM_H

#include "src/ops/nn/geometry.h"
#include "src/ukernels/channelwise/channelwise.h"

// Whether the line holds the window, and two passes are faster than one.
bool quern_suits_separable_maximum(const struct quern_channelwise_config* config,
                                   const struct quern_window* window);

// The batch is not 0.
void quern_run_separable_maximum(const struct quern_channelwise_config* config,
                                 const struct quern_geometry* geometry, const float* input,
                                 float* output, const struct quern_workers* workers);

#endif
