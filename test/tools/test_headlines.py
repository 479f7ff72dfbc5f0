"""The README's table of speeds."""

from dataclasses import replace

from performance import headlines
from performance.record import Record, Row


def table(tables):
    """The rows drawn from cases that are each (work, peer, ratio)."""
    rows = {
        name: [Row(work, peer, 1, ratio, ratio) for work, peer, ratio in cases]
        for name, cases in tables.items()
    }
    record = Record(replace(Record.load().machine, isa="avx512"), tables=rows)
    text = headlines.rewrite(headlines.START + headlines.END, record)
    return [line for line in text.splitlines() if "×" in line]


def test_the_closest_peer_is_shown():
    far = [("Real FFT of 8", "SciPy 1.17.1", 1.1), ("Real FFT of 9", "SciPy 1.17.1", 9)]
    near = [("Real FFT of 8", "IPP", 1.5), ("Real FFT of 9", "IPP", 2)]
    assert table({"peers/a": far, "peers/b": near}) == ["| FFT | IPP | 1.5–2× | 0 of 2 |"]


def test_a_peer_that_wins_a_case_is_shown_before_it():
    far = [("Real FFT of 8", "SciPy 1.17.1", 0.9), ("Real FFT of 9", "SciPy 1.17.1", 9)]
    near = [("Real FFT of 8", "IPP", 1.5), ("Real FFT of 9", "IPP", 2)]
    assert table({"peers/a": far, "peers/b": near}) == ["| FFT | SciPy | 0.9–9× | 1 of 2 |"]


def test_work_of_no_known_kind_is_shown():
    assert table({"peers/sort": [("Sorting", "qsort", 0.5)]}) == [
        "| `sort` | qsort | 0.5× | 1 of 1 |"
    ]


def test_means_other_isas_and_quern_itself_are_not_cases():
    cases = [
        ("Real FFT of 8", "IPP", 2),
        ("Real FFT, geometric mean", "IPP", 3),
        ("Real FFT of 8, both at AVX2", "IPP", 4),
        ("Real FFT of 8, in WebAssembly", "Quern, native", 0.3),
    ]
    tables = {"peers/a": cases, "scaling/b": [("Real FFT of 8", "One thread", 0.5)]}
    assert table(tables) == ["| FFT | IPP | 2× | 0 of 1 |"]
