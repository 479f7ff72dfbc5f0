import { type DType, type Input, type NdArray, Operand, type Shape } from "./arrays.js";
import { Call } from "./call.js";
import { Resource } from "./resource.js";
import type { Struct } from "./struct.js";
import type { Result } from "./tensor.js";

export type SampleType = "float32" | "int16";

/** @internal What differs between the audio operators. */
export interface Recipe {
  /** As in quern_create_<name>. */
  name: string;
  /** As in quern_push_<pushes>_stream, if that differs. */
  pushes?: string;
  inputs: readonly DType[];
  output?: DType;
  /** The options for one type of input, and the result's shape for `count` frames or samples. */
  plan(call: Call, dtype: DType): [options: Struct, shape: (count: number) => Shape];
}

/** An audio operator, with one stream. Its chunks and its flush together give what run() gives. */
export abstract class StreamingOperator<
  I extends DType,
  O extends DType = "float32",
> extends Resource {
  readonly #recipe: Recipe;
  /** C has an operator for each type of input. */
  readonly #ops = new Map<DType, number>();
  readonly #streams = new Map<DType, number>();
  #shape!: (count: number) => Shape;
  /** Of the chunks since the last reset. */
  #dtype: DType | undefined;

  /** @internal */
  constructor(recipe: Recipe) {
    super();
    this.#recipe = recipe;
    this.op();
  }

  /** @internal */
  protected op(dtype = this.#recipe.inputs[0] as DType): number {
    const { holdings } = this;
    const op =
      this.#ops.get(dtype) ??
      Call.scope(holdings.runtime, (call) => {
        const [options, shape] = this.#recipe.plan(call, dtype);
        this.#shape = shape;
        return call.create(this.#recipe.name, options, [], holdings);
      });
    this.#ops.set(dtype, op);
    return op;
  }

  /** @internal */
  protected stream(dtype = this.#dtype ?? (this.#recipe.inputs[0] as DType)): number {
    const { holdings } = this;
    const name = `${this.#recipe.name}_stream`;
    const stream =
      this.#streams.get(dtype) ??
      holdings.hold(`delete_${name}`, holdings.runtime.query(`create_${name}`, this.op(dtype)));
    this.#streams.set(dtype, stream);
    return stream;
  }

  /** @internal The shape of one clip's result. */
  protected shapeOf(count: number): Shape {
    return this.#shape(count);
  }

  /** @internal Checks a chunk, and counts its samples or frames. */
  protected count(chunk: Operand): number {
    return chunk.expect([chunk.size]).size;
  }

  /** Takes the next chunk of one channel, and returns what it completes, which may be nothing. */
  process<X extends Input<I>>(chunk: X): Result<X, O> {
    const { name, pushes = name, inputs, output } = this.#recipe;
    const { runtime } = this.holdings;
    const input = new Operand(chunk, "the chunk", this.#dtype ? [this.#dtype] : inputs);
    const length = this.count(input);
    const body = (call: Call) => {
      const stream = this.stream(input.dtype);
      const count = runtime.query(`get_${name}_stream_push_count`, stream, length);
      const y = call.output(this.#shape(count), output);
      runtime.query(`push_${pushes}_stream`, stream, length, call.address(input), count, y);
      this.#dtype = input.dtype;
    };
    return Call.compute(input, {}, body, runtime);
  }

  /** Ends the stream, and returns the rest. It takes no more until reset(). */
  flush(): NdArray<O> {
    const { name, output } = this.#recipe;
    const { runtime } = this.holdings;
    const body = (call: Call) => {
      const stream = this.stream();
      const count = runtime.query(`get_${name}_stream_flush_count`, stream);
      runtime.query(`flush_${name}_stream`, stream, count, call.output(this.#shape(count), output));
      this.#dtype ??= this.#recipe.inputs[0];
    };
    return Call.compute(undefined, {}, body, runtime);
  }

  /** Starts a new stream, whose samples may have another type. */
  reset(): void {
    this.holdings.runtime.check(`reset_${this.#recipe.name}_stream`, this.stream());
    this.#dtype = undefined;
  }
}

/** @internal */
export const SAMPLE_TYPES = ["float32", "int16"] as const;
