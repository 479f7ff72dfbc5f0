// From a photo or a camera's frame to a model's input. <quern/preprocess.h> has the steps.

import { type Input, numbersOf, Operand, type Vector } from "./arrays.js";
import { Call } from "./call.js";
import { integer, noMore, number, type Options, optionsOf, refuse, word } from "./checks.js";
import { currentRuntime } from "./runtime.js";
import type { Struct } from "./struct.js";
import type { Out, Result } from "./tensor.js";
import { pair, type Sides } from "./window.js";

/** uint8 [H, W] or [H, W, C], or anything like a canvas's ImageData. */
export type ImageInput =
  | Exclude<Input<"uint8">, Uint8Array>
  | {
      readonly data: Uint8Array | Uint8ClampedArray;
      readonly width: number;
      readonly height: number;
    };

export type ChannelOrder = "rgb" | "bgr" | "rgba" | "bgra" | "grey";
export type PixelType = "float32" | "float16" | "bfloat16" | "uint8" | "int8";

export interface ResizeOptions {
  /** By default "bicubic". The first three are Pillow's, and antialiased. */
  interpolation?: "bilinear" | "bicubic" | "lanczos" | "opencv_bilinear" | "opencv_nearest";
  passOrder?: "auto" | "horizontal_first" | "vertical_first";
}

export interface FitOptions {
  /** How the image meets the box: "crop", the default, covers it. */
  fit?: "crop" | "letterbox" | "letterbox_mean" | "stretch";
  /** The box, by default the result's size. The result is its centre. */
  resize?: Sides;
  /** The clockwise turn that makes the image upright. */
  rotation?: 0 | 90 | 180 | 270;
}

export interface TimmOptions<D extends PixelType = PixelType> extends Pick<FitOptions, "rotation"> {
  /** By default "grey", "rgb" or "rgba", by the image's channels. */
  inputOrder?: ChannelOrder;
  /** The planes of YUV lie one after another, as VideoFrame.copyTo() leaves them. */
  inputFormat?: "interleaved" | "nv12" | "nv21" | "i420";
  yuvMatrix?: "bt601" | "bt709";
  yuvRange?: "limited" | "full";
  /** Swaps left and right, after the rotation. */
  mirror?: boolean;
  /** [H, W, C] or [C, H, W]. */
  layout?: "nhwc" | "nchw";
  dtype?: D;
  /** uint8 and int8 hold round(v / scale) + zeroPoint. */
  scale?: number;
  zeroPoint?: number;
}

/** Each value is v = (pixel / divisor − mean) / deviation: by default 255, 0 and 1. */
export interface PreprocessOptions<D extends PixelType = PixelType>
  extends TimmOptions<D>,
    FitOptions,
    ResizeOptions {
  /** By default "rgb". Alpha is dropped, and not blended. */
  outputOrder?: ChannelOrder;
  divisor?: number;
  mean?: number | Vector;
  deviation?: number | Vector;
  /** The padding's pixel. */
  fill?: number | Vector;
}

const ORDERS = ["rgb", "bgr", "rgba", "bgra", "grey"] as const;

function channelsOf(order: unknown, name: string): number {
  return word(order, name, ORDERS) === "grey" ? 1 : (order as string).length;
}

/** The pixels, and then the height and the width. */
function readImage(image: ImageInput, isYuv = false): [Operand, number, number] {
  if ("shape" in Object(image) || !("width" in Object(image))) {
    const pixels = new Operand(image, "image", ["uint8"], 2);
    const [rows, width] = [pixels.side(0), pixels.side(1)];
    if (isYuv ? pixels.shape.length > 2 || rows % 3 || width % 2 : pixels.shape.length > 3) {
      refuse(
        "the shape of image",
        isYuv ? "[H × 3/2, W], with even sides" : "[H, W] or [H, W, C]",
        pixels.shape,
      );
    }
    return [pixels, isYuv ? (rows / 3) * 2 : rows, width];
  }
  const { data, height, width } = image as ImageData;
  integer(height, "height", 1);
  integer(width, "width", 1);
  const { size } = new Operand(data, "image", ["uint8"]);
  const shape = isYuv
    ? [height * width + 2 * Math.ceil(height / 2) * Math.ceil(width / 2)]
    : [height, width, Math.round(size / (height * width)) || 1];
  return [new Operand({ data, shape }, "image", ["uint8"]), height, width];
}

/** Resizes to size = [height, width], bit for bit as Pillow or OpenCV does. */
export function resize<X extends ImageInput>(
  image: X,
  size: Sides,
  options?: Out<X, "uint8"> & ResizeOptions,
): Result<X, "uint8"> {
  const [pixels, height, width] = readImage(image);
  const { out, ...rest } = optionsOf(options);
  const [outputHeight, outputWidth] = pair(size, "size");
  const channels = pixels.side(2);
  return Call.compute(pixels, { out }, (call) => {
    const op = call.create(
      "resize",
      call.struct("resize").set({ channels, outputHeight, outputWidth }, rest),
    );
    const y = call.output([outputHeight, outputWidth, ...pixels.shape.slice(2)], "uint8");
    const space = call.workspace("resize", op, height, width);
    call.invoke(
      "run_resize",
      op,
      height,
      width,
      pixels,
      width * channels,
      y,
      outputWidth * channels,
      ...space,
    );
  });
}

function turn(rotation: unknown = 0): string {
  return [0, 90, 180, 270].includes(rotation as number)
    ? `${rotation}`
    : refuse("rotation", "0, 90, 180 or 270", rotation);
}

function boxFields(size: unknown, box: unknown): Options {
  const [outputHeight, outputWidth] = pair(size, "size");
  const [resizeHeight, resizeWidth] = box === undefined ? [] : pair(box, "resize");
  return { outputHeight, outputWidth, resizeHeight, resizeWidth };
}

function apply<R>(
  image: ImageInput,
  options: TimmOptions & { out?: unknown },
  channels: number,
  start: (call: Call) => Struct,
): R {
  const {
    inputOrder,
    inputFormat = "interleaved",
    rotation,
    dtype = "float32",
    out,
    ...others
  } = options;
  const { yuvMatrix, yuvRange, mirror, layout, scale, zeroPoint, ...rest } = others;
  noMore(rest);
  const isYuv =
    word(inputFormat, "inputFormat", ["interleaved", "nv12", "nv21", "i420"]) !== "interleaved";
  const [pixels, height, width] = readImage(image, isYuv);
  const depth = pixels.side(2);
  const order = inputOrder ?? ["", "grey", "", "rgb", "rgba"][depth];
  if (!order || (!isYuv && channelsOf(order, "inputOrder") !== depth)) {
    refuse("the channels of image", order ? `those of "${order}"` : "1, 3 or 4", depth);
  }
  const type = word(dtype, "dtype", ["float32", "float16", "bfloat16", "uint8", "int8"]);
  return Call.compute(pixels, { out }, (call) => {
    const own = { inputOrder: order, inputFormat, rotation: turn(rotation), type };
    const o = start(call).set(own, { yuvMatrix, yuvRange, mirror, layout, scale, zeroPoint });
    const op = call.create("preprocess", o);
    const [rows, columns] = [o.get("outputHeight"), o.get("outputWidth")];
    const isPlanar = o.is("layout", "nchw");
    const y = call.output(isPlanar ? [channels, rows, columns] : [rows, columns, channels], type);
    const space = call.workspace("preprocess", op, height, width);
    call.invoke(
      "run_preprocess",
      op,
      height,
      width,
      pixels,
      width * depth,
      y,
      columns * (isPlanar ? 1 : channels),
      ...space,
    );
  });
}

/** Resizes, crops or pads to size = [height, width], and normalises, in one pass. It gives [H, W, C]. */
export function preprocess<X extends ImageInput, D extends PixelType = "float32">(
  image: X,
  size: Sides,
  options?: Out<X, NoInfer<D>> & PreprocessOptions<D>,
): Result<X, D> {
  const { resize: box, mean = 0, deviation = 1, fill = 0, ...others } = optionsOf(options);
  const { fit, interpolation, passOrder, outputOrder = "rgb", divisor, ...rest } = others;
  const channels = channelsOf(outputOrder, "outputOrder");
  const own: Record<string, unknown> = { ...boxFields(size, box), outputOrder };
  for (const [name, value] of Object.entries({ mean, deviation, fill })) {
    const values =
      typeof value === "number" ? Array(channels).fill(value) : numbersOf(value, name, channels);
    for (const [i, x] of values.entries()) {
      own[`${name}${i}`] = name === "fill" ? integer(x, name, 0, 255) : number(x, name);
    }
  }
  return apply(image, rest, channels, (call) =>
    call.struct("preprocess").set(own, { fit, interpolation, passOrder, divisor }),
  );
}

/** timm's evaluation transform, with the size and the crop_pct of a model's config. It gives [C, H, W]. */
export function timmPreprocess<X extends ImageInput, D extends PixelType = "float32">(
  image: X,
  size: Sides,
  cropPct: number,
  options?: Out<X, NoInfer<D>> & TimmOptions<D>,
): Result<X, D> {
  const sides = pair(size, "size");
  if (number(cropPct, "cropPct") <= 0) {
    refuse("cropPct", "above 0", cropPct);
  }
  return apply(image, optionsOf(options), 3, (call) =>
    call.struct("preprocess", "timm", ...sides, cropPct),
  );
}

/** Where preprocess() puts the whole image on its result. The offsets are negative if it crops. */
export function preprocessPlacement(
  imageSize: Sides,
  size: Sides,
  options?: FitOptions,
): [top: number, left: number, height: number, width: number] {
  const { resize: box, rotation, fit, ...rest } = optionsOf(options);
  noMore(rest);
  return Call.scope(currentRuntime(), (call) => {
    const o = call
      .struct("preprocess")
      .set({ ...boxFields(size, box), rotation: turn(rotation), fit });
    const place = call.struct("placement");
    call.invoke(
      "get_preprocess_placement",
      call.create("preprocess", o),
      ...pair(imageSize, "imageSize"),
      place.address,
    );
    return [place.get("top"), place.get("left"), place.get("height"), place.get("width")];
  });
}
