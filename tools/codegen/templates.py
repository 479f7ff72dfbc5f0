"""The Jinja2 environment. Templates are named by their path from the repository's root."""

import importlib
import math
import re
import struct
from typing import Any

import jinja2

from codegen.outputs import ROOT


def f32(value: float) -> str:
    """The shortest C literal for the float nearest to `value`."""
    packed = struct.pack("f", value)
    (exact,) = struct.unpack("f", packed)
    candidates = (float(f"{exact:.{digits}g}") for digits in range(1, 10))
    return f"{next(c for c in candidates if struct.pack('f', c) == packed)!r}f"


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ROOT),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
)
_ENVIRONMENT.globals.update(math=math, zip=zip, import_module=importlib.import_module)
_ENVIRONMENT.filters["f32"] = f32


def render(template_path: str, /, **context: Any) -> str:
    text = _ENVIRONMENT.get_template(template_path).render(context)
    text = re.sub(r"[ \t]+\n", "\n", text)
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n") + "\n"
