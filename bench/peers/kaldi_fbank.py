"""Kaldi's fbank against kaldi-native-fbank."""

import kaldi_native_fbank
import numpy as np

import quern
from compare import report, time_in_turns
from samples import read_speech


def main() -> None:
    speech = read_speech().astype(np.float32)
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    # The peer reads a list fastest. It gets one ready made, and is not timed handing frames back.
    samples = speech.tolist()
    chunks = list(speech[: len(speech) // 160 * 160].reshape(-1, 160))
    packets = [chunk.tolist() for chunk in chunks]
    stream = quern.LogMel("kaldi")

    def theirs(parts: list[list[float]]) -> kaldi_native_fbank.OnlineFbank:
        fbank = kaldi_native_fbank.OnlineFbank(options)
        for part in parts:
            fbank.accept_waveform(16000, part)
        return fbank

    def our_chunks() -> None:
        stream.reset()
        for chunk in chunks:
            stream.process(chunk)

    fbank = theirs([samples])
    expected = [fbank.get_frame(i) for i in range(fbank.num_frames_ready)]
    np.testing.assert_allclose(quern.kaldi_fbank(speech), expected, rtol=0, atol=2e-3)
    work = f"Kaldi fbank of {len(speech) / 16000:.1f} s, 80 bins"
    ours, peer = time_in_turns([lambda: quern.kaldi_fbank(speech), lambda: theirs([samples])])
    report(f"{work}, in one call", "kaldi-native-fbank", ours, peer, 25)
    ours, peer = time_in_turns([our_chunks, lambda: theirs(packets)])
    report(f"{work}, in 10 ms chunks", "kaldi-native-fbank", ours, peer)


if __name__ == "__main__":
    main()
