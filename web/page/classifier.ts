// A worker that classifies photos, so that the spectrogram never waits for one.

import { init } from "../quern/index.js";
import { MobileNetV2 } from "./mobilenet.js";
import { readSafetensors } from "./safetensors.js";

export interface Question {
  id: number;
  photo: ImageData;
}

export type Answer = { id: number } & (
  | { labels: { name: string; probability: number }[]; milliseconds: number }
  | { error: string }
);

async function download(name: string): Promise<Response> {
  const response = await fetch(new URL(`../${name}`, import.meta.url));
  if (!response.ok) {
    throw new Error(`${name} gave status ${response.status}`);
  }
  return response;
}

async function load() {
  const [weights, names] = await Promise.all([
    download("model.safetensors").then((response) => response.arrayBuffer()),
    download("imagenet-labels.txt").then((response) => response.text()),
    init(),
  ]);
  return { network: new MobileNetV2(readSafetensors(weights)), names: names.split("\n") };
}

let model: ReturnType<typeof load> | undefined;

async function answer({ id, photo }: Question): Promise<Answer> {
  try {
    model ??= load();
    const { network, names } = await model;
    const start = performance.now();
    const probabilities = network.classify(photo);
    const milliseconds = performance.now() - start;
    const all = Array.from(probabilities, (probability, i) => ({
      name: names[i] ?? "",
      probability,
    }));
    return {
      id,
      labels: all.sort((a, b) => b.probability - a.probability).slice(0, 5),
      milliseconds,
    };
  } catch (error) {
    model = undefined;
    return { id, error: (error as Error).message };
  }
}

addEventListener("message", async ({ data }: MessageEvent<Question>) =>
  postMessage(await answer(data)),
);
