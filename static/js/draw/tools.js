// The buttons and keys under the canvas, and images by upload, drop or paste.
import { reporting } from "../lib/api.js";
import { $ } from "../lib/dom.js";

const MOST_FILE_BYTES = 47 * 2 ** 20; // In base64 it must still fit into the server's 64 MB.
const KEYS = {
  p: "#pen",
  e: "#eraser",
  z: "#undo",
  c: "#clear",
  delete: "#clear",
  backspace: "#clear",
  x: "#example",
  u: "#upload",
};

export function connectTools(pad, examples) {
  const isShown = () => !$("#view-draw").hidden;
  const onClick = (selector, action) =>
    $(selector).addEventListener("click", () => {
      examples.stop();
      action();
    });
  const setErasing = (erasing) => {
    pad.erasing = erasing;
    $("#pen").ariaPressed = !erasing;
    $("#eraser").ariaPressed = erasing;
  };
  const size = $("#pen-size");
  const takeSize = () => (pad.penSize = size.valueAsNumber);
  const open = reporting(async (file) => {
    examples.stop();
    if (file) pad.show(await pictureOf(file));
  });

  takeSize();
  size.addEventListener("input", takeSize);
  pad.canvas.addEventListener("pointerdown", () => examples.stop());
  onClick("#pen", () => setErasing(false));
  onClick("#eraser", () => setErasing(!pad.erasing));
  onClick("#undo", () => pad.undo());
  onClick("#example", () => examples.play());
  onClick("#upload", () => $("#file").click());
  onClick("#clear", () => {
    pad.clear();
    setErasing(false);
  });

  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && key !== "z";
    if (!isShown() || isBrowsers || event.target.matches("select")) return;
    if (key === "[" || key === "]") {
      size.stepUp(key === "]" ? 1 : -1);
      takeSize();
    } else if (Object.hasOwn(KEYS, key)) {
      event.preventDefault();
      $(KEYS[key]).click();
    }
  });

  $("#file").addEventListener("change", ({ target }) => {
    open(target.files[0]);
    target.value = "";
  });
  addEventListener("paste", (event) => isShown() && open(event.clipboardData.files[0]));
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!isShown()) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open(event.dataTransfer.files[0]);
    });
  }
}

async function pictureOf(file) {
  if (file.size > MOST_FILE_BYTES) throw new Error("That file is past 47 MB. Scale it down.");
  const address = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error("That file cannot be read."));
    reader.readAsDataURL(file);
  });
  // The server reads formats that a browser cannot show, such as TIFF, and names those it cannot.
  const image = await createImageBitmap(file).catch(() => null);
  return { body: { image: address }, image, name: file.name };
}
