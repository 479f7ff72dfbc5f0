import { DTYPES, type DType, floatsOf, type Input, Operand, type Vector } from "./arrays.js";
import { Call } from "./call.js";
import { optionsOf, word } from "./checks.js";
import type { Out, Result } from "./tensor.js";

export interface ConvertOptions {
  /** One number, or one for each element of the last axis. */
  scale?: number | Vector;
  offset?: number | Vector;
  /** Of a cast to integers, which saturates. By default "nearest", with ties to even. */
  rounding?: "nearest" | "truncate";
}

/** float32(x) × scale + offset, cast to `dtype`. */
export function convert<X extends Input<DType>, D extends DType>(
  x: X,
  dtype: D,
  options?: Out<X, NoInfer<D>> & ConvertOptions,
): Result<X, D> {
  const input = new Operand(x, "x", DTYPES);
  const { scale = 1, offset = 0, rounding, ...rest } = optionsOf(options);
  const channels = typeof scale === "number" && typeof offset === "number" ? 1 : input.side(-1);
  const [scales, offsets] = Object.entries({ scale, offset }).map(([name, value]) =>
    floatsOf(typeof value === "number" ? Array(channels).fill(value) : value, name, channels),
  );
  const types = { inputType: input.dtype, outputType: word(dtype, "dtype", DTYPES), rounding };
  return Call.compute(input, rest, (call) => {
    const own = {
      convertChannels: channels,
      convertScales: call.pointer(scales),
      convertOffsets: call.pointer(offsets),
    };
    const op = call.create("convert", call.struct("convert").set({ ...own, ...types }));
    const width = input.size / channels;
    const y = call.output(input.shape, dtype);
    call.invoke("run_conversion", op, width, input, y, ...call.workspace("convert", op, 1, width));
  });
}
