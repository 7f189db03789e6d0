// The page's one drawing, which every pad shows and edits.
//
// A visit shows another image in its place, such as a test image, and leaves the drawing as it is.
// The image stands in the address, so Back, a reload and a shared link all bring it back.
import { addressOf, currentView, NO_VISIT, openView, updateAddress } from "./address.js";
import { el, setText } from "./dom.js";
import { blankSheet, Drawing, DrawingHistory } from "./drawing.js";
import { DrawingPad } from "./drawing-pad.js";
import { loadStoredSheet, sheetOfPixels } from "./pictures.js";
import { say } from "./say.js";
import { fileStorage, tabStorage } from "./storage.js";
import { toast } from "./toast.js";

const SAVED_SHEETS = 3; // Undo reaches this far back after a reload.
const MAX_VISIT_PIXELS = 1_000_000;

const own = new DrawingHistory();
let visited = null; // { visit, history } of the image in the address

/** Has the members of a DrawingHistory, and `visit`. They concern whatever is on the pad now. */
class YourDrawing extends EventTarget {
  /** Null, or `{ id, kind, label }` while another image is on the pad. */
  get visit() {
    return visited?.visit ?? null;
  }

  get drawing() {
    return shownHistory().drawing;
  }

  get isPenDown() {
    return shownHistory().isPenDown;
  }

  get canUndo() {
    return Boolean(visited) || own.canUndo;
  }

  get canRedo() {
    return shownHistory().canRedo;
  }

  /** The eraser works on a visited image. Anything else is a new drawing, and ends the visit. */
  push(drawing, options) {
    if (drawing.sheet !== this.drawing.sheet) endVisit();
    shownHistory().push(drawing, options);
  }

  amend(drawing) {
    shownHistory().amend(drawing);
  }

  liftPen() {
    shownHistory().liftPen();
  }

  clear() {
    if (visited) endVisit();
    else own.clear();
  }

  undo() {
    if (visited && !visited.history.canUndo) endVisit();
    else shownHistory().undo();
  }

  redo() {
    shownHistory().redo();
  }
}

export const yourDrawing = new YourDrawing();
const shownHistory = () => visited?.history ?? own;
const announce = () => yourDrawing.dispatchEvent(new Event("change"));

/** Keep `drawing`, `isPenDown` and `visit` in a view's state up to date while it is on screen. */
export function followDrawing(state) {
  const update = () => {
    const { drawing, isPenDown, visit } = yourDrawing;
    state.set({ drawing, isPenDown, visit });
  };
  yourDrawing.addEventListener("change", () => state.isOnScreen && update());
  addEventListener("navigate", () => state.isOnScreen && update());
  update();
}

/** Make `canvas` a pad for the drawing. During a visit, a line under its parent leads back. */
export function mountPad(canvas) {
  const caption = el("span");
  const button = el("button", { type: "button", onclick: endVisit });
  const line = el("p", { class: "visit" }, caption, button);
  const showVisit = () => {
    line.hidden = !visited;
    if (!visited) return;
    setText(caption, describeVisit(visited.visit));
    setText(button, own.drawing.isEmpty ? say("Draw your own") : say("Back to your drawing"));
  };
  canvas.classList.add("pad-canvas");
  canvas.parentElement.after(line);
  yourDrawing.addEventListener("change", showVisit);
  showVisit();
  return new DrawingPad(canvas, yourDrawing);
}

/**
 * Show an image in place of the drawing, as a new page. `kind` is "test", "mistake", "fooled" or
 * "example", `size` is [height, width], and `label` names its true class, if it has one. It opens
 * in `view`, with any `changes` to that view's address.
 */
export function startVisit(
  { kind, pixels, size: [height, width] = [28, 28], label = null },
  { view = currentView(), changes = {} } = {},
) {
  const bytes = Array.from(pixels, (grey) => String.fromCharCode(grey)).join("");
  // Most of a digit is black, so each run of zeros is written as a zero and its length.
  const packed = bytes.replace(/\0{1,255}/g, (run) => `\0${String.fromCharCode(run.length)}`);
  const base64 = btoa(packed).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const visit = { visit: kind, of: label, pixels: `${height}x${width}.${base64}` };
  if (view !== currentView()) return openView(view, { ...changes, ...visit });
  updateAddress(view, { ...changes, ...visit }, { asNewPage: true });
  readVisit();
}

/** Put the visitor's own drawing back on the pad. */
function endVisit() {
  if (!visited) return;
  updateAddress(currentView(), NO_VISIT, { asNewPage: true });
  readVisit();
}

/** Bring back what the tab held before a reload, and save every change from now on. */
export async function restoreDrawing() {
  const saved = tabStorage.load("drawing", []);
  for (const { storageKey, strokes } of saved) {
    const sheet = storageKey ? await loadStoredSheet(storageKey) : blankSheet();
    own.steps.push(...(sheet ? stepsOf(sheet, strokes) : [new Drawing()]));
    if (!sheet && strokes === saved.at(-1).strokes) {
      toast(say("The browser did not keep your picture. Open it again."));
    }
  }
  fileStorage.deleteOldPictures();
  own.addEventListener("change", () => {
    if (!own.isPenDown) saveDrawing();
    announce();
  });
  addEventListener("navigate", readVisit);
  readVisit();
}

function saveDrawing() {
  const newestOfEachSheet = own.steps.filter(
    ({ sheet }, index) => sheet !== own.steps[index + 1]?.sheet,
  );
  const saved = newestOfEachSheet
    .filter((drawing, index) => index > 0 || !drawing.isEmpty)
    .slice(-SAVED_SHEETS)
    .map(({ sheet, strokes }) => ({ storageKey: sheet.storageKey, strokes }));
  // If storage is full, an older drawing must not come back in this one's place.
  if (!tabStorage.save("drawing", saved)) tabStorage.save("drawing", []);
}

/** Return the drawings that led to a sheet with these strokes, one for each step of Undo. */
function stepsOf(sheet, strokes) {
  const steps = strokes.map((_, index) => new Drawing(sheet, strokes.slice(0, index + 1)));
  return sheet.image || !steps.length ? [new Drawing(sheet), ...steps] : steps;
}

function readVisit() {
  const address = addressOf();
  const id = address.get("pixels");
  if (id === (visited?.visit.id ?? null)) return;
  shownHistory().liftPen();
  const sheet = id && unpackSheet(id);
  visited = null;
  if (sheet) {
    const erased = tabStorage.load("erased in visit");
    const history = new DrawingHistory(stepsOf(sheet, erased?.id === id ? erased.strokes : []));
    history.addEventListener("change", () => {
      const { strokes } = history.drawing;
      if (!history.isPenDown) tabStorage.save("erased in visit", { id, strokes });
      announce();
    });
    visited = { visit: { id, kind: address.get("visit"), label: address.get("of") }, history };
  } else if (id) {
    updateAddress(currentView(), NO_VISIT);
    toast(say("The image in that link is incomplete."));
  }
  announce();
}

/** Return the sheet that `startVisit` packed into an address, or null if the text was cut short. */
function unpackSheet(text) {
  const [, height, width, base64] = /^([1-9]\d*)x([1-9]\d*)\.([\w-]+)$/.exec(text) ?? [];
  if (!base64 || base64.length % 4 === 1 || height * width > MAX_VISIT_PIXELS) return null;
  const packed = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = packed.replace(/\0(.)/gs, (_, length) => "\0".repeat(length.charCodeAt(0)));
  if (bytes.length !== height * width) return null;
  const pixels = Array.from(bytes, (byte) => byte.charCodeAt(0));
  return sheetOfPixels(pixels, [Number(height), Number(width)]);
}

function describeVisit({ kind, label }) {
  const kinds = new Map([
    ["mistake", say("A test image that was misread.")],
    ["fooled", say("An image from Fool it.")],
    ["example", say("An example.")],
  ]);
  const what = kinds.get(kind) ?? say("A test image.");
  return label === null ? what : [what, say("Its label is {label}.", { label })].join(" ");
}
