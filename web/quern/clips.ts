// Whole clips in one call. Each makes its operator anew, so a loop should keep one of its own.

import { type Input, Operand } from "./arrays.js";
import { Call } from "./call.js";
import { flag, integer, number, optionsOf } from "./checks.js";
import { type ResampleOptions, Resampler } from "./resampler.js";
import { LogMel, Mfcc, type Spectrogram } from "./spectrograms.js";
import { SAMPLE_TYPES, type SampleType } from "./stream.js";
import { type Out, type Result, Tensor } from "./tensor.js";

type Audio = Input<SampleType>;

function once<X extends Audio>(
  audio: X,
  options: Out<X>,
  make: () => Spectrogram | Resampler,
  finish?: (result: Input) => void,
): Result<X> {
  // Making the operator may grow the memory, and so empty views of it.
  const { out, ...rest } = options;
  const input = new Operand(audio, "audio", SAMPLE_TYPES);
  const output = out && new Operand(out, "out");
  const fresh = (x: Operand) =>
    x.source instanceof Tensor ? x.source : { data: x.data, shape: x.shape };
  const operator = make();
  try {
    const given = { ...rest, out: output && fresh(output) } as Out<X>;
    const result = operator.run(fresh(input) as X, given);
    finish?.(output ? (fresh(output) as Input) : result);
    return out ?? result;
  } finally {
    operator.dispose();
  }
}

function kaldiFraming(snipEdges: boolean) {
  return flag(snipEdges, "snipEdges") ? "kaldi_snip_edges" : "kaldi_keep_edges";
}

function clampEach<R>(name: string, features: unknown, options?: object, ...range: number[]): R {
  const input = new Operand(features, "features", undefined, 2);
  return Call.compute(input, options, (call) => {
    const [x, y] = [call.address(input), call.output(input.shape)];
    const count = input.side(-2) * input.side(-1);
    for (let i = 0; i < input.size; i += count) {
      call.invoke(name, count, x + 4 * i, ...range, y + 4 * i);
    }
  });
}

/** Raises features to at least `range` below their clip's largest. The last two axes are a clip. */
export function clampLogMel<X extends Input>(
  features: X,
  range: number,
  options?: Out<X>,
): Result<X> {
  return clampEach("clamp_log_mel", features, options, number(range, "range"));
}

/** Whisper's last step: clampLogMel(features, 8), and then (x + 4) / 4. */
export function clampWhisperLogMel<X extends Input>(features: X, options?: Out<X>): Result<X> {
  return clampEach("clamp_whisper_log_mel", features, options);
}

/** Whisper's input of 16 kHz clips, as [..., nMels, 3000]. Without `pad`, they keep their length. */
export function whisperLogMel<X extends Audio>(
  audio: X,
  options?: Out<X> & { nMels?: number; pad?: boolean },
): Result<X> {
  const { nMels = 80, pad = true, ...rest } = optionsOf(options);
  const melCount = integer(nMels, "nMels", 1);
  const clipLength = flag(pad, "pad") ? undefined : 0;
  const make = () => new LogMel({ preset: "whisper", melCount, clipLength });
  return once(audio, rest, make, (out) => clampEach("clamp_whisper_log_mel", out, { out }));
}

export interface KaldiOptions {
  numMelBins?: number;
  snipEdges?: boolean;
  sampleRate?: number;
}

/** Kaldi's fbank with no dither, as [..., frames, numMelBins]. Samples are not rescaled. */
export function kaldiFbank<X extends Audio>(audio: X, options?: Out<X> & KaldiOptions): Result<X> {
  const { numMelBins = 80, snipEdges = true, sampleRate, ...rest } = optionsOf(options);
  const melCount = integer(numMelBins, "numMelBins", 1);
  const framing = kaldiFraming(snipEdges);
  return once(audio, rest, () => new LogMel({ preset: "kaldi", melCount, framing, sampleRate }));
}

/** Kaldi's MFCCs with no dither, as [..., frames, numCeps]. The first is the energy. */
export function kaldiMfcc<X extends Audio>(
  audio: X,
  options?: Out<X> & KaldiOptions & { numCeps?: number },
): Result<X> {
  const {
    numCeps = 13,
    numMelBins = 23,
    snipEdges = true,
    sampleRate,
    ...rest
  } = optionsOf(options);
  const settings = {
    preset: "kaldi",
    coefficientCount: integer(numCeps, "numCeps", 1),
    melCount: integer(numMelBins, "numMelBins", 1),
    framing: kaldiFraming(snipEdges),
    sampleRate,
  } as const;
  return once(audio, rest, () => new Mfcc(settings));
}

/** librosa.feature.mfcc at its defaults, as [..., nMfcc, frames]. */
export function librosaMfcc<X extends Audio>(
  audio: X,
  options?: Out<X> & { nMfcc?: number; sampleRate?: number },
): Result<X> {
  const { nMfcc = 20, sampleRate, ...rest } = optionsOf(options);
  const coefficientCount = integer(nMfcc, "nMfcc", 1);
  return once(audio, rest, () => new Mfcc({ coefficientCount, sampleRate }));
}

/** Resamples [..., samples]. At its defaults it is scipy.signal.resample_poly. */
export function resample<X extends Audio>(
  audio: X,
  inputRate: number,
  outputRate: number,
  options?: Out<X> & ResampleOptions,
): Result<X> {
  const { out, ...rest } = optionsOf(options);
  return once(audio, { out }, () => new Resampler(inputRate, outputRate, rest));
}
