// The buttons under the pad, and their keyboard shortcuts.
import { $, clamp, el, prefersReducedMotion, setAria, setStyle } from "../lib/dom.js";
import { Drawing } from "../lib/drawing.js";
import { say } from "../lib/say.js";
import { toast } from "../lib/toast.js";
import { yourDrawing } from "../lib/your-drawing.js";

const SHORTCUTS = {
  p: "#pen",
  e: "#eraser",
  z: "#undo",
  "shift+z": "#redo",
  y: "#redo",
  c: "#clear",
  delete: "#clear",
  backspace: "#clear",
  x: "#example",
  u: "#upload",
  n: "#next-doubt",
  "ctrl+z": "#undo",
  "ctrl+shift+z": "#redo",
  "ctrl+y": "#redo",
};
const SIZE_KEYS = { "[": -1, "]": 1 };
const [MIN_ASPECT, MAX_ASPECT] = [0.8, 1.5]; // the pad's width over its height
// Each stroke is an SVG path. The examples are 3, 7, 42, 8, 3.14 and a face.
const EXAMPLES = [
  [
    "M228 104 C262 58 368 62 360 128 C356 170 306 186 280 190 C344 184 386 222 372 272 C354 336 254 340 218 294",
  ],
  ["M214 92 C262 98 330 90 382 84 C346 160 312 246 292 328", "M256 214 C294 208 336 206 378 206"],
  [
    "M206 92 C182 150 152 204 128 246 C180 242 232 242 276 240",
    "M232 160 C230 216 228 270 226 318",
    "M330 142 C346 72 462 78 452 156 C444 212 372 270 328 312 C380 306 430 308 478 310",
  ],
  [
    "M350 104 C320 56 232 74 244 136 C256 190 364 206 362 274 C358 342 238 340 238 276 C240 210 340 182 352 108",
  ],
  [
    "M86 142 C112 98 190 104 180 156 C174 186 142 196 126 198 C176 196 200 228 188 262 C170 306 104 300 82 270",
    "M236 290 L237 292",
    "M282 160 L328 110 L326 294",
    "M456 110 C436 156 410 200 392 232 L516 228",
    "M480 166 L476 296",
  ],
  [
    "M300 70 C120 72 124 330 300 330 C478 330 480 70 300 70",
    "M254 150 L254 176",
    "M346 150 L346 176",
    "M230 228 C264 286 338 286 372 226",
  ],
];
const UNITS_PER_FRAME = 11;
const PEN_SIZE = 16;

let playedCount = 0;
let exampleOnPad = null;
let replacedDrawing = null; // the visitor's own, from before a row of examples

/** Make the buttons and their shortcuts work, and keep the pad in step with the state. */
export function connectTools(state, pad) {
  const slider = $("#pen-size");
  slider.oninput = () => state.set({ penSize: slider.valueAsNumber });
  $("#pen").onclick = () => state.set({ isErasing: false });
  $("#eraser").onclick = () => state.set({ isErasing: !state.now.isErasing });
  $("#undo").onclick = () => yourDrawing.undo();
  $("#redo").onclick = () => yourDrawing.redo();
  $("#zoom").onclick = () => state.set({ isZoomed: !state.now.isZoomed });
  $("#example").onclick = playExample;
  $("#clear").onclick = () => {
    yourDrawing.clear();
    state.set({ isErasing: false, openingFile: null, notice: "" });
  };

  addEventListener("keydown", (event) => {
    if (!state.isOnScreen || isTyping(event)) return;
    const button = SHORTCUTS[shortcutOf(event)];
    const step = event.metaKey ? 0 : SIZE_KEYS[event.key]; // Many keyboards need Alt for [ and ].
    if (!button && !step) return;
    event.preventDefault();
    if (button) return $(button).click();
    slider.stepUp(step);
    slider.oninput();
  });

  state.watch(
    ({ isErasing, penSize }) => {
      Object.assign(pad, { isErasing, penSize });
      slider.value = penSize;
      $("#paper").classList.toggle("erasing", isErasing);
      setAria($("#pen"), { pressed: !isErasing });
      setAria($("#eraser"), { pressed: isErasing });
    },
    ["isErasing", "penSize"],
  );
  state.watch((now) => showPad(pad, now), ["drawing", "writingBox", "isZoomed"]);
}

function showPad(pad, { drawing, writingBox, isZoomed }) {
  const { sheet, isPicture, isEmpty } = drawing;
  $("#hint").hidden = !isEmpty;
  // With `disabled`, the focus would move on to another tool, and a held Enter would press that.
  setAria($("#undo"), { disabled: !yourDrawing.canUndo });
  setAria($("#redo"), { disabled: !yourDrawing.canRedo });
  $("#zoom").hidden = !writingBox;
  setAria($("#zoom"), { pressed: isZoomed });
  const zoom = isZoomed ? writingBox : null;
  const [, , width, height] = zoom ?? [0, 0, 1, 1];
  const aspect = sheet.isPrepared ? MAX_ASPECT : (width * sheet.width) / (height * sheet.height);
  setStyle($("#paper"), { "--aspect": clamp(aspect, MIN_ASPECT, MAX_ASPECT) });
  $("#paper").classList.toggle("picture", isPicture);
  pad.zoomTo(zoom);
}

/** Return whether a key belongs to the field or list that has the focus. A list ignores Ctrl+Z. */
function isTyping({ target, ctrlKey, metaKey }) {
  if (target instanceof HTMLSelectElement) return !ctrlKey && !metaKey;
  return target.matches?.("textarea, input:not([type=range])");
}

function shortcutOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const parts = [(ctrlKey || metaKey) && "ctrl", altKey && "alt", shiftKey && "shift", key];
  return parts.filter(Boolean).join("+").toLowerCase();
}

/** Write the next example onto a new sheet, and offer to bring the visitor's drawing back. */
async function playExample() {
  const { drawing: shown, visit } = yourDrawing;
  if (shown !== exampleOnPad) replacedDrawing = visit || shown.isEmpty ? null : shown;
  const own = replacedDrawing;
  if (own) {
    const undo = () => yourDrawing.push(own);
    toast(say("An example has replaced your drawing."), { undo });
  }
  let drawing = new Drawing();
  yourDrawing.push(drawing, { isPenDown: true });
  for (const path of EXAMPLES[playedCount++ % EXAMPLES.length]) {
    const [first, ...rest] = pointsAlong(path);
    drawing = drawing.with({ points: [first], size: PEN_SIZE });
    for (const points of prefersReducedMotion() ? [rest] : rest.map((point) => [point])) {
      drawing = exampleOnPad = drawing.continued(points);
      yourDrawing.amend(drawing);
      await new Promise(requestAnimationFrame);
      if (yourDrawing.drawing !== drawing) return; // The visitor has taken over.
    }
  }
  yourDrawing.liftPen();
}

function pointsAlong(d) {
  const path = el("svg:path", { d });
  const steps = Math.ceil(path.getTotalLength() / UNITS_PER_FRAME);
  return Array.from({ length: steps + 1 }, (_, step) => {
    const { x, y } = path.getPointAtLength((path.getTotalLength() * step) / steps);
    return [x, y];
  });
}
