// Functions of each element of a float32 array. `out` may be x.

import { type Input, Operand, product, type Vector } from "./arrays.js";
import { Call } from "./call.js";
import { number, optionsOf, word } from "./checks.js";
import { type ActivationOptions, activationFields } from "./epilogue.js";
import type { Out, Result } from "./tensor.js";

type Unary = <X extends Input>(x: X, options?: Out<X>) => Result<X>;

function activate<R>(
  x: Operand,
  options: object | undefined,
  name: unknown,
  parameters?: unknown,
  value?: Operand,
): R {
  const fields = activationFields(name, parameters);
  const [rows, count] = [product(x.outer(1)), x.side(-1)];
  return Call.compute(x, options, (call) => {
    const op = call.create("activation_layer", call.struct("activation_layer").set(fields(call)));
    const arrays = [x, ...(value ? [value] : []), call.output(x.shape)].flatMap((a) => [a, count]);
    call.invoke(`run_${value ? "gated_" : ""}activation_layer`, op, rows, count, ...arrays);
  });
}

function plain(name: string): Unary {
  return (x, options) => activate(new Operand(x, "x"), options, name);
}

function kernel(name: string): Unary {
  return (x, options) => {
    const input = new Operand(x, "x");
    return Call.compute(input, options, (call) => {
      const [from, to] = [call.address(input), call.output(input.shape)];
      // Kernels check nothing themselves.
      if (from !== to && Math.abs(from - to) < input.data.byteLength) {
        throw new RangeError("an output overlaps another buffer");
      }
      call.runtime.call(name, input.size, from, to);
    });
  };
}

export const relu: Unary = /* @__PURE__ */ plain("relu");
export const sigmoid: Unary = /* @__PURE__ */ plain("sigmoid");
export const tanh: Unary = /* @__PURE__ */ plain("tanh");
export const silu: Unary = /* @__PURE__ */ plain("silu");
export const hardswish: Unary = /* @__PURE__ */ plain("hardswish");
export const exp: Unary = /* @__PURE__ */ kernel("exp");
export const log: Unary = /* @__PURE__ */ kernel("log");

export function gelu<X extends Input>(
  x: X,
  options?: Out<X> & { approximate?: "none" | "tanh" },
): Result<X> {
  const { approximate = "none", ...rest } = optionsOf(options);
  const isExact = word(approximate, "approximate", ["none", "tanh"]) === "none";
  return activate(new Operand(x, "x"), rest, isExact ? "gelu" : "gelu_tanh");
}

/** clamp(slope × x + offset, 0, 1). The defaults are PyTorch's, 1/6 and 1/2. */
export function hardsigmoid<X extends Input>(
  x: X,
  options?: Out<X> & { slope?: number; offset?: number },
): Result<X> {
  const { slope = 1 / 6, offset = 0.5, ...rest } = optionsOf(options);
  return activate(new Operand(x, "x"), rest, "hardsigmoid", [
    number(slope, "slope"),
    number(offset, "offset"),
  ]);
}

/** x, or slope × x where it is negative. The slope is 0.01 by default. */
export function leakyRelu<X extends Input>(x: X, options?: Out<X> & { slope?: number }): Result<X> {
  const { slope = 0.01, ...rest } = optionsOf(options);
  return activate(new Operand(x, "x"), rest, "leaky_relu", number(slope, "slope"));
}

/** leakyRelu with a slope for each channel, along the last axis. */
export function prelu<X extends Input>(x: X, slope: number | Vector, options?: Out<X>): Result<X> {
  return activate(new Operand(x, "x"), options, "prelu", slope);
}

/** activation(gate) × value. The default, "silu", gives SwiGLU. */
export function gatedActivation<X extends Input>(
  gate: X,
  value: Input,
  options?: Out<X> & ActivationOptions,
): Result<X> {
  const { activation = "silu", activationParameters, ...rest } = optionsOf(options);
  const x = new Operand(gate, "gate");
  return activate(
    x,
    rest,
    activation,
    activationParameters,
    new Operand(value, "value").expect(x.shape),
  );
}
