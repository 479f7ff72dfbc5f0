"""Runs JavaScript on the built package, with NumPy's arrays going in and coming out."""

import base64
import json
import math
import re
import subprocess
from pathlib import Path

import ml_dtypes  # noqa: F401 (it teaches NumPy the name bfloat16)
import numpy as np

import quern

ROOT = Path(__file__).parents[2]
SITE = ROOT / "build/web"
PACKAGE = SITE / "quern"


class JavaScriptError(Exception):
    pass


def _encode(value):
    if isinstance(value, np.ndarray):
        name = value.dtype.name
        return {
            "bytes": base64.b64encode(value.tobytes()).decode(),
            "type": ("Uint16" if name.endswith("float16") else name.title()) + "Array",
            "shape": value.shape,
            "dtype": name,
        }
    if isinstance(value, dict):
        return {key: _encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encode(item) for item in value]
    return {"number": "Infinity"} if value == math.inf else value


def _decode(value):
    if "bytes" not in value:
        return value
    return np.frombuffer(base64.b64decode(value["bytes"]), value["dtype"]).reshape(value["shape"])


def camel(name):
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


class Call:
    """Arguments for both languages: Python's keywords are JavaScript's last argument."""

    def __init__(self, *arguments, **keywords):
        self.arguments, self.keywords = arguments, keywords

    def in_python(self, function):
        return function(*self.arguments, **self.keywords)

    def in_javascript(self):
        options = {camel(name): value for name, value in self.keywords.items()}
        return [*self.arguments, *[options] * bool(options)]


class Node:
    def __init__(self, entry, build):
        command = ["node", "--expose-gc", Path(__file__).with_suffix(".mjs")]
        command += [(PACKAGE / f"{entry}.js").as_uri(), build]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def __call__(self, code, **names):
        """Runs the body of an async function, which sees the package as q."""
        print(json.dumps({"code": code, "names": _encode(names)}), file=self.process.stdin)
        self.process.stdin.flush()
        reply = json.loads(self.process.stdout.readline(), object_hook=_decode)
        if "error" in reply:
            raise JavaScriptError(reply["error"])
        return reply.get("result")

    def check(self, name, first, run=None, within=0.0):
        """Compares a function, or an operator and its run, with the Python package's.

        The arrays go in as plain ones, then as Tensors, and then with each kind of `out`.
        """
        expected = first.in_python(getattr(quern, name))
        if run:
            expected = run.in_python(expected)
        results = self(
            """
            const op = run ? new q[name](...first) : undefined;
            const f = (...values) => (op ? op.run(...values) : q[name](...values));
            const given = run ?? first;
            const last = given.at(-1);
            const options = last.constructor === Object && !last.data ? given.pop() : {};
            const plain = f(...given, options);
            const tensors = given.map((x) => (x.data ? q.Tensor.from(x) : x));
            const resident = f(...tensors, options);
            const outs = [new q.Tensor(plain.shape, plain.dtype),
              { ...plain, data: plain.data.map(() => 7) }];
            const kinds = [!(plain instanceof q.Tensor), resident instanceof q.Tensor,
              f(...tensors, { ...options, out: outs[0] }) === outs[0],
              f(...given, { ...options, out: outs[1] }) === outs[1]];
            op?.dispose();
            return [kinds, plain, resident, ...outs];
            """,
            name=camel(name),
            first=first.in_javascript(),
            run=run and run.in_javascript(),
        )
        assert results[0] == [True] * 4
        assert_close(results[1], expected, within)
        for other in results[2:]:
            assert other.tobytes() == results[1].tobytes()


def assert_close(actual, expected, within=0.0):
    """`within` is a share of the largest magnitude."""
    if expected.dtype == np.complex64:
        expected = np.stack([expected.real, expected.imag], -1)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    expected = expected.astype(float)
    bound = within * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(actual.astype(float), expected, rtol=0, atol=bound)


_random = np.random.default_rng(0)


def floats(*shape):
    return _random.uniform(-1, 1, shape).astype(np.float32)


def integers(dtype, *shape):
    return _random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def cases(*rows):
    """For pytest.mark.parametrize, with each row named for its first column."""
    return {"argvalues": rows, "ids": [row[0] for row in rows]}
