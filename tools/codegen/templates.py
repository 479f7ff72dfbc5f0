"""The Jinja2 environment. Templates are named by their path from the repository's root."""

import importlib
import math
import re
import struct
import sys
import traceback
from collections.abc import Iterable
from typing import Any

import jinja2

from codegen.outputs import ROOT


def f32(value: float) -> str:
    """The shortest C literal for the float nearest to `value`."""
    packed = struct.pack("f", value)
    (exact,) = struct.unpack("f", packed)
    candidates = (float(f"{exact:.{digits}g}") for digits in range(1, 10))
    return f"{next(c for c in candidates if struct.pack('f', c) == packed)!r}f"


def listed(items: Iterable[Any], pattern: str = "{}") -> str:
    """Formats each item, with commas between: `range(2) | listed("x{}")` is `x0, x1`."""
    return ", ".join(pattern.format(item) for item in items)


@jinja2.pass_context
def require(context: jinja2.runtime.Context, capability: str) -> str:
    """Stops the generator if the variant's ISA lacks a capability."""
    if not context["has"][capability]:
        sys.exit(
            f"{context.name} needs the capability `{capability}`, "
            f"which src/simd/targets.toml does not give to {context['name']}"
        )
    return ""


@jinja2.pass_context
def include_vocabulary(context: jinja2.runtime.Context, capability: str) -> str:
    """Requires a capability whose names have a header of their own, <isa>-<capability>.h."""
    require(context, capability)
    return f'#include "{context["vocabulary"].removesuffix(".h")}-{capability}.h"'


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ROOT),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
)
_ENVIRONMENT.globals.update(math=math, zip=zip, import_module=importlib.import_module)
_ENVIRONMENT.globals.update(require=require, include_vocabulary=include_vocabulary)
_ENVIRONMENT.filters.update(f32=f32, listed=listed)


def render(template_path: str, /, **context: Any) -> str:
    try:
        text = _ENVIRONMENT.get_template(template_path).render(context)
    except jinja2.TemplateError as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}:{f.lineno}" for f in frames if f.filename.endswith(".j2")]
        place = (places or [template_path])[-1].removeprefix(f"{ROOT}/")
        variant = f", for {context['name']}" if "name" in context else ""
        sys.exit(f"{place}: {type(error).__name__}: {error}{variant}")
    text = re.sub(r"[ \t]+\n", "\n", text)
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n") + "\n"
