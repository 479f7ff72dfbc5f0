/// <reference lib="esnext.disposable" preserve="true" />
// Who frees what lies in WebAssembly's memory.

import { currentRuntime, type Runtime } from "./runtime.js";

/** @internal Addresses, each with the C function that frees it. */
export class Holdings {
  readonly #held: [destructor: string, address: number][] = [];

  constructor(readonly runtime: Runtime) {}

  hold(destructor: string, address: number): number {
    this.#held.unshift([destructor, address]);
    return address;
  }

  allocate(bytes: number): number {
    return this.hold("free", this.runtime.allocate(bytes));
  }

  /** The newest goes first, since a stream must not outlive its operator. */
  release(): void {
    for (const [destructor, address] of this.#held.splice(0)) {
      this.runtime.call(destructor, address);
    }
  }
}

const forgotten = new FinalizationRegistry<Holdings>((holdings) => holdings.release());

/** An operator or a tensor. The garbage collector frees one that is forgotten, but maybe late. */
export abstract class Resource implements Disposable {
  #holdings: Holdings | undefined;

  /** @internal */
  constructor(runtime = currentRuntime()) {
    this.#holdings = new Holdings(runtime);
    forgotten.register(this, this.#holdings, this);
  }

  /** @internal */
  get holdings(): Holdings {
    if (!this.#holdings) {
      throw new ReferenceError(`this ${this.constructor.name} has been disposed`);
    }
    return this.#holdings;
  }

  /** Frees its memory. A second call does nothing, and any other use is a ReferenceError. */
  dispose(): void {
    forgotten.unregister(this);
    this.#holdings?.release();
    this.#holdings = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
