#include <math.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ops/image/filter2d.h"

// The most that rounding the weights to integers may move a u8 result.
static const double max_integer_error = 1.0 / 8;

static enum quern_status read_options(const struct quern_filter2d_options* options,
                                      struct quern_filter2d_options* o) {
  *o = quern_default_filter2d_options();
  QUERN_RETURN_IF_ERROR(quern_read_options(
      options, QUERN_SIZE_THROUGH(struct quern_filter2d_options, mask_width), o, sizeof *o));
  if (o->type != quern_type_u8 && o->type != quern_type_u16 && o->type != quern_type_u32 &&
      o->type != quern_type_f32) {
    return quern_status_invalid_type;
  }
  if ((unsigned)o->border > quern_border_reflect101) {
    return quern_status_invalid_enum;
  }
  if (o->channels == 0 || o->channels > 4) {
    return quern_status_invalid_channels;
  }
  if (o->mask_height == 0 || o->mask_width == 0) {
    return quern_status_invalid_kernel_size;
  }
  if (size_max(o->mask_height, o->mask_width) > QUERN_MAX_MASK_SIDE) {
    return quern_status_size_overflow;
  }
  return quern_status_success;
}

static double sum_of_magnitudes(const float* values, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) {
    sum += fabsf(values[i]);
  }
  return sum;
}

// The power of two that makes the mask's weights 16-bit integers, or 0 if none is precise enough.
// A later pass multiplies the error by `gain`.
static double integer_scale(const float* mask, size_t count, double gain) {
  const double total = sum_of_magnitudes(mask, count);
  float largest = 0;
  for (size_t i = 0; i < count; i++) {
    largest = fmaxf(largest, fabsf(mask[i]));
  }
  double scale = 0x1p30;
  while (scale >= 1 &&
         !(largest * scale <= INT16_MAX && (total * scale + (double)count) * UINT8_MAX <= 0x1p30)) {
    scale /= 2;
  }
  double error = 0;
  for (size_t i = 0; i < count; i++) {
    error += fabs(round(mask[i] * scale) - mask[i] * scale);
  }
  return scale >= 1 && error / scale * UINT8_MAX * gain <= max_integer_error ? scale : 0;
}

// Lays the mask out as the kernel reads it: in integers, unless the scale is 0.
static void pack_mask(const float* mask, size_t height, size_t width, double scale, void* packed) {
  memset(packed, 0, height * width * sizeof(float));
  for (size_t b = 0; b < height; b++) {
    for (size_t a = 0; a < width; a++) {
      const float weight = mask[b * width + a];
      if (scale == 0) {
        ((float*)packed)[a * height + b] = weight;
      } else {
        ((int16_t*)packed)[(a / 2 * height + b) * 2 + a % 2] = (int16_t)round(weight * scale);
      }
    }
  }
}

// `vertical` is NULL if `mask` is the whole mask.
static enum quern_status create(const struct quern_filter2d_options* o, const float* mask,
                                const float* vertical, struct quern_filter2d** op) {
  if (mask == NULL || op == NULL) {
    return quern_status_null_pointer;
  }
  const size_t vertical_height = vertical != NULL ? o->mask_height : 0;
  const size_t height = vertical != NULL ? 1 : o->mask_height;
  const size_t count = height * o->mask_width;
  struct quern_filter2d* made =
      quern_allocate(1, sizeof *made + (count + vertical_height) * sizeof(float));
  if (made == NULL) {
    return quern_status_out_of_memory;
  }

  const struct quern_f32_filter_config* kernels = quern_get_f32_filter_config();
  const double gain = vertical != NULL ? sum_of_magnitudes(vertical, vertical_height) : 1;
  const double scale = o->type == quern_type_u8 && height <= kernels->u8_max_height
                           ? integer_scale(mask, count, gain)
                           : 0;
  *made = (struct quern_filter2d){
      .options = *o,
      .kernels = kernels,
      .ukernel = o->type == quern_type_u32 ? kernels->u32_ukernel : kernels->ukernel,
      .mask = {height, o->mask_width, o->channels, made->weights, 1, 0, 0},
      .vertical = {vertical_height, 1, 0, made->weights + count, 1, 0, 0},
  };
  if (scale != 0) {
    made->ukernel = kernels->u8_ukernel;
    made->mask.unit = (float)(1 / scale);
  } else if (o->type != quern_type_f32) {
    made->widen = quern_get_f32_convert_config()->to_f32[o->type];
  }
  pack_mask(mask, height, o->mask_width, scale, made->weights);
  pack_mask(vertical, vertical_height, 1, 0, made->weights + count);
  *op = made;
  return quern_status_success;
}

enum quern_status quern_create_filter2d(const struct quern_filter2d_options* options,
                                        const float* mask, struct quern_filter2d** op) {
  struct quern_filter2d_options o;
  QUERN_RETURN_IF_ERROR(read_options(options, &o));
  return create(&o, mask, NULL, op);
}

enum quern_status quern_create_separable_filter2d(const struct quern_filter2d_options* options,
                                                  const float* vertical, const float* horizontal,
                                                  struct quern_filter2d** op) {
  struct quern_filter2d_options o;
  QUERN_RETURN_IF_ERROR(read_options(options, &o));
  if (o.type == quern_type_u32) {
    return quern_status_invalid_type;
  }
  return vertical == NULL ? quern_status_null_pointer : create(&o, horizontal, vertical, op);
}

void quern_delete_filter2d(struct quern_filter2d* op) { quern_free(op); }
