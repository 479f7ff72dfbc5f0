// What a layer does to each sum: its bias, activation, clamp and residual.

import { floatsOf, type Input, type Vector } from "./arrays.js";
import type { Call } from "./call.js";
import { number, refuse, word } from "./checks.js";
import type { Out } from "./tensor.js";

const ACTIVATIONS = [
  ...(["none", "relu", "relu6", "sigmoid", "tanh", "gelu", "gelu_tanh", "silu"] as const),
  ...(["hardswish", "hardsigmoid", "leaky_relu", "prelu"] as const),
];

export type Activation = (typeof ACTIVATIONS)[number];

/** [min, max], where null is no bound. */
export type Clamp = readonly [number | null, number | null];

export interface ActivationOptions {
  activation?: Activation;
  /** The slope of "leaky_relu", the slopes of "prelu", or the slope and offset of "hardsigmoid". */
  activationParameters?: number | Vector;
}

/** The result is clamp(activation(sum + bias + residual)). */
export interface LayerOptions extends ActivationOptions {
  bias?: Vector;
  clamp?: Clamp;
  /** Adds the residual after the activation and the clamp. */
  residualLast?: boolean;
}

export interface RunOptions<X> extends Out<X> {
  /** It has the result's shape, and may be `out`. */
  residual?: Input;
}

/** @internal */
export function bounds(clamp: unknown = [null, null]): (number | undefined)[] {
  if (!Array.isArray(clamp) || clamp.length !== 2) {
    refuse("clamp", "[min, max]", clamp, TypeError);
  }
  return clamp.map((bound) => (bound === null ? undefined : number(bound, "clamp")));
}

/** @internal Reads the options now, and returns what gives their fields to a call. */
export function activationFields(name: unknown = "none", parameters?: unknown, clamp?: unknown) {
  const activation = word(name, "activation", ACTIVATIONS);
  const values = floatsOf(
    typeof parameters === "number" ? [parameters] : parameters,
    "activationParameters",
  );
  const [min = -Infinity, max = Infinity] = bounds(clamp);
  const isClamp = activation === "relu" || activation === "relu6";
  const clip = (x: number) => Math.min(Math.max(x, min), max);
  if (min > max) {
    refuse("clamp", "[min, max]", clamp);
  }
  return (call: Call) => ({
    activation: isClamp ? "none" : activation,
    activationParameters: call.pointer(values),
    activationParameterCount: values?.size ?? 0,
    outputMin: isClamp ? clip(0) : min,
    outputMax: activation === "relu6" ? clip(6) : max,
  });
}

/** @internal The same for a layer with weights. `rest` is the options that it leaves. */
export function epilogue<O extends LayerOptions>(
  options: O,
  inputChannels: number,
  outputChannels: number,
) {
  const { bias, activation, activationParameters, clamp, ...rest } = options;
  const fields = activationFields(activation, activationParameters, clamp);
  return {
    bias: floatsOf(bias, "bias", outputChannels),
    fields: (call: Call) => ({ inputChannels, outputChannels, ...fields(call) }),
    rest,
  };
}
