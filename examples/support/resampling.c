#include "examples/support/resampling.h"

#include <stdlib.h>

#include "examples/support/support.h"

void resample(struct audio* audio, size_t sample_rate, enum quern_resample_quality quality) {
  if (audio->sample_rate == sample_rate) {
    return;
  }
  struct quern_resample_options options = quern_default_resample_options();
  options.input_rate = audio->sample_rate;
  options.output_rate = sample_rate;
  options.quality = quality;
  struct quern_resample* op = NULL;
  const enum quern_status status = quern_create_resample(&options, &op);
  if (status != quern_status_success) {
    fail("cannot resample from %zu Hz to %zu Hz: %s", audio->sample_rate, sample_rate,
         quern_status_string(status));
  }
  size_t count = 0;
  size_t workspace_size = 0;
  check(quern_get_resample_output_length(op, audio->count, &count), "resample");
  check(quern_get_resample_workspace_size(op, 1, audio->count, 1, &workspace_size), "resample");
  float* samples = allocate(count, sizeof(float));
  void* workspace = allocate(workspace_size, 1);
  check(quern_run_resample(op, 1, audio->count, audio->samples, samples, workspace, workspace_size,
                           NULL),
        "resample");
  free(workspace);
  quern_delete_resample(op);
  free(audio->samples);
  *audio = (struct audio){samples, count, sample_rate};
}
