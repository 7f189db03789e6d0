// The first view. This holds its state; each of its parts changes that state, or draws from it.
import { keepLookingCloser } from "./inside/closer.js";
import { connectInside, NO_CHOICES } from "./inside/inside.js";
import { $ } from "../lib/dom.js";
import { State } from "../lib/state.js";
import { blanked } from "../lib/answer.js";
import { keepAsking } from "./asking.js";
import { carryDrawing } from "./carrying.js";
import { connectComparison } from "./comparison.js";
import { connectCorrection } from "./correction.js";
import { Examples } from "./examples.js";
import { connectMarks } from "../lib/marks.js";
import { connectModels, DEFAULT_MODEL } from "./models.js";
import { Pad } from "../lib/pad.js";
import { sheetOfPixels } from "../lib/pictures.js";
import { connectResult } from "./result.js";
import { connectTools } from "./tools.js";
import { connectUploads } from "./uploads.js";

const PAUSE_MS = 450; // A 4 or a 5 takes two strokes: the writing goes on for this long after one.

export function drawView() {
  const pad = new Pad($("#canvas"), 600, 400, onDrawing);
  const examples = new Examples(pad);
  const state = new State("draw", {
    address: { model: DEFAULT_MODEL, compare: "", detail: "" },
    memory: {
      // The pad
      drawing: pad.drawing,
      isPenDown: false,
      isWriting: false,
      isErasing: false,
      penSize: pad.penSize,
      opening: null, // a file on its way to the pad
      writing: null, // the part of a picture that is worth zooming to
      isZoomed: true,
      // Choices
      shape: null, // which character to look into
      scope: null, // whether a correction is for the "whole" drawing or a "part"
      temperature: 1,
      ...NO_CHOICES,
      // The server's side
      models: [],
      reply: blanked(null, "empty"),
      rival: null, // the reply of the model to compare with
      isBusy: true,
      isLate: false,
      closer: null, // a reply, with the neuron or the heat map that is open
      isCloserBusy: false,
      isCloserLate: false,
      notice: "",
      isAnswerInView: true,
    },
  });
  let pause;

  function onDrawing() {
    const { drawing } = pad;
    const isPenDown = pad.isDrawing || examples.isPlaying;
    const isWriting = (isPenDown || state.now.isPenDown) && !drawing.isPicture;
    clearTimeout(pause);
    if (!isPenDown) pause = setTimeout(() => state.set({ isWriting: false }), PAUSE_MS);
    state.set({ ...changesFor(drawing, state.now), isPenDown, isWriting });
  }

  function lay(sheet) {
    examples.stop();
    pad.show(sheet);
  }

  state.watch(() => state.set(NO_CHOICES), ["model"]); // Another model has other neurons.
  connectInside(state); // First, or measuring its canvas would force an extra layout.
  connectResult(state);
  connectComparison(state);
  connectMarks(state);
  connectTools(state, pad, examples);
  connectUploads(state, lay);
  if ($("#correct")) connectCorrection(state);
  const listModels = connectModels(state);
  const askAgain = keepAsking(state, () => pad.undo());
  keepLookingCloser(state);
  carryDrawing("draw", pad);

  return {
    use(model, pixels, size) {
      state.set({ model, notice: "" });
      if (pixels) lay(sheetOfPixels(pixels, size));
    },
    /** The digit that is being looked into, as the network took it. */
    digit() {
      const { input, answer, reads_digits: readsDigits } = state.now.reply;
      return readsDigits && answer < 10 ? { pixels: input, label: answer } : null;
    },
    // Meanwhile, another view may have trained, added or deleted a model.
    show() {
      listModels();
      askAgain();
    },
  };
}

/** What was chosen or answered for one drawing does not hold for the next. */
function changesFor(drawing, { drawing: before, reply, rival }) {
  if (drawing === before) return {};
  const changes = { drawing, shape: null, scope: null, why: NO_CHOICES.why, opening: null };
  if (drawing.sheet === before.sheet && !drawing.isEmpty) return changes;
  const status = drawing.isEmpty ? "empty" : "pending";
  return {
    ...changes,
    writing: drawing.sheet.writing ?? null,
    reply: blanked(reply, status),
    rival: rival && blanked(rival, status),
  };
}
