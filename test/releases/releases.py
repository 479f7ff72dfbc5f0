"""The earlier releases, whose programs must still work. Add each one once it is out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KnownFailure:
    """One of a release's Python tests. Only a lifted refusal or a corrected result may fail one."""

    test: str
    # What pytest says of it.
    message: str
    reason: str


@dataclass(frozen=True)
class Release:
    version: str
    commit: str
    python_test_count: int
    known_failures: list[KnownFailure]


RELEASES = [
    Release(
        "1.0.0",
        "50c267f8cc43aeb486e24ffc720a60b933c50a4b",
        python_test_count=496,
        known_failures=[
            KnownFailure(
                "test_audio.test_a_refusal_names_its_cause"
                "[<lambda>-ValueError-no factor but 2, 3 and 5]",
                "Failed: DID NOT RAISE ValueError",
                "An FFT's size may have any prime factor: this one is 14",
            ),
            KnownFailure(
                "test_audio.test_a_refusal_names_its_cause[<lambda>-ValueError-must be even]",
                "Failed: DID NOT RAISE ValueError",
                "An FFT's size may be odd: this one is 15",
            ),
            KnownFailure(
                "test_image.test_refusals[<lambda>-TypeError-float32, not float64]",
                "Failed: DID NOT RAISE TypeError",
                "convert takes float64",
            ),
            KnownFailure(
                "test_preprocess.test_refusals[<lambda>-ValueError-'bilinear' or 'bicubic']",
                "Failed: DID NOT RAISE ValueError",
                "resize takes Lanczos interpolation",
            ),
            KnownFailure(
                "test_speech.test_refusals_say_what_was_expected"
                "[<lambda>-TypeError-audio must be float32]",
                "Failed: DID NOT RAISE TypeError",
                "resample takes int16",
            ),
        ],
    ),
]
