// The STFT and its inverse, log-mel features and MFCCs.

import { type DType, floatsOf, type Input, Operand, product, type Vector } from "./arrays.js";
import { Call } from "./call.js";
import { integer, optionsOf, refuse, word } from "./checks.js";
import { type Recipe, SAMPLE_TYPES, type SampleType, StreamingOperator } from "./stream.js";
import type { Struct } from "./struct.js";
import type { Out, Result } from "./tensor.js";

/** How a clip is cut into frames. <quern/stft.h> defines each option. */
export interface FrameOptions {
  fftSize?: number;
  hop?: number;
  windowLength?: number;
  /** A name, or the window's values. */
  window?: "hann" | "hamming" | "blackman" | "sine" | "rectangular" | "povey" | Vector;
  symmetricWindow?: boolean;
  framing?: "centered" | "uncentered" | "whisper" | "kaldi_snip_edges" | "kaldi_keep_edges";
}

export interface StftOptions extends FrameOptions {
  padMode?: "constant" | "reflect" | "symmetric" | "edge";
  reflectShortClips?: boolean;
  spectrum?: "complex" | "magnitude" | "power";
  /** Unless it is 0, clips are cut or padded to this many samples, and a stream drops the rest. */
  clipLength?: number;
  /** Multiplies int16 samples. */
  i16Scale?: number;
}

/** Each replaces the preset's value. <quern/log-mel.h> defines them. */
export interface MelOptions extends StftOptions {
  spectrum?: "magnitude" | "power";
  sampleRate?: number;
  melCount?: number;
  minFrequency?: number;
  maxFrequency?: number;
  filtersMayPassNyquist?: boolean;
  melScale?: "slaney" | "htk" | "kaldi";
  melNorm?: "area" | "peak";
  removeMean?: boolean;
  preemphasis?: number;
  logarithm?: "none" | "natural" | "base10" | "decibels";
  logOffset?: number;
  logFloor?: number;
  layout?: "mel_by_frame" | "frame_by_mel";
}

export interface LogMelOptions extends MelOptions {
  /** "librosa" takes no logarithm, and "default" is its natural logarithm. */
  preset?: "default" | "librosa" | "whisper" | "kaldi";
}

/** <quern/mfcc.h> defines these. */
export interface MfccOptions extends MelOptions {
  /** By default "librosa". */
  preset?: "librosa" | "kaldi";
  coefficientCount?: number;
  /** librosa's top_db. A clamp needs the whole clip, so a stream needs Infinity. */
  clampRange?: number;
  lifter?: number;
  energy?: "none" | "raw" | "windowed";
  energyFloor?: number;
  htkOrder?: boolean;
}

/** Copies the options, and returns what writes them to a struct. */
function frames({ window, ...rest }: FrameOptions) {
  const values =
    typeof window === "string" ? undefined : floatsOf(window, "window", rest.windowLength);
  if (window === ("custom" as string) || values?.size === 0) {
    refuse("window", "a name, or at least one value", window);
  }
  const given = values
    ? { ...rest, window: "custom", windowLength: values.size }
    : { ...rest, window };
  return (call: Call, options: Struct, sampleType: DType) =>
    options.set({ sampleType, customWindow: call.pointer(values) }, given);
}

function stftPlan(given: StftOptions) {
  const fill = frames(given);
  const { hop } = given;
  return (call: Call, dtype: DType) => {
    const options = fill(call, call.struct("stft"), dtype);
    const fftSize = integer(options.get("fftSize"), "fftSize", 1);
    return options.set({ hop: hop ?? ((options.get("windowLength") || fftSize) >> 2 || 1) });
  };
}

function melPlan(preset: string, given: MelOptions) {
  const fill = frames(given);
  const isSpeech = preset === "whisper" || preset === "kaldi";
  const { sampleRate = isSpeech ? 16000 : 22050, logFloor } = given;
  integer(sampleRate, "sampleRate", preset === "kaldi" ? 100 : 1);
  return (call: Call, dtype: DType) => {
    const options = call.struct("log_mel", preset, sampleRate);
    // Whisper's preset rounds an odd rate down.
    const rate = preset === "default" ? sampleRate : options.get("sampleRate");
    fill(call, options, dtype).set({ sampleRate: rate });
    if (logFloor !== undefined) {
      return options.set({ floorOnlyForLogarithm: false });
    }
    if (preset === "librosa" && options.is("logarithm", "decibels")) {
      // The amin of librosa's power_to_db and amplitude_to_db.
      options.set({ logFloor: options.is("spectrum", "power") ? 1e-10 : 1e-5 });
    }
    return options;
  };
}

function melShape(options: Struct, rows: number) {
  const framesLast = options.is("layout", "mel_by_frame");
  return (count: number) => (framesLast ? [rows, count] : [count, rows]);
}

/** From float32 samples in [-1, 1], or int16 ones, to a row or a column for each frame. */
export abstract class Spectrogram extends StreamingOperator<SampleType> {
  readonly #name: string;
  #warned = false;

  /** @internal */
  constructor(name: string, plan: Recipe["plan"]) {
    super({ name, inputs: SAMPLE_TYPES, plan });
    this.#name = name;
  }

  /** Takes whole clips, [..., samples]. The stream is untouched. */
  run<X extends Input<SampleType>>(audio: X, options?: Out<X>): Result<X> {
    const input = new Operand(audio, "audio", SAMPLE_TYPES, 1);
    const { runtime } = this.holdings;
    const name = this.#name;
    const body = (call: Call) => {
      const op = this.op(input.dtype);
      const length = input.side(-1);
      const shape = this.shapeOf(runtime.query(`get_${name}_output_frames`, op, length));
      const y = call.output([...input.outer(1), ...shape]);
      const batch = product(input.outer(1));
      const space = call.workspace(name, op, length);
      call.invoke(
        `run_${name}_batch`,
        op,
        batch,
        length,
        input,
        length,
        y,
        product(shape),
        ...space,
      );
    };
    return Call.compute(input, options, body, runtime);
  }

  override process<X extends Input<SampleType>>(chunk: X): Result<X> {
    const result = super.process(chunk);
    if (!this.#warned && this.droppedCount) {
      this.#warned = true;
      console.warn("Quern drops the samples after clipLength. For live audio, pass clipLength: 0");
    }
    return result;
  }

  /** The samples since the last reset that came after clipLength, and so are in no frame. */
  get droppedCount(): number {
    const name = `get_${this.#name}_stream_dropped_count`;
    const [low, high] = this.holdings.runtime.queryPair(name, this.stream());
    return low + high * 2 ** 32;
  }
}

/**
 * The short-time Fourier transform, as [frames, bins], or [frames, bins, 2] if it is complex. The
 * defaults are librosa's: 2048 samples, a Hann window, and a hop of a quarter of the window.
 */
export class Stft extends Spectrogram {
  constructor(options?: StftOptions) {
    const plan = stftPlan(optionsOf(options));
    super("stft", (call, dtype) => {
      const o = plan(call, dtype);
      const frame = [(o.get("fftSize") >> 1) + 1, ...(o.is("spectrum", "complex") ? [2] : [])];
      return [o, (count) => [count, ...frame]];
    });
  }
}

/** The inverse of an Stft with the same options. Its chunks are [frames, bins, 2]. */
export class Istft extends StreamingOperator<"float32"> {
  readonly #bins: number;

  constructor(options?: FrameOptions) {
    const given = optionsOf(options);
    const plan = stftPlan(given);
    super({
      name: "istft",
      inputs: ["float32"],
      plan: (call, dtype) => [plan(call, dtype), (n) => [n]],
    });
    this.#bins = ((given.fftSize ?? 2048) >> 1) + 1;
  }

  /** @internal */
  protected override count(chunk: Operand): number {
    return chunk.expect([chunk.side(-3), this.#bins, 2]).side(0);
  }

  /** From one clip's [frames, bins, 2] to `length` samples: by default the fewest with those frames. */
  run<X extends Input>(spectra: X, options?: Out<X> & { length?: number }): Result<X> {
    const input = new Operand(spectra, "spectra");
    const { length, ...rest } = optionsOf(options);
    const { runtime } = this.holdings;
    const body = (call: Call) => {
      const op = this.op();
      const count = this.count(input);
      const size = integer(length ?? runtime.query("get_istft_output_length", op, count), "length");
      const y = call.output([size]);
      call.invoke("run_istft", op, count, size, input, y, ...call.workspace("istft", op, count));
    };
    return Call.compute(input, rest, body, runtime);
  }
}

/**
 * Mel features, as [frames, mels] for "kaldi" and otherwise [mels, frames]. "whisper" is
 * whisperLogMel() before its clamp. It keeps 30 s, so stream it with `clipLength: 0`.
 */
export class LogMel extends Spectrogram {
  constructor(options?: LogMelOptions) {
    const { preset = "default", ...rest } = optionsOf(options);
    const plan = melPlan(word(preset, "preset", ["default", "librosa", "whisper", "kaldi"]), rest);
    super("log_mel", (call, dtype) => {
      const o = plan(call, dtype);
      return [o, melShape(o, o.get("melCount"))];
    });
  }
}

/** Cepstral coefficients: librosa's as [coefficients, frames], or Kaldi's as [frames, coefficients]. */
export class Mfcc extends Spectrogram {
  #isClamped: boolean;

  constructor(options?: MfccOptions) {
    const {
      preset = "librosa",
      coefficientCount,
      clampRange,
      lifter,
      energy,
      energyFloor,
      htkOrder,
      ...rest
    } = optionsOf(options);
    const isKaldi = word(preset, "preset", ["librosa", "kaldi"]) === "kaldi";
    const { melCount = isKaldi ? 23 : undefined, logarithm = isKaldi ? undefined : "decibels" } =
      rest;
    const plan = melPlan(preset, { ...rest, melCount, logarithm });
    super("mfcc", (call, dtype) => {
      const mel = plan(call, dtype);
      const o = call.struct("mfcc", preset);
      o.set({}, { coefficientCount, clampRange, lifter, energy, energyFloor, htkOrder });
      return [o, melShape(mel, o.get("coefficientCount"))];
    });
    this.#isClamped = clampRange === undefined ? !isKaldi : clampRange < Infinity;
  }

  /** @internal */
  protected override stream(dtype?: DType): number {
    if (this.#isClamped) {
      throw new RangeError("a clamp needs the whole clip, so a stream needs clampRange: Infinity");
    }
    return super.stream(dtype);
  }
}
