// One call of the library: its arrays go in, its result comes out, and what it borrowed is freed.

import {
  ARRAYS,
  DTYPES,
  type DType,
  Operand,
  product,
  type Shape,
  shapeOf,
  viewOf,
} from "./arrays.js";
import { noMore, optionsOf } from "./checks.js";
import { Holdings } from "./resource.js";
import { currentRuntime, type Runtime } from "./runtime.js";
import { Pointer, Struct } from "./struct.js";
import { Tensor } from "./tensor.js";

/** Undefined is C's NULL. */
type Argument = number | Operand | undefined;

export class Call extends Holdings {
  #first: Operand | undefined;
  #out: Operand | undefined;
  #made: Tensor<DType> | undefined;
  #finish: (() => unknown) | undefined;

  /** Runs a body that gives no array, such as a constructor's. */
  static scope<T>(runtime: Runtime, body: (call: Call) => T): T {
    const call = new Call(runtime);
    try {
      return body(call);
    } catch (error) {
      call.#made?.dispose();
      throw error;
    } finally {
      call.release();
    }
  }

  /** Runs a body that calls output(), and returns that. `options` may hold only `out`. */
  static compute<R>(
    first: Operand | undefined,
    options: { out?: unknown } | undefined,
    body: (call: Call) => void,
    runtime = currentRuntime(),
  ): R {
    const { out, ...rest } = optionsOf(options);
    noMore(rest);
    return Call.scope(runtime, (call) => {
      call.#first = first;
      call.#out = out === undefined ? out : new Operand(out, "out", DTYPES);
      body(call);
      return call.#finish?.() as R;
    });
  }

  struct(name: string, preset?: string, ...values: number[]): Struct {
    return new Struct(this.runtime, name, preset, ...values);
  }

  /** Where C finds an argument, which is copied in unless it is there. */
  address(value: Argument): number {
    if (!(value instanceof Operand)) {
      return value ?? 0;
    }
    if (value.runtime === this.runtime) {
      return value.address;
    }
    const address = this.allocate(value.data.byteLength);
    viewOf(this.runtime, address, value.dtype, value.size).set(value.data);
    return address;
  }

  pointer(value: Operand | undefined): Pointer {
    return new Pointer(this.address(value));
  }

  /** Calls quern_create_<name>. The operator lasts as long as `owner`. */
  create(name: string, options: Struct, values: Argument[] = [], owner: Holdings = this): number {
    try {
      const addresses = values.map((value) => this.address(value));
      const op = this.runtime.query(`create_${name}`, options.address, ...addresses);
      return owner.hold(`delete_${name.replace("half_", "")}`, op);
    } catch (error) {
      throw options.explain(error);
    }
  }

  /** The workspace's address and size, for one thread. */
  workspace(name: string, ...values: number[]): [number, number] {
    const size = this.runtime.query(`get_${name}_workspace_size`, ...values, 1);
    return [this.allocate(size), size];
  }

  /** Calls quern_<name>. Arguments that are left out, as the threads are, become NULL. */
  invoke(name: string, ...values: Argument[]): void {
    this.runtime.check(name, ...values.map((value) => this.address(value)));
  }

  /** Where C writes the result. With `keep`, it finds there what `out` holds. */
  output(sides: Shape, dtype: DType = "float32", keep = false): number {
    const { runtime } = this;
    const shape = shapeOf(sides, "the result's shape");
    const size = product(shape);
    const out = this.#out?.expect(shape);
    if (out && out.dtype !== dtype) {
      throw new TypeError(`out must be ${dtype}, not ${out.dtype}`);
    }
    if (out?.runtime === runtime) {
      this.#finish = () => out.source;
      return out.address;
    }
    if (!out && this.#first?.source instanceof Tensor) {
      this.#made = new Tensor(shape, dtype, runtime);
      this.#finish = () => this.#made;
      return this.#made.data.byteOffset;
    }
    const address = keep
      ? this.address(out)
      : this.allocate(size * ARRAYS[dtype].BYTES_PER_ELEMENT);
    this.#finish = () => {
      const data = viewOf(runtime, address, dtype, size);
      out?.data.set(data);
      return out?.source ?? { data: data.slice(), shape, dtype };
    };
    return address;
  }
}
