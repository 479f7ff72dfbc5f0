// The microphone's log-mel, at the device's own rate, through the small audio module.

import { info, init, LogMel } from "../quern/audio.js";
import { element, report } from "./dom.js";
import { append, MEL_COUNT, reset } from "./spectrogram.js";

const MAX_FREQUENCY = 8000;
const STATUS = "listen-status";
const REFUSALS: Record<string, string> = {
  NotAllowedError: "The microphone is blocked. Allow it in this site's settings, and try again.",
  NotFoundError: "This machine has no microphone. Plug one in, and try again.",
  NotReadableError: "The microphone cannot be read. Another program may be using it.",
};

const button = element<HTMLButtonElement>("listen");
/** What closes each thing that is open. */
const closers: (() => unknown)[] = [];
let isStarting = false;

function stop(message: string, isError = false): void {
  for (const close of closers.splice(0).reverse()) {
    close();
  }
  button.textContent = "Start the microphone";
  report(STATUS, message, isError);
}

/** Frames of 25 ms, 10 ms apart, whose level does not depend on the rate. */
function makeLogMel(sampleRate: number, maxFrequency: number): LogMel {
  const fftSize = Math.round(sampleRate / 40);
  const hann = (i: number) => Math.sin((Math.PI * i) / fftSize) ** 2;
  return new LogMel({
    ...{ sampleRate, fftSize, maxFrequency, melCount: MEL_COUNT, melScale: "htk" },
    window: Array.from({ length: fftSize }, (_, i) => (hann(i) * 400) / fftSize),
    hop: Math.round(sampleRate / 100),
    logarithm: "decibels",
    layout: "frame_by_mel",
  });
}

async function start(): Promise<void> {
  if (!navigator.mediaDevices) {
    throw new Error("a browser allows it only over HTTPS, or from this machine");
  }
  await init();
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const [track] = stream.getAudioTracks() as [MediaStreamTrack];
  closers.push(() => track.stop());
  const context = new AudioContext({ sampleRate: track.getSettings().sampleRate });
  closers.push(() => context.close());
  await context.audioWorklet.addModule(new URL("./tap.js", import.meta.url));

  const { sampleRate } = context;
  const maxFrequency = Math.min(MAX_FREQUENCY, sampleRate / 2);
  const logMel = makeLogMel(sampleRate, maxFrequency);
  const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" } as const;
  const tap = new AudioWorkletNode(context, "tap", mono);
  closers.push(() => {
    tap.port.onmessage = null;
    logMel.dispose();
  });
  reset(maxFrequency);
  tap.port.onmessage = ({ data }: MessageEvent<Float32Array>) => append(logMel.process(data));
  track.onended = () => stop("The microphone was disconnected.", true);
  context.createMediaStreamSource(stream).connect(tap);

  button.textContent = "Stop the microphone";
  const simd = info().build === "relaxed" ? "relaxed SIMD" : "SIMD128";
  report(
    STATUS,
    `Listening at ${sampleRate / 1000} kHz: ${MEL_COUNT} mels every 10 ms, with ${simd}.`,
  );
}

button.addEventListener("click", async () => {
  if (isStarting) {
    return;
  }
  if (closers.length > 0) {
    stop("The microphone is off.");
    return;
  }
  isStarting = true;
  report(STATUS, "Waiting for the microphone…");
  await start().catch(({ name, message }: Error) =>
    stop(REFUSALS[name] ?? `The microphone cannot start: ${message}.`, true),
  );
  isStarting = false;
});

reset(MAX_FREQUENCY);
