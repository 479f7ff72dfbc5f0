// int8 layers, in which a stored value q means scale × (q − zeroPoint). <quern/int8.h> has the rules.

import { combine } from "./arithmetic.js";
import { type Input, numbersOf, Operand, product, type Vector } from "./arrays.js";
import { Call } from "./call.js";
import { integer, MAX_SIZE, noMore, number, type Options, optionsOf } from "./checks.js";
import { type ConvolutionOptions, geometry } from "./convolutions.js";
import { bounds, type Clamp } from "./epilogue.js";
import { images, slide } from "./feature-maps.js";
import { weightScales } from "./fully-connected.js";
import { Int8Layer, type Plan, weightOf } from "./layer.js";
import { Resource } from "./resource.js";
import type { Out, Result } from "./tensor.js";
import { pair, type Sides, Window, type WindowOptions } from "./window.js";

type Bytes = Input<"int8">;

/** "float", the default, has XNNPACK's and ONNX Runtime's bits, and "fixed" has TFLM's. */
export type Int8Rounding = "float" | "fixed";

export interface Int8Scales {
  inputScale: number;
  inputZeroPoint: number;
  outputScale: number;
  outputZeroPoint: number;
}

export interface Int8Options extends Int8Scales {
  /** In stored values. */
  clamp?: Clamp;
  rounding?: Int8Rounding;
}

export interface Int8LayerOptions extends Int8Options {
  /** One number, or one for each output. */
  weightScale: number | Vector;
  /** Integers, on the scale inputScale × weightScale. */
  bias?: Vector;
}

export interface Int8BinaryOptions extends Omit<Int8Options, "inputScale" | "inputZeroPoint"> {
  aScale: number;
  aZeroPoint: number;
  bScale: number;
  bZeroPoint: number;
}

/** Splits the options into fields of the module's own and the rest. Each tensor needs its two. */
function quantization(options: object, tensors = ["input", "output"]): [Options, Options] {
  const { clamp, ...rest } = options as Options;
  for (const name of tensors) {
    number(rest[`${name}Scale`], `${name}Scale`);
    integer(rest[`${name}ZeroPoint`], `${name}ZeroPoint`, -128, 127);
  }
  const [outputMin, outputMax] = bounds(clamp).map((bound) =>
    bound === undefined ? bound : integer(bound, "clamp", -128, 127),
  );
  return [{ outputMin, outputMax }, rest];
}

function weighted(
  name: string,
  weight: Operand,
  inputs: number,
  options: Partial<Int8LayerOptions>,
  fields = {},
) {
  const { weightScale, bias, ...others } = options;
  const outputs = weight.side(0);
  const [own, rest] = quantization(others);
  const scales = weightScales(weightScale ?? number(weightScale, "weightScale"), outputs);
  const sums = bias === undefined ? bias : numbersOf(bias, "bias", outputs);
  const checked = sums?.map((sum) => integer(sum, "each of bias", -MAX_SIZE - 1));
  const values = [
    weight,
    scales,
    checked && new Operand(Int32Array.from(checked), "bias", ["int32"]),
  ];
  const all = { ...fields, ...own, inputChannels: inputs, outputChannels: outputs };
  const create: Plan["create"] = (call, layer) =>
    call.create(name, call.struct(name).set(all, rest), values, layer.holdings);
  return { name, inputs, outputs, create };
}

/** From int8 [..., H, W, C] to int8 [..., H', W', O]. */
export class Int8Conv2d extends Int8Layer {
  /** The weight is [outputs, inputs / groups, height, width]. */
  constructor(weight: Bytes, options: Int8LayerOptions & ConvolutionOptions) {
    const w = weightOf(weight, 4, ["int8"]);
    const { inputs, fields, check, rest } = geometry(w, optionsOf(options));
    super({ ...weighted("int8_conv2d", w, inputs, rest, fields), rank: 2, check });
  }
}

/** From int8 [..., inputs] to int8 [..., outputs]. */
export class Int8FullyConnected extends Int8Layer {
  /** The weight is [outputs, inputs]. */
  constructor(weight: Bytes, options: Int8LayerOptions) {
    const w = weightOf(weight, 2, ["int8"]);
    super({ ...weighted("int8_fully_connected", w, w.side(1), optionsOf(options)), rank: 0 });
  }
}

/** Takes int8 [..., H, W, C], with any number of channels. */
export abstract class Int8Pooling extends Resource {
  readonly #name: string;
  readonly #options: (call: Call, shape: readonly number[]) => ReturnType<Call["struct"]>;

  /** @internal */
  constructor(name: string, [own, rest]: [Options, Options], window?: Window) {
    super();
    this.#name = name;
    this.#options = (call, shape) => {
      const fields = window?.fields(window.paddingFor(shape.slice(-3)));
      return call.struct(name).set({ ...own, ...fields, channels: shape.at(-1) }, rest);
    };
    // C's operator is for one number of channels, so this one only checks the options.
    Call.scope(this.holdings.runtime, (call) => call.create(name, this.#options(call, [1, 1, 1])));
  }

  run<X extends Bytes>(x: X, options?: Out<X, "int8">): Result<X, "int8"> {
    const input = images(x, "int8");
    const body = (call: Call) => slide(call, this.#name, this.#options(call, input.shape), input);
    return Call.compute(input, options, body, this.holdings.runtime);
  }
}

/** The maximum of each window, in the input's quantisation. */
export class Int8MaxPool2d extends Int8Pooling {
  constructor(kernelSize: Sides, options?: WindowOptions & { clamp?: Clamp }) {
    const { stride = kernelSize, padding, dilation, clamp, ...rest } = optionsOf(options);
    noMore(rest);
    super(
      "int8_max_pool2d",
      quantization({ clamp }, []),
      new Window(pair(kernelSize, "kernelSize"), stride, padding, dilation),
    );
  }
}

/** The mean of each window. With `countPadding`, the padding counts as zeros. */
export class Int8AveragePool2d extends Int8Pooling {
  constructor(
    kernelSize: Sides,
    options: Int8Options & WindowOptions & { countPadding?: boolean },
  ) {
    const {
      stride = kernelSize,
      padding,
      dilation,
      countPadding = false,
      ...others
    } = optionsOf(options);
    super(
      "int8_average_pool2d",
      quantization({ ...others, countPadding }),
      new Window(pair(kernelSize, "kernelSize"), stride, padding, dilation),
    );
  }
}

/** Each channel's mean, as [..., C]. */
export class Int8GlobalAveragePool2d extends Int8Pooling {
  constructor(options: Int8Options) {
    super("int8_global_average_pool2d", quantization(optionsOf(options)));
  }
}

export abstract class Int8Binary extends Resource {
  readonly #op: number;

  /** @internal */
  constructor(operation: string, options: Int8BinaryOptions) {
    super();
    const [own, rest] = quantization(optionsOf(options), ["a", "b", "output"]);
    this.#op = Call.scope(this.holdings.runtime, (call) => {
      const o = call.struct("int8_binary").set({ ...own, operation }, rest);
      return call.create("int8_binary", o, [], this.holdings);
    });
  }

  /** The two broadcast as in NumPy. */
  run<X extends Bytes>(a: X, b: Bytes, options?: Out<X, "int8">): Result<X, "int8"> {
    const [x, y] = [new Operand(a, "a", ["int8"]), new Operand(b, "b", ["int8"])];
    const body = (call: Call) => combine(call, "int8_binary", this.#op, x, y);
    return Call.compute(x, options, body, this.holdings.runtime);
  }
}

export class Int8Add extends Int8Binary {
  constructor(options: Int8BinaryOptions) {
    super("add", options);
  }
}

export class Int8Multiply extends Int8Binary {
  constructor(options: Int8BinaryOptions) {
    super("multiply", options);
  }
}

/** Softmax over the last axis. The output is by default on the scale 1/256, from -128. */
export class Int8Softmax extends Resource {
  readonly #op: number;

  constructor(options: Partial<Int8Scales> & { inputScale: number }) {
    super();
    const { inputZeroPoint = 0, ...rest } = optionsOf(options);
    integer(inputZeroPoint, "inputZeroPoint", -128, 127);
    number(rest.inputScale, "inputScale");
    this.#op = Call.scope(this.holdings.runtime, (call) =>
      call.create("int8_softmax", call.struct("int8_softmax").set({}, rest), [], this.holdings),
    );
  }

  run<X extends Bytes>(x: X, options?: Out<X, "int8">): Result<X, "int8"> {
    const input = new Operand(x, "x", ["int8"], 1);
    const [rows, count] = [product(input.outer(1)), input.side(-1)];
    const body = (call: Call) => {
      const y = call.output(input.shape, "int8");
      call.invoke("run_int8_softmax", this.#op, rows, count, input, count, y, count);
    };
    return Call.compute(input, options, body, this.holdings.runtime);
  }
}

/** Any function of one int8: table[x + 128]. */
export class Int8Table extends Resource {
  readonly #op: number;

  constructor(table: Bytes) {
    super();
    const entries = new Operand(table, "table", ["int8"]).expect([256]);
    this.#op = Call.scope(this.holdings.runtime, (call) =>
      call.create(
        "int8_table",
        call.struct("int8_table", "filled", call.address(entries)),
        [],
        this.holdings,
      ),
    );
  }

  /** The table of quantize(f(dequantize(x))), for a function such as Math.tanh. */
  static fromFunction(f: (x: number) => number, options: Int8Scales): Int8Table {
    const { inputScale, inputZeroPoint, outputScale, outputZeroPoint, ...rest } = optionsOf(
      options,
    ) as Int8Scales;
    noMore(rest);
    quantization(options);
    const inputs = Int8Array.from({ length: 256 }, (_, i) => i - 128);
    const values = dequantize(inputs, inputScale, { zeroPoint: inputZeroPoint }).data.map((x) =>
      f(x),
    );
    return new Int8Table(quantize(values, outputScale, { zeroPoint: outputZeroPoint }));
  }

  run<X extends Bytes>(x: X, options?: Out<X, "int8">): Result<X, "int8"> {
    const input = new Operand(x, "x", ["int8"]);
    const body = (call: Call) =>
      call.invoke("run_int8_table", this.#op, input.size, input, call.output(input.shape, "int8"));
    return Call.compute(input, options, body, this.holdings.runtime);
  }
}

function requantize<R>(
  input: Operand,
  scale: number,
  zeroPoint: number,
  options: object,
  rounding?: string,
): R {
  const fields = {
    quantizationScale: number(scale, "scale"),
    quantizationZeroPoint: integer(zeroPoint, "zeroPoint", -128, 127),
    rounding,
  };
  const [name, dtype] =
    input.dtype === "int8" ? (["dequantize", "float32"] as const) : (["quantize", "int8"] as const);
  return Call.compute(input, options, (call) => {
    const op = call.create("int8_quantizer", call.struct("int8_quantizer").set(fields));
    call.invoke(`run_int8_${name}`, op, input.size, input, call.output(input.shape, dtype));
  });
}

/** round(x / scale) + zeroPoint. It saturates, and NaN gives zeroPoint. */
export function quantize<X extends Input>(
  x: X,
  scale: number,
  options?: Out<X, "int8"> & { zeroPoint?: number; rounding?: Int8Rounding },
): Result<X, "int8"> {
  const { zeroPoint = 0, rounding, ...rest } = optionsOf(options);
  return requantize(new Operand(x, "x"), scale, zeroPoint, rest, rounding);
}

/** (x − zeroPoint) × scale. */
export function dequantize<X extends Bytes>(
  x: X,
  scale: number,
  options?: Out<X> & { zeroPoint?: number },
): Result<X> {
  const { zeroPoint = 0, ...rest } = optionsOf(options);
  return requantize(new Operand(x, "x", ["int8"]), scale, zeroPoint, rest);
}
