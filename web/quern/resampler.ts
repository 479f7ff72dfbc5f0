import { type Input, Operand, product } from "./arrays.js";
import { Call } from "./call.js";
import { integer, optionsOf } from "./checks.js";
import { SAMPLE_TYPES, type SampleType, StreamingOperator } from "./stream.js";
import type { Out, Result } from "./tensor.js";

/** <quern/resample.h> defines these. */
export interface ResampleOptions {
  /** "default" is SciPy's resample_poly. "high" is 120 dB down from the lower Nyquist frequency. */
  quality?: "default" | "high";
  zeroCrossings?: number;
  kaiserBeta?: number;
  /** Multiplies int16 samples. */
  i16Scale?: number;
}

/** Resamples float32 or int16 audio, to float32. */
export class Resampler extends StreamingOperator<SampleType> {
  constructor(inputRate: number, outputRate: number, options?: ResampleOptions) {
    const given = { ...optionsOf(options) };
    integer(inputRate, "inputRate", 1);
    integer(outputRate, "outputRate", 1);
    super({
      name: "resample",
      pushes: "typed_resample",
      inputs: SAMPLE_TYPES,
      plan: (call, sampleType) => [
        call.struct("resample").set({ inputRate, outputRate, sampleType }, given),
        (count) => [count],
      ],
    });
  }

  /** The most outputs that the stream holds back. */
  get delay(): number {
    return this.holdings.runtime.query("get_resample_delay", this.op());
  }

  /** Takes whole clips, [..., samples]. The stream is untouched. */
  run<X extends Input<SampleType>>(audio: X, options?: Out<X>): Result<X> {
    const input = new Operand(audio, "audio", SAMPLE_TYPES, 1);
    const { runtime } = this.holdings;
    const body = (call: Call) => {
      const op = this.op(input.dtype);
      const sizes = [op, product(input.outer(1)), input.side(-1)];
      const length = runtime.query("get_resample_output_length", op, input.side(-1));
      const y = call.output([...input.outer(1), length]);
      call.invoke(
        "run_typed_resample",
        ...sizes,
        input,
        y,
        ...call.workspace("resample", ...sizes),
      );
    };
    return Call.compute(input, options, body, runtime);
  }
}
