"""What is allocated is freed, and growth of the memory spoils nothing."""

import numpy as np
from bridge import assert_close, floats

import quern


def test_calls_leak_nothing_even_if_they_fail(fresh_js):
    before, after = fresh_js(
        """
        const refused = (f) => { try { f(); } catch { return; } throw new Error(`${f} passed`); };
        const round = () => {
          using layer = new q.Conv2d(w, { padding: 1, algorithm: "winograd23" });
          using input = q.Tensor.from(x);
          using output = layer.run(input);
          using mel = new q.LogMel();
          mel.process(new Int16Array(9000));
          q.resample(x, 2, 3);
          q.layerNorm(layer.run(x));
          refused(() => new q.Conv2d(w, { stride: 2, algorithm: "winograd23" }));
          refused(() => q.prelu(input, [1, 2, 3]));
          refused(() => q.whisperLogMel(input, { pad: false }));
        };
        const sizeAfter = (count) => {
          for (let i = 0; i < count; i++) round();
          return q.info().memorySize;
        };
        return [sizeAfter(5), sizeAfter(100)];
        """,
        x=floats(8, 8, 64),
        w=floats(64, 64, 3, 3),
    )
    assert before == after


def test_the_garbage_collector_frees_what_is_forgotten(fresh_js):
    size = fresh_js(
        """
        for (let i = 0; i < 12; i++) {
          new q.Tensor([2 ** 20]);
          await new Promise((resolve) => setTimeout(resolve));
          gc();
        }
        return q.info().memorySize;
        """
    )
    assert size < 6 * 4 * 2**20


def test_tensors_and_their_data_outlast_growth(fresh_js):
    x = floats(3000)
    features, kept, view, lengths = fresh_js(
        """
        const tensor = q.Tensor.from(x);
        const [data, view] = [tensor.data, tensor.view([10], 5)];
        // This grows the memory after it has been given a view of it.
        const features = q.whisperLogMel(data);
        return [features, tensor, view, [data.length, tensor.data.length]];
        """,
        x=x,
    )
    assert lengths == [0, 3000]
    assert_close(features, quern.whisper_log_mel(x), 1e-4)
    assert_close(kept, x)
    assert_close(view, x[5:15])


def test_out_may_be_data_that_the_call_detaches(fresh_js):
    x = floats(20000)
    code = """
        const out = new q.Tensor([20001]);
        const data = out.data;
        q.resample(x, 200001, 200002, { out: data });
        return [out, data.length];
    """
    y, length = fresh_js(code, x=x)
    assert length == 0
    assert_close(y, quern.resample(x, 200001, 200002), 1e-5)


def test_addresses_beyond_2_gb_and_then_no_memory(fresh_js):
    x, w = floats(3, 8), floats(5, 8)
    y, address, message = fresh_js(
        """
        // The package's own way to make a tensor does not clear it, and so touches no page.
        const claim = () => new q.Tensor([2 ** 26], "float32", new q.Tensor([0]).holdings.runtime);
        const claimed = [];
        let message;
        try { for (;;) claimed.push(claim()); } catch (error) { message = error.message; }
        const input = claimed.at(-2).view(x.shape);
        input.data.set(x.data);
        claimed.pop().dispose();
        const layer = new q.FullyConnected(w, { activation: "prelu", activationParameters: 0.5 });
        return [layer.run(input), input.data.byteOffset, message];
        """,
        x=x,
        w=w,
    )
    assert address > 2**31
    assert message.startswith("out of memory")
    assert_close(y, np.maximum(x @ w.T, x @ w.T / 2), 1e-6)
