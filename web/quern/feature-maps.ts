// Pooling, upsampling and the layouts of float32 images, [..., H, W, C].

import { type DType, type Input, Operand, product } from "./arrays.js";
import { Call } from "./call.js";
import { flag, number, optionsOf, refuse } from "./checks.js";
import type { Struct } from "./struct.js";
import type { Out, Result } from "./tensor.js";
import { pair, type Sides, Window, type WindowOptions } from "./window.js";

export interface PoolOptions extends WindowOptions {
  /** Rounds the result's sides up, as in PyTorch. */
  ceilMode?: boolean;
}

/** @internal Runs quern_run_<name> of an operator that keeps the channels. */
export function slide(call: Call, name: string, options: Struct, input: Operand): void {
  const op = call.create(name, options);
  const sides = input.shape.slice(-3, -1);
  const result = name.includes("global")
    ? []
    : call.runtime.queryPair(`get_${name}_output_size`, op, ...sides);
  const y = call.output([...input.outer(3), ...result, input.side(-1)], input.dtype);
  const sizes = [op, product(input.outer(3)), ...sides];
  const space = name === "upsample2d" ? call.workspace(name, ...sizes) : [];
  call.invoke(`run_${name}`, ...sizes, input, y, ...space);
}

/** @internal */
export function images(x: unknown, dtype: DType = "float32"): Operand {
  return new Operand(x, "x", [dtype], 3);
}

function pool<R>(
  name: string,
  x: unknown,
  kernelSize: Sides,
  options?: PoolOptions & { out?: unknown },
): R {
  const input = images(x);
  const { stride = kernelSize, padding, dilation, out, ...rest } = optionsOf(options);
  const window = new Window(pair(kernelSize, "kernelSize"), stride, padding, dilation);
  const own = {
    ...window.fields(window.paddingFor(input.shape.slice(-3))),
    channels: input.side(-1),
  };
  return Call.compute(input, { out }, (call) =>
    slide(call, name, call.struct(name).set(own, rest), input),
  );
}

/** The maximum of each window. Padding never wins. */
export function maxPool2d<X extends Input>(
  x: X,
  kernelSize: Sides,
  options?: Out<X> & PoolOptions,
): Result<X> {
  return pool("max_pool2d", x, kernelSize, options);
}

/** The mean of each window. The padding counts as zeros, unless `countPadding` is false. */
export function averagePool2d<X extends Input>(
  x: X,
  kernelSize: Sides,
  options?: Out<X> & PoolOptions & { countPadding?: boolean },
): Result<X> {
  return pool("average_pool2d", x, kernelSize, options);
}

/** Each channel's mean, as [..., C]. */
export function globalAveragePool2d<X extends Input>(x: X, options?: Out<X>): Result<X> {
  const input = images(x);
  const name = "global_average_pool2d";
  return Call.compute(input, options, (call) =>
    slide(call, name, call.struct(name).set({ channels: input.side(-1) }), input),
  );
}

export interface UpsampleOptions {
  /** It needs this, `scaleFactor`, or both. */
  size?: Sides;
  scaleFactor?: Sides;
  mode?: "nearest" | "nearest-exact" | "bilinear";
  alignCorners?: boolean;
  /** Makes it ONNX's Resize, with this coordinate_transformation_mode. */
  coordinates?:
    | "half_pixel"
    | "pytorch_half_pixel"
    | "half_pixel_symmetric"
    | "asymmetric"
    | "align_corners";
  /** ONNX's nearest_mode. */
  rounding?: "round_prefer_floor" | "round_prefer_ceil" | "floor" | "ceil";
}

/** Resizes as PyTorch's interpolate does, with no antialiasing. */
export function upsample2d<X extends Input>(x: X, options: Out<X> & UpsampleOptions): Result<X> {
  const input = images(x);
  const { size, scaleFactor, alignCorners = false, out, ...rest } = optionsOf(options);
  if (size === undefined && scaleFactor === undefined) {
    throw new TypeError("upsample2d needs size or scaleFactor");
  }
  const [outputHeight, outputWidth] = size === undefined ? [] : pair(size, "size");
  const scales = scaleFactor === undefined ? [] : [scaleFactor].flat();
  if (scales.length > 2 || scales.some((scale) => number(scale, "scaleFactor") <= 0)) {
    refuse("scaleFactor", "one number or two, above 0", scaleFactor);
  }
  if (flag(alignCorners, "alignCorners")) {
    if (rest.mode !== "bilinear" || rest.coordinates) {
      refuse("alignCorners", 'false with `coordinates`, or a mode other than "bilinear"', true);
    }
    rest.coordinates = "align_corners";
  }
  if (rest.mode !== "bilinear") {
    const usual = rest.coordinates ? "round_prefer_floor" : "floor";
    rest.rounding ??= rest.mode === "nearest-exact" ? "round_prefer_ceil" : usual;
  }
  const [scaleHeight, scaleWidth = scaleHeight] = scales;
  const own = { channels: input.side(-1), outputHeight, outputWidth, scaleHeight, scaleWidth };
  return Call.compute(input, { out }, (call) =>
    slide(call, "upsample2d", call.struct("upsample2d").set(own, rest), input),
  );
}

/** Moves the first `count` of the last three axes behind the others. */
function transpose<R>(x: unknown, count: number, options?: object): R {
  const input = images(x);
  const sides = input.shape.slice(-3);
  const [first, second] = [sides.slice(0, count), sides.slice(count)];
  const [rows, columns] = [product(first), product(second)];
  return Call.compute(input, options, (call) => {
    const op = call.create("transpose", call.struct("transpose"));
    const y = call.output([...input.outer(3), ...second, ...first]);
    call.invoke(
      "run_transpose",
      op,
      product(input.outer(3)),
      rows,
      columns,
      input,
      columns,
      y,
      rows,
    );
  });
}

/** Copies [..., C, H, W] to [..., H, W, C]. */
export function toNhwc<X extends Input>(x: X, options?: Out<X>): Result<X> {
  return transpose(x, 1, options);
}

/** Copies [..., H, W, C] to [..., C, H, W]. */
export function toNchw<X extends Input>(x: X, options?: Out<X>): Result<X> {
  return transpose(x, 2, options);
}
