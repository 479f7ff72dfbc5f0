#include "src/ukernels/channelwise/f32_depthwise_conv/face.h"

#include "src/ukernels/conv-block.h"

enum {
  // The rows of a box, whose strips find the columns that they share still in L2.
  band_rows = 14,
  // The bytes of output that fill a common L2, and of input beyond which strips lose to rows.
  large_output = 1 << 20,
  large_input = 3 << 20,
};

// The channels must fill a vector. The last variant is scalar.
static const struct quern_f32_dwconv_config* choose(
    const struct quern_f32_dwconv_config* const* kernels, size_t channels) {
  while ((*kernels)->lanes > size_max(channels, 1)) {
    kernels++;
  }
  return *kernels;
}

size_t quern_count_depthwise_weights(size_t channels, size_t kernel_height, size_t kernel_width,
                                     const struct quern_f32_dwconv_config* const* kernels) {
  return size_mul3(size_round_up(channels, choose(kernels, channels)->lanes), kernel_height,
                   kernel_width);
}

void quern_pack_depthwise_weights(size_t channels, size_t kernel_height, size_t kernel_width,
                                  const float* weights, size_t channel_stride, size_t tap_stride,
                                  float* packed,
                                  const struct quern_f32_dwconv_config* const* kernels) {
  const size_t lanes = choose(kernels, channels)->lanes;
  for (size_t c = 0; c < channels; c += lanes) {
    const size_t first = size_min(c, channels - lanes);
    for (size_t tap = 0; tap < kernel_height * kernel_width; tap++) {
      for (size_t lane = 0; lane < lanes; lane++) {
        *packed++ = weights[(first + lane) * channel_stride + tap * tap_stride];
      }
    }
  }
}

void quern_convolve_depthwise(const struct quern_conv_block* block, size_t channels,
                              const float* input, size_t input_row_stride,
                              size_t input_pixel_stride, const float* packed, float* output,
                              size_t output_stride, const struct quern_f32_gemm_epilogue* epilogue,
                              quern_activate_fn activate,
                              const struct quern_f32_dwconv_config* const* kernels) {
  if (block->rows == 0 || block->columns == 0 || channels == 0) {
    return;
  }
  const struct quern_conv_box whole = quern_make_conv_box(
      block, input_row_stride, input_pixel_stride, output, output_stride, epilogue);
  const size_t input_size = whole.y.size * whole.x.size * channels * sizeof(float);
  const size_t band = size_even_part(block->rows, band_rows);
  for (size_t row = 0; row < block->rows; row += band) {
    struct quern_f32_dwconv_box box = {
        .y = whole.y,
        .x = whole.x,
        .channels = channels,
        .group_inputs = 1,
        .group_outputs = 1,
        .input = input,
        .weights = packed,
        .output = whole.output + row * block->output_width * output_stride,
        .epilogue = whole.epilogue,
        .streams = input_size >
                   size_min(size_mul3(large_output, whole.y.stride, whole.x.stride), large_input),
    };
    box.epilogue.activate = activate;
    box.y.count = size_min(band, block->rows - row);
    box.y.start += row * box.y.stride;
    quern_advance_epilogue(&box.epilogue, 0, row * box.y.addend_step);
    choose(kernels, channels)->ukernel(&box);
  }
}
