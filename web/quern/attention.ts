// Attention, and rotary position embedding.

import { withRank } from "./arithmetic.js";
import { type Input, type NdArray, Operand, product, type Shape } from "./arrays.js";
import { Call } from "./call.js";
import { describe, flag, integer, noMore, number, optionsOf, refuse, word } from "./checks.js";
import type { Out, Result } from "./tensor.js";

/**
 * By default arrays are [batch, heads, length, depth]. With "length_by_heads" they are [batch,
 * length, heads, depth], as a fully connected layer leaves them, and a cache grows at its end.
 */
export type HeadLayout = "heads_by_length" | "length_by_heads";

export interface AttentionOptions {
  /** Broadcasts to [batch, heads, queries, keys]. A byte of 0 masks a key, or a float is added. */
  mask?: Input<"uint8" | "float32">;
  /** Hides later keys, with the last query level with the last key. */
  causal?: boolean;
  /** By default 1 / √depth. */
  scale?: number;
  layout?: HeadLayout;
}

type Axes = [batch: number, heads: number, length: number, depth: number];

function isLengthFirst(layout: unknown = "heads_by_length"): boolean {
  return word(layout, "layout", ["heads_by_length", "length_by_heads"]) === "length_by_heads";
}

/** The sides, and the strides of the first three. Along a side of 1, an array repeats. */
function axesOf(shape: Shape, lengthFirst: boolean): [Axes, number[]] {
  const [batch, second, third, depth] = withRank(shape, 4) as Axes;
  const outer = batch === 1 ? 0 : second * third * depth;
  const [middle, inner] = [second === 1 ? 0 : third * depth, third === 1 ? 0 : depth];
  return lengthFirst
    ? [
        [batch, third, second, depth],
        [outer, inner, middle],
      ]
    : [
        [batch, second, third, depth],
        [outer, middle, inner],
      ];
}

function heads(
  source: unknown,
  name: string,
  dtypes: Operand["dtype"][],
  lengthFirst: boolean,
): Operand {
  const rank = lengthFirst ? 3 : 2;
  const x = new Operand(source, name, dtypes, rank);
  return x.shape.length > 4 ? refuse(`the shape of ${name}`, `of ${rank} to 4 axes`, x.shape) : x;
}

/**
 * softmax(scale × q·kᵀ + mask)·v, which never stores the scores. Arrays may lack their first axes.
 * k and v have one type, and may have a batch of 1 and fewer heads.
 */
export function attention<X extends Input>(
  q: X,
  k: Input<"float32" | "float16">,
  v: Input<"float32" | "float16">,
  options?: Out<X> & AttentionOptions,
): Result<X> {
  const { mask, layout, causal, scale, ...rest } = optionsOf(options);
  const lengthFirst = isLengthFirst(layout);
  const queries = heads(q, "q", ["float32"], lengthFirst);
  const keys = heads(k, "k", ["float32", "float16"], lengthFirst);
  const values = heads(v, "v", [keys.dtype], lengthFirst);
  values.expect([...keys.outer(1), values.side(-1)]);
  const [[batch, headCount, queryCount, depth]] = axesOf(queries.shape, lengthFirst);
  const [[keyBatch, keyHeads, keyCount, keyDepth]] = axesOf(keys.shape, lengthFirst);
  if (keyDepth !== depth || (keyBatch !== 1 && keyBatch !== batch) || headCount % keyHeads !== 0) {
    const wanted = `of the batch and the depth of q, ${describe(queries.shape)}, and divide its heads`;
    refuse("the shape of k", wanted, keys.shape);
  }
  const scores = [batch, headCount, queryCount, keyCount];
  const masks = mask === undefined ? mask : new Operand(mask, "mask", ["uint8", "float32"], 1);
  const sides = withRank(masks?.shape ?? scores, 4);
  if (sides.length > 4 || sides.some((side, i) => side !== scores[i] && (side !== 1 || i === 3))) {
    refuse(
      "the shape of mask",
      `${describe(scores)}, or have 1s before its last axis`,
      masks?.shape,
    );
  }
  const valueDepth = integer(values.side(-1), "the depth of v", 1);
  const own = {
    heads: headCount,
    keyHeads,
    depth,
    valueDepth,
    keyValueType: keys.dtype,
    mask: masks?.dtype,
  };
  const shape = [...queries.outer(1), valueDepth];
  return Call.compute(queries, rest, (call) => {
    const op = call.create("attention", call.struct("attention").set(own, { causal, scale }));
    const strides = (index: number, of: Shape, swapped = lengthFirst) =>
      call.runtime.call("attention_strides", index, ...axesOf(of, swapped)[1]);
    const arrays = [queries, keys, values].flatMap((x, i) => [x, strides(i, x.shape)]);
    arrays.push(masks ?? 0, strides(3, sides, false), call.output(shape), strides(4, shape));
    call.invoke(
      "run_attention",
      op,
      batch,
      queryCount,
      keyCount,
      ...arrays,
      ...call.workspace("attention", op),
    );
  });
}

/**
 * Turns the first 2 × pairs elements of each head. `cos` and `sin` are [length, pairs]. Element i
 * pairs with i + pairs, as in Hugging Face's Llama, or if `interleaved`, 2i with 2i + 1.
 */
export function rotaryEmbedding<X extends Input>(
  x: X,
  cos: Input,
  sin: Input,
  options?: Out<X> & { interleaved?: boolean; layout?: HeadLayout },
): Result<X> {
  const { interleaved = false, layout, ...rest } = optionsOf(options);
  const lengthFirst = isLengthFirst(layout);
  const input = heads(x, "x", ["float32"], lengthFirst);
  const [[batch, headCount, length, depth], [outer = 0, head, token]] = axesOf(
    input.shape,
    lengthFirst,
  );
  const cosines = new Operand(cos, "cos");
  const pairs = integer(cosines.side(-1), "the last side of cos", 1, depth >> 1);
  const tables = [cosines, new Operand(sin, "sin")].map((table) => table.expect([length, pairs]));
  const pairing = flag(interleaved, "interleaved") ? "interleaved" : "halves";
  return Call.compute(input, rest, (call) => {
    const op = call.create(
      "rotary",
      call.struct("rotary").set({ depth, rotatedDepth: 2 * pairs, pairing }),
    );
    const [from, to] = [call.address(input), call.output(input.shape)];
    const angles = tables.map((table) => call.address(table));
    const steps = [token || depth, head || depth];
    for (let i = 0; i < batch && input.size > 0; i++) {
      const at = 4 * i * outer;
      call.invoke(
        "run_rotary",
        op,
        length,
        headCount,
        from + at,
        ...steps,
        ...angles,
        to + at,
        ...steps,
      );
    }
  });
}

/** [cos, sin] of position × base^(−2i / depth), each [length, depth / 2], from position `start`. */
export function rotaryTables(
  length: number,
  depth: number,
  options?: { base?: number; start?: number },
): [cos: NdArray, sin: NdArray] {
  const { base = 10000, start = 0, ...rest } = optionsOf(options);
  noMore(rest);
  const shape = Object.freeze([integer(length, "length"), integer(depth, "depth", 2) >> 1]);
  const size = product(shape);
  const { data } = Call.compute<NdArray>(undefined, {}, (call) => {
    const y = call.output([2, ...shape]);
    call.invoke(
      "fill_rotary_tables",
      length,
      depth,
      integer(start, "start"),
      number(base, "base"),
      y,
      y + 4 * size,
    );
  });
  return [
    { data: data.slice(0, size), shape, dtype: "float32" },
    { data: data.slice(size), shape, dtype: "float32" },
  ];
}
