// An audio worklet that posts its input to the page, mixed down by its node to one channel.

declare const AudioWorkletProcessor: new () => { readonly port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

class Tap extends AudioWorkletProcessor {
  process(inputs: Float32Array[][]): boolean {
    const samples = inputs[0]?.[0];
    if (samples) {
      this.port.postMessage(samples);
    }
    return true;
  }
}

registerProcessor("tap", Tap);

export {};
