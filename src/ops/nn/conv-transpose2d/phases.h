// One axis of a transposed convolution. Outputs that are a stride apart make a phase: all meet the
// same few taps, on consecutive inputs. So a phase is a plain convolution with a stride of 1.
#ifndef QUERN_OPS_NN_CONV_TRANSPOSE2D_PHASES_H
#define QUERN_OPS_NN_CONV_TRANSPOSE2D_PHASES_H

#include "src/ops/nn/geometry.h"

struct quern_phases {
  struct quern_window_axis axis;
  size_t output_padding;
  // From one of a phase's taps to the next: in the kernel, and in the input.
  size_t tap_step, input_step;
  // Of input_step, modulo tap_step.
  size_t inverse;
};

// Outputs of one phase that see one set of taps.
struct quern_phase_run {
  size_t output, count;
  // The first of the packed taps, and the input that it meets for the first output.
  size_t tap, tap_count, input;
};

// For an axis that has been checked.
enum quern_status quern_make_phases(struct quern_window_axis axis, size_t output_padding,
                                    struct quern_phases* phases);

enum quern_status quern_count_phased_outputs(const struct quern_phases* phases, size_t inputs,
                                             size_t* outputs);

// Where a tap of the kernel is packed: phase by phase, and each in the order of its inputs.
size_t quern_place_of_tap(const struct quern_phases* phases, size_t tap);

// The longest run that starts with the first of `outputs`, and stays within them.
struct quern_phase_run quern_next_phase_run(const struct quern_phases* phases, size_t inputs,
                                            struct quern_range outputs);

#endif
