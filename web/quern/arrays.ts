// The arrays that calls take and give, and how they are read.

import { describe, integer, MAX_SIZE, refuse } from "./checks.js";
import { type Runtime, runtimes } from "./runtime.js";

/** The typed array that holds each type. The 16-bit floats are held as their bits. */
export interface ArrayTypes {
  float32: Float32Array;
  float16: Uint16Array;
  bfloat16: Uint16Array;
  int8: Int8Array;
  uint8: Uint8Array;
  int16: Int16Array;
  uint16: Uint16Array;
  int32: Int32Array;
  uint32: Uint32Array;
}

export type DType = keyof ArrayTypes;
export type Shape = readonly number[];

/** A typed array whose buffer is not shared, as many of the web's calls demand. */
export type Data<D extends DType> = ReturnType<ArrayTypes[D]["slice"]>;

/** A dense, row-major array. */
export interface NdArray<D extends DType = "float32"> {
  readonly data: Data<D>;
  readonly shape: Shape;
  readonly dtype: D;
}

/** A typed array, which has one axis, or one with a shape. A Tensor is one too. */
export type Input<D extends DType = "float32"> =
  | ArrayTypes[D]
  | { readonly data: ArrayTypes[D]; readonly shape: Shape; readonly dtype?: D };

/** Coefficients, such as a bias or a window, which are converted to the type that C takes. */
export type Vector = readonly number[] | Input<"float32" | "int32"> | Float64Array;

/** @internal */
export const ARRAYS = {
  float32: Float32Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
};

/** @internal */
export const DTYPES = Object.keys(ARRAYS) as DType[];

/** @internal */
export function product(shape: Shape): number {
  return shape.reduce((a, b) => a * b, 1);
}

/** @internal A frozen copy, in which no product of sides overflows. */
export function shapeOf(shape: unknown, name: string): Shape {
  if (!Array.isArray(shape)) {
    refuse(name, "an Array of integers", shape, TypeError);
  }
  const sides = Array.from(shape, (side) => integer(side, `each side of ${name}`));
  if (product(sides.filter(Boolean)) > MAX_SIZE) {
    throw new RangeError(`out of memory: ${name}, ${describe(sides)}, is too large`);
  }
  return Object.freeze(sides);
}

/** @internal */
export function viewOf(runtime: Runtime, address: number, dtype: DType, size: number) {
  return new ARRAYS[dtype](runtime.buffer, address, size);
}

/**
 * @internal A checked argument. Read each before anything is allocated: it may be a view of
 * WebAssembly's memory, which growth would empty.
 */
export class Operand {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly size: number;
  /** Whose memory holds it, if any's, and where. */
  readonly runtime: Runtime | undefined;
  readonly address: number;
  readonly #array: ArrayTypes[DType];

  /** It must have one of the types, and at least `rank` axes. */
  constructor(
    readonly source: unknown,
    readonly name: string,
    dtypes: readonly DType[] = ["float32"],
    rank = 0,
  ) {
    const { data, shape, dtype } = (
      ArrayBuffer.isView(source)
        ? { data: source, shape: [(source as Uint8Array).length] }
        : Object(source)
    ) as NdArray<DType>;
    // By its name, because an array from another realm has another constructor.
    const type = ArrayBuffer.isView(data) && describe(data).replace("Clamped", "");
    const found = dtype ?? DTYPES.find((d) => ARRAYS[d].name === type);
    if (!found || !dtypes.includes(found) || ARRAYS[found].name !== type) {
      const wanted = dtypes.map((d) => `${d} in ${ARRAYS[d].name}`).join(" or ");
      const actual = `${dtype ? `${dtype} in ` : ""}${describe(data ?? source)}`;
      throw new TypeError(`${name} must be ${wanted}, not ${actual}`);
    }
    if ((data.buffer as ArrayBuffer).detached) {
      throw new TypeError(`${name} is detached: it was transferred, or is a Tensor's old data`);
    }
    this.dtype = found;
    this.shape = shapeOf(shape, `the shape of ${name}`);
    this.size = product(this.shape);
    if (data.length !== this.size) {
      refuse(`the length of ${name}`, `${this.size} for ${describe(shape)}`, data.length);
    }
    if (shape.length < rank) {
      refuse(`the shape of ${name}`, `of ${rank} or more axes`, shape);
    }
    this.runtime = runtimes.find((runtime) => runtime.buffer === data.buffer);
    this.address = data.byteOffset;
    this.#array = data;
  }

  get data(): ArrayTypes[DType] {
    return this.runtime ? viewOf(this.runtime, this.address, this.dtype, this.size) : this.#array;
  }

  /** A negative axis counts from the end. One that is missing has a side of 1. */
  side(axis: number): number {
    return this.shape.at(axis) ?? 1;
  }

  /** Its axes before the last `rank`. */
  outer(rank: number): Shape {
    return this.shape.slice(0, -rank);
  }

  /** Refuses any other shape. */
  expect(shape: Shape): this {
    if (`${shape}` !== `${this.shape}`) {
      refuse(`the shape of ${this.name}`, describe(shape), this.shape);
    }
    return this;
  }
}

/** @internal A copy of a Vector's numbers, as many as `length` if that is given. */
export function numbersOf(source: unknown, name: string, length?: number): number[] {
  const isList = Array.isArray(source) || describe(source) === "Float64Array";
  const values = Array.from(
    isList ? (source as number[]) : new Operand(source, name, ["float32", "int32"]).data,
  );
  for (const value of values) {
    if (typeof value !== "number") {
      refuse(`each of ${name}`, "a number", value, TypeError);
    }
  }
  if (values.length !== (length ?? values.length)) {
    refuse(`the length of ${name}`, `${length}`, values.length);
  }
  return values;
}

/** @internal An optional Vector, as float32. */
export function floatsOf(source: unknown, name: string, length?: number): Operand | undefined {
  return source === undefined
    ? undefined
    : new Operand(Float32Array.from(numbersOf(source, name, length)), name);
}
