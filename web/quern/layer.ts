import { type DType, type Input, Operand, product, type Shape } from "./arrays.js";
import { Call } from "./call.js";
import { optionsOf, refuse } from "./checks.js";
import type { RunOptions } from "./epilogue.js";
import { Resource } from "./resource.js";
import type { Out, Result } from "./tensor.js";

/** @internal */
export interface Plan {
  /** As in quern_run_<name>. */
  name: string;
  /** The axes that the kernel slides along: none in a fully connected layer. */
  rank: 0 | 1 | 2;
  inputs: number;
  outputs: number;
  /** Returns the operator, which `layer` holds. */
  create(call: Call, layer: Resource): number;
  /** Throws for sides that the layer was not made for. */
  check?: (sides: Shape) => void;
}

/** @internal The weight of a layer, which has exactly `rank` axes. */
export function weightOf(
  source: unknown,
  rank: number,
  dtypes?: readonly DType[],
  name = "weight",
): Operand {
  const weight = new Operand(source, name, dtypes);
  if (weight.shape.length !== rank) {
    refuse(`the shape of ${name}`, `of ${rank} axes`, weight.shape);
  }
  return weight;
}

/** A layer whose weights are packed once. It keeps no reference to the arrays that it is given. */
export abstract class PackedLayer extends Resource {
  readonly #plan: Omit<Plan, "create">;
  readonly #op: number;

  /** @internal */
  constructor({ create, ...plan }: Plan) {
    super();
    this.#plan = plan;
    this.#op = Call.scope(this.holdings.runtime, (call) => create(call, this));
  }

  /** @internal Only f32 layers have a residual. */
  protected apply<R>(
    x: unknown,
    dtype: DType,
    options: object,
    residuals: (Operand | undefined)[],
  ): R {
    const { name, rank, inputs, outputs, check } = this.#plan;
    const { runtime } = this.holdings;
    const input = new Operand(x, "x", [dtype], rank + 1);
    input.expect([...input.outer(1), inputs]);
    const outer = input.outer(rank + 1);
    const sides = input.shape.slice(outer.length, -1);
    const body = (call: Call) => {
      check?.(sides);
      const shape = [...outer, ...this.#outputSides(sides), outputs];
      residuals[0]?.expect(shape);
      const y = call.output(shape, dtype);
      const sizes = [this.#op, product(outer), ...sides];
      const space = name === "fully_connected" ? [] : call.workspace(name, ...sizes);
      call.invoke(`run_${name}`, ...sizes, input, ...residuals, y, ...space);
    };
    return Call.compute(input, options, body, runtime);
  }

  #outputSides(sides: Shape): Shape {
    const { name, rank } = this.#plan;
    const query = `get_${name}_output_${rank === 1 ? "length" : "size"}`;
    return rank ? this.holdings.runtime.queryPair(query, this.#op, ...sides).slice(0, rank) : [];
  }
}

export abstract class FloatLayer extends PackedLayer {
  /** The channels are the last axis, and any axes before the layer's own are a batch. */
  run<X extends Input>(x: X, options?: RunOptions<X>): Result<X> {
    const { residual, ...rest } = optionsOf(options);
    return this.apply(x, "float32", rest, [
      residual === undefined ? residual : new Operand(residual, "residual"),
    ]);
  }
}

export abstract class Int8Layer extends PackedLayer {
  /** The channels are the last axis, and any axes before the layer's own are a batch. */
  run<X extends Input<"int8">>(x: X, options?: Out<X, "int8">): Result<X, "int8"> {
    return this.apply(x, "int8", optionsOf(options), []);
  }
}
