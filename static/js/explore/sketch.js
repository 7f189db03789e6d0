// The drawing that the experiments work on: made here, brought from Draw, or a test image.
// The tab keeps it, so it outlives a reload and a change of language.
import { Pad } from "../lib/pad.js";
import { sheetOfPixels } from "../lib/pictures.js";
import { $, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";

const PAD_SIDE = 220;

/** Returns a function that takes up the digit in Draw, if there is a new one. */
export function connectSketch(state, drawnDigit) {
  const tell = () => state.set({ drawing: pad.drawing, isPenDown: pad.isDrawing });
  const pad = new Pad($("#explore-canvas"), PAD_SIDE, PAD_SIDE, tell);
  const kept = JSON.parse(sessionStorage.sketch ?? "{}");
  let { picture, lastTask } = kept;
  let borrowed = 0;
  let lastFromDraw;

  function lay(pixels, size, strokes) {
    picture = { pixels, size };
    pad.show(sheetOfPixels(pixels, size), strokes);
  }

  function borrow() {
    const { sample, size } = state.now.facts;
    if (!sample) return pad.clear();
    lay([...sample.images[borrowed++ % sample.images.length]], size);
  }

  function keep({ drawing: { isEmpty, isPicture, strokes }, isPenDown }) {
    if (isPenDown) return;
    const sketch = { strokes, picture: isPicture ? picture : null, lastTask };
    sessionStorage.sketch = JSON.stringify(isEmpty ? {} : sketch);
  }

  function suitTheModel({ facts }) {
    if (!facts) return;
    const task = facts.reads_digits || String([facts.classes, facts.size, facts.sample?.data]);
    const digit = facts.reads_digits && drawnDigit();
    const isNewDigit = digit && String(digit.pixels) !== lastFromDraw;
    const isNewTask = lastTask ? task !== lastTask : pad.isEmpty;
    [lastTask, lastFromDraw] = [task, String(digit?.pixels)];
    if (pad.drawing.strokes.length) return; // What was drawn here stays.
    if (isNewDigit) lay(digit.pixels);
    else if (isNewTask) borrow();
  }

  if (picture) lay(picture.pixels, picture.size, kept.strokes);
  else pad.show(pad.drawing.sheet, kept.strokes);
  state.watch(keep, ["drawing", "isPenDown"]);
  state.watch(suitTheModel, ["facts"]);
  state.watch(
    ({ drawing }) => {
      const words = drawing.isPicture ? say("Draw over it!") : say("Draw one digit or shape.");
      setText($("#explore-hint"), words);
    },
    ["drawing"],
  );
  $("#explore-clear").onclick = () => pad.clear();
  $("#explore-borrow").onclick = borrow;
  return () => suitTheModel(state.now);
}
