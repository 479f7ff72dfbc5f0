import {
  ARRAYS,
  type Data,
  DTYPES,
  type DType,
  type Input,
  type NdArray,
  Operand,
  product,
  type Shape,
  shapeOf,
  viewOf,
} from "./arrays.js";
import { integer, refuse, word } from "./checks.js";
import { Resource } from "./resource.js";
import type { Runtime } from "./runtime.js";

/** A call gives a Tensor if its first array is one, and otherwise an array that needs no dispose. */
export type Result<X, D extends DType = "float32"> =
  X extends Tensor<DType> ? Tensor<D> : NdArray<D>;

export interface Out<X, D extends DType = "float32"> {
  /** Takes the result, and is returned. It has the result's shape and type. */
  out?: Result<NoInfer<X>, D>;
}

type Plain = Exclude<DType, "float16" | "bfloat16">;

/** The type that an array names, or else that of its typed array. */
type DTypeOf<X> = X extends { dtype: infer D extends DType }
  ? D
  : { [D in Plain]: X extends Input<D> ? D : never }[Plain];

/** Keeps a tensor from the garbage collector while its data is in use. */
const sources = new WeakMap<object, Resource>();

/** An array in WebAssembly's memory, which calls read and write without a copy. */
export class Tensor<D extends DType = "float32"> extends Resource implements NdArray<D> {
  readonly #shape: Shape;
  readonly #dtype: D;
  readonly #address: number;
  readonly #owner: Resource;

  /** Zeros, by default of float32. */
  constructor(shape: Shape, dtype?: D);
  /** @internal Not cleared, or a view of the owner's memory. */
  constructor(shape: Shape, dtype: D, runtime: Runtime, owner?: Resource, address?: number);
  constructor(
    shape: Shape,
    dtype = "float32" as D,
    runtime?: Runtime,
    owner?: Resource,
    address?: number,
  ) {
    super(runtime);
    this.#shape = shapeOf(shape, "the shape");
    this.#dtype = word(dtype, "dtype", DTYPES) as D;
    this.#owner = owner ?? this;
    this.#address =
      address ?? this.holdings.allocate(product(shape) * ARRAYS[dtype].BYTES_PER_ELEMENT);
    if (!runtime) {
      this.data.fill(0);
    }
  }

  /** A copy of an array. */
  static from<X extends Input<DType>>(array: X): Tensor<DTypeOf<X>>;
  static from(array: Input<DType>): Tensor<DType> {
    const source = new Operand(array, "the array", DTYPES);
    const tensor = new Tensor(source.shape, source.dtype);
    tensor.data.set(source.data);
    return tensor;
  }

  /** @internal It would otherwise pass for an object with no options. */
  get [Symbol.toStringTag](): string {
    return "Tensor";
  }

  get shape(): Shape {
    return this.#shape;
  }

  get dtype(): D {
    return this.#dtype;
  }

  /** Its elements, to read or write. Ask again after any other call, which may move the memory. */
  get data(): Data<D> {
    const { runtime } = this.holdings && this.#owner.holdings;
    const data = viewOf(runtime, this.#address, this.#dtype, product(this.#shape));
    sources.set(data, this);
    return data as Data<D>;
  }

  /** A copy outside WebAssembly's memory, which outlives the tensor. */
  toNdArray(): NdArray<D> {
    return { data: this.data.slice() as Data<D>, shape: this.#shape, dtype: this.#dtype };
  }

  /** Its elements from `offset` on, in another shape. The view lasts until this is disposed. */
  view(shape: Shape, offset = 0): Tensor<D> {
    const { length, BYTES_PER_ELEMENT } = this.data;
    const left = length - integer(offset, "offset", 0, length);
    if (product(shapeOf(shape, "the shape")) > left) {
      refuse("the shape", `of at most ${left} elements`, shape);
    }
    const address = this.#address + offset * BYTES_PER_ELEMENT;
    return new Tensor(shape, this.#dtype, this.holdings.runtime, this.#owner, address);
  }
}
