// Picks a .wasm file, and loads it in a page, a worker or Node.

import { noMore, optionsOf, word } from "./checks.js";
import { currentRuntime, Runtime, runtimes } from "./runtime.js";

/** "relaxed" uses relaxed SIMD, for fused multiply-adds and dot products. "simd" is SIMD128. */
export type Build = "relaxed" | "simd";

export interface InitOptions {
  /** By default "relaxed" if the engine has it, and otherwise "simd". */
  build?: Build;
  /** The .wasm file, in place of the one beside the module: its URL, its bytes, or compiled. */
  wasm?: string | URL | BufferSource | WebAssembly.Module;
}

export interface Info {
  version: string;
  build: Build;
  /** The size of WebAssembly's memory in bytes. What is freed is reused, but it never shrinks. */
  memorySize: number;
}

// (func (result v128) (i8x16.relaxed_swizzle (i8x16.splat (i32.const 0)) (the same)))
const RELAXED =
  "\0asm\x01\0\0\0\x01\x05\x01`\0\x01{\x03\x02\x01\0\n\x0f\x01\r\0A\0\xfd\x0fA\0\xfd\x0f\xfd\x80\x02\v";

interface Node {
  process?: { getBuiltinModule?(name: string): { readFile(url: URL): Promise<BufferSource> } };
}

async function read(url: string | URL): Promise<BufferSource> {
  // Bundlers would try to follow an import of Node's module.
  const files = (globalThis as Node).process?.getBuiltinModule?.("node:fs/promises");
  if (files && `${url}`.startsWith("file:")) {
    return files.readFile(new URL(url));
  }
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`${url} gave status ${response.status}`);
  }
  return response.arrayBuffer();
}

async function start(
  isFull: boolean,
  urls: Record<Build, () => URL>,
  options?: InitOptions,
): Promise<Runtime> {
  const relaxed = WebAssembly.validate(Uint8Array.from(RELAXED, (c) => c.charCodeAt(0)));
  const { build = relaxed ? "relaxed" : "simd", wasm, ...rest } = optionsOf(options);
  noMore(rest);
  word(build, "build", ["relaxed", "simd"]);
  const runtime = new Runtime();
  try {
    const given = wasm ?? urls[build]();
    const file = typeof given === "string" || "href" in given ? await read(given as URL) : given;
    const module = file instanceof WebAssembly.Module ? file : await WebAssembly.compile(file);
    if (
      isFull &&
      !WebAssembly.Module.exports(module).some(({ name }) => name === "quern_run_conv2d")
    ) {
      throw new Error("it has the audio front ends alone");
    }
    await runtime.start(module);
  } catch (cause) {
    throw new Error(`cannot load Quern's .wasm file: ${(cause as Error).message}`, { cause });
  }
  return runtime;
}

const loading = new Map<boolean, Promise<unknown>>();

/** @internal Loads each module once, and the audio one not at all after the full one. */
export async function load(
  isFull: boolean,
  urls: Record<Build, () => URL>,
  options?: InitOptions,
): Promise<void> {
  if (!loading.has(isFull) && (isFull || !runtimes[0])) {
    const started = start(isFull, urls, options).then((runtime) =>
      isFull ? runtimes.unshift(runtime) : runtimes.push(runtime),
    );
    loading.set(isFull, started);
    started.catch(() => loading.delete(isFull));
  }
  await loading.get(isFull);
}

/** Describes the module that init() loaded. */
export function info(): Info {
  const runtime = currentRuntime();
  return {
    version: runtime.text(runtime.call("version")),
    build: runtime.call("list_extension_names", 0) ? "relaxed" : "simd",
    memorySize: runtime.buffer.byteLength,
  };
}
