// The Draw view. This module holds its state, and each part changes that state or draws from it.
import { withoutAnswer } from "../lib/answer.js";
import { $ } from "../lib/dom.js";
import { pick, State } from "../lib/state.js";
import { followDrawing, mountPad } from "../lib/your-drawing.js";
import { connectReading, keepLookingCloser } from "./asking.js";
import { connectCorrection } from "./correction.js";
import { connectInside, NO_CHOICES } from "./inside/inside.js";
import { connectMarks } from "./marks.js";
import { connectModels, DEFAULT_MODEL } from "./models.js";
import { connectResult } from "./result.js";
import { connectTable } from "./table.js";
import { connectTools } from "./tools.js";
import { connectPages, connectUploads } from "./uploads.js";

const PAUSE_MS = 450; // A 4 or a 5 takes two strokes, so writing goes on for this long after one.
const MAX_SAVED_CHOICES = 10;

/** Set up the Draw view. */
export default function drawView() {
  const pad = mountPad($("#canvas"));
  const state = new State("draw", {
    address: { model: DEFAULT_MODEL, compare: "", detail: "" },
    saved: {
      isErasing: false,
      penSize: pad.penSize,
      isZoomed: true,
      shape: null, // the index of the character to look into
      scope: null, // whether a correction is for the "whole" drawing or a "part"
      temperature: 1,
      cell: null, // the index of the chosen cell, counted through all of the tables
      corrections: {}, // what was typed into cells, by file and then by cell
      savedChoices: [], // see rememberChoices
    },
    transient: {
      ...NO_CHOICES,
      isWriting: false, // The pen is down, or was a moment ago.
      openingFile: null,
      writingBox: null, // the part of a picture that is worth zooming to
      models: [],
      reply: withoutAnswer(null, "empty"),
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
  followDrawing(state);
  rememberChoices(state);
  resetOnNewDrawing(state);
  trackWriting(state);

  connectInside(state); // This goes first, or measuring its canvas would force an extra layout.
  connectResult(state);
  connectMarks(state);
  connectTools(state, pad);
  connectUploads(state);
  connectTable(state, connectPages(state));
  if ($("#correct")) connectCorrection(state);
  const refreshModels = connectModels(state);
  const askAgain = connectReading(state);
  keepLookingCloser(state);

  return {
    // Another view may have trained, added or deleted a model in the meantime.
    show() {
      refreshModels();
      askAgain();
    },
    hide: () => state.set({ notice: "" }),
  };
}

/**
 * Keep the chosen and switched-off neurons apart for each model and each visit. Another model has
 * other neurons, and a visited image must be read by the whole network, as Explore read it.
 */
function rememberChoices(state) {
  const fields = Object.keys(NO_CHOICES);
  const keyOf = ({ model, visit }) => `${model} ${visit?.id ?? ""}`;
  state.watch(
    (now) => state.set(new Map(now.savedChoices).get(keyOf(now)) ?? NO_CHOICES),
    ["model", "visit"],
  );
  state.onChange((now) => {
    const others = now.savedChoices.filter(([key]) => key !== keyOf(now));
    const entry = [keyOf(now), pick(now, fields)];
    state.set({ savedChoices: [...others, entry].slice(-MAX_SAVED_CHOICES) });
  }, fields);
}

/** What was chosen or answered for one drawing does not hold for the next. */
function resetOnNewDrawing(state) {
  let { sheet } = state.now.drawing;
  const clearAnswer = ({ drawing, reply, rival }) => {
    const status = drawing.isEmpty ? "empty" : "pending";
    state.set({
      writingBox: drawing.sheet.writingBox ?? null,
      reply: withoutAnswer(reply, status),
      rival: rival && withoutAnswer(rival, status),
    });
  };
  clearAnswer(state.now);
  state.onChange(
    ({ drawing }) => {
      state.set({ shape: null, scope: null, why: NO_CHOICES.why, openingFile: null });
      if (drawing.sheet === sheet && !drawing.isEmpty) return;
      sheet = drawing.sheet;
      state.set({ notice: "", cell: null });
      clearAnswer(state.now);
    },
    ["drawing"],
  );
}

function trackWriting(state) {
  let pause;
  state.onChange(
    ({ isPenDown, drawing }) => {
      clearTimeout(pause);
      if (isPenDown) state.set({ isWriting: !drawing.isPicture, notice: "" });
      else pause = setTimeout(() => state.set({ isWriting: false }), PAUSE_MS);
    },
    ["isPenDown"],
  );
}
