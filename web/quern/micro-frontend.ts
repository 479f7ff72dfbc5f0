import { type Input, Operand, product } from "./arrays.js";
import { Call } from "./call.js";
import { optionsOf, word } from "./checks.js";
import { StreamingOperator } from "./stream.js";
import type { Out, Result } from "./tensor.js";

/** Each replaces the preset's value. <quern/micro-frontend.h> defines them. */
export interface MicroFrontendOptions {
  preset?: "default" | "micro_speech" | "microwakeword";
  sampleRate?: number;
  windowMs?: number;
  hopMs?: number;
  channels?: number;
  minFrequency?: number;
  maxFrequency?: number;
  smoothingBits?: number;
  evenSmoothing?: number;
  oddSmoothing?: number;
  minSignalRemaining?: number;
  pcan?: boolean;
  pcanStrength?: number;
  pcanOffset?: number;
  pcanGainBits?: number;
  log?: boolean;
  logScaleShift?: number;
}

const NAME = "micro_frontend";

/** TensorFlow Lite Micro's microfrontend, from int16 samples to uint16 [frames, channels]. */
export class MicroFrontend extends StreamingOperator<"int16", "uint16"> {
  constructor(options?: MicroFrontendOptions) {
    const { preset = "default", ...rest } = optionsOf(options);
    word(preset, "preset", ["default", "micro_speech", "microwakeword"]);
    super({
      name: NAME,
      inputs: ["int16"],
      output: "uint16",
      plan(call) {
        const o = call.struct(NAME, preset).set({}, rest);
        const channels = o.get("channels");
        return [o, (count) => [count, channels]];
      },
    });
  }

  /** Takes whole clips, [..., samples], and starts each afresh. The stream is untouched. */
  run<X extends Input<"int16">>(audio: X, options?: Out<X, "uint16">): Result<X, "uint16"> {
    const input = new Operand(audio, "audio", ["int16"], 1);
    const { runtime } = this.holdings;
    const body = (call: Call) => {
      const op = this.op();
      const sizes = [op, product(input.outer(1)), input.side(-1)];
      const count = runtime.query(`get_${NAME}_output_frames`, op, input.side(-1));
      const y = call.output([...input.outer(1), ...this.shapeOf(count)], "uint16");
      call.invoke(`run_${NAME}`, ...sizes, input, y, ...call.workspace(NAME, ...sizes));
    };
    return Call.compute(input, options, body, runtime);
  }
}
