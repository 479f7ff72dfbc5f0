#include <math.h>

#include "src/base/memory.h"
#include "src/base/sizes.h"
#include "src/ops/common/arguments.h"
#include "src/ops/image/filter2d.h"

// A sum of up to this many terms is never split, since the parts would cost too much.
enum { min_plain_terms = 64 };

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
  return scale >= 1 && error / scale * UINT8_MAX * gain <= QUERN_FILTER_U8_ERROR ? scale : 0;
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

// The most terms that a pass may sum plainly. Each costs up to half a unit in the last place of the
// largest sum, which is `magnitude` times the largest pixel. That error grows by `gain` afterwards.
static size_t plain_terms(enum quern_type type, double magnitude, double gain) {
  if (type == quern_type_f32) {
    return QUERN_FILTER_F32_TERMS;
  }
  const bool is_u8 = type == quern_type_u8;
  const double budget = QUERN_FILTER_INTEGER_ERROR - (is_u8 ? QUERN_FILTER_U8_ERROR : 0);
  const double half_unit = exp2(logb(magnitude * (is_u8 ? UINT8_MAX : UINT16_MAX)) - 24);
  return (size_t)fmin(fmax(budget / (half_unit * gain), min_plain_terms), INT32_MAX);
}

// The half-units of all the parts add up to as much as twice the whole sum's, so for an integer
// image they are half as long.
static quern_filter_ukernel_fn choose_f32_kernel(const struct quern_filter2d* op, double magnitude,
                                                 double gain, struct quern_filter_mask* mask) {
  const size_t terms = plain_terms(op->options.type, magnitude, gain);
  mask->part_size = op->options.type == quern_type_f32 ? terms : terms / 2;
  return mask->height * mask->width > terms ? op->kernels->long_ukernel : op->kernels->ukernel;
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
  // A separable filter also has room for its folded masks.
  const size_t words = (count + vertical_height) * (vertical != NULL ? 2 : 1);
  struct quern_filter2d* made = quern_allocate(1, sizeof *made + words * sizeof(float));
  if (made == NULL) {
    return quern_status_out_of_memory;
  }

  const struct quern_f32_filter_config* kernels = quern_get_f32_filter_config();
  const double gain = vertical != NULL ? sum_of_magnitudes(vertical, vertical_height) : 1;
  const double scale = o->type == quern_type_u8 && height <= kernels->u8_max_height
                           ? integer_scale(mask, count, gain)
                           : 0;
  const double magnitude = sum_of_magnitudes(mask, count);
  // Two passes share the error between them.
  const double passes = vertical != NULL ? 2 : 1;
  *made = (struct quern_filter2d){
      .options = *o,
      .kernels = kernels,
      .mask = {.height = height,
               .width = o->mask_width,
               .step = o->channels,
               .weights = made->weights},
      .vertical = {.height = vertical_height, .width = 1, .weights = made->weights + count},
  };
  made->ukernel = o->type == quern_type_u32
                      ? kernels->u32_ukernel
                      : choose_f32_kernel(made, magnitude, passes * gain, &made->mask);
  made->vertical_ukernel = choose_f32_kernel(made, magnitude * gain, passes, &made->vertical);
  if (scale != 0) {
    made->ukernel = kernels->u8_ukernel;
    made->mask.unit = (float)(1 / scale);
  } else if (o->type != quern_type_f32) {
    made->widen = quern_get_f32_convert_config()->to_f32[o->type];
  }
  pack_mask(mask, height, o->mask_width, scale, made->weights);
  pack_mask(vertical, vertical_height, 1, 0, made->weights + count);
  if (vertical == NULL) {
    const enum quern_status status = quern_plan_filter_tiles(mask, magnitude, made);
    if (status != quern_status_success) {
      quern_free(made);
      return status;
    }
  } else if (o->type == quern_type_u8 && kernels->fold_down != NULL) {
    quern_fold_filter_masks(vertical, mask, (uint32_t*)(made->weights + words / 2), made);
  }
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

void quern_delete_filter2d(struct quern_filter2d* op) {
  if (op != NULL) {
    quern_free(op->tiles.memory);
    quern_free(op);
  }
}
