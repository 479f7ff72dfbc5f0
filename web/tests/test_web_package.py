"""The package as users get it: its size, its tarball, its types, its loader and its manual."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from bridge import PACKAGE, ROOT


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder in which the package's tarball is installed."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text("{}")
    npm = ["npm", "--offline", "--no-audit", "--no-update-notifier", f"--cache={folder}/cache"]
    tarball = run(*npm, "pack", "--silent", PACKAGE, cwd=folder).strip()
    run(*npm, "install", tarball, cwd=folder)
    return folder


def evaluate(code, folder):
    return json.loads(run("node", "--input-type=module", "--eval", code, cwd=folder))


@pytest.mark.parametrize("build", ["simd", "relaxed"])
def test_the_audio_module_is_at_most_150_kb(build, tmp_path):
    files = [PACKAGE / "audio.js", *PACKAGE.glob("chunk-*.js"), PACKAGE / f"audio.{build}.wasm"]
    assert sum(file.stat().st_size for file in files) <= 150_000
    # It needs no other file.
    for file in files:
        shutil.copy(file, tmp_path)
    code = f"""
        import {{ init, whisperLogMel }} from "./audio.js";
        await init({{ build: "{build}" }});
        console.log(whisperLogMel(new Float32Array(1)).shape);
    """
    assert evaluate(code, tmp_path) == [80, 3000]


def test_a_typescript_program_compiles_and_runs(project):
    shutil.copy(Path(__file__).with_name("consumer.mts"), project)
    run(
        "tsc", "--strict", "--module", "nodenext", "--target", "es2022", "consumer.mts", cwd=project
    )
    shapes = [[80, 10], [80, 10], [2], [80, 10]]
    assert json.loads(run("node", "consumer.mjs", cwd=project)) == [shapes, [0, 5, 3], 256, 3]


def test_a_bundle_finds_the_wasm_files_beside_it(project, tmp_path):
    (project / "main.mjs").write_text("""
        import { init, kaldiFbank } from "quern/audio";
        await init();
        console.log(kaldiFbank(new Int16Array(400)).shape);
    """)
    run(
        "esbuild",
        "main.mjs",
        "--bundle",
        "--format=esm",
        f"--outfile={tmp_path}/b.mjs",
        cwd=project,
    )
    for name in re.findall(
        r'new URL\("(.*?)", import.meta.url\)', (tmp_path / "b.mjs").read_text()
    ):
        shutil.copy(PACKAGE / name, tmp_path)
    assert run("node", "b.mjs", cwd=tmp_path) == "[ 1, 80 ]\n"


def test_the_versions_agree(js):
    declared = json.loads((PACKAGE / "package.json").read_text())["version"]
    assert js("return q.info().version") == declared


@pytest.mark.parametrize(
    ("before", "options", "build"),
    [
        ("", "", "relaxed"),
        ("WebAssembly.validate = () => false;", "", "simd"),
        ("", "{ wasm: url }", "simd"),
        ("", "{ wasm: fs.readFileSync(new URL(url)) }", "simd"),
        ("", "{ wasm: new WebAssembly.Module(fs.readFileSync(new URL(url))) }", "simd"),
    ],
)
def test_the_loader_picks(project, before, options, build):
    code = f"""
        import fs from "node:fs";
        import {{ info, init }} from "quern/audio";
        const url = import.meta.resolve("quern/audio.simd.wasm");
        {before}
        await Promise.all([init({options}), init()]);
        console.log(JSON.stringify(info().build));
    """
    assert evaluate(code, project) == build


def test_loading_wrongly_and_then_rightly(project):
    early, missing, audio_only, small, value = evaluate(
        """
        import * as audio from "quern/audio";
        import { init, relu } from "quern";
        const fault = async (f) => { try { await f(); } catch (error) { return error.message; } };
        const x = Float32Array.of(2);
        console.log(JSON.stringify([
          await fault(() => relu(x)),
          await fault(() => init({ wasm: "file:///no/such.wasm" })),
          await fault(() => audio.init().then(() => relu(x))),
          await fault(() => init({ wasm: import.meta.resolve("quern/audio.simd.wasm") })),
          await init().then(() => relu(x).data[0]),
        ]));
        """,
        project,
    )
    assert "await init() first" in early
    assert re.match("cannot load Quern's .wasm file: .*such.wasm", missing)
    assert "await init() of the full module" in audio_only
    assert "audio front ends alone" in small
    assert value == 2


def test_the_manuals_code_runs(project):
    page = (ROOT / "docs/web.md").read_text()
    blocks = re.findall(r"^```js\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert blocks
    for block in blocks:
        printed = run("node", "--input-type=module", "--eval", block, cwd=project)
        assert printed.splitlines() == re.findall(r"console.log.* // (.*)", block)


def test_the_manual_names_every_export(js):
    page = (ROOT / "docs/web.md").read_text()
    assert [name for name in js("return Object.keys(q)") if f"`{name}" not in page] == []
