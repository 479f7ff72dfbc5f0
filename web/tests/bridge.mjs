// Evaluates the tests' JavaScript: a line of JSON comes in, and one goes out.

import { createInterface } from "node:readline";

const [module, build] = process.argv.slice(2);
const q = await import(module);
await q.init({ build });

function decode(_, value) {
  if (value?.bytes !== undefined) {
    const { buffer } = Uint8Array.from(Buffer.from(value.bytes, "base64"));
    return { data: new globalThis[value.type](buffer), shape: value.shape, dtype: value.dtype };
  }
  return value?.number === undefined ? value : Number(value.number);
}

function encode(_, value) {
  if (!value?.dtype) {
    return value;
  }
  const { data, shape, dtype } = value;
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString("base64");
  return { bytes, shape, dtype };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { code, names } = JSON.parse(line, decode);
  try {
    const body = new (async () => {}).constructor("q", ...Object.keys(names), code);
    console.log(JSON.stringify({ result: await body(q, ...Object.values(names)) }, encode));
  } catch ({ name, message }) {
    console.log(JSON.stringify({ error: `${name}: ${message}` }));
  }
}
