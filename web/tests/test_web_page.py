"""The page in headless Chromium, with a recorded clip as its microphone."""

import base64
import http.client
import io
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile
from bridge import ROOT, SITE
from PIL import ExifTags, Image
from playwright.sync_api import expect, sync_playwright

import mobile_networks
import quern

DATA = ROOT / "examples/data"
CAT = Image.open(DATA / "cat.png")
SERVE = [sys.executable, ROOT / "tools/serve-web.py", SITE, "--port"]
SCREENSHOT = ROOT / "build/web-screenshot.png"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def url():
    with subprocess.Popen([*SERVE, "0"], stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http\S+", server.stdout.readline())[0]
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    clip = DATA / "speech.wav"
    options = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={clip}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)


@contextmanager
def visit(browser, url, permissions=()):
    """Fails if the page throws, or does anything but read files from its server."""
    requests, errors = [], []
    size = {"width": 1000, "height": 920}
    with browser.new_context(permissions=list(permissions), viewport=size) as context:
        context.on("request", lambda request: requests.append(f"{request.method} {request.url}"))
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
    assert errors == []
    assert [r for r in requests if not re.fullmatch(rf"GET {re.escape(url)}[\w./-]*", r)] == []


@pytest.fixture(scope="module")
def page(browser, url):
    with visit(browser, url, ["microphone"]) as page:
        yield page


def encode(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def labels(page):
    """Waits for the five, and returns each one's probability."""
    expect(page.locator("#labels li")).to_have_count(5)
    names = page.locator("#labels .name").all_text_contents()
    shares = page.locator("#labels progress").evaluate_all("bars => bars.map((bar) => bar.value)")
    return dict(zip(names, shares, strict=True))


def drop(page, content, name="photo"):
    page.evaluate(
        """([content, name]) => {
          const dataTransfer = new DataTransfer();
          const bytes = Uint8Array.from(atob(content), (c) => c.charCodeAt(0));
          dataTransfer.items.add(new File([bytes], name));
          const options = { dataTransfer, bubbles: true, cancelable: true };
          document.getElementById("drop").dispatchEvent(new DragEvent("drop", options));
        }""",
        [base64.b64encode(content).decode(), name],
    )


def canvas(page, name):
    address = page.locator(name).evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))))


def likeness(picture, clip):
    """The best correlation of a picture with any part of a looped spectrogram."""
    parts = np.lib.stride_tricks.sliding_window_view(np.tile(clip, 2), picture.shape)[0]
    # Without each row's mean, a steady sound of the right colour would pass.
    level = picture - picture.mean(1, keepdims=True)
    return max(
        np.corrcoef(level.ravel(), (part - part.mean(1, keepdims=True)).ravel())[0, 1]
        for part in parts[: clip.shape[1]]
    )


def test_the_microphone_draws_the_clip_while_a_cat_is_classified(page):
    # Playwright takes a moment to start catching choosers, and a key press would race it.
    page.on("filechooser", lambda _: None)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#listen-status")).to_have_text(re.compile("Listening at .* relaxed SIMD"))
    has_four_seconds = """() => document.getElementById("spectrogram").getContext("2d")
        .getImageData(400, 0, 1, 1).data[3]"""
    page.wait_for_function(has_four_seconds, polling=250, timeout=60_000)
    drawn = canvas(page, "#spectrogram")[::-1, -400:, :3].sum(-1)
    speech = soundfile.read(DATA / "speech.wav", dtype="float32")[0]
    settings = {"fft_size": 400, "hop": 160, "mel_count": 80, "mel_scale": "htk"}
    clip = quern.LogMel(sample_rate=16000, logarithm="decibels", log_floor=1e-7, **settings)(speech)
    # Half a second at a time, since a busy machine drops some audio.
    assert np.median([likeness(part, clip) for part in np.split(drawn, 8, axis=1)]) > 0.8

    page.keyboard.press("Tab")
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Enter")
    chooser.value.set_files(DATA / "cat.png")
    assert re.search("cat|tabby", next(iter(labels(page))))
    page.screenshot(path=SCREENSHOT, full_page=True)

    page.get_by_role("button", name="Stop the microphone").click()
    expect(page.locator("#listen-status")).to_have_text("The microphone is off.")


def test_the_labels_are_those_of_the_python_example(page):
    drop(page, encode(CAT))
    _, probabilities = mobile_networks.classify(DATA / "cat.png", str(SITE), 1)
    names = (DATA / "imagenet-labels.txt").read_text().splitlines()
    expected = {names[i]: probabilities[i] for i in np.argsort(-probabilities)[:5]}
    assert labels(page) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("content", [encode(CAT), b"text"], ids=["photo", "no photo"])
def test_a_file_name_stays_text(page, content):
    name = '<img src=x onerror="document.title=1"><b>&amp;</b>.png'
    drop(page, content, name)
    expect(page.locator("#photo-status")).to_have_text(re.compile("took|not a photo"))
    assert page.locator("#file-name").text_content() == name
    assert page.locator("#file-name *, img, b").count() == 0


def test_a_photo_is_turned_upright(page):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    drop(page, encode(CAT.rotate(90, expand=True), "JPEG", exif=exif, quality=95))
    labels(page)
    assert np.abs(canvas(page, "#photo")[..., :3] - np.asarray(CAT, float)).mean() < 3


def test_what_is_transparent_is_white(page):
    drop(page, encode(Image.new("RGBA", (30, 20), (255, 0, 0, 0))))
    clear = labels(page)
    drop(page, encode(Image.new("RGB", (30, 20), "white")))
    assert labels(page) == clear


def test_a_file_that_is_no_photo_clears_the_last_one(page):
    drop(page, encode(CAT))
    labels(page)
    drop(page, (DATA / "mill.txt").read_bytes())
    expect(page.locator("#photo-status")).to_contain_text("This is not a photo")
    expect(page.locator("#labels li")).to_have_count(0)
    expect(page.locator("#photo")).to_be_hidden()


def test_a_blocked_microphone_and_a_missing_model_are_explained(browser, url):
    with visit(browser, url) as page:
        page.get_by_role("button", name="Start the microphone").click()
        expect(page.locator("#listen-status")).to_contain_text("The microphone is blocked")
        page.context.route("**/model.safetensors", lambda route: route.fulfill(status=404), times=1)
        drop(page, encode(CAT))
        expect(page.locator("#photo-status")).to_contain_text("model.safetensors gave status 404")
        drop(page, encode(CAT))
        assert len(labels(page)) == 5


def test_the_module_runs_in_an_audio_worklet(browser, url):
    worklet = """
        import { init, kaldiFbank } from "./quern/audio.js";
        registerProcessor("fbank", class extends AudioWorkletProcessor {
          constructor({ processorOptions: { wasm } }) {
            super();
            init({ wasm }).then(() => kaldiFbank(new Int16Array(400)).shape, String)
              .then((result) => this.port.postMessage(result));
          }
          process() { return true; }
        });
    """
    (SITE / "test-worklet.js").write_text(worklet)
    try:
        with visit(browser, url) as page:
            shape = page.evaluate("""async () => {
              const wasm = await WebAssembly.compileStreaming(fetch("quern/audio.simd.wasm"));
              const context = new AudioContext();
              await context.audioWorklet.addModule("test-worklet.js");
              const options = { processorOptions: { wasm } };
              const { port } = new AudioWorkletNode(context, "fbank", options);
              return new Promise((resolve) => { port.onmessage = ({ data }) => resolve(data); });
            }""")
    finally:
        (SITE / "test-worklet.js").unlink()
    assert shape == [1, 80]


@pytest.mark.parametrize("path", ["/../../README.md", "/%2e%2e/%2e%2e/README.md"])
def test_the_server_keeps_to_its_folder(url, path):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path)
    assert connection.getresponse().status == 404


def test_the_server_is_on_loopback_and_explains_a_port_in_use(url):
    assert urlsplit(url).hostname == "127.0.0.1"
    port = str(urlsplit(url).port)
    second = subprocess.run([*SERVE, port], capture_output=True, text=True, timeout=60)
    assert second.returncode == 1
    assert second.stderr.startswith(f"Cannot serve on port {port}: ")
