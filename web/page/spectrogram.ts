// Draws log-mel frames, which scroll to the left.

import type { NdArray } from "../quern/audio.js";
import { element } from "./dom.js";

const canvas = element<HTMLCanvasElement>("spectrogram");
const context = canvas.getContext("2d") as CanvasRenderingContext2D;
const [QUIETEST, LOUDEST] = [-70, 10];

export const MEL_COUNT = canvas.height;

/** 256 RGBA colours, which brighten steadily. */
function makePalette(): Uint32Array {
  const strip = new OffscreenCanvas(256, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  const gradient = strip.createLinearGradient(0, 0, 256, 0);
  for (const [i, colour] of ["#000004", "#51127c", "#b73779", "#fc8961", "#fcfdbf"].entries()) {
    gradient.addColorStop(i / 4, colour);
  }
  strip.fillStyle = gradient;
  strip.fillRect(0, 0, 256, 1);
  return new Uint32Array(strip.getImageData(0, 0, 256, 1).data.buffer);
}

const palette = makePalette();
const image = context.createImageData(canvas.width, MEL_COUNT);
const pixels = new Uint32Array(image.data.buffer);
let isPainted = true;

/** Adds [frames, mels] in decibels. */
export function append({ data, shape: [frames = 0] }: NdArray): void {
  const { width } = canvas;
  const count = Math.min(frames, width);
  if (count === 0) {
    return;
  }
  // Each row's start wraps to the end of the row above, where the new frames then cover it.
  pixels.copyWithin(0, count);
  for (const [i, decibels] of data.subarray((frames - count) * MEL_COUNT).entries()) {
    const [x, y] = [width - count + Math.floor(i / MEL_COUNT), MEL_COUNT - 1 - (i % MEL_COUNT)];
    const level = Math.round((255 * (decibels - QUIETEST)) / (LOUDEST - QUIETEST));
    pixels[y * width + x] = palette[Math.min(Math.max(level, 0), 255)] ?? 0;
  }
  if (isPainted) {
    isPainted = false;
    requestAnimationFrame(() => {
      context.putImageData(image, 0, 0);
      isPainted = true;
    });
  }
}

/** Clears the picture, and labels it for filters on HTK's scale up to `maxFrequency`. */
export function reset(maxFrequency: number): void {
  pixels.fill(0);
  context.putImageData(image, 0, 0);
  const ticks = [250, 1000, 2000, 4000, 7000].filter((hertz) => hertz < maxFrequency);
  const labels = ticks.map((hertz) => {
    const label = document.createElement("span");
    label.textContent = hertz < 1000 ? `${hertz} Hz` : `${hertz / 1000} kHz`;
    label.style.bottom = `${(100 * Math.log1p(hertz / 700)) / Math.log1p(maxFrequency / 700)}%`;
    return label;
  });
  element("frequencies").replaceChildren(...labels);
}
