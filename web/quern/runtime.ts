// One instance of a .wasm file: its memory, and calls of its functions.

type Export = (...values: number[]) => number;

export interface Field {
  readonly offset: number;
  readonly kind: "boolean" | "Uint8" | "Int32" | "Uint32" | "Float32" | "Float64";
  /** Of an enum. */
  readonly words: Map<string, number>;
}

export interface Layout {
  readonly address: number;
  readonly fields: Map<string, Field>;
}

/** The one to use comes first. Objects made before the full module loaded keep the audio one. */
export const runtimes: Runtime[] = [];

export function currentRuntime(): Runtime {
  if (!runtimes[0]) {
    throw new Error("Quern is not loaded: await init() first");
  }
  return runtimes[0];
}

export class Runtime {
  #exports: WebAssembly.Exports = {};
  #layouts = new Map<string, Layout>();
  #entries: [name: number, value: number, kind: number][] = [];
  /** Two words, for what functions return through pointers. */
  #results = 0;

  async start(module: WebAssembly.Module): Promise<void> {
    const entry = (name: number, value: number, kind: number) =>
      this.#entries.push([name, value, kind]);
    const imports = { quern: { entry }, Math: Math as unknown as WebAssembly.ModuleImports };
    this.#exports = (await WebAssembly.instantiate(module, imports)).exports;
    (this.#exports._initialize as Export)();
    this.check("initialize");
    this.#results = this.allocate(8);
  }

  /** Memory that grows gets a new buffer, so none may be kept. */
  get buffer(): ArrayBuffer {
    return (this.#exports.memory as WebAssembly.Memory).buffer;
  }

  /** Calls quern_<name>. Addresses from 2 GB up would otherwise be negative. */
  call(name: string, ...values: number[]): number {
    const f = this.#exports[`quern_${name}`] as Export | undefined;
    if (!f) {
      throw new Error(`the loaded .wasm lacks quern_${name}: await init() of the full module`);
    }
    return f(...values) >>> 0;
  }

  /** Calls a function that returns a status. */
  check(name: string, ...values: number[]): void {
    const status = this.call(name, ...values);
    if (status) {
      throw new RangeError(this.text(this.call("status_string", status)));
    }
  }

  /** Calls a function that writes its result through its last argument. */
  query(name: string, ...values: number[]): number {
    return this.queryPair(name, ...values)[0];
  }

  /** The same for two results, or the halves of a 64-bit one. A spare argument is ignored. */
  queryPair(name: string, ...values: number[]): [number, number] {
    this.check(name, ...values, this.#results, this.#results + 4);
    return [...new Uint32Array(this.buffer, this.#results, 2)] as [number, number];
  }

  allocate(bytes: number): number {
    const address = bytes < 2 ** 31 && this.call("malloc", bytes || 1);
    if (!address) {
      throw new RangeError(`out of memory: WebAssembly has no room for ${bytes} more bytes`);
    }
    return address;
  }

  /** Every string is ASCII, and an audio worklet has no TextDecoder. */
  text(address: number): string {
    const bytes = new Uint8Array(this.buffer, address);
    return String.fromCharCode(...bytes.subarray(0, bytes.indexOf(0)));
  }

  /** What the C glue says of a struct. Its field `input.zero_point` is inputZeroPoint here. */
  layout(name: string): Layout {
    let layout = this.#layouts.get(name);
    if (!layout) {
      layout = { address: this.call(`describe_${name}`), fields: new Map() };
      let words = new Map<string, number>();
      for (const [entry, value, kind] of this.#entries.splice(0)) {
        if (kind) {
          words = new Map();
          const key = this.text(entry).replace(/[_.[](\w)]?/g, (_, c) => c.toUpperCase());
          layout.fields.set(key, { offset: value, kind: this.text(kind) as Field["kind"], words });
        } else {
          words.set(this.text(entry), value);
        }
      }
      this.#layouts.set(name, layout);
    }
    return layout;
  }
}
