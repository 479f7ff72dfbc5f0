// What the STFT, the log-mel and the MFCC share: they cut a clip or a stream into blocks of frames,
// and differ only in what they make of a block. Each operator's struct starts with a
// quern_spectrogram.
#ifndef QUERN_OPS_AUDIO_SPECTROGRAM_H
#define QUERN_OPS_AUDIO_SPECTROGRAM_H

#include "src/ops/audio/frame-fft.h"
#include "src/ops/audio/framing.h"
#include "src/ops/common/buffers.h"
#include "src/ukernels/elementwise/f32_widen/widen.h"

// Value v of frame t goes to data[t·frame_stride + v·value_stride]. One of the strides is 1.
struct quern_features {
  float* data;
  size_t frame_stride;
  size_t value_stride;
};

struct quern_spectrogram;
typedef void (*quern_block_fn)(const struct quern_spectrogram* spectrogram,
                               const struct quern_frames* frames, struct quern_features output,
                               float* scratch);

struct quern_spectrogram {
  struct quern_frame_grid grid;
  struct quern_frame_fft fft;
  const struct quern_f32_widen_config* widen;
  float* window;
  enum quern_spectrum spectrum;
  enum quern_pad_mode pad_mode;
  enum quern_type sample_type;
  float i16_scale;
  int64_t clip_length;
  // A shorter clip cannot be padded.
  int64_t min_length;
  // The samples that a mirror at the start takes from a long clip.
  int64_t mirrored_length;

  // The operator sets these.
  quern_block_fn compute_block;
  size_t block_scratch_count;
  size_t frame_values;
  bool frame_major;
  // Every value of a frame of zeros, unless they differ and must be computed.
  float silence;
  bool computes_silence;
};

// A clip of `length` samples. Those from `first` to `end` are at hand, and those after are zero.
struct quern_clip {
  const void* samples;
  enum quern_type type;
  int64_t first;
  int64_t end;
  int64_t length;
};

// A run's clips of `length` samples, and their results.
struct quern_clips {
  size_t count;
  size_t length;
  const void* samples;
  size_t stride;
  float* output;
  size_t output_stride;
};

// Checks the options, and allocates a zeroed operator of `op_size` bytes with its spectrogram set
// up. `lane_saving` is as for quern_init_frame_fft_with().
enum quern_status quern_create_spectrogram(const struct quern_stft_options* options,
                                           double lane_saving, size_t op_size,
                                           struct quern_spectrogram** spectrogram);
void quern_delete_spectrogram(struct quern_spectrogram* spectrogram);

// These check their arguments, as the public calls that they serve.
enum quern_status quern_get_spectrogram_frames(const struct quern_spectrogram* spectrogram,
                                               size_t sample_count, size_t* frame_count);
enum quern_status quern_get_spectrogram_workspace_size(const struct quern_spectrogram* spectrogram,
                                                       size_t sample_count, size_t thread_count,
                                                       size_t* workspace_size);
enum quern_status quern_run_spectrogram(const struct quern_spectrogram* spectrogram,
                                        const struct quern_clips* clips, void* workspace,
                                        size_t workspace_size, const struct quern_threads* threads);

// A run's two halves. The first checks the length and the stride, and lists the input and output.
enum quern_status quern_list_clip_spans(const struct quern_spectrogram* spectrogram,
                                        const struct quern_clips* clips, size_t* frame_count,
                                        struct quern_span spans[2]);
void quern_compute_clips(const struct quern_spectrogram* spectrogram,
                         const struct quern_clips* clips, size_t frame_count,
                         const struct quern_workers* workers);

const void* quern_samples_of_clip(const struct quern_spectrogram* spectrogram,
                                  const struct quern_clips* clips, size_t index);

// The rest serves streams.
size_t quern_spectrogram_scratch_size(const struct quern_spectrogram* spectrogram);

// Fails if that many frames would not fit a buffer.
enum quern_status quern_check_frame_count(const struct quern_spectrogram* spectrogram,
                                          int64_t frames, size_t* frame_count);

struct quern_features quern_dense_features(const struct quern_spectrogram* spectrogram,
                                           size_t frame_count, float* data);

void quern_convert_samples(const struct quern_spectrogram* spectrogram, enum quern_type type,
                           size_t count, const void* samples, float* output);

// Writes frames `first` to `end` of the clip at the start of `output`, and returns what is left of
// it.
struct quern_features quern_compute_frames(const struct quern_spectrogram* spectrogram,
                                           const struct quern_clip* clip, int64_t first,
                                           int64_t end, struct quern_features output,
                                           float* scratch);

#endif
