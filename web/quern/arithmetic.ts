// Arithmetic that broadcasts, and matrix products.

import { type Input, Operand, product, type Shape } from "./arrays.js";
import { Call } from "./call.js";
import { describe, flag, optionsOf } from "./checks.js";
import type { Out, Result } from "./tensor.js";

/** @internal Puts 1s in front. */
export function withRank(shape: Shape, rank: number): number[] {
  return [...Array(Math.max(rank - shape.length, 0)).fill(1), ...shape];
}

/** NumPy's rule. */
function broadcast(a: Shape, b: Shape): Shape {
  const others = withRank(b, a.length);
  return withRank(a, b.length).map((side, axis) => {
    const other = others[axis] as number;
    if (side !== other && side !== 1 && other !== 1) {
      throw new RangeError(`the shapes ${describe(a)} and ${describe(b)} do not broadcast`);
    }
    return side === 1 ? other : side;
  });
}

/** If `a` is a number, `b` says whether the result is a Tensor. */
type Binary = <A extends Input | number, B extends Input | number>(
  a: A,
  b: B,
  options?: Out<A extends number ? B : A>,
) => Result<A extends number ? B : A>;

function operand(value: unknown, name: string): Operand {
  return new Operand(
    typeof value === "number" ? { data: Float32Array.of(value), shape: [] } : value,
    name,
  );
}

/** @internal Runs quern_run_<name> of two arrays that broadcast. */
export function combine(call: Call, name: string, op: number, a: Operand, b: Operand): void {
  const shape = broadcast(a.shape, b.shape);
  const rank = Math.max(shape.length, 1);
  const shapes = [a, b].map(
    (x) => new Operand(Uint32Array.from(withRank(x.shape, rank)), "shape", ["uint32"]),
  );
  const result = [call.output(shape, a.dtype), shape.at(-1) ?? 1];
  call.invoke(`run_${name}`, op, rank, ...shapes, a, a.side(-1), b, b.side(-1), ...result);
}

function binary(operation: string): Binary {
  return (a, b, options) => {
    const [x, y] = [operand(a, "a"), operand(b, "b")];
    return Call.compute(typeof a === "number" ? y : x, options, (call) =>
      combine(
        call,
        "binary",
        call.create("binary", call.struct("binary").set({ operation })),
        x,
        y,
      ),
    );
  };
}

/** a + b, of float32 arrays or numbers, which broadcast as in NumPy. */
export const add: Binary = /* @__PURE__ */ binary("add");
/** a − b, as add(). */
export const subtract: Binary = /* @__PURE__ */ binary("subtract");
/** a × b, as add(). */
export const multiply: Binary = /* @__PURE__ */ binary("multiply");
/** a / b, as add(). */
export const divide: Binary = /* @__PURE__ */ binary("divide");

export interface GemmOptions {
  transposeA?: boolean;
  transposeB?: boolean;
  /** Adds the product to `out`. */
  accumulate?: boolean;
}

/** The index in `part` of element `index` of `whole`, to which it broadcasts. */
function indexIn(part: Shape, whole: Shape, index: number): number {
  let [found, step, left] = [0, 1, index];
  for (let axis = -1; axis >= -part.length; axis--) {
    const [side, wholeSide] = [part.at(axis) as number, whole.at(axis) as number];
    found += side === 1 ? 0 : (left % wholeSide) * step;
    step *= side;
    left = Math.floor(left / wholeSide);
  }
  return found;
}

/** The product of two matrices. Axes before the last two are a batch, which broadcasts. */
export function gemm<X extends Input>(a: X, b: Input, options?: Out<X> & GemmOptions): Result<X> {
  const {
    transposeA = false,
    transposeB = false,
    accumulate = false,
    ...rest
  } = optionsOf(options);
  const [x, y] = [new Operand(a, "a", undefined, 2), new Operand(b, "b", undefined, 2)];
  const [m, k] = flag(transposeA, "transposeA")
    ? [x.side(-1), x.side(-2)]
    : [x.side(-2), x.side(-1)];
  const n = y.side(flag(transposeB, "transposeB") ? -2 : -1);
  y.expect([...y.outer(2), ...(transposeB ? [n, k] : [k, n])]);
  if (flag(accumulate, "accumulate") && rest.out === undefined) {
    throw new TypeError("accumulate needs out");
  }
  const batch = broadcast(x.outer(2), y.outer(2));
  return Call.compute(x, rest, (call) => {
    const op = call.create("gemm", call.struct("gemm").set({ transposeA, transposeB, accumulate }));
    const [p, q, r] = [
      call.address(x),
      call.address(y),
      call.output([...batch, m, n], "float32", accumulate),
    ];
    const space = call.workspace("gemm", op, m, n, k);
    // C sees one product at a time, and so would miss an overlap with another's matrix.
    const end = r + 4 * product(batch) * m * n;
    if (end > r && ((p < end && r < p + 4 * x.size) || (q < end && r < q + 4 * y.size))) {
      throw new RangeError("an output overlaps another buffer");
    }
    for (let i = 0; i < product(batch) && m * n > 0; i++) {
      const left = [p + 4 * m * k * indexIn(x.outer(2), batch, i), x.side(-1)];
      const right = [q + 4 * k * n * indexIn(y.outer(2), batch, i), y.side(-1)];
      call.invoke("run_gemm", op, m, n, k, ...left, ...right, r + 4 * m * n * i, n, ...space);
    }
  });
}
