"""Runs googletest programs under Bochs, on an emulated CPU that has AVX-512 and both VNNIs.

It boots Linux from a CD image that holds the programs, unchanged, and the libraries that they
link. They inherit the variables QUERN_* and GTEST_*. `tools/dev bochs` installs what this needs.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
BOOT_LOADER = ["usr/lib/ISOLINUX/isolinux.bin", "usr/lib/syslinux/modules/bios/ldlinux.c32"]


def libraries_of(programs: list[Path]) -> set[Path]:
    listing = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    return set(map(Path, re.findall(r"(/\S+) \(0x", listing)))


def lay_out_files(root: Path, system: Path, programs: list[Path], test_filter: str) -> None:
    for folder in ("bin", "dev", "lib64", "proc", "programs", "reports", "sys", "tmp"):
        (root / folder).mkdir(parents=True)
    shutil.copy(system / "usr/bin/busybox", root / "bin")
    shutil.copy(HERE / "init.sh", root / "init")
    for program in programs:
        # The emulated BIOS reads slowly.
        subprocess.run(["strip", "-o", root / "programs" / program.name, program], check=True)
    for library in libraries_of(programs):
        shutil.copy(library, root / "lib64")
    variables = {k: v for k, v in os.environ.items() if k.startswith(("QUERN_", "GTEST_"))}
    variables |= {"GTEST_FILTER": test_filter, "LD_LIBRARY_PATH": "/lib64"}
    settings = (shlex.quote(f"{name}={value}") for name, value in variables.items())
    (root / "environment").write_text(f"export {' '.join(settings)}\n")


def make_cd(work: Path, system: Path, root: Path) -> None:
    disc = work / "disc"
    disc.mkdir()
    for file in (*(system / name for name in BOOT_LOADER), HERE / "isolinux.cfg"):
        shutil.copy(file, disc)
    shutil.copy(next(system.glob("boot/vmlinuz-*")), disc / "vmlinuz")
    names = b"\0".join(bytes(path.relative_to(root)) for path in sorted(root.rglob("*")))
    archive = ["cpio", "--quiet", "--create", "--null", "--format=newc", "-O", disc / "initrd"]
    subprocess.run(list(map(str, archive)), input=names, cwd=root, check=True)
    bootable = ["-b", "isolinux.bin", "-no-emul-boot", "-boot-load-size", "4", "-boot-info-table"]
    subprocess.run(["genisoimage", "-quiet", *bootable, "-o", work / "boot.iso", disc], check=True)


def boot(work: Path, system: Path, seconds: int) -> None:
    """Shows the console as it comes, until the machine stops or has had `seconds` of CPU time."""
    (work / "console.txt").touch()
    # It is not installed, so it is told where its own libraries are.
    libraries = system / "usr/lib/x86_64-linux-gnu"
    loader = [
        libraries / "ld-linux-x86-64.so.2",
        "--library-path",
        f"{libraries}:{libraries}/pulseaudio",
    ]
    command = [*loader, system / "usr/bin/bochs-bin", "-q", "-f", HERE.resolve() / "bochsrc"]
    variables = {
        "BXSHARE": f"{system}/usr/share/bochs",
        "LTDL_LIBRARY_PATH": f"{libraries}/bochs/plugins",
        "TERM": "xterm",
    }
    with subprocess.Popen(
        ["prlimit", f"--cpu={seconds}", *map(str, command)],
        cwd=work,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as bochs:
        follower = subprocess.Popen(
            ["tail", "-n+1", "-f", f"--pid={bochs.pid}", "console.txt"], cwd=work
        )
    follower.wait()


def main() -> int:
    parser = argparse.ArgumentParser("tools/dev bochs", description=__doc__)
    parser.add_argument("--system", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--filter", default="*", help="as --gtest_filter")
    parser.add_argument("--reports", type=Path, help="a folder for each program's JUnit XML")
    parser.add_argument("--seconds", type=int, default=900, help="the most CPU time to take")
    parser.add_argument("programs", nargs="+", type=Path)
    arguments = parser.parse_args()
    programs: list[Path] = arguments.programs
    if missing := [str(program) for program in programs if not program.is_file()]:
        parser.error(f"no such program: {' '.join(missing)}")
    if len({program.name for program in programs}) != len(programs):
        parser.error("two programs have one name")

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        lay_out_files(work / "root", arguments.system, programs, arguments.filter)
        make_cd(work, arguments.system, work / "root")
        boot(work, arguments.system, arguments.seconds)
        # Bochs exits with 1 whatever happened, so only the reports tell.
        archive, reports = work / "reports.tar.gz", work / "reports"
        if not archive.exists():
            print((work / "bochs.txt").read_text(errors="replace")[-2000:], file=sys.stderr)
            sys.exit(f"The emulated machine crashed, or took over {arguments.seconds} s")
        shutil.unpack_archive(archive, reports)
        if arguments.reports:
            arguments.reports.mkdir(parents=True, exist_ok=True)
            for report in reports.glob("*.xml"):
                shutil.copy(report, arguments.reports)
        if not any("<testcase " in report.read_text() for report in reports.glob("*.xml")):
            sys.exit("No test finished that matches the filter")
        return int(len(list(reports.glob("*.passed"))) != len(programs))


if __name__ == "__main__":
    sys.exit(main())
