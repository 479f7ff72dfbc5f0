"""The headers keep the rules that let the API grow."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
TEXT = "".join(path.read_text("utf-8") for path in sorted(ROOT.glob("include/quern/*.h")))
CODE = re.sub(r"/\*.*?\*/", "", TEXT, flags=re.DOTALL)
STRUCTS = dict(re.findall(r"^struct quern_(\w+) \{(.*?)\};", CODE, re.DOTALL | re.MULTILINE))

# Quern fills the first two. The others have initialisers that take what they need.
WITHOUT_A_DEFAULT = {"kernel_choice", "placement", "threads", "view"}


def test_a_struct_that_callers_fill_has_a_default():
    defaults = set(re.findall(r"quern_default_(\w+)\(\s*void\)", CODE))
    filled = {name for name in STRUCTS if not name.endswith("_config")}
    assert filled - defaults == WITHOUT_A_DEFAULT


def test_options_start_with_their_size():
    options = [name for name in STRUCTS if name.endswith("_options")]
    assert options
    assert [n for n in options if STRUCTS[n].split()[:2] != ["size_t", "struct_size;"]] == []


def test_every_enum_value_is_written_out():
    values = ",".join(re.findall(r"enum \w+ \{(.*?)\}", CODE, re.DOTALL)).split(",")
    assert [value for value in values if not re.fullmatch(r"\s*quern_\w+ = \d+\s*", value)] == []
