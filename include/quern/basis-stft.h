/* The STFT against a given basis, for models such as Silero VAD that ship it as weights.
 *
 * The input is [batch][channels][length]. The basis is [2·bins][channels][window_length], with the
 * real rows first and the imaginary rows after. The output is [batch][2·bins][frames], where
 * frames = (length − window_length)/stride + 1. There is no padding, window or bias:
 *
 *   output[n][r][t] = sum over c, k of input[n][c][t·stride + k] · basis[r][c][k]
 *
 * Sums are in f32, within about channels·window_length·2^−24 of the sum of the terms' magnitudes.
 * An f16 result is that sum rounded once, to nearest-even, and overflows to infinity. A frame's
 * bits do not depend on its place in the signal or the batch, and a NaN or an infinite sample
 * spoils only the frames that hold it. */
#ifndef QUERN_BASIS_STFT_H
#define QUERN_BASIS_STFT_H

#include <string.h>

#include "quern/threads.h"

QUERN_BEGIN_DECLARATIONS

struct quern_basis_stft_options {
  size_t struct_size;
  /* Of the basis, the input and the output: quern_type_f16 (the default) or quern_type_f32. */
  enum quern_type type;
  /* These four are at least 1. Only `channels` has a default, which is 1. */
  size_t bins;
  size_t channels;
  size_t window_length;
  size_t stride;
};

static inline struct quern_basis_stft_options quern_default_basis_stft_options(void) {
  struct quern_basis_stft_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.type = quern_type_f16;
  options.channels = 1;
  return options;
}

struct quern_basis_stft;

/* Packs the basis as f32, in which form it must fit QUERN_MAX_BUFFER_SIZE. */
QUERN_API enum quern_status quern_create_basis_stft(const struct quern_basis_stft_options* options,
                                                    const void* basis,
                                                    struct quern_basis_stft** op);

/* Here and below, a length under window_length gives quern_status_input_too_small. */
QUERN_API enum quern_status quern_get_basis_stft_output_frames(const struct quern_basis_stft* op,
                                                               size_t length, size_t* frame_count);

/* It stays under 512 KiB a thread, whatever the sizes. */
QUERN_API enum quern_status quern_get_basis_stft_workspace_size(const struct quern_basis_stft* op,
                                                                size_t batch, size_t length,
                                                                size_t thread_count,
                                                                size_t* workspace_size);

/* The input, the output and the workspace must not overlap. A batch of 0 does nothing. */
QUERN_API enum quern_status quern_run_basis_stft(const struct quern_basis_stft* op, size_t batch,
                                                 size_t length, const void* input, void* output,
                                                 void* workspace, size_t workspace_size,
                                                 const struct quern_threads* threads);

QUERN_API void quern_delete_basis_stft(struct quern_basis_stft* op);

QUERN_END_DECLARATIONS

#endif
