// timm's MobileNetV2, with every layer run by Quern.

import {
  type Activation,
  Conv2d,
  FullyConnected,
  globalAveragePool2d,
  multiply,
  type NdArray,
  softmax,
  Tensor,
  timmPreprocess,
} from "../quern/index.js";

/** The count of blocks in each stage, and the stride of its first. */
const STAGES = [
  [1, 1],
  [2, 2],
  [3, 2],
  [4, 2],
  [3, 1],
  [3, 2],
  [1, 1],
] as const;
const BATCH_NORM_EPSILON = 1e-5;

interface Block {
  layers: Conv2d[];
  hasShortcut: boolean;
}

export class MobileNetV2 {
  readonly #blocks: Block[] = [];
  readonly #classifier: FullyConnected;

  constructor(weights: Map<string, NdArray>) {
    const get = (name: string) => {
      const tensor = weights.get(name);
      if (!tensor) {
        throw new Error(`the model has no ${name}`);
      }
      return tensor;
    };

    /** One convolution that also does the work of the batch norm after it. */
    const layer = (conv: string, norm: string, stride = 1, activation: Activation = "relu6") => {
      const weight = get(`${conv}.weight`);
      const [outputs = 0, inputs = 0, side = 0] = weight.shape;
      const at = (name: string, i: number) => get(`${norm}.${name}`).data[i] as number;
      const scales = Float32Array.from(
        { length: outputs },
        (_, i) => at("weight", i) / Math.sqrt(at("running_var", i) + BATCH_NORM_EPSILON),
      );
      const bias = scales.map((scale, i) => at("bias", i) - at("running_mean", i) * scale);
      const folded = multiply(weight, { data: scales, shape: [outputs, 1, 1, 1] });
      const groups = inputs === 1 ? outputs : 1;
      return new Conv2d(folded, { bias, stride, padding: side >> 1, groups, activation });
    };

    this.#blocks.push({ layers: [layer("conv_stem", "bn1", 2)], hasShortcut: false });
    for (const [i, [count, firstStride]] of STAGES.entries()) {
      for (let j = 0; j < count; j++) {
        const part = (conv: string, norm: string, stride?: number, activation?: Activation) =>
          layer(`blocks.${i}.${j}.${conv}`, `blocks.${i}.${j}.${norm}`, stride, activation);
        const layers =
          i === 0
            ? [part("conv_dw", "bn1"), part("conv_pw", "bn2", 1, "none")]
            : [
                part("conv_pw", "bn1"),
                part("conv_dw", "bn2", j ? 1 : firstStride),
                part("conv_pwl", "bn3", 1, "none"),
              ];
        this.#blocks.push({ layers, hasShortcut: j > 0 });
      }
    }
    this.#blocks.push({ layers: [layer("conv_head", "bn2")], hasShortcut: false });
    this.#classifier = new FullyConnected(get("classifier.weight"), {
      bias: get("classifier.bias"),
    });
  }

  /** The probability of each of ImageNet's labels. */
  classify(photo: ImageData): Float32Array {
    // Tensors stay in WebAssembly's memory from one layer to the next.
    let x = Tensor.from(timmPreprocess(photo, 224, 0.875, { layout: "nhwc" }));
    for (const { layers, hasShortcut } of this.#blocks) {
      const input = x;
      for (const layer of layers) {
        const before = x;
        x = layer.run(before, {
          residual: hasShortcut && layer === layers.at(-1) ? input : undefined,
        });
        if (before !== input) {
          before.dispose();
        }
      }
      input.dispose();
    }
    const features = globalAveragePool2d(x.toNdArray());
    x.dispose();
    return softmax(this.#classifier.run(features)).data;
  }
}
