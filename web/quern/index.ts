// The entry point "quern": the audio front ends, preprocessing and the layers.

import { type InitOptions, load } from "./loader.js";

export * from "./activations.js";
export { add, divide, type GemmOptions, gemm, multiply, subtract } from "./arithmetic.js";
export * from "./attention.js";
export * from "./audio.js";
export * from "./convert.js";
export {
  Conv1d,
  type Conv1dOptions,
  Conv2d,
  type Conv2dOptions,
  type ConvolutionOptions,
  ConvTranspose2d,
  type ConvTranspose2dOptions,
} from "./convolutions.js";
export type { Activation, ActivationOptions, Clamp, LayerOptions, RunOptions } from "./epilogue.js";
export {
  averagePool2d,
  globalAveragePool2d,
  maxPool2d,
  type PoolOptions,
  toNchw,
  toNhwc,
  type UpsampleOptions,
  upsample2d,
} from "./feature-maps.js";
export {
  FullyConnected,
  QuantizedFullyConnected,
  type QuantizedOptions,
  type WeightFormat,
} from "./fully-connected.js";
export * from "./images.js";
export {
  dequantize,
  Int8Add,
  Int8AveragePool2d,
  type Int8BinaryOptions,
  Int8Conv2d,
  Int8FullyConnected,
  Int8GlobalAveragePool2d,
  type Int8LayerOptions,
  Int8MaxPool2d,
  Int8Multiply,
  type Int8Options,
  type Int8Rounding,
  type Int8Scales,
  Int8Softmax,
  Int8Table,
  quantize,
} from "./int8.js";
export * from "./lstm.js";
export * from "./rows.js";
export type { Padding, Sides, WindowOptions } from "./window.js";

/** Loads the .wasm file. Await it before any other call. Once it has, later calls do nothing. */
export function init(options?: InitOptions): Promise<void> {
  const urls = {
    relaxed: () => new URL("./quern.relaxed.wasm", import.meta.url),
    simd: () => new URL("./quern.simd.wasm", import.meta.url),
  };
  return load(true, urls, options);
}
