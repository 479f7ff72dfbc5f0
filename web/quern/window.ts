// The geometry that convolutions and poolings share.

import type { Shape } from "./arrays.js";
import { integer, refuse, word } from "./checks.js";

/** One number for both axes, or [height, width]. */
export type Sides = number | readonly [number, number];

/** Or [top, left, bottom, right]. "same" gives ceil(side / stride) outputs, as in TensorFlow. */
export type Padding = Sides | readonly [number, number, number, number] | "valid" | "same";

export interface WindowOptions {
  /** By default 1 in a convolution, and the kernel's size in a pooling. */
  stride?: Sides;
  padding?: Padding;
  dilation?: Sides;
}

type Pair = [number, number];

/** @internal */
export function pair(value: unknown, name: string, min = 1): Pair {
  const values = Array.isArray(value) ? value : [value, value];
  if (values.length !== 2) {
    refuse(name, "one number or two", value);
  }
  return [integer(values[0], name, min), integer(values[1], name, min)];
}

/** @internal The padding before and after, with the odd one last. */
export function halves(total: number): Pair {
  return [Math.floor(total / 2), Math.ceil(total / 2)];
}

/** @internal */
export class Window {
  readonly stride: Pair;
  readonly dilation: Pair;
  /** Undefined for "same". */
  readonly padding: number[] | undefined;

  constructor(
    readonly kernel: Pair,
    stride: unknown,
    padding: unknown = 0,
    dilation: unknown = 1,
  ) {
    this.stride = pair(stride, "stride");
    this.dilation = pair(dilation, "dilation");
    if (typeof padding === "string") {
      this.padding =
        word(padding, "padding", ["valid", "same"]) === "valid" ? [0, 0, 0, 0] : undefined;
    } else if (Array.isArray(padding) && padding.length === 4) {
      this.padding = padding.map((side) => integer(side, "padding"));
    } else {
      const sides = pair(padding, "padding", 0);
      this.padding = [...sides, ...sides];
    }
  }

  /** The inputs that the kernel spans along an axis. */
  extent(axis: 0 | 1): number {
    return (this.kernel[axis] - 1) * this.dilation[axis] + 1;
  }

  /** [top, left, bottom, right], for an image of [height, width]. */
  paddingFor(sides: Shape): number[] {
    const same = (axis: 0 | 1) => {
      const stride = this.stride[axis];
      return halves(Math.max(this.extent(axis) - ((sides[axis] ?? 0) % stride || stride), 0));
    };
    const [[top, bottom], [left, right]] = [same(0), same(1)];
    return this.padding ?? [top, left, bottom, right];
  }

  /** As the C structs name them. */
  fields(padding: number[]) {
    const [kernelHeight, kernelWidth] = this.kernel;
    const [strideHeight, strideWidth] = this.stride;
    const [dilationHeight, dilationWidth] = this.dilation;
    const [paddingTop, paddingLeft, paddingBottom, paddingRight] = padding;
    return {
      ...{ kernelHeight, kernelWidth, strideHeight, strideWidth, dilationHeight, dilationWidth },
      ...{ paddingTop, paddingLeft, paddingBottom, paddingRight },
    };
  }
}
