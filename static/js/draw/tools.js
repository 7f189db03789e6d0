// The buttons under the pad, and their keys.
import { $, setAria, setStyle } from "../lib/dom.js";
import { within } from "../lib/moving.js";

const KEYS = {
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
  "ctrl+z": "#undo",
  "ctrl+shift+z": "#redo",
  "ctrl+y": "#redo",
};
const SIZE_KEYS = { "[": -1, "]": 1 };
const [TALLEST, WIDEST] = [0.8, 1.5]; // the pad's width over its height

export function connectTools(state, pad, examples) {
  const size = $("#pen-size");
  const takeSize = () => state.set({ penSize: size.valueAsNumber });
  const actions = {
    "#pen": () => state.set({ isErasing: false }),
    "#eraser": () => state.set({ isErasing: !state.now.isErasing }),
    "#undo": () => pad.undo(),
    "#redo": () => pad.redo(),
    "#zoom": () => state.set({ isZoomed: !state.now.isZoomed }),
    "#example": () => examples.play(),
    "#clear": () => {
      pad.clear();
      state.set({ isErasing: false, opening: null, notice: "" });
    },
  };
  for (const [selector, action] of Object.entries(actions)) {
    $(selector).addEventListener("click", () => {
      examples.stop();
      action();
    });
  }
  size.addEventListener("input", takeSize);
  $("#paper").addEventListener("pointerdown", () => examples.stop(), { capture: true });

  addEventListener("keydown", (event) => {
    if ($("#view-draw").hidden) return;
    const button = KEYS[chordOf(event)];
    const step = event.metaKey ? 0 : SIZE_KEYS[event.key]; // Many keyboards need Alt for these.
    if (!button && !step) return;
    event.preventDefault(); // Or a list that has the focus would jump to that letter.
    if (button) return $(button).click();
    size.stepUp(step);
    takeSize();
  });

  state.watch(
    ({ isErasing, penSize }) => {
      Object.assign(pad, { erasing: isErasing, penSize });
      size.value = penSize;
      setAria($("#pen"), { pressed: !isErasing });
      setAria($("#eraser"), { pressed: isErasing });
    },
    ["isErasing", "penSize"],
  );
  state.watch((now) => showPad(pad, now), ["drawing", "writing", "isZoomed"]);
}

function showPad(pad, { drawing, writing, isZoomed }) {
  const { sheet, isPicture, isEmpty } = drawing;
  $("#hint").hidden = !isEmpty;
  // Not `disabled`: the focus would move on to another tool, and a held Enter would press that.
  setAria($("#undo"), { disabled: !pad.canUndo });
  setAria($("#redo"), { disabled: !pad.canRedo });
  $("#zoom").hidden = !writing;
  setAria($("#zoom"), { pressed: isZoomed });
  const frame = isZoomed ? writing : null;
  const [, , across, down] = frame ?? [0, 0, 1, 1];
  const aspect = (across * sheet.width) / (down * sheet.height);
  const fitted = sheet.isPrepared ? WIDEST : within(aspect, TALLEST, WIDEST);
  setStyle($("#paper"), { "--aspect": fitted });
  $("#paper").classList.toggle("picture", isPicture);
  pad.zoomTo(frame);
}

function chordOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const parts = [(ctrlKey || metaKey) && "ctrl", altKey && "alt", shiftKey && "shift", key];
  return parts.filter(Boolean).join("+").toLowerCase();
}
