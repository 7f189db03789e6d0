// Asks the server about the drawing whenever it or a choice changes, and stores the replies.
import { withoutAnswer } from "../lib/answer.js";
import { coalesceCalls, post, sleep } from "../lib/api.js";
import { clamp } from "../lib/dom.js";
import { boundingBox } from "../lib/drawing.js";
import { say } from "../lib/say.js";
import { yourDrawing } from "../lib/your-drawing.js";
import { NO_CHOICES } from "./inside/inside.js";
import { DEFAULT_MODEL, withoutModel } from "./models.js";

const LATE_MS = 300; // An answer is dimmed once a newer one has been awaited for this long.
const QUESTION_FIELDS = ["drawing", "model", "compare", "shape", "off"];
const ZOOM_MARGIN = 0.06; // as a fraction of the writing's longer side
const MAX_ZOOM = 8;
const MAX_ZOOMED_AREA = 0.6; // Zooming to more of a picture than this would gain little.
const PAUSE_MS = 80; // While the pen moves, pausing between requests lets the reading go first.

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

/**
 * Keep `closer` in the state up to date: the reply, with a `neuron` or a `why` added to it. This is a
 * request of its own, so that the network's picture never waits for it, and so that choosing another
 * neuron does not send the drawing again.
 */
export function keepLookingCloser(state) {
  let asked = null;
  let lateTimer = null;

  async function fetchCloser() {
    if (state.now.isPenDown) await sleep(PAUSE_MS);
    asked = currentQuestion(state.now);
    if (!asked) return finish(null);
    const { reply, ...choices } = asked;
    lateTimer ??= setTimeout(() => state.set({ isCloserLate: true }), LATE_MS);
    const body = { input: toBase64(reply.input), off: reply.off, ...choices };
    const details = await post("inspect/closer", body, { model: reply.model });
    const isSameSheet = currentQuestion(state.now)?.reply.drawing.sheet === reply.drawing.sheet;
    finish(isSameSheet ? { ...reply, ...details } : null);
  }

  function finish(closer) {
    clearTimeout(lateTimer);
    lateTimer = null;
    const question = Object.entries(currentQuestion(state.now) ?? {});
    const hasChanged = question.some(([name, value]) => value !== asked?.[name]);
    state.set({ closer, isCloserBusy: hasChanged, isCloserLate: false });
  }

  const ask = coalesceCalls(fetchCloser, ({ message }) => finish({ failure: message }));
  state.watch(() => {
    if (!currentQuestion(state.now)) return finish(null);
    state.set({ isCloserBusy: true });
    ask();
  }, ["reply", "model", "detail", "chosen", "place", "why"]);
}

/** Return what the open panel needs from the server, or null if it needs nothing. */
function currentQuestion({ reply, model, detail, chosen, place, why }) {
  // Just after a change of model, the reply still belongs to the previous one.
  if (!reply.input || reply.model !== model) return null;
  if (detail === "why") return { reply, why: why ?? reply.answer };
  return detail === "neuron" && chosen ? { reply, neuron: chosen, place } : null;
}

const toBase64 = (bytes) => btoa(bytes.map((byte) => String.fromCharCode(byte)).join(""));
