// Takes a dropped or chosen photo, and shows it beside its labels.

import type { Answer, Question } from "./classifier.js";
import { element, report } from "./dom.js";

const STATUS = "photo-status";
/** Phones refuse much larger canvases. The browser shrinks a photo that has more. */
const MAX_PIXELS = 2 ** 24;

const canvas = element<HTMLCanvasElement>("photo");
const picker = element<HTMLInputElement>("file");
let worker: Worker | undefined;
/** Counts the photos, so that a slow one cannot replace a later one. */
let latest = 0;

/** Draws the picture as a viewer shows it, upright and on white, and returns its pixels. */
function draw(bitmap: ImageBitmap): ImageData {
  const scale = Math.min(Math.sqrt(MAX_PIXELS / (bitmap.width * bitmap.height)), 1);
  canvas.width = Math.max(bitmap.width * scale, 1);
  canvas.height = Math.max(bitmap.height * scale, 1);
  const context = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return context.getImageData(0, 0, canvas.width, canvas.height);
}

function show(answer: Answer): void {
  if (answer.id !== latest) {
    return;
  }
  if ("error" in answer) {
    report(STATUS, `The photo cannot be classified: ${answer.error}.`, true);
    return;
  }
  for (const { name, probability } of answer.labels) {
    const row = element<HTMLTemplateElement>("label").content.cloneNode(true) as DocumentFragment;
    row.querySelector(".name")?.append(name);
    row.querySelector(".share")?.append(`${(100 * probability).toFixed(1)}%`);
    row.querySelector("progress")?.setAttribute("value", `${probability}`);
    element("labels").append(row);
  }
  report(STATUS, `Preprocessing and MobileNetV2 took ${Math.round(answer.milliseconds)} ms.`);
}

function ask(question: Question): void {
  if (!worker) {
    worker = new Worker(new URL("./classifier.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => show(data);
    worker.onerror = () => {
      worker = undefined;
      show({ id: latest, error: "its script did not load" });
    };
  }
  worker.postMessage(question, [question.photo.data.buffer]);
}

async function classify(file: File | undefined): Promise<void> {
  const id = ++latest;
  element("file-name").textContent = file?.name ?? "No photo yet";
  element("labels").replaceChildren();
  report(STATUS, "Classifying…");
  const decode = (blob: Blob) => createImageBitmap(blob, { imageOrientation: "from-image" });
  const bitmap = file && (await decode(file).catch(() => undefined));
  if (id === latest) {
    canvas.hidden = !bitmap;
    element("hint").hidden = !!bitmap;
    if (bitmap) {
      ask({ id, photo: draw(bitmap) });
    } else {
      const cause = file ? "This is not a photo that the browser can read." : "That is not a file.";
      report(STATUS, `${cause} Try a JPEG, PNG or WebP file.`, true);
    }
  }
  bitmap?.close();
}

function take(files: FileList | null | undefined): void {
  classify(files?.[0]).catch(({ message }: Error) => show({ id: latest, error: message }));
}

element("choose").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  take(picker.files);
  // Or choosing the same file again would not count as a change.
  picker.value = "";
});

// On the whole page, because a browser would leave it to open a file that misses its target.
for (const type of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") {
      take(event.dataTransfer?.files);
    }
  });
}
