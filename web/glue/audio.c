// The options and the presets of the audio front ends.
#include "quern/mfcc.h"
#include "quern/micro-frontend.h"
#include "quern/resample.h"
#include "web/glue/describe.h"

#define SAMPLES                                                           \
  FIELD(i16_scale), FIELD(sample_type), ALIAS("float32", quern_type_f32), \
      ALIAS("int16", quern_type_i16)

// It ends with the spectrum, so that the STFT can add a word.
#define FRAMES                                                                                   \
  SAMPLES, FIELD(fft_size), FIELD(window_length), FIELD(hop), FIELD(clip_length),                \
      FIELD(custom_window), FIELD(symmetric_window), FIELD(reflect_short_clips), FIELD(window),  \
      WORD(window, hann), WORD(window, hamming), WORD(window, rectangular), WORD(window, povey), \
      WORD(window, blackman), WORD(window, sine), WORD(window, custom), FIELD(framing),          \
      WORD(framing, centered), WORD(framing, uncentered), WORD(framing, whisper),                \
      WORD(framing, kaldi_snip_edges), WORD(framing, kaldi_keep_edges), FIELD(pad_mode),         \
      WORD(pad_mode, constant), WORD(pad_mode, reflect), WORD(pad_mode, symmetric),              \
      WORD(pad_mode, edge), FIELD(spectrum), WORD(spectrum, magnitude), WORD(spectrum, power)

OPTIONS(stft, FRAMES, WORD(spectrum, complex))

OPTIONS(log_mel, FRAMES, FIELD(mel_count), FIELD(sample_rate), FIELD(min_frequency),
        FIELD(max_frequency), FIELD(remove_mean), FIELD(preemphasis), FIELD(log_offset),
        FIELD(log_floor), FIELD(floor_only_for_logarithm), FIELD(filters_may_pass_nyquist),
        FIELD(mel_scale), WORD(mel_scale, slaney), WORD(mel_scale, htk), WORD(mel_scale, kaldi),
        FIELD(mel_norm), WORD(mel_norm, area), WORD(mel_norm, peak), FIELD(logarithm),
        WORD(logarithm, none), WORD(logarithm, natural), WORD(logarithm, base10),
        WORD(logarithm, decibels), FIELD(layout), WORD(mel_layout, mel_by_frame),
        WORD(mel_layout, frame_by_mel))

EXPORT(librosa_log_mel) void web_librosa_log_mel(size_t sample_rate) {
  log_mel_fields = quern_librosa_log_mel_options(sample_rate);
}

EXPORT(whisper_log_mel) void web_whisper_log_mel(size_t sample_rate) {
  log_mel_fields = quern_whisper_log_mel_options_for_rate(sample_rate, 80);
}

EXPORT(kaldi_log_mel) void web_kaldi_log_mel(size_t sample_rate) {
  log_mel_fields = quern_kaldi_fbank_log_mel_options(sample_rate, 80);
}

LAYOUT(mfcc, struct quern_mfcc_options, FIELD(coefficient_count), FIELD(clamp_range), FIELD(lifter),
       FIELD(energy_floor), FIELD(htk_order), FIELD(energy), WORD(mfcc_energy, none),
       WORD(mfcc_energy, raw), WORD(mfcc_energy, windowed))

EXPORT(librosa_mfcc) void web_librosa_mfcc(void) {
  mfcc_fields = quern_librosa_mfcc_options(&log_mel_fields);
}

EXPORT(kaldi_mfcc) void web_kaldi_mfcc(void) {
  mfcc_fields = quern_kaldi_mfcc_options(&log_mel_fields);
}

OPTIONS(resample, SAMPLES, FIELD(input_rate), FIELD(output_rate), FIELD(zero_crossings),
        FIELD(kaiser_beta), FIELD(quality), WORD(resample_quality, default),
        WORD(resample_quality, high))

OPTIONS(micro_frontend, FIELD(sample_rate), FIELD(window_ms), FIELD(hop_ms), FIELD(channels),
        FIELD(min_frequency), FIELD(max_frequency), FIELD(smoothing_bits), FIELD(even_smoothing),
        FIELD(odd_smoothing), FIELD(min_signal_remaining), FIELD(pcan), FIELD(pcan_strength),
        FIELD(pcan_offset), FIELD(pcan_gain_bits), FIELD(log), FIELD(log_scale_shift))

EXPORT(microwakeword_micro_frontend) void web_microwakeword(void) {
  micro_frontend_fields = quern_microwakeword_micro_frontend_options();
}

EXPORT(micro_speech_micro_frontend) void web_micro_speech(void) {
  micro_frontend_fields = quern_micro_speech_micro_frontend_options();
}
