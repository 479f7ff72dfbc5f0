// Softmax and the norms, over the last axis of a float32 array. `out` may be x.

import { floatsOf, type Input, Operand, product, type Vector } from "./arrays.js";
import { Call } from "./call.js";
import { number, optionsOf, refuse } from "./checks.js";
import type { Out, Result } from "./tensor.js";

/** exp(x) over its sum, without overflow. -Infinity masks an element. */
export function softmax<X extends Input>(x: X, options?: Out<X>): Result<X> {
  const input = new Operand(x, "x", undefined, 1);
  const count = input.side(-1);
  return Call.compute(input, options, (call) => {
    const op = call.create("softmax", call.struct("softmax"));
    call.invoke(
      "run_softmax",
      op,
      product(input.outer(1)),
      count,
      input,
      count,
      call.output(input.shape),
      count,
    );
  });
}

function norm<R>(name: string, x: unknown, vectors: object, epsilon: number, options: object): R {
  const input = new Operand(x, "x", undefined, 1);
  const channels = input.side(-1);
  const values = Object.entries(vectors).map(([key, vector]) => floatsOf(vector, key, channels));
  if (number(epsilon, "eps") < 0 || epsilon === Infinity) {
    refuse("eps", "finite, and at least 0", epsilon);
  }
  return Call.compute(input, options, (call) => {
    const op = call.create(name, call.struct(name).set({ channels, epsilon }), values);
    call.invoke(
      `run_${name}`,
      op,
      product(input.outer(1)),
      input,
      channels,
      call.output(input.shape),
      channels,
    );
  });
}

/** (x − mean) / √(variance + eps) × weight + bias. eps is 1e-5 by default. */
export function layerNorm<X extends Input>(
  x: X,
  options?: Out<X> & { weight?: Vector; bias?: Vector; eps?: number },
): Result<X> {
  const { weight, bias, eps = 1e-5, ...rest } = optionsOf(options);
  return norm("layer_norm", x, { weight, bias }, eps, rest);
}

/** x / √(mean(x²) + eps) × weight. eps is 1e-6 by default. */
export function rmsNorm<X extends Input>(
  x: X,
  options?: Out<X> & { weight?: Vector; eps?: number },
): Result<X> {
  const { weight, eps = 1e-6, ...rest } = optionsOf(options);
  return norm("rms_norm", x, { weight }, eps, rest);
}
