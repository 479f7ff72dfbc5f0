// The FFT, the STFTs, log-mel features, the resampler and the microfrontend, and their streams.
#include <utility>

#include "bench/scaling/revision/case.h"
#include "bench/support/basis-stft.h"

namespace quern::bench {
namespace {

// A stream is reset, and then pushed this many chunks. The last that gives anything is compared.
constexpr size_t kChunks = 100;

// `size` is a chunk's elements, `count` what a push calls that, and `capacity` its most outputs.
template <typename Op, typename Stream, typename Push, typename Input, typename Output>
Call Streaming(const std::shared_ptr<Op>& op, quern_status (*create)(const Op*, Stream**),
               void (*destroy)(Stream*), quern_status (*reset)(Stream*), Push push,
               const Input* input, size_t size, size_t count, Output* output, size_t capacity) {
  // The stream goes before the operator that it needs.
  const auto owner = std::pair(op, Create(create, destroy, op.get()));
  return [=] {
    Stream* stream = owner.second.get();
    Require(reset(stream));
    for (size_t i = 0; i < kChunks; i++) {
      SizeFrom(push, stream, count, input + i * size, capacity, output);
    }
  };
}

Case Fft(size_t size, size_t frames, bool inverse) {
  quern_rfft_options options = quern_default_rfft_options();
  options.size = size;
  const size_t from = inverse ? size + 2 : size;
  const size_t to = inverse ? size : size + 2;
  const std::string name = (inverse ? "irfft/" : "rfft/") + Sizes({frames, size});
  return FloatCase(name, frames * to, 2e-6, [=](const Library& library, float* output) {
    const auto op = CreateWith(API(quern_create_rfft), API(quern_delete_rfft), options);
    return BindWorkspace(SizeFrom(API(quern_get_rfft_workspace_size), op.get(), frames, 1),
                         inverse ? API(quern_run_irfft) : API(quern_run_rfft), op, frames, Floats(),
                         from, output, to);
  });
}

void AddStft(Cases& cases, size_t size) {
  quern_stft_options o = quern_default_stft_options();
  o.fft_size = size;
  o.hop = size / 4;
  const size_t frames = 160000 / o.hop + 1;
  const size_t length = (frames - 1) * o.hop;
  const auto stft = [=](const Library& library) {
    return CreateWith(API(quern_create_stft), API(quern_delete_stft), o);
  };
  const auto istft = [=](const Library& library) {
    return CreateWith(API(quern_create_istft), API(quern_delete_istft), o);
  };
  const std::string name = "stft/" + Sizes({size});
  cases.push_back(FloatCase(name, frames * (size + 2), 2e-6, [=](const Library& library, float* y) {
    const auto op = stft(library);
    return BindWorkspace(SizeFrom(API(quern_get_stft_workspace_size), op.get(), length, 1),
                         API(quern_run_stft), op, length, Floats(), y);
  }));
  cases.push_back(FloatCase("i" + name, length, 2e-6, [=](const Library& library, float* y) {
    const auto op = istft(library);
    return BindWorkspace(SizeFrom(API(quern_get_istft_workspace_size), op.get(), frames, 1),
                         API(quern_run_istft), op, frames, length, Floats(), y);
  }));
  cases.push_back(
      FloatCase(name + "/stream", size + 2, 2e-6, [=](const Library& library, float* y) {
        return Streaming(stft(library), API(quern_create_stft_stream),
                         API(quern_delete_stft_stream), API(quern_reset_stft_stream),
                         API(quern_push_stft_stream), Floats(), o.hop, o.hop, y, 2);
      }));
  cases.push_back(
      FloatCase("i" + name + "/stream", o.hop, 2e-6, [=](const Library& library, float* y) {
        return Streaming(istft(library), API(quern_create_istft_stream),
                         API(quern_delete_istft_stream), API(quern_reset_istft_stream),
                         API(quern_push_istft_stream), Floats(), size + 2, 1, y, size);
      }));
}

void AddLogMel(Cases& cases, const std::string& preset, quern_log_mel_options o, size_t frames) {
  constexpr size_t kLength = 480000;
  o.clip_length = 0;
  const auto create = [=](const Library& library) {
    return CreateWith(API(quern_create_log_mel), API(quern_delete_log_mel), o);
  };
  const std::string name = "log_mel/" + preset;
  cases.push_back(
      FloatCase(name, frames * o.mel_count, 1e-4, [=](const Library& library, float* y) {
        const auto op = create(library);
        return BindWorkspace(SizeFrom(API(quern_get_log_mel_workspace_size), op.get(), kLength, 1),
                             API(quern_run_log_mel), op, kLength, Floats(), y);
      }));
  cases.push_back(
      FloatCase(name + "/stream", o.mel_count, 1e-4, [=](const Library& library, float* y) {
        return Streaming(create(library), API(quern_create_log_mel_stream),
                         API(quern_delete_log_mel_stream), API(quern_reset_log_mel_stream),
                         API(quern_push_log_mel_stream), Floats(), o.hop, o.hop, y, 2);
      }));
}

Case WhisperClamp() {
  constexpr size_t kCount = size_t{80} * 3000;
  return FloatCase("log_mel/whisper_clamp", kCount, 0, [](const Library& library, float* y) {
    return [y, x = Floats(), clamp = API(quern_clamp_whisper_log_mel)] {
      Require(clamp(kCount, x, y));
    };
  });
}

Case BasisStft(const BasisStftShape& s, quern_type type) {
  quern_basis_stft_options options = s.Options();
  options.type = type;
  const bool is_half = type == quern_type_f16;
  return {std::string("basis_stft/") + (is_half ? "f16/" : "f32/") + s.name, type,
          s.batch * 2 * s.bins * s.Frames(), is_half ? 1e-3 : 1e-5,
          [=](const Library& library, void* output) {
            const void* values = is_half ? static_cast<const void*>(Halves()) : Floats();
            const auto op = CreateWith(API(quern_create_basis_stft), API(quern_delete_basis_stft),
                                       options, values);
            const size_t size =
                SizeFrom(API(quern_get_basis_stft_workspace_size), op.get(), s.batch, s.length, 1);
            return BindWorkspace(size, API(quern_run_basis_stft), op, s.batch, s.length, values,
                                 output);
          }};
}

// A second of audio.
void AddResample(Cases& cases, size_t from, size_t to) {
  quern_resample_options options = quern_default_resample_options();
  options.input_rate = from;
  options.output_rate = to;
  const auto create = [=](const Library& library) {
    return CreateWith(API(quern_create_resample), API(quern_delete_resample), options);
  };
  const std::string name = "resample/" + Sizes({from}) + "_to_" + Sizes({to});
  cases.push_back(FloatCase(name, to, 1e-5, [=](const Library& library, float* y) {
    const auto op = create(library);
    return BindWorkspace(SizeFrom(API(quern_get_resample_workspace_size), op.get(), 1, from, 1),
                         API(quern_run_resample), op, 1, from, Floats(), y);
  }));
  cases.push_back(
      FloatCase(name + "/stream", to / kChunks, 1e-5, [=](const Library& library, float* y) {
        return Streaming(create(library), API(quern_create_resample_stream),
                         API(quern_delete_resample_stream), API(quern_reset_resample_stream),
                         API(quern_push_resample_stream), Floats(), from / kChunks, from / kChunks,
                         y, to);
      }));
}

void AddMicroFrontend(Cases& cases, const std::string& preset,
                      const quern_micro_frontend_options& o) {
  const auto create = [=](const Library& library) {
    return CreateWith(API(quern_create_micro_frontend), API(quern_delete_micro_frontend), o);
  };
  const auto* samples = static_cast<const int16_t*>(Bits());
  const std::string name = "micro_frontend/" + preset;
  const size_t frames = (1000 - o.window_ms) / o.hop_ms + 1;
  cases.push_back(
      {name, quern_type_u16, frames * o.channels, 0, [=](const Library& library, void* y) {
         const auto op = create(library);
         const size_t size =
             SizeFrom(API(quern_get_micro_frontend_workspace_size), op.get(), 1, o.sample_rate, 1);
         return BindWorkspace(size, API(quern_run_micro_frontend), op, 1, o.sample_rate, samples,
                              static_cast<uint16_t*>(y));
       }});
  cases.push_back(
      {name + "/stream", quern_type_u16, o.channels, 0, [=](const Library& library, void* y) {
         const size_t chunk = o.sample_rate / kChunks;
         return Streaming(create(library), API(quern_create_micro_frontend_stream),
                          API(quern_delete_micro_frontend_stream),
                          API(quern_reset_micro_frontend_stream),
                          API(quern_push_micro_frontend_stream), samples, chunk, chunk,
                          static_cast<uint16_t*>(y), 1);
       }});
}

}  // namespace

void AddAudio(Cases& cases) {
  for (const bool inverse : {false, true}) {
    for (const size_t size : {256, 400, 512, 2048}) {
      cases.push_back(Fft(size, 1, inverse));
      cases.push_back(Fft(size, 3000, inverse));
    }
    cases.push_back(Fft(65536, 1, inverse));
  }
  for (const size_t size : {400, 512, 2048}) {
    AddStft(cases, size);
  }
  AddLogMel(cases, "whisper", quern_whisper_log_mel_options(80), 3000);
  AddLogMel(cases, "kaldi", quern_kaldi_log_mel_options(16000, 80), 2998);
  AddLogMel(cases, "librosa", quern_librosa_log_mel_options(22050), 938);
  cases.push_back(WhisperClamp());
  for (const BasisStftShape& shape : kBasisStftShapes) {
    cases.push_back(BasisStft(shape, quern_type_f16));
    cases.push_back(BasisStft(shape, quern_type_f32));
  }
  for (const size_t rate : {48000, 44100, 8000}) {
    AddResample(cases, rate, 16000);
  }
  AddResample(cases, 16000, 48000);
  AddMicroFrontend(cases, "default", quern_default_micro_frontend_options());
  AddMicroFrontend(cases, "microwakeword", quern_microwakeword_micro_frontend_options());
}

}  // namespace quern::bench
