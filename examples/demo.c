// Runs a clip and a photo through Quern, draws the results, and times each step beside scalar code.
//
//   demo AUDIO IMAGE OUTPUT_FOLDER

#include <math.h>
#include <quern.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/support/audio.h"
#include "examples/support/image.h"
#include "examples/support/spectrogram.h"
#include "examples/support/support.h"
#include "examples/support/timing.h"

enum { sample_rate = 16000, longest_clip_seconds = 30 };

struct inputs {
  const char* clip_path;
  struct audio clip;
  struct image photo;
};

// The result lasts until the next call.
static const char* picture_path(const struct pass* pass, const char* name) {
  static char path[4096];
  if (snprintf(path, sizeof path, "%s/%s.png", pass->folder, name) >= (int)sizeof path) {
    fail("%s: the path is too long", pass->folder);
  }
  printf("Drawing %s\n", path);
  return path;
}

// A new array of input·scale + offset, in another type.
static void* converted(struct pass* pass, const char* name, size_t count, const void* input,
                       enum quern_type input_type, float scale, float offset,
                       enum quern_type type) {
  struct quern_convert_options options = quern_default_convert_options();
  options.scales = &scale;
  options.offsets = &offset;
  struct quern_convert* op = NULL;
  size_t size = 0;
  check(quern_create_convert(&options, &op), name);
  check(quern_get_convert_workspace_size(op, 1, count, 1, &size), name);
  void* workspace = allocate(size, 1);
  void* output = allocate(count, sizeof(float));
  const struct quern_view from = quern_planar_view(input_type, input, 1, count);
  const struct quern_view to = quern_planar_view(type, output, 1, count);
  TIME_STEP(pass, name, "f32_convert",
            check(quern_run_convert(op, 1, count, &from, &to, workspace, size, NULL), name));
  free(workspace);
  quern_delete_convert(op);
  return output;
}

static struct audio resampled(struct pass* pass, struct audio clip) {
  const char* name = "resample to 16 kHz";
  struct quern_resample_options options = quern_default_resample_options();
  options.input_rate = clip.sample_rate;
  options.output_rate = sample_rate;
  struct quern_resample* op = NULL;
  struct audio result = {.sample_rate = sample_rate};
  size_t size = 0;
  check(quern_create_resample(&options, &op), name);
  check(quern_get_resample_output_length(op, clip.count, &result.count), name);
  check(quern_get_resample_workspace_size(op, 1, clip.count, 1, &size), name);
  void* workspace = allocate(size, 1);
  result.samples = allocate(result.count, sizeof(float));
  TIME_STEP(pass, name, "f32_polyphase",
            check(quern_run_resample(op, 1, clip.count, clip.samples, result.samples, workspace,
                                     size, NULL),
                  name));
  free(workspace);
  quern_delete_resample(op);
  return result;
}

enum { window_length = 512, hop = 128, bins = window_length / 2 + 1 };

// Cosines and then sines under a Hann window, in f16, as Silero VAD ships them.
static uint16_t* fourier_basis(void) {
  float(*basis)[bins][window_length] = allocate(2, sizeof *basis);
  for (size_t bin = 0; bin < bins; bin++) {
    for (size_t k = 0; k < window_length; k++) {
      const double angle = 2 * acos(-1) * (double)k / window_length;
      const double hann = 0.5 - 0.5 * cos(angle);
      basis[0][bin][k] = (float)(hann * cos(angle * (double)bin));
      basis[1][bin][k] = (float)(-hann * sin(angle * (double)bin));
    }
  }
  struct pass unreported = {0};
  uint16_t* halves = converted(&unreported, "basis", 2 * bins * window_length, basis,
                               quern_type_f32, 1, 0, quern_type_f16);
  free(basis);
  return halves;
}

// The clip's STFT as [2·bins][frames].
static float* transform(struct pass* pass, struct audio clip, size_t* frames) {
  const char* name = "basis STFT in f16";
  struct quern_basis_stft_options options = quern_default_basis_stft_options();
  options.bins = bins;
  options.window_length = window_length;
  options.stride = hop;
  uint16_t* basis = fourier_basis();
  struct quern_basis_stft* op = NULL;
  size_t size = 0;
  check(quern_create_basis_stft(&options, basis, &op), name);
  check(quern_get_basis_stft_output_frames(op, clip.count, frames), "the clip is under 32 ms");
  check(quern_get_basis_stft_workspace_size(op, 1, clip.count, 1, &size), name);
  void* workspace = allocate(size, 1);
  const size_t count = *frames * 2 * bins;
  uint16_t* halves = allocate(count, sizeof(uint16_t));

  uint16_t* samples = converted(pass, "samples to f16", clip.count, clip.samples, quern_type_f32, 1,
                                0, quern_type_f16);
  TIME_STEP(
      pass, name, "f32_gemm",
      check(quern_run_basis_stft(op, 1, clip.count, samples, halves, workspace, size, NULL), name));
  float* spectra =
      converted(pass, "spectra to f32", count, halves, quern_type_f16, 1, 0, quern_type_f32);

  free(samples);
  free(halves);
  free(workspace);
  free(basis);
  quern_delete_basis_stft(op);
  return spectra;
}

static void draw_spectrogram(struct pass* pass, struct audio clip, const char* clip_path) {
  size_t frames = 0;
  float* spectra = transform(pass, clip, &frames);
  const size_t count = frames * bins;
  float* values = allocate(count, sizeof(float));
  for (size_t i = 0; i < count; i++) {
    values[i % frames * bins + i / frames] = hypotf(spectra[i], spectra[count + i]);
  }

  // The log takes integers, so magnitudes get 16 bits of fraction. It gives 64·ln(x).
  uint32_t* magnitudes =
      converted(pass, "magnitudes to u32", count, values, quern_type_f32, 65536, 0, quern_type_u32);
  uint16_t* logs = allocate(count, sizeof(uint16_t));
  const struct quern_u32_vlog_config* vlog = quern_get_u32_vlog_config();
  TIME_STEP(pass, "fixed-point log", "u32_vlog", vlog->ukernel(count, magnitudes, logs, 0, 64));

  if (pass->folder != NULL) {
    for (size_t i = 0; i < count; i++) {
      values[i] = logs[i];
    }
    const struct spectrogram picture = {
        .title = "Spectrogram",
        .source = clip_path,
        .levels = values,
        .frames = frames,
        .bins = bins,
        .decibels_per_level = 20 / (64 * logf(10)),
        .silence = 0,
        .seconds_per_frame = (double)hop / sample_rate,
        .hertz_per_bin = (double)sample_rate / window_length,
        .zoom = 1,
    };
    write_spectrogram(picture_path(pass, "spectrogram"), &picture);
  }
  free(logs);
  free(magnitudes);
  free(values);
  free(spectra);
}

static void draw_log_mel(struct pass* pass, struct audio clip, const char* clip_path) {
  const char* name = "Whisper's log-mel";
  struct quern_log_mel_options options = quern_whisper_log_mel_options(80);
  // The model itself takes 30 s with silence after the clip, as [mel][frame].
  options.clip_length = 0;
  options.layout = quern_mel_layout_frame_by_mel;
  struct quern_log_mel* op = NULL;
  size_t frames = 0;
  size_t size = 0;
  check(quern_create_log_mel(&options, &op), name);
  check(quern_get_log_mel_output_frames(op, clip.count, &frames), name);
  check(quern_get_log_mel_workspace_size(op, clip.count, 1, &size), name);
  void* workspace = allocate(size, 1);
  const size_t count = frames * options.mel_count;
  float* features = allocate(count, sizeof(float));
  TIME_STEP(pass, name, "f32_rfft", {
    check(quern_run_log_mel(op, clip.count, clip.samples, features, workspace, size, NULL), name);
    check(quern_clamp_whisper_log_mel(count, features, features), name);
  });

  if (pass->folder != NULL) {
    const struct spectrogram picture = {
        .title = name,
        .source = clip_path,
        .levels = features,
        .frames = frames,
        .bins = options.mel_count,
        .decibels_per_level = 40,
        .silence = -1.5f,
        .seconds_per_frame = (double)options.hop / sample_rate,
        .zoom = 2,
    };
    write_spectrogram(picture_path(pass, "log-mel"), &picture);
  }
  free(features);
  free(workspace);
  quern_delete_log_mel(op);
}

static void blur(struct pass* pass, struct image photo, const float* input, float* output) {
  const char* name = "5x5 Gaussian filter";
  const float taps[5] = {1 / 16.0f, 4 / 16.0f, 6 / 16.0f, 4 / 16.0f, 1 / 16.0f};
  float mask[5 * 5];
  for (size_t i = 0; i < 25; i++) {
    mask[i] = taps[i / 5] * taps[i % 5];
  }
  struct quern_filter2d_options options = quern_default_filter2d_options();
  options.type = quern_type_f32;
  options.border = quern_border_reflect101;
  options.channels = 3;
  options.mask_height = options.mask_width = 5;
  struct quern_filter2d* op = NULL;
  size_t size = 0;
  check(quern_create_filter2d(&options, mask, &op), name);
  check(quern_get_filter2d_workspace_size(op, photo.height, photo.width, 1, &size), name);
  void* workspace = allocate(size, 1);
  const size_t row = photo.width * 3;
  TIME_STEP(pass, name, "f32_filter",
            check(quern_run_filter2d(op, photo.height, photo.width, input, row, output, row,
                                     workspace, size, NULL),
                  name));
  free(workspace);
  quern_delete_filter2d(op);
}

// Each output channel is its own colour, plus the diagonal slope of all three.
static void emboss(struct pass* pass, struct image photo, const float* input, float* output) {
  const char* name = "Winograd F(4,3)";
  const float slope[9] = {-2, -1, 0, -1, 0, 1, 0, 1, 2};
  float weights[3][3][9];
  for (size_t out = 0; out < 3; out++) {
    for (size_t in = 0; in < 3; in++) {
      for (size_t tap = 0; tap < 9; tap++) {
        weights[out][in][tap] = 0.25f * slope[tap] + (in == out && tap == 4 ? 1.0f : 0.0f);
      }
    }
  }
  struct quern_conv2d_options options = quern_default_conv2d_options();
  options.input_channels = options.output_channels = 3;
  options.kernel_height = options.kernel_width = 3;
  options.padding_top = options.padding_left = options.padding_bottom = options.padding_right = 1;
  options.algorithm = quern_conv2d_algorithm_winograd43;
  struct quern_conv2d* op = NULL;
  size_t size = 0;
  check(quern_create_conv2d(&options, &weights[0][0][0], /*bias=*/NULL, &op), name);
  check(quern_get_conv2d_workspace_size(op, 1, photo.height, photo.width, 1, &size), name);
  void* workspace = allocate(size, 1);
  TIME_STEP(pass, name, "f32_winograd",
            check(quern_run_conv2d(op, 1, photo.height, photo.width, input, /*residual=*/NULL,
                                   output, workspace, size, NULL),
                  name));
  free(workspace);
  quern_delete_conv2d(op);
}

static void draw_relief(struct pass* pass, struct image photo) {
  const size_t count = photo.height * photo.width * 3;
  float* first = converted(pass, "pixels to f32", count, photo.pixels, quern_type_u8, 2 / 255.0f,
                           -1, quern_type_f32);
  float* second = allocate(count, sizeof(float));
  blur(pass, photo, first, second);
  emboss(pass, photo, second, first);
  const struct quern_f32_vtanh_config* vtanh = quern_get_f32_vtanh_config();
  TIME_STEP(pass, "tanh", "f32_vtanh", vtanh->ukernel(count, first, second));
  struct image relief = photo;
  relief.pixels =
      converted(pass, "relief to u8", count, second, quern_type_f32, 127.5f, 127.5f, quern_type_u8);
  if (pass->folder != NULL) {
    write_png(picture_path(pass, "relief"), relief);
  }
  free(relief.pixels);
  free(second);
  free(first);
}

static void run_steps(struct pass* pass, const void* opaque) {
  const struct inputs* inputs = opaque;
  const struct audio clip = inputs->clip;
  check(quern_initialize(), "Quern");
  const struct audio speech = clip.sample_rate == sample_rate ? clip : resampled(pass, clip);
  draw_spectrogram(pass, speech, inputs->clip_path);
  draw_log_mel(pass, speech, inputs->clip_path);
  draw_relief(pass, inputs->photo);
  if (speech.samples != clip.samples) {
    free(speech.samples);
  }
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fail("Usage: %s AUDIO IMAGE OUTPUT_FOLDER", argv[0]);
  }
  struct audio clip = read_audio(argv[1]);
  const struct image photo = read_image(argv[2]);
  const size_t longest = longest_clip_seconds * clip.sample_rate;
  printf("Clip: %.1f s at %zu Hz", (double)clip.count / (double)clip.sample_rate, clip.sample_rate);
  if (clip.count > longest) {
    clip.count = longest;
    printf(", of which the first %d s are used", longest_clip_seconds);
  }
  printf(". Photo: %zux%zu.\n", photo.width, photo.height);

  compare_with_scalar(run_steps, &(struct inputs){argv[1], clip, photo}, argv[3]);
  free(clip.samples);
  free(photo.pixels);
  close_output(stdout, "the standard output");
  return 0;
}
