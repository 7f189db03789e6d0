// Whenever the drawing or a choice changes, ask the server, and put its reply into the state.
import { NO_CHOICES } from "./inside/inside.js";
import { newestWins, post } from "../lib/api.js";
import { within } from "../lib/moving.js";
import { say } from "../lib/say.js";
import { blanked } from "../lib/answer.js";
import { around } from "../lib/drawing.js";
import { DEFAULT_MODEL, withoutModel } from "./models.js";

export const LATE_MS = 300; // An answer that is older than its question for this long is dimmed.
const ASKED = ["drawing", "model", "compare", "shape", "off"];
const MARGIN = 0.06; // around the writing, as a share of its longer side
const MAX_ZOOM = 8;

/** `withdraw` takes the newest picture off the pad again. */
export function keepAsking(state, withdraw) {
  let asked;
  let lateness = null;
  let isAskedAgain = false;
  const hasMovedOn = () => ASKED.some((name) => state.now[name] !== asked[name]);

  async function read() {
    [asked, isAskedAgain] = [state.now, false];
    if (asked.drawing.isPicture && asked.isPenDown) return; // A photo is too large to send live.
    lateness ??= setTimeout(() => state.set({ isLate: true }), LATE_MS);
    const preparation = asked.detail === "preparation";
    const reply = await inspect(asked.model, asked, { off: asked.off, preparation });
    const rival = asked.compare
      ? await inspect(asked.compare, asked, { shape: reply.shape })
      : null;
    const { drawing, model, compare } = state.now;
    const isSameSheet = drawing.sheet === asked.drawing.sheet;
    if (!isSameSheet || model !== asked.model || compare !== asked.compare) return;
    if (isUnread(drawing)) drawing.sheet.writing = writingIn(reply);
    settle({ reply, rival, isBusy: isAskedAgain, writing: drawing.sheet.writing ?? null });
  }

  function recover({ status, message, model }) {
    const { drawing, off, reply } = state.now;
    if (status === 404 && model !== DEFAULT_MODEL) return state.set(withoutModel(state.now, model));
    if (hasMovedOn()) return;
    // The model of this name may have been replaced by one that has no such neuron.
    if (status === 400 && off.length) return state.set(NO_CHOICES);
    if (isUnread(drawing)) {
      withdraw();
      return state.set({ notice: say("That picture was not opened. {why}", { why: message }) });
    }
    settle({ reply: blanked(reply, "failed", message), rival: null, isBusy: false });
  }

  function settle(changes) {
    clearTimeout(lateness);
    lateness = null;
    state.set({ ...changes, isLate: false });
  }

  const ask = newestWins(read, recover);
  const askAgain = () => {
    isAskedAgain = true;
    state.set({ isBusy: true });
    ask();
  };
  state.watch(askAgain, [...ASKED, "isPenDown"]);
  state.watch(({ detail }) => detail === "preparation" && askAgain(), ["detail"]);
  return askAgain;
}

async function inspect(model, { drawing, shape }, question) {
  try {
    const reply = await post("inspect", { ...drawing.body, shape, ...question }, { model });
    return { ...reply, drawing, off: question.off };
  } catch (error) {
    throw Object.assign(error, { model });
  }
}

/** A picture's first reading finds its `writing`, which then stays, whatever is rubbed out. */
const isUnread = ({ isPicture, sheet }) => isPicture && sheet.writing === undefined;

/** The part of a picture to zoom to, as shares of it. Null if that would gain little. */
function writingIn({ digits, drawing }) {
  const { width, height, isPrepared } = drawing.sheet;
  if (!digits.length || isPrepared) return null;
  const [x, y, across, down] = drawing.onSheet(around(digits.map(({ box }) => box)));
  const margin = MARGIN * Math.max(across * width, down * height);
  const widened = (start, length, side) => {
    const wider = within(length + (2 * margin) / side, 1 / MAX_ZOOM, 1);
    return [within(start + (length - wider) / 2, 0, 1 - wider), wider];
  };
  const [[left, wide], [top, tall]] = [widened(x, across, width), widened(y, down, height)];
  return wide * tall < 0.6 ? [left, top, wide, tall] : null;
}
