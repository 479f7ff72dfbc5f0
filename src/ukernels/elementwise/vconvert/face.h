// The calls of every quern_vconvert_config, over a variant of f32_convert.
#ifndef QUERN_UKERNELS_VCONVERT_FACE_H
#define QUERN_UKERNELS_VCONVERT_FACE_H

#include "quern/convert-ukernel.h"
#include "src/ukernels/elementwise/f32_convert/convert.h"

void quern_convert_elements(size_t count, enum quern_type input_type, const void* input,
                            const void* plan, enum quern_type output_type, void* output,
                            const struct quern_f32_convert_config* kernels);

size_t quern_size_convert_plan(size_t channels);

void quern_plan_convert(const struct quern_convert_scaling* scaling, void* plan);

#endif
