// A user's program, which is compiled against the packed package and then run.

import * as quern from "quern";
import { init, LogMel, MicroFrontend, type NdArray, Tensor } from "quern/audio";

await init();
const mel = new LogMel({ preset: "whisper", clipLength: 0 });
const early: Tensor = Tensor.from(new Float32Array(1600));
const codes: Uint16Array = new MicroFrontend().run(new Int16Array(1600)).data;

// What was made before the full module loaded still works, and with it.
await quern.init();
const features: NdArray = mel.run(new Float32Array(1600));
const resident: Tensor = quern.relu(mel.run(early));
const weight = { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [3, 2] };
const layer = new quern.FullyConnected(weight, { bias: [1, 1, 1], activation: "relu" });
const sums: Float32Array = layer.run(Float32Array.of(1, -2), {
  residual: Float32Array.of(0, 9, 9),
}).data;
const bytes: Tensor<"int8"> = quern.quantize(resident, 0.1);
const copy: Tensor<"int8"> = Tensor.from(bytes.toNdArray());
const halves: Tensor<"float16"> = quern.convert(new Tensor([2], "int16"), "float16");
const scaled: Tensor = quern.multiply(2, resident, { out: resident });
const image = { data: new Uint8ClampedArray(16), width: 2, height: 2 };
const pixels: Uint8Array = quern.preprocess(image, 1, { dtype: "uint8" }).data;
const disposable: Disposable = layer;
disposable[Symbol.dispose]();

export function neverRun(photo: ImageData, sound: AudioBuffer): void {
  sound.copyToChannel(quern.resample(sound.getChannelData(0), 2, 1).data, 0);
  quern.timmPreprocess(photo, 224, 0.875).data satisfies Float32Array;
  Tensor.from(new Int8Array(1)) satisfies Tensor<"int8">;
  // @ts-expect-error
  new LogMel({ melScale: "bark" });
  // @ts-expect-error
  new LogMel({ mel_count: 80 });
  // @ts-expect-error
  mel.run(new Float64Array(1));
  // @ts-expect-error
  mel.run(new Float32Array(1)).dispose();
  // @ts-expect-error
  mel.holdings;
  // @ts-expect-error
  quern.relu(bytes);
  // @ts-expect-error
  new quern.Int8Softmax({});
}

const shapes = [features, copy, halves, scaled].map((x) => x.shape);
console.log(JSON.stringify([shapes, [...sums], codes.length, pixels.length]));
