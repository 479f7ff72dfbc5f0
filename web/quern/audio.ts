// The entry point "quern/audio": the audio front ends, in a small .wasm file of their own.

import { type InitOptions, load } from "./loader.js";

export type { ArrayTypes, Data, DType, Input, NdArray, Shape, Vector } from "./arrays.js";
export * from "./clips.js";
export { type Build, type Info, type InitOptions, info } from "./loader.js";
export * from "./micro-frontend.js";
export * from "./resampler.js";
export {
  type FrameOptions,
  Istft,
  LogMel,
  type LogMelOptions,
  type MelOptions,
  Mfcc,
  type MfccOptions,
  Stft,
  type StftOptions,
} from "./spectrograms.js";
export type { SampleType } from "./stream.js";
export * from "./tensor.js";

/** Loads the .wasm file. Await it before any other call. Once it has, later calls do nothing. */
export function init(options?: InitOptions): Promise<void> {
  const urls = {
    relaxed: () => new URL("./audio.relaxed.wasm", import.meta.url),
    simd: () => new URL("./audio.simd.wasm", import.meta.url),
  };
  return load(false, urls, options);
}
