#include <algorithm>

#include "test/robustness/operators.h"

namespace quern::test {
namespace {

constexpr size_t kFloat = sizeof(float);

template <typename Op, typename Stream, typename Input, typename Output>
StreamCalls Untyped(const Op* op, quern_status (*create)(const Op*, Stream**),
                    quern_status (*count)(const Stream*, size_t, size_t*),
                    quern_status (*push)(Stream*, size_t, const Input*, size_t, Output*, size_t*),
                    quern_status (*flush)(Stream*, size_t, Output*, size_t*),
                    quern_status (*reset)(Stream*), void (*destroy)(Stream*)) {
  const auto typed = [](void* stream) { return static_cast<Stream*>(stream); };
  return {
      [=](void** stream) { return create(op, reinterpret_cast<Stream**>(stream)); },
      [=](void* stream, size_t n, size_t* due) { return count(typed(stream), n, due); },
      [=](void* stream, size_t n, const void* input, size_t room, void* output, size_t* given) {
        return push(typed(stream), n, static_cast<const Input*>(input), room,
                    static_cast<Output*>(output), given);
      },
      [=](void* stream, size_t room, void* output, size_t* given) {
        return flush(typed(stream), room, static_cast<Output*>(output), given);
      },
      [=](void* stream) { return reset(typed(stream)); },
      [=](void* stream) { destroy(typed(stream)); },
  };
}

#define STREAM_CALLS(name, op)                                                                  \
  Untyped((op).get(), quern_create_##name##_stream, quern_get_##name##_stream_push_count,       \
          quern_push_##name##_stream, quern_flush_##name##_stream, quern_reset_##name##_stream, \
          quern_delete_##name##_stream)

size_t DrawFftSize(Trial& t) {
  return t.Among({1, 2, 4, 6, 10, 15, 16, 22, 30, 64, 90, 128, 250, 263, 400, 441, 512, 1024});
}

// Frames and spectra of these many floats go through either direction of an FFT.
template <typename Op, typename Workspace, typename Run>
void RunTransform(Trial& t, const Op* op, size_t frame_floats, size_t spectrum_floats,
                  Workspace get_workspace, Run forward, Run backward) {
  const bool inverse = t.Flag();
  const size_t frames = t.Size(0, 40);
  const size_t from = inverse ? spectrum_floats : frame_floats;
  const size_t to = inverse ? frame_floats : spectrum_floats;
  const size_t input_stride = t.Size(0, from + 3);
  const size_t output_stride = to + t.Size(0, 3);
  const auto* input =
      static_cast<const float*>(t.Input(Span(frames, input_stride, from, kFloat), quern_type_f32));
  t.Run(Span(frames, output_stride, to, kFloat), Trial::Workspace(get_workspace, op, frames),
        [&](const Call& call) {
          return (inverse ? backward : forward)(op, frames, input, input_stride, call.floats(),
                                                output_stride, call.workspace, call.workspace_size,
                                                call.threads);
        });
}

void Rfft(Trial& t) {
  quern_rfft_options options = quern_default_rfft_options();
  options.size = DrawFftSize(t);
  const auto op = t.Make(quern_delete_rfft, quern_create_rfft, &options);
  RunTransform(t, op.get(), options.size, options.size / 2 * 2 + 2, quern_get_rfft_workspace_size,
               quern_run_rfft, quern_run_irfft);
}

void Fft(Trial& t) {
  quern_fft_options options = quern_default_fft_options();
  options.size = DrawFftSize(t);
  const auto op = t.Make(quern_delete_fft, quern_create_fft, &options);
  RunTransform(t, op.get(), 2 * options.size, 2 * options.size, quern_get_fft_workspace_size,
               quern_run_fft, quern_run_ifft);
}

// The fields that the STFT and the log-mel share. Returns the type of the samples.
template <typename Options>
int DrawFraming(Trial& t, Options& options) {
  options.fft_size = DrawFftSize(t);
  const size_t size = std::clamp<size_t>(options.fft_size, 2, 1024);
  options.window_length = t.Flag() ? 0 : t.Size(size / 2, size);
  options.hop = t.Size(1 + size / 16, t.Flag() ? size / 2 : 2 * size);
  options.clip_length = t.Plain(0, 3) == 3 ? t.Size(1, 8 * size) : 0;
  if (t.Choose(options.window, {quern_window_hann, quern_window_hamming, quern_window_rectangular,
                                quern_window_povey, quern_window_custom, quern_window_blackman,
                                quern_window_sine}) == quern_window_custom) {
    options.custom_window =
        t.Floats(options.window_length != 0 ? options.window_length : options.fft_size);
  }
  t.Choose(options.framing,
           {quern_framing_centered, quern_framing_uncentered, quern_framing_whisper,
            quern_framing_kaldi_snip_edges, quern_framing_kaldi_keep_edges});
  t.Choose(options.pad_mode, {quern_pad_mode_constant, quern_pad_mode_reflect,
                              quern_pad_mode_symmetric, quern_pad_mode_edge});
  options.symmetric_window = t.Flag();
  options.reflect_short_clips = t.Flag();
  options.i16_scale = t.Real(1e-5f, 1);
  return t.Choose(options.sample_type, {quern_type_f32, quern_type_f16, quern_type_i16});
}

// The STFT, the log-mel and the MFCC have calls of one form, and run one clip as a batch of one.
// `frame_size` is the floats in a frame of the output.
template <typename Op, typename Frames, typename Workspace, typename Run>
void RunOnClips(Trial& t, const Op* op, size_t fft_size, int type, size_t frame_size,
                Frames get_frames, Workspace get_workspace, Run run) {
  const size_t batch = t.Size(0, 3);
  const size_t count = t.Size(0, 12 * fft_size);
  const size_t input_stride = t.Size(0, 13 * fft_size);
  const void* samples = t.Input(Span(batch, input_stride, count, SizeOf(type)), type);
  const size_t frames = Trial::Ask(get_frames, op, count);
  const size_t values = Product({frames, frame_size});
  const size_t output_stride = values + t.Size(0, 3);
  t.Costs(Product({batch, frames, fft_size, 10}));
  t.Run(Span(batch, output_stride, values, kFloat), Trial::Workspace(get_workspace, op, count),
        [&](const Call& call) {
          return run(op, batch, count, samples, input_stride, call.floats(), output_stride,
                     call.workspace, call.workspace_size, call.threads);
        });
}

template <bool streamed>
void Stft(Trial& t) {
  quern_stft_options options = quern_default_stft_options();
  const int type = DrawFraming(t, options);
  const int spectrum = t.Choose(
      options.spectrum, {quern_spectrum_complex, quern_spectrum_magnitude, quern_spectrum_power});
  const auto op = t.Make(quern_delete_stft, quern_create_stft, &options);
  const size_t size = options.fft_size;
  const size_t frame_size = (size / 2 + 1) * (spectrum == quern_spectrum_complex ? 2 : 1);
  if (streamed) {
    t.Stream(STREAM_CALLS(stft, op), type, SizeOf(type), frame_size * kFloat, 4 * size, 10 * size);
  } else {
    RunOnClips(t, op.get(), size, type, frame_size, quern_get_stft_output_frames,
               quern_get_stft_workspace_size, quern_run_stft_batch);
  }
}

// Returns the type of the samples.
int DrawLogMel(Trial& t, quern_log_mel_options& options) {
  const int type = DrawFraming(t, options);
  t.Choose(options.spectrum, {quern_spectrum_magnitude, quern_spectrum_power});
  options.mel_count = t.Size(1, 130);
  options.sample_rate = t.Size(8000, 48000);
  options.min_frequency = t.Real(0, 300);
  options.max_frequency = t.Flag() ? t.Real(-500, 0) : t.Real(400, 9000);
  options.filters_may_pass_nyquist = t.Flag();
  options.floor_only_for_logarithm = t.Flag();
  t.Choose(options.mel_scale, {quern_mel_scale_slaney, quern_mel_scale_htk, quern_mel_scale_kaldi});
  t.Choose(options.mel_norm, {quern_mel_norm_area, quern_mel_norm_peak});
  options.remove_mean = t.Flag();
  options.preemphasis = t.Flag() ? t.Real(0, 1) : 0;
  t.Choose(options.logarithm, {quern_logarithm_none, quern_logarithm_natural,
                               quern_logarithm_base10, quern_logarithm_decibels});
  options.log_offset = t.Real(0, 1);
  options.log_floor = t.Real(0, 1e-5f);
  t.Choose(options.layout, {quern_mel_layout_mel_by_frame, quern_mel_layout_frame_by_mel});
  return type;
}

template <bool streamed>
void LogMel(Trial& t) {
  quern_log_mel_options options = quern_default_log_mel_options();
  const int type = DrawLogMel(t, options);
  const auto op = t.Make(quern_delete_log_mel, quern_create_log_mel, &options);
  const size_t size = options.fft_size;
  if (streamed) {
    t.Stream(STREAM_CALLS(log_mel, op), type, SizeOf(type), options.mel_count * kFloat, 4 * size,
             10 * size);
  } else {
    RunOnClips(t, op.get(), size, type, options.mel_count, quern_get_log_mel_output_frames,
               quern_get_log_mel_workspace_size, quern_run_log_mel_batch);
  }
}

template <bool streamed>
void Mfcc(Trial& t) {
  quern_log_mel_options log_mel = quern_default_log_mel_options();
  const int type = DrawLogMel(t, log_mel);
  quern_mfcc_options options = quern_default_mfcc_options();
  options.log_mel = &log_mel;
  const size_t count = options.coefficient_count =
      t.Size(1, std::clamp<size_t>(log_mel.mel_count, 1, 40));
  if (!streamed && t.Flag()) {
    options.clamp_range = t.Real(0, 80);
  } else {
    t.Choose(options.energy,
             {quern_mfcc_energy_none, quern_mfcc_energy_raw, quern_mfcc_energy_windowed});
  }
  options.lifter = t.Real(0, 30);
  options.energy_floor = t.Real(0, 1);
  options.lifter_counts_from_one = t.Flag();
  options.htk_order = t.Flag();
  t.Costs(Product({count, log_mel.mel_count, 50}));
  const auto op = t.Make(quern_delete_mfcc, quern_create_mfcc, &options);
  const size_t size = log_mel.fft_size;
  if (streamed) {
    t.Stream(STREAM_CALLS(mfcc, op), type, SizeOf(type), count * kFloat, 4 * size, 10 * size);
  } else {
    RunOnClips(t, op.get(), size, type, count, quern_get_mfcc_output_frames,
               quern_get_mfcc_workspace_size, quern_run_mfcc_batch);
  }
}

template <bool streamed>
void Istft(Trial& t) {
  quern_stft_options options = quern_default_stft_options();
  DrawFraming(t, options);
  const auto op = t.Make(quern_delete_istft, quern_create_istft, &options);
  const size_t frame_size = options.fft_size / 2 * 2 + 2;
  if (streamed) {
    t.Stream(STREAM_CALLS(istft, op), quern_type_f32, frame_size * kFloat, kFloat, 20, 100);
    return;
  }
  const size_t frames = t.Size(0, 40);
  const float* spectra = t.Floats(Product({frames, frame_size}));
  const size_t count =
      t.Flag() ? t.Size(0, 5000) : Trial::Ask(quern_get_istft_output_length, op.get(), frames);
  t.Run(Product({count, kFloat}),
        Trial::Workspace(quern_get_istft_workspace_size, op.get(), frames), [&](const Call& call) {
          return quern_run_istft(op.get(), frames, count, spectra, call.floats(), call.workspace,
                                 call.workspace_size, call.threads);
        });
}

void BasisStft(Trial& t) {
  quern_basis_stft_options options = quern_default_basis_stft_options();
  const int type = t.Choose(options.type, {quern_type_f16, quern_type_f32});
  options.bins = t.Size(1, 40);
  options.channels = t.Size(1, 3);
  options.window_length = t.Size(1, 64);
  options.stride = t.Size(1, 70);
  const size_t taps = Product({options.channels, options.window_length});
  const void* basis = t.Input(Product({2, options.bins, taps, SizeOf(type)}), type);
  const auto op = t.Make(quern_delete_basis_stft, quern_create_basis_stft, &options, basis);
  const size_t batch = t.Size(0, 3);
  const size_t length = t.Size(1, 700);
  const void* input = t.Input(Product({batch, options.channels, length, SizeOf(type)}), type);
  const size_t frames = Trial::Ask(quern_get_basis_stft_output_frames, op.get(), length);
  const size_t count = Product({batch, 2, options.bins, frames});
  t.Costs(Product({count, taps}));
  t.Run(Product({count, SizeOf(type)}),
        Trial::Workspace(quern_get_basis_stft_workspace_size, op.get(), batch, length),
        [&](const Call& call) {
          return quern_run_basis_stft(op.get(), batch, length, input, call.output, call.workspace,
                                      call.workspace_size, call.threads);
        });
}

template <bool streamed>
void Resample(Trial& t) {
  quern_resample_options options = quern_default_resample_options();
  for (size_t* rate : {&options.input_rate, &options.output_rate}) {
    *rate = 100 * t.Among({1, 7, 80, 110, 160, 240, 441, 480});
  }
  const bool high =
      t.Choose(options.quality, {quern_resample_quality_default, quern_resample_quality_high}) ==
      quern_resample_quality_high;
  if (!high) {
    options.zero_crossings = t.Size(1, 12);
    options.kaiser_beta = t.Real(0, 50);
  }
  const int type = t.Choose(options.sample_type, {quern_type_f32, quern_type_i16});
  options.channels = t.Size(1, 3);
  options.mix_down = t.Flag();
  const auto op = t.Make(quern_delete_resample, quern_create_resample, &options);
  const size_t crossings = high ? 80 : options.zero_crossings;
  const size_t taps =
      2 * crossings * (options.input_rate / options.output_rate + 1) * options.channels;
  const size_t input_size = options.channels * SizeOf(type);
  const size_t output_size = (options.mix_down ? 1 : options.channels) * kFloat;
  if (streamed) {
    t.Stream(Untyped(op.get(), quern_create_resample_stream, quern_get_resample_stream_push_count,
                     quern_push_typed_resample_stream, quern_flush_resample_stream,
                     quern_reset_resample_stream, quern_delete_resample_stream),
             type, input_size, output_size, 1500, taps);
    return;
  }
  const size_t batch = t.Size(0, 3);
  const size_t length = t.Size(0, 3000);
  const void* input = t.Input(Product({batch, length, input_size}), type);
  const size_t count =
      Product({batch, Trial::Ask(quern_get_resample_output_length, op.get(), length)});
  t.Costs(Product({count, taps}));
  t.Run(Product({count, output_size}),
        Trial::Workspace(quern_get_resample_workspace_size, op.get(), batch, length),
        [&](const Call& call) {
          return quern_run_typed_resample(op.get(), batch, length, input, call.floats(),
                                          call.workspace, call.workspace_size, call.threads);
        });
}

template <bool streamed>
void MicroFrontend(Trial& t) {
  quern_micro_frontend_options options = quern_default_micro_frontend_options();
  options.sample_rate = t.Among({8000, 16000, 22050});
  options.window_ms = t.Size(10, 40);
  options.hop_ms = t.Size(1, 10);
  options.channels = t.Size(1, 64);
  options.min_frequency = t.Real(0, 300);
  options.max_frequency = t.Real(400, 3900);
  options.smoothing_bits = static_cast<uint32_t>(t.Size(5, 31));
  options.even_smoothing = t.Real(0, 1);
  options.odd_smoothing = t.Real(0, 1);
  options.min_signal_remaining = t.Real(0, 1);
  options.pcan = t.Flag();
  options.pcan_strength = t.Real(0, 2);
  options.pcan_offset = t.Real(0, 100);
  options.pcan_gain_bits = static_cast<uint32_t>(t.Size(16, 31));
  options.log = t.Flag();
  options.log_scale_shift = static_cast<uint32_t>(t.Size(0, 10));
  const auto op = t.Make(quern_delete_micro_frontend, quern_create_micro_frontend, &options);
  const size_t frame_size = options.channels * sizeof(uint16_t);
  const size_t cost = options.window_ms * options.sample_rate / 50;
  if (streamed) {
    t.Stream(STREAM_CALLS(micro_frontend, op), quern_type_i16, sizeof(int16_t), frame_size, 1500,
             cost);
    return;
  }
  const size_t batch = t.Size(0, 3);
  const size_t length = t.Size(0, 3000);
  const auto* input = static_cast<const int16_t*>(
      t.Input(Product({batch, length, sizeof(int16_t)}), quern_type_i16));
  const size_t frames = Trial::Ask(quern_get_micro_frontend_output_frames, op.get(), length);
  t.Costs(Product({batch, frames, cost}));
  t.Run(Product({batch, frames, frame_size}),
        Trial::Workspace(quern_get_micro_frontend_workspace_size, op.get(), batch, length),
        [&](const Call& call) {
          return quern_run_micro_frontend(op.get(), batch, length, input,
                                          static_cast<uint16_t*>(call.output), call.workspace,
                                          call.workspace_size, call.threads);
        });
}

}  // namespace

std::vector<NamedOperator> AudioOperators() {
  return {
      {"rfft", Rfft},
      {"fft", Fft},
      {"stft", Stft<false>},
      {"stft_stream", Stft<true>},
      {"istft", Istft<false>},
      {"istft_stream", Istft<true>},
      {"log_mel", LogMel<false>},
      {"log_mel_stream", LogMel<true>},
      {"mfcc", Mfcc<false>},
      {"mfcc_stream", Mfcc<true>},
      {"basis_stft", BasisStft},
      {"resample", Resample<false>},
      {"resample_stream", Resample<true>},
      {"micro_frontend", MicroFrontend<false>},
      {"micro_frontend_stream", MicroFrontend<true>},
  };
}

}  // namespace quern::test
