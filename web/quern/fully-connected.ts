import { floatsOf, type Input, type Operand, type Vector } from "./arrays.js";
import type { Call } from "./call.js";
import { optionsOf, refuse, word } from "./checks.js";
import { epilogue, type LayerOptions } from "./epilogue.js";
import { FloatLayer, weightOf } from "./layer.js";
import { currentRuntime } from "./runtime.js";
import { Struct } from "./struct.js";

/** From [..., inputs] to [..., outputs]. */
export class FullyConnected extends FloatLayer {
  /** The weight is [outputs, inputs]. One of 16 bits stays so. */
  constructor(weight: Input<"float32" | "float16" | "bfloat16">, options?: LayerOptions) {
    const w = weightOf(weight, 2, ["float32", "float16", "bfloat16"]);
    const [outputs, inputs] = [w.side(0), w.side(1)];
    const { bias, fields, rest } = epilogue(optionsOf(options), inputs, outputs);
    const name = "fully_connected";
    super({
      ...{ name, rank: 0, inputs, outputs },
      create(call, layer) {
        const o = call.struct(name).set(fields(call), rest);
        return w.dtype === "float32"
          ? call.create(name, o, [w, bias], layer.holdings)
          : call.create(`half_${name}`, o, [+(w.dtype === "bfloat16"), w, bias], layer.holdings);
      },
    });
  }
}

export type WeightFormat = "int8" | "q8_0" | "q4_0" | "q4_k" | "q6_k";

export interface QuantizedOptions extends LayerOptions {
  /** By default "int8". */
  format?: WeightFormat;
  /** Of int8 weights: one number, or one for each output. */
  weightScale?: number | Vector;
}

/** @internal */
export function weightScales(scale: unknown, outputs: number): Operand | undefined {
  return floatsOf(
    typeof scale === "number" ? Array(outputs).fill(scale) : scale,
    "weightScale",
    outputs,
  );
}

const NAME = "quantized_fully_connected";

/** FullyConnected over quantised weights. x is float32, and is quantised to 8 bits on the fly. */
export class QuantizedFullyConnected extends FloatLayer {
  /**
   * A float32 weight of [outputs, inputs] is quantised, to "int8", "q8_0" or "q4_0". An int8 one
   * needs `weightScale`. GGUF's blocks are uint8 [outputs, bytes in a row], as the file holds them.
   */
  constructor(weight: Input<"float32" | "int8" | "uint8">, options?: QuantizedOptions) {
    const { format = "int8", weightScale, ...others } = optionsOf(options);
    const w = weightOf(weight, 2, ["float32", format === "int8" ? "int8" : "uint8"]);
    const isFloat = w.dtype === "float32";
    if (isFloat) {
      word(format, "the format for float32 weights", ["int8", "q8_0", "q4_0"]);
    }
    if ((w.dtype === "int8") !== (weightScale !== undefined)) {
      throw new TypeError("int8 weights need weightScale, and no others take it");
    }
    const runtime = currentRuntime();
    const code = new Struct(runtime, NAME).set({ format }).get("format");
    const [depth, bytes] = runtime.queryPair("get_weight_block", code);
    const blocks = w.side(1) / (isFloat ? depth : bytes);
    if (!Number.isInteger(blocks)) {
      refuse(
        `a row of ${format} weights`,
        `a multiple of ${isFloat ? depth : bytes} long`,
        w.side(1),
      );
    }
    const [outputs, inputs] = [w.side(0), blocks * depth];
    const scales = weightScales(weightScale, outputs);
    const { bias, fields, rest } = epilogue(others, inputs, outputs);
    const quantize = (call: Call) => {
      const made = [call.allocate(outputs * blocks * bytes), call.allocate(outputs * 4)];
      call.invoke("quantize_weights", code, outputs, inputs, w, ...made);
      return made;
    };
    super({
      ...{ name: NAME, rank: 0, inputs, outputs },
      create(call, layer) {
        const o = call.struct(NAME).set({ format, ...fields(call) }, rest);
        return call.create(
          NAME,
          o,
          [...(isFloat ? quantize(call) : [w, scales]), bias],
          layer.holdings,
        );
      },
    });
  }
}
