// The buttons under the pad, and their keyboard shortcuts.
import { $, setAria, setStyle } from "../lib/dom.js";
import { clamp } from "../lib/moving.js";
import { yourDrawing } from "../lib/your-drawing.js";
import { playExample } from "./examples.js";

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
