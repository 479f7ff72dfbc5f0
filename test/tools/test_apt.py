"""tools/dev waits for apt's locks. This apt has folders of its own, and no source to fetch from."""

import fcntl
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="only Debian's apt is run")


def apt(folder, command):
    (folder / "partial").mkdir()
    settings = ["Dir::Etc::SourceList=/dev/null", "Dir::Etc::SourceParts=-"]
    settings += [f"Dir::State::Lists={folder}", f"Dir::Cache={folder}"]
    script = 'set -e; source tools/setup.sh; patient_apt apt-get "$@"'
    words = ["bash", "-c", script, "-", *(f"--option={setting}" for setting in settings), command]
    return subprocess.Popen(words, cwd=ROOT, stderr=subprocess.PIPE, text=True)


def test_update_waits_for_the_lock_of_the_lists(tmp_path):
    with open(tmp_path / "lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        update = apt(tmp_path, "update")
        assert "Waiting for another apt" in update.stderr.readline()
    update.communicate(timeout=60)
    assert update.returncode == 0


def test_another_error_is_shown_at_once(tmp_path):
    nonsense = apt(tmp_path, "nonsense")
    assert "Invalid operation" in nonsense.communicate(timeout=60)[1]
    assert nonsense.returncode == 1
