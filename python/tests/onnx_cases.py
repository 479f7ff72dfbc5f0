"""The node cases of the installed `onnx` package: one operator each, with inputs and outputs.

for case in node_cases("Transpose", count=7):
    case.check(np.transpose(case.inputs[0], case.attributes.get("perm")))
"""

import importlib
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
from onnx import helper
from onnx.backend.test.case import node as registry


@dataclass(frozen=True)
class Case:
    # Without "test_" in front.
    name: str
    # Strings are str. One that the case leaves at its default is absent.
    attributes: dict
    # Each has its place in the operator's signature, and is None if the case leaves it out.
    inputs: list
    outputs: list
    rtol: float
    atol: float

    def input(self, index):
        return self.inputs[index] if index < len(self.inputs) else None

    def check(self, result, output=0, atol=0):
        """Holds a result to the case's shape, type and tolerance. `atol` adds to the last."""
        np.testing.assert_allclose(
            result,
            self.outputs[output],
            self.rtol,
            self.atol + atol,
            err_msg=self.name,
            strict=True,
        )


def _attribute(attribute):
    value = helper.get_attribute_value(attribute)
    return value.decode() if isinstance(value, bytes) else value


def _in_places(names, arrays):
    present = iter(arrays)
    return [np.asarray(next(present)) if name else None for name in names]


def _case(test):
    (node,), ((inputs, outputs),) = test.model.graph.node, test.data_sets
    return Case(
        test.name.removeprefix("test_"),
        {attribute.name: _attribute(attribute) for attribute in node.attribute},
        _in_places(node.input, inputs),
        _in_places(node.output, outputs),
        test.rtol,
        test.atol,
    )


def node_cases(operator, count, left_out=None):
    """The operator's cases, of which there must be `count`.

    `left_out` gives the reason for each shell pattern of names to leave out. Each must match.
    """
    # A module makes its cases as it is imported. onnx's own collector imports all, which is slow.
    importlib.import_module(f"{registry.__name__}.{operator.lower()}")
    cases = [
        _case(test)
        for test in registry._NodeTestCases
        if "_expanded" not in test.name and test.model.graph.node[0].op_type == operator
    ]
    for pattern, reason in (left_out or {}).items():
        kept = [case for case in cases if not fnmatchcase(case.name, pattern)]
        assert reason and len(kept) < len(cases), f"{pattern} leaves out no case of {operator}"
        cases = kept
    assert len(cases) == count, f"{len(cases)} cases: {[case.name for case in cases]}"
    return cases


def to_channels_last(x):
    return np.ascontiguousarray(np.moveaxis(x, 1, -1))


def to_channels_first(x):
    return np.moveaxis(x, -1, 1)
