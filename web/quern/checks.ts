// Checks of arguments. WebAssembly would silently turn a wrong one into some number.

export type Options = Readonly<Record<string, unknown>>;

export const MAX_SIZE = 2 ** 31 - 1;

export function describe(value: unknown): string {
  if (Array.isArray(value)) {
    return value.length > 8 ? "an Array" : `[${value.map(describe).join(", ")}]`;
  }
  if (typeof value === "string") {
    return `"${value}"`;
  }
  if (typeof value === "bigint") {
    return `${value}n`;
  }
  return Object(value) === value ? {}.toString.call(value).slice(8, -1) : String(value);
}

export function refuse(name: string, wanted: string, value: unknown, type = RangeError): never {
  throw new type(`${name} must be ${wanted}, not ${describe(value)}`);
}

export function number(value: unknown, name: string): number {
  if (typeof value !== "number") {
    refuse(name, "a number", value, TypeError);
  }
  return Number.isNaN(value) ? refuse(name, "a number", value) : value;
}

export function integer(value: unknown, name: string, min = 0, max = MAX_SIZE): number {
  const x = number(value, name);
  return Number.isInteger(x) && x >= min && x <= max
    ? x
    : refuse(name, `an integer from ${min} to ${max}`, x);
}

export function flag(value: unknown, name: string): boolean {
  return typeof value === "boolean" ? value : refuse(name, "true or false", value, TypeError);
}

export function word<W extends string>(value: unknown, name: string, words: readonly W[]): W {
  const type = typeof value === "string" ? RangeError : TypeError;
  return (
    words.find((w) => w === value) ??
    refuse(name, `one of ${words.map(describe).join(", ")}`, value, type)
  );
}

/** Positional arguments, as Python has them, would otherwise be read as no options. */
export function optionsOf<O extends object>(options: O | undefined): Partial<O> {
  if (options !== undefined && describe(options) !== "Object") {
    refuse("the options", "an object", options, TypeError);
  }
  return options ?? {};
}

export function refuseOption(name: string): never {
  throw new TypeError(`there is no option "${name}"`);
}

/** Takes what is left of the options when the known ones are gone. */
export function noMore(rest: object): void {
  Object.keys(rest).forEach(refuseOption);
}
