import type { NdArray } from "../quern/index.js";

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

/** The float32 tensors of a .safetensors file, by name. */
export function readSafetensors(file: ArrayBuffer): Map<string, NdArray> {
  const start = 8 + new DataView(file).getUint32(0, true);
  const header: Record<string, Entry> = JSON.parse(new TextDecoder().decode(file.slice(8, start)));
  const tensors = new Map<string, NdArray>();
  for (const [name, { dtype, shape, data_offsets: range }] of Object.entries(header)) {
    if (dtype === "F32") {
      const data = new Float32Array(file.slice(start + range[0], start + range[1]));
      tensors.set(name, { data, shape, dtype: "float32" });
    }
  }
  return tensors;
}
