// The drawing that the experiments work on: made here, brought from Draw, or a test image.
import { carryDrawing } from "../draw/carrying.js";
import { Pad } from "../draw/pad.js";
import { sheetOfPixels } from "../draw/pictures.js";
import { $, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";

const PAD_SIDE = 220;

/** Returns a function that takes up the digit in Draw, if there is a new one. */
export function connectSketch(state, drawnDigit) {
  const tell = () => state.set({ drawing: pad.drawing, isPenDown: pad.isDrawing });
  const pad = new Pad($("#explore-canvas"), PAD_SIDE, PAD_SIDE, tell);
  let borrowed = 0;
  let lastFromDraw, lastTask;

  function borrow() {
    const { sample, size } = state.now.facts;
    if (!sample) return pad.clear();
    pad.show(sheetOfPixels([...sample.images[borrowed++ % sample.images.length]], size));
  }

  function suitTheModel({ facts }) {
    if (!facts) return;
    const task = facts.reads_digits || String([facts.classes, facts.size, facts.sample?.data]);
    const digit = facts.reads_digits && drawnDigit();
    const isNewDigit = digit && String(digit.pixels) !== lastFromDraw;
    const isNewTask = lastTask ? task !== lastTask : pad.isEmpty;
    [lastTask, lastFromDraw] = [task, String(digit?.pixels)];
    if (pad.drawing.strokes.length) return; // What was drawn here stays.
    if (isNewDigit) pad.show(sheetOfPixels(digit.pixels));
    else if (isNewTask) borrow();
  }

  tell();
  carryDrawing("explore", pad);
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
