import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
# What consumer/main.c and consumer/main.py print.
SUMS = "45 54 81 90\n"


def shown(start):
    """The one code block of the install manual that starts so."""
    blocks = re.findall(r"^```\w+\n(.*?)^```", (ROOT / "docs/install.md").read_text(), re.S | re.M)
    (block,) = (block for block in blocks if block.startswith(start))
    return block


def run(*command, cwd=None, stdin="", **environment):
    """The standard output of a command that must succeed."""
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        input=stdin,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, f"{command}\n{result.stdout[-3000:]}\n{result.stderr[-3000:]}"
    return result.stdout


def declared_functions():
    headers = run("cc", "-E", "-P", f"-I{ROOT}/include", ROOT / "include/quern.h")
    return set(re.findall(r'visibility\("default"\)\)\)[^(;]*?(\w+)\(', headers))
