"""What `--check` asks of templates, which no formatter or linter reads."""

import re
from collections.abc import Iterator

from codegen.outputs import ROOT
from codegen.targets_file import load_targets

MAX_COLUMNS = 100

_JINJA_CODE = re.compile(r"\{%.*?%\}|\{\{.*?\}\}", re.DOTALL)
_ARCHITECTURE_MACRO = re.compile(r"QUERN_(?:BUILDS|ARCH)_\w+|__(?:x86_64|aarch64|AVX|SSE|ARM)\w*")


def _long_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), 1):
        if len(line) > MAX_COLUMNS:
            yield number, f"{len(line)} columns, and the limit is {MAX_COLUMNS}"


def _tests_of_names(text: str) -> Iterator[tuple[int, str]]:
    """A new ISA would take whichever branch was left over, whatever it can do."""
    targets = load_targets()
    names = "|".join([*targets.isas, *targets.extensions, *targets.architectures])
    quoted_name = re.compile(rf"""["']_*(?:{names})_*["']""")
    found = list(_ARCHITECTURE_MACRO.finditer(text))
    for code in _JINJA_CODE.finditer(text):
        found += quoted_name.finditer(text, *code.span())
    for match in found:
        line = text.count("\n", 0, match.start()) + 1
        yield line, f"{match[0]} names a target. Ask for `has.<capability>` instead"


def check_templates(folder: str, *, may_name_targets: bool = False) -> list[str]:
    problems = []
    for path in sorted((ROOT / folder).rglob("*.j2")):
        text = path.read_text("utf-8")
        found = [*_long_lines(text), *([] if may_name_targets else _tests_of_names(text))]
        problems += [f"{path.relative_to(ROOT)}:{line}: {why}" for line, why in sorted(found)]
    return problems
