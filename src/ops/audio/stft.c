#include "quern/stft.h"

#include "src/ops/audio/analysis-calls.h"
#include "src/ops/common/arguments.h"

struct quern_stft {
  struct quern_analysis analysis;
};

static void transform_block(const struct quern_analysis* analysis,
                            const struct quern_frames* frames, struct quern_features output,
                            float* scratch) {
  quern_transform_forward(&analysis->transform, frames, analysis->spectrum, output.data,
                          output.frame_stride, scratch);
}

enum quern_status quern_create_stft(const struct quern_stft_options* options,
                                    struct quern_stft** op) {
  if (op == NULL) {
    return quern_status_null_pointer;
  }
  struct quern_stft_options read;
  QUERN_RETURN_IF_ERROR(quern_read_stft_options(options, &read));
  struct quern_analysis* analysis = NULL;
  QUERN_RETURN_IF_ERROR(quern_create_analysis(&read, sizeof **op, &analysis));
  analysis->analyze_block = transform_block;
  analysis->block_scratch_count = analysis->transform.plan.scratch_count;
  analysis->frame_values = quern_spectrum_floats(read.fft_size, read.spectrum);
  analysis->frame_major = true;
  *op = (struct quern_stft*)analysis;
  return quern_status_success;
}

void quern_delete_stft(struct quern_stft* op) { quern_delete_analysis((struct quern_analysis*)op); }

QUERN_DEFINE_ANALYSIS_CALLS(stft)
