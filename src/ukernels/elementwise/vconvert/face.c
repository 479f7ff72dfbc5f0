#include "src/ukernels/elementwise/vconvert/face.h"

#include "src/ukernels/plans.h"

// With no f32 on either side, elements pass through this many floats of stack.
enum { staged_count = 1024 };

struct plan {
  struct quern_scaling scaling;
  _Alignas(QUERN_CACHE_LINE) float patterns[];
};

size_t quern_size_convert_plan(size_t channels) {
  const size_t patterns = size_mul(quern_count_scaling_floats(channels), sizeof(float));
  return quern_opaque_size(size_add(sizeof(struct plan), patterns));
}

void quern_plan_convert(const struct quern_convert_scaling* scaling, void* plan) {
  struct plan* made = quern_opaque_start(plan);
  made->scaling =
      quern_make_scaling(scaling->channels, scaling->scales, scaling->offsets,
                         scaling->rounding == quern_rounding_nearest_even, made->patterns);
}

static void convert_in_two_passes(size_t count, enum quern_type input_type, const char* input,
                                  const struct quern_scaling* scaling, enum quern_type output_type,
                                  char* output, const struct quern_f32_convert_config* kernels) {
  // A part is whole periods, or else it lies within one.
  const size_t period = size_max(scaling->period, 1);
  const size_t cycle = size_max(staged_count / period, 1) * period;
  _Alignas(QUERN_CACHE_LINE) float staged[staged_count];
  for (size_t done = 0, part; done < count; done += part) {
    const size_t phase = done % cycle;
    part = size_min(size_min(count - done, cycle - phase), staged_count);
    struct quern_scaling shifted = *scaling;
    shifted.scale += phase;
    shifted.offset += phase;
    kernels->to_f32[input_type](part, input + done * size_of_type(input_type), staged,
                                quern_no_scaling());
    kernels->from_f32[output_type](part, staged, output + done * size_of_type(output_type),
                                   &shifted);
  }
}

void quern_convert_elements(size_t count, enum quern_type input_type, const void* input,
                            const void* plan, enum quern_type output_type, void* output,
                            const struct quern_f32_convert_config* kernels) {
  const struct quern_scaling* scaling =
      plan != NULL ? &((const struct plan*)quern_opaque_start(plan))->scaling : quern_no_scaling();
  if (input_type == quern_type_f32) {
    kernels->from_f32[output_type](count, input, output, scaling);
  } else if (output_type == quern_type_f32) {
    kernels->to_f32[input_type](count, input, output, scaling);
  } else {
    convert_in_two_passes(count, input_type, input, scaling, output_type, output, kernels);
  }
}
