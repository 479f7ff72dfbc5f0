// Fills a C struct of options by the names of its fields.

import {
  describe,
  flag,
  integer,
  MAX_SIZE,
  number,
  type Options,
  refuseOption,
  word,
} from "./checks.js";
import type { Field, Runtime } from "./runtime.js";

const RANGES = { Uint8: [0, 255], Int32: [-MAX_SIZE - 1, MAX_SIZE], Uint32: [0, MAX_SIZE] };

/** An address, which may lie beyond the largest size that an option takes. */
export class Pointer {
  constructor(readonly address: number) {}
}

export class Struct {
  readonly address: number;
  readonly #runtime: Runtime;
  readonly #fields: Map<string, Field>;
  #given: Options = {};

  /** Starts from what the C glue's <preset>_<name> leaves. */
  constructor(runtime: Runtime, name: string, preset = "default", ...values: number[]) {
    ({ address: this.address, fields: this.#fields } = runtime.layout(name));
    this.#runtime = runtime;
    runtime.call(`${preset}_${name}`, ...values);
  }

  /** The user's options may name any field but the module's `own`. Undefined changes nothing. */
  set(own: Options, given: object = {}): this {
    this.#given = { ...this.#given, ...given };
    Object.keys(given)
      .filter((name) => Object.hasOwn(own, name))
      .forEach(refuseOption);
    for (const [name, value] of Object.entries({ ...own, ...given })) {
      const field = this.#fields.get(name) ?? refuseOption(name);
      if (value !== undefined) {
        const setter = `set${field.kind === "boolean" ? "Uint8" : field.kind}` as const;
        this.#view[setter](field.offset, encode(field, name, value), true);
      }
    }
    return this;
  }

  /** The number in a field. */
  get(name: string): number {
    const { kind, offset } = this.#fields.get(name) as Field;
    return this.#view[`get${kind === "boolean" ? "Uint8" : kind}`](offset, true);
  }

  /** Whether an enum has this word's value. */
  is(name: string, value: string): boolean {
    return this.get(name) === this.#fields.get(name)?.words.get(value);
  }

  /** A status names a kind of fault, so this adds the options that may be at fault. */
  explain(error: unknown): unknown {
    const given = Object.entries(this.#given).filter(([, value]) => value !== undefined);
    const list = given.map(([name, value]) => `${name}: ${describe(value)}`).join(", ");
    return list && error instanceof RangeError
      ? new RangeError(`${error.message} (${list})`)
      : error;
  }

  get #view(): DataView {
    return new DataView(this.#runtime.buffer, this.address);
  }
}

function encode({ kind, words }: Field, name: string, value: unknown): number {
  if (value instanceof Pointer) {
    return value.address;
  }
  if (words.size) {
    return words.get(word(value, name, [...words.keys()])) as number;
  }
  if (kind === "boolean") {
    return +flag(value, name);
  }
  return kind === "Float32" || kind === "Float64"
    ? number(value, name)
    : integer(value, name, ...RANGES[kind]);
}
