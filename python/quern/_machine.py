"""What a report says of the machine, beyond the CPU's name, which Arm's often lack."""

import os
import platform
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path


def arm_cores(cpuinfo: str) -> list[str]:
    """Each kind of core in Linux's /proc/cpuinfo, by the numbers that `lscpu` looks up."""
    kinds = Counter[tuple[str, str]]()
    for core in cpuinfo.split("\n\n"):
        pairs = (line.partition(":") for line in core.splitlines())
        fields = {name.strip(): value.strip() for name, _, value in pairs}
        if "CPU implementer" in fields and "CPU part" in fields:
            kinds[fields["CPU implementer"], fields["CPU part"]] += 1
    return [f"{count} of part {part} by {maker}" for (maker, part), count in kinds.items()]


def describe() -> str:
    facts = [f"{os.cpu_count()} CPUs"]
    if sys.platform == "darwin":
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
            facts.insert(0, subprocess.check_output(command, text=True).strip())
    with suppress(OSError):
        facts += arm_cores(Path("/proc/cpuinfo").read_text("ascii", "ignore"))
    with suppress(OSError):
        facts.insert(0, Path("/proc/device-tree/model").read_text("ascii", "ignore").rstrip("\0"))
    return ", ".join([*facts, platform.platform(), f"Python {platform.python_version()}"])


def default_megabytes() -> int:
    """More than a core's caches, within a small board's memory."""
    if sys.platform == "win32":
        return 256
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(16, min(256, (memory >> 20) // 32))
