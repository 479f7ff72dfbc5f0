// Convolutions of float32, with the channels last and PyTorch's weights.

import { type Input, type Operand, product, type Shape, shapeOf } from "./arrays.js";
import { describe, integer, optionsOf, refuse } from "./checks.js";
import { epilogue, type LayerOptions } from "./epilogue.js";
import { FloatLayer, weightOf } from "./layer.js";
import { halves, pair, type Sides, Window, type WindowOptions } from "./window.js";

export interface ConvolutionOptions extends WindowOptions {
  groups?: number;
  /**
   * The shape of x, or its [height, width], which picks the algorithm. Other shapes run too. The
   * padding "same" needs it if there is a stride.
   */
  expectedShape?: Shape;
}

export interface Conv2dOptions extends ConvolutionOptions, LayerOptions {
  algorithm?: "auto" | "direct" | "winograd23" | "winograd43" | "winograd63";
}

export interface Conv1dOptions extends LayerOptions {
  stride?: number;
  /** One number, or [before, after]. "same" needs a stride of 1. */
  padding?: Sides | "valid" | "same";
  dilation?: number;
  groups?: number;
}

export interface ConvTranspose2dOptions extends WindowOptions, LayerOptions {
  /** Adds rows and columns at the end. */
  outputPadding?: Sides;
  groups?: number;
}

/** @internal What Conv2d and Int8Conv2d share. `rest` is the options that it leaves. */
export function geometry<O extends ConvolutionOptions>(weight: Operand, options: O) {
  const { stride = 1, padding, dilation, groups = 1, expectedShape, ...rest } = options;
  const window = new Window([weight.side(2), weight.side(3)], stride, padding, dilation);
  const shape = expectedShape === undefined ? [] : shapeOf(expectedShape, "expectedShape");
  if (expectedShape && shape.length < 2) {
    refuse("expectedShape", "the shape of x, or its [height, width]", shape);
  }
  if (!window.padding && !expectedShape && product(window.stride) > 1) {
    throw new TypeError('the padding "same" needs expectedShape if there is a stride');
  }
  const expected = shape.length > 2 ? shape.slice(-3, -1) : shape;
  const [expectedHeight, expectedWidth] = expected;
  const expectedBatch = expectedShape && product(shape.slice(0, -3));
  const margins = window.paddingFor(expected);
  return {
    inputs: weight.side(1) * integer(groups, "groups", 1),
    outputs: weight.side(0),
    fields: { ...window.fields(margins), groups, expectedBatch, expectedHeight, expectedWidth },
    check: paddingCheck(window, margins),
    rest,
  };
}

function paddingCheck(window: Window, margins: number[]) {
  return (sides: Shape) => {
    if (`${window.paddingFor(sides)}` !== `${margins}`) {
      throw new RangeError(
        `the padding "same" for ${describe(sides)} is not that for expectedShape`,
      );
    }
  };
}

/** From [..., H, W, C] to [..., H', W', O]. */
export class Conv2d extends FloatLayer {
  /** The weight is [outputs, inputs / groups, height, width]. */
  constructor(weight: Input, options?: Conv2dOptions) {
    const w = weightOf(weight, 4);
    const { inputs, outputs, check, ...window } = geometry(w, optionsOf(options));
    const { bias, fields, rest } = epilogue(window.rest, inputs, outputs);
    const name = "conv2d";
    super({
      ...{ name, rank: 2, inputs, outputs, check },
      create(call, layer) {
        const o = call.struct(name).set({ ...window.fields, ...fields(call) }, rest);
        return call.create(name, o, [w, bias], layer.holdings);
      },
    });
  }
}

/** From [..., L, C] to [..., L', O]. */
export class Conv1d extends FloatLayer {
  /** The weight is [outputs, inputs / groups, kernel]. */
  constructor(weight: Input, options?: Conv1dOptions) {
    const w = weightOf(weight, 3);
    const { padding = 0, dilation = 1, groups = 1, ...others } = optionsOf(options);
    const [outputs, inputs, kernelSize] = [
      w.side(0),
      w.side(1) * integer(groups, "groups", 1),
      w.side(2),
    ];
    if (padding === "same" && (others.stride ?? 1) !== 1) {
      refuse("padding", "[before, after] if there is a stride", padding);
    }
    const reach = (kernelSize - 1) * integer(dilation, "dilation", 1);
    const [paddingBefore, paddingAfter] =
      padding === "same" ? halves(reach) : pair(padding === "valid" ? 0 : padding, "padding", 0);
    const own = { kernelSize, dilation, groups, paddingBefore, paddingAfter };
    const { bias, fields, rest } = epilogue(others, inputs, outputs);
    const name = "conv1d";
    super({
      ...{ name, rank: 1, inputs, outputs },
      create(call, layer) {
        const o = call.struct(name).set({ ...own, ...fields(call) }, rest);
        return call.create(name, o, [w, bias], layer.holdings);
      },
    });
  }
}

/** From [..., H, W, C] to [..., H', W', O]. The padding is cut, and "same" gives side × stride. */
export class ConvTranspose2d extends FloatLayer {
  /** The weight is [inputs, outputs / groups, height, width]. */
  constructor(weight: Input, options?: ConvTranspose2dOptions) {
    const w = weightOf(weight, 4);
    const {
      stride = 1,
      padding,
      dilation,
      outputPadding = 0,
      groups = 1,
      ...others
    } = optionsOf(options);
    const window = new Window([w.side(2), w.side(3)], stride, padding, dilation);
    const extra = pair(outputPadding, "outputPadding", 0);
    const margins = window.padding ?? [];
    for (const axis of window.padding ? [] : ([0, 1] as const)) {
      const span = Math.max(window.extent(axis) + extra[axis], window.stride[axis]);
      extra[axis] = span - window.extent(axis);
      [margins[axis], margins[axis + 2]] = halves(span - window.stride[axis]);
    }
    const [outputPaddingHeight, outputPaddingWidth] = extra;
    const own = { ...window.fields(margins), groups, outputPaddingHeight, outputPaddingWidth };
    const [inputs, outputs] = [w.side(0), w.side(1) * integer(groups, "groups", 1)];
    const { bias, fields, rest } = epilogue(others, inputs, outputs);
    const name = "conv_transpose2d";
    super({
      ...{ name, rank: 2, inputs, outputs },
      create(call, layer) {
        const o = call.struct(name).set({ ...own, ...fields(call) }, rest);
        return call.create(name, o, [w, bias], layer.holdings);
      },
    });
  }
}
