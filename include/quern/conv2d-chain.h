/* Convolutions that each feed the next, run as one, such as the three of an inverted residual.
 *
 * A large image goes through all the layers a band of rows at a time, so that the tensors between
 * them stay in the cache. The result has the same bits as running each layer by itself, and so the
 * same bounds and treatment of NaN. A chain with a layer that runs by Winograd's algorithm, that
 * has more padding than its window reaches across, or that is neither 1×1 nor depthwise and has 128
 * inputs or more, may be run a whole layer at a time. */
#ifndef QUERN_CONV2D_CHAIN_H
#define QUERN_CONV2D_CHAIN_H

#include "quern/conv2d.h"

#define QUERN_MAX_CHAIN_LAYERS 16

QUERN_BEGIN_DECLARATIONS

/* There are 1 to QUERN_MAX_CHAIN_LAYERS layers, or the status is quern_status_invalid_parameter.
 * Each has as many inputs as the one before has outputs, or it is quern_status_invalid_channels.
 * The workspace may have to hold all the tensors between the layers. */
QUERN_API enum quern_status quern_get_conv2d_chain_workspace_size(
    const struct quern_conv2d* const* layers, size_t layer_count, size_t batch, size_t height,
    size_t width, size_t thread_count, size_t* workspace_size);

/* As quern_run_conv2d(), where the input is the first layer's, and the residual and the output are
 * the last one's. Only the pixel strides of those three count. The residual may be the input. */
QUERN_API enum quern_status quern_run_conv2d_chain(const struct quern_conv2d* const* layers,
                                                   size_t layer_count, size_t batch, size_t height,
                                                   size_t width, const float* input,
                                                   const float* residual, float* output,
                                                   void* workspace, size_t workspace_size,
                                                   const struct quern_threads* threads);

QUERN_END_DECLARATIONS

#endif
