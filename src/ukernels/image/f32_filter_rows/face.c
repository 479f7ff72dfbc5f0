#include "src/ukernels/image/f32_filter_rows/face.h"

#include <math.h>

#include "src/base/sizes.h"

size_t quern_count_filter_mask(size_t mask_height, size_t mask_width) {
  return size_mul(mask_height, mask_width);
}

void quern_pack_filter_mask(size_t mask_height, size_t mask_width, const float* mask,
                            float* packed_mask) {
  for (size_t a = 0; a < mask_width; a++) {
    for (size_t b = 0; b < mask_height; b++) {
      *packed_mask++ = mask[b * mask_width + a];
    }
  }
}

static void store(float sum, enum quern_type type, void* output, size_t index) {
  if (type == quern_type_f32) {
    ((float*)output)[index] = sum;
    return;
  }
  const float most = type == quern_type_u8 ? UINT8_MAX : UINT16_MAX;
  const float whole = rintf(sum > most ? most : sum > 0 ? sum : 0);
  if (type == quern_type_u8) {
    ((uint8_t*)output)[index] = (uint8_t)whole;
  } else {
    ((uint16_t*)output)[index] = (uint16_t)whole;
  }
}

// For rows shorter than every variant's tile. In f64, a long sum needs no parts.
static void filter_singly(size_t rows, size_t count, const float* const* input_rows,
                          const struct quern_filter_mask* mask, enum quern_type output_type,
                          void* output, size_t output_stride) {
  for (size_t y = 0; y < rows; y++) {
    for (size_t i = 0; i < count; i++) {
      const float* weight = mask->weights;
      double sum = 0;
      for (size_t a = 0; a < mask->width; a++) {
        for (size_t b = 0; b < mask->height; b++) {
          sum += (double)input_rows[y + b][i + a * mask->step] * *weight++;
        }
      }
      store((float)sum, output_type, output, y * output_stride + i);
    }
  }
}

void quern_filter_rows(size_t rows, size_t count, size_t channels, size_t mask_height,
                       size_t mask_width, const float* const* input_rows, const float* packed_mask,
                       enum quern_type output_type, void* output, size_t output_stride,
                       const struct quern_f32_filter_config* const* kernels) {
  const struct quern_filter_mask mask = {
      .height = mask_height,
      .width = mask_width,
      .step = channels,
      .weights = packed_mask,
      .part_size = QUERN_FILTER_F32_TERMS,
  };
  while (*kernels != NULL && (*kernels)->tile > count) {
    kernels++;
  }
  if (*kernels == NULL) {
    filter_singly(rows, count, input_rows, &mask, output_type, output, output_stride);
    return;
  }
  const bool is_long = mask_height * mask_width > QUERN_FILTER_F32_TERMS;
  (is_long ? (*kernels)->long_ukernel : (*kernels)->ukernel)(
      rows, count, (const void* const*)input_rows, 0, &mask, output_type, output, output_stride);
}
