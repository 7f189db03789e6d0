// Asks the server to read the drawing whenever it or a choice changes, and stores the reply.
import { withoutAnswer } from "../lib/answer.js";
import { coalesceCalls, post } from "../lib/api.js";
import { boundingBox } from "../lib/drawing.js";
import { clamp } from "../lib/moving.js";
import { say } from "../lib/say.js";
import { yourDrawing } from "../lib/your-drawing.js";
import { NO_CHOICES } from "./inside/inside.js";
import { DEFAULT_MODEL, withoutModel } from "./models.js";

export const LATE_MS = 300; // An answer is dimmed once a newer one has been awaited for this long.
const QUESTION_FIELDS = ["drawing", "model", "compare", "shape", "off"];
const ZOOM_MARGIN = 0.06; // as a fraction of the writing's longer side
const MAX_ZOOM = 8;
const MAX_ZOOMED_AREA = 0.6; // Zooming to more of a picture than this would gain little.

/** Keep `reply` and `rival` in the state up to date. Return a function that asks once more. */
export function connectReading(state) {
  let asked;
  let lateTimer = null;
  let isAskedAgain = false;

  async function read() {
    [asked, isAskedAgain] = [state.now, false];
    if (asked.drawing.isPicture && asked.isPenDown) return; // A photo is too large to send live.
    lateTimer ??= setTimeout(() => state.set({ isLate: true }), LATE_MS);
    const preparation = asked.detail === "preparation";
    const reply = await inspect(asked.model, asked, { off: asked.off, preparation });
    const rival = asked.compare
      ? await inspect(asked.compare, asked, { shape: reply.shape })
      : null;
    const { drawing, model, compare } = state.now;
    const isSameSheet = drawing.sheet === asked.drawing.sheet;
    if (!isSameSheet || model !== asked.model || compare !== asked.compare) return;
    // The first reading of a picture decides the zoom, which then stays whatever is erased.
    if (isUnreadPicture(drawing)) drawing.sheet.writingBox = findWritingBox(reply);
    finish({ reply, rival, isBusy: isAskedAgain, writingBox: drawing.sheet.writingBox ?? null });
  }

  function handleError({ status, message, model }) {
    const { drawing, off, reply } = state.now;
    if (status === 404 && model !== DEFAULT_MODEL) return state.set(withoutModel(state.now, model));
    if (QUESTION_FIELDS.some((name) => state.now[name] !== asked[name])) return;
    // The model of this name may have been replaced by one that has no such neuron.
    if (status === 400 && off.length) return state.set(NO_CHOICES);
    if (isUnreadPicture(drawing) && drawing.sheet.isNewUpload) {
      yourDrawing.undo();
      return state.set({ notice: say("That picture was not opened. {why}", { why: message }) });
    }
    finish({ reply: withoutAnswer(reply, "failed", message), rival: null, isBusy: false });
  }

  function finish(changes) {
    clearTimeout(lateTimer);
    lateTimer = null;
    state.set({ ...changes, isLate: false });
  }

  const ask = coalesceCalls(read, handleError);
  const askAgain = () => {
    // One click may change several fields, and they share one request.
    if (!isAskedAgain) queueMicrotask(ask);
    isAskedAgain = true;
    state.set({ isBusy: true });
  };
  state.onChange(askAgain, [...QUESTION_FIELDS, "isPenDown"]);
  state.onChange(({ detail }) => detail === "preparation" && askAgain(), ["detail"]);
  return askAgain;
}

/** Throw an error for the visitor unless the answer on screen belongs to the drawing on the pad. */
export function requireCurrentAnswer({ isLate, reply, drawing }) {
  if (isLate || reply.drawing !== drawing) {
    throw new Error(say("Wait for the answer to this drawing first."));
  }
}

async function inspect(model, { drawing, shape }, question) {
  try {
    const reply = await post("inspect", { ...drawing.body, shape, ...question }, { model });
    return { ...reply, drawing, off: question.off };
  } catch (error) {
    throw Object.assign(error, { model });
  }
}

const isUnreadPicture = ({ isPicture, sheet }) => isPicture && sheet.writingBox === undefined;

/** Return the part of a picture to zoom to, as fractions of the picture, or null for all of it. */
function findWritingBox({ digits, tables, drawing }) {
  const { sheet } = drawing;
  if (!digits.length || sheet.isPrepared) return null;
  const boxes = [...digits, ...tables].map(({ box }) => box);
  const [x, y, width, height] = drawing.relativeBox(boundingBox(boxes));
  const margin = ZOOM_MARGIN * Math.max(width * sheet.width, height * sheet.height);
  const addMargin = (start, length, side) => {
    const longer = clamp(length + (2 * margin) / side, 1 / MAX_ZOOM, 1);
    return [clamp(start + (length - longer) / 2, 0, 1 - longer), longer];
  };
  const [left, zoomWidth] = addMargin(x, width, sheet.width);
  const [top, zoomHeight] = addMargin(y, height, sheet.height);
  return zoomWidth * zoomHeight < MAX_ZOOMED_AREA ? [left, top, zoomWidth, zoomHeight] : null;
}
