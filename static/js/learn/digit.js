// Decides which digit the figures work on, and tells the reader. It is the page's drawing if that
// shows one digit, and otherwise a digit borrowed from MNIST.
import { get, coalesceCalls, post } from "../lib/api.js";
import { $, $$, setAria, setText } from "../lib/dom.js";
import { Drawing } from "../lib/drawing.js";
import { sheetOfPixels } from "../lib/pictures.js";
import { say } from "../lib/say.js";
import { fromPixels, paint } from "../lib/tiles.js";
import { showingErrors } from "../lib/toast.js";
import { followDrawing, mountPad, startVisit, yourDrawing } from "../lib/your-drawing.js";

const CHAPTER_WITH_LIE = "loss"; // Its text asks the reader to give the digit a false label.
const BLANK = { pixels: null, label: null };

/**
 * Keep `state.digit` up to date, as `{ pixels, label, id }`.
 *
 * The label is the network's reading, unless the reader has chosen another. That choice is saved
 * as a `correction`, which lasts as long as the digit, or as a `lie`, which ends with the chapter.
 */
export function connectDigit(state, firstExample) {
  const example = withId(firstExample);
  const placeholder = new Drawing(sheetOfPixels(example.pixels));
  const pad = mountPad($("#digit-canvas"));
  let onPad = null; // The pad's { pixels, label, id }. The first two may be null.

  const candidate = () => (onPad.pixels ? onPad : example);
  const isUntouched = () => state.now.drawing.isEmpty && !yourDrawing.canUndo;

  function chooseDigit() {
    if (!onPad) return;
    const { lie, correction, digit: previous } = state.now;
    const choice = [lie, correction].find((each) => each?.id === candidate().id);
    const label = (choice ?? candidate()).label;
    const digit = label === null ? example : { ...candidate(), label };
    $("#digit-label").value = label ?? "";
    showSource(digit, describeSource(label), digit.id === onPad.id);
    if (digit.id !== previous?.id || digit.label !== previous.label) state.set({ digit });
  }

  function describeSource(label) {
    if (label === null) return say("That is not one digit, so the figures use a borrowed one.");
    if (state.now.lie?.id === candidate().id && label !== candidate().label) {
      return say("The figures take your word for it, in this chapter only.");
    }
    if (isUntouched()) return say("A borrowed digit. Draw over it!");
    if (!onPad.pixels) return say("The pad is empty, so the figures use a borrowed digit.");
    return state.now.visit
      ? say("The figures use this image.")
      : say("The figures use your digit.");
  }

  const readPad = coalesceCalls(async () => {
    const { isPenDown } = state.now;
    const reading = await readDigit(state.now);
    if (isPenDown && reading.label === null) return; // Half of a digit is often no digit.
    onPad = withId(reading);
    chooseDigit();
  });

  function showPad({ drawing }) {
    pad.placeholder = isUntouched() ? placeholder : null;
    $("#digit-clear").disabled = drawing.isEmpty;
    readPad();
  }

  $("#digit-label").onchange = ({ target }) => {
    const field = state.now.chapter === CHAPTER_WITH_LIE ? "lie" : "correction";
    if (onPad) state.set({ [field]: { id: candidate().id, label: Number(target.value) } });
  };
  $("#digit-clear").onclick = () => yourDrawing.clear();
  $("#digit-example").onclick = showingErrors(async () => {
    state.set({ borrowed: state.now.borrowed + 1 });
    startVisit({ kind: "example", ...(await get(`learn/example/${state.now.borrowed}`)) });
  });
  $("#digit-toggle").onclick = () => setPadOpen(!$("#your-digit").classList.contains("open"));

  followDrawing(state);
  state.watch(showPad, ["drawing", "isPenDown"]);
  state.watch(
    ({ chapter }) => chapter !== CHAPTER_WITH_LIE && state.set({ lie: null }),
    ["chapter"],
  );
  state.onChange(chooseDigit, ["lie", "correction"]);
}

/** Open or close the drawer that holds the pad in a narrow window. */
export function setPadOpen(isOpen) {
  $("#your-digit").classList.toggle("open", isOpen);
  setAria($("#digit-toggle"), { expanded: isOpen });
}

/** Return the pixels and the label of what is on the pad. A borrowed digit comes with both. */
async function readDigit({ drawing, visit }) {
  if (drawing.isEmpty) return BLANK;
  const { pixels } = drawing.body;
  if (pixels && /^\d$/.test(visit?.label)) return { pixels, label: Number(visit.label) };
  return post("learn/digit", drawing.body);
}

/** Add a hash of the pixels, by which saved settings recognise their digit after a reload. */
function withId(digit) {
  return { ...digit, id: digit.pixels?.reduce((hash, pixel) => (31 * hash + pixel) | 0, 0) };
}

function showSource({ pixels }, message, isOnPad) {
  for (const canvas of $$("#view-learn .digit-in-use")) paint(canvas, fromPixels(pixels));
  setText($("#digit-words"), message);
  // In a narrow window the pad may be out of sight, so the chapter itself explains a borrowed digit.
  const needsNotice = !isOnPad && yourDrawing.canUndo;
  setText($("#digit-notice"), needsNotice ? message : "");
}
