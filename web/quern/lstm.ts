import { floatsOf, type Input, Operand, product, type Vector } from "./arrays.js";
import { Call } from "./call.js";
import { optionsOf } from "./checks.js";
import { weightOf } from "./layer.js";
import { Resource } from "./resource.js";
import type { Out, Result } from "./tensor.js";

export interface LstmOptions {
  /** [4 × hidden]: the sum of PyTorch's two. */
  bias?: Vector;
  /** [3 × hidden], in the order of the gates without g. */
  peepholes?: Vector;
  /** By default "ifgo", as in PyTorch. ONNX's is "iofg". */
  gateOrder?: "ifgo" | "iofg";
}

const NAME = "lstm_cell";

/** One step of an LSTM. */
export class LstmCell extends Resource {
  readonly #op: number;
  readonly #inputs: number;
  readonly #hidden: number;

  /** The weights are [4 × hidden, inputs] and [4 × hidden, hidden]. */
  constructor(inputWeight: Input, recurrentWeight: Input, options?: LstmOptions) {
    super();
    const { bias, peepholes, ...rest } = optionsOf(options);
    const w = weightOf(inputWeight, 2, undefined, "inputWeight");
    const r = weightOf(recurrentWeight, 2, undefined, "recurrentWeight");
    const [inputChannels, hiddenChannels] = [w.side(1), r.side(1)];
    const values = [
      w.expect([4 * hiddenChannels, inputChannels]),
      r.expect([4 * hiddenChannels, hiddenChannels]),
      floatsOf(bias, "bias", 4 * hiddenChannels),
      floatsOf(peepholes, "peepholes", 3 * hiddenChannels),
    ];
    this.#inputs = inputChannels;
    this.#hidden = hiddenChannels;
    this.#op = Call.scope(this.holdings.runtime, (call) => {
      const o = call.struct(NAME).set({ inputChannels, hiddenChannels }, rest);
      return call.create(NAME, o, values, this.holdings);
    });
  }

  /**
   * From [..., inputs] to the next state, [2, ..., hidden]: the hidden one, and then the cell.
   * `state` is the last such result, or by default zeros. It may be `out`.
   */
  run<X extends Input>(x: X, options?: Out<X> & { state?: Input }): Result<X> {
    const { state, ...rest } = optionsOf(options);
    const input = new Operand(x, "x", undefined, 1);
    input.expect([...input.outer(1), this.#inputs]);
    const shape = [2, ...input.outer(1), this.#hidden];
    const given = state === undefined ? { data: new Float32Array(product(shape)), shape } : state;
    const before = new Operand(given, "state").expect(shape);
    const body = (call: Call) => {
      const both = (address: number) => [address, address + before.data.byteLength / 2];
      const states = [...both(call.address(before)), ...both(call.output(shape))];
      const sizes = [this.#op, product(input.outer(1))];
      call.invoke(`run_${NAME}`, ...sizes, input, ...states, ...call.workspace(NAME, ...sizes));
    };
    return Call.compute(input, rest, body, this.holdings.runtime);
  }
}
