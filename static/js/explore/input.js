// Explore's pad. The experiments read the page's drawing, or a test image until there is one.
import { $, setText } from "../lib/dom.js";
import { Drawing } from "../lib/drawing.js";
import { sheetOfPixels } from "../lib/pictures.js";
import { say } from "../lib/say.js";
import { followDrawing, mountPad, startVisit, yourDrawing } from "../lib/your-drawing.js";
import { testImage } from "./common.js";

/** Keep `state.input` up to date. It is null once the pad has been cleared. */
export function connectInput(state) {
  const pad = mountPad($("#explore-canvas"));

  function chooseInput({ drawing, info }) {
    const isUntouched = drawing.isEmpty && !yourDrawing.canUndo;
    const pixels = isUntouched && info?.sample?.images[0];
    const placeholder = pixels ? new Drawing(sheetOfPixels(pixels, info.size)) : null;
    pad.placeholder = placeholder;
    $("#explore-clear").disabled = drawing.isEmpty;
    const hint = placeholder ? say("Draw over it!") : say("Draw one digit or shape.");
    setText($("#explore-hint"), hint);
    state.set({ input: drawing.isEmpty ? placeholder : drawing });
  }

  $("#explore-clear").onclick = () => yourDrawing.clear();
  $("#explore-borrow").onclick = () => {
    const { info, borrowed } = state.now;
    state.set({ borrowed: (borrowed + 1) % info.sample.images.length });
    startVisit(testImage(info, state.now.borrowed));
  };
  followDrawing(state);
  state.watch(chooseInput, ["drawing", "info"]);
}
