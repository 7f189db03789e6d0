// Fetches the open neuron or heat map in a request of its own. That way the network's picture never
// waits for it, and choosing another neuron does not send the drawing again.
import { coalesceCalls, post, sleep } from "../../lib/api.js";
import { LATE_MS } from "../asking.js";

const PAUSE_MS = 80; // While the pen moves, pausing between requests lets the reading go first.

/** Keep `closer` in the state up to date: the reply, with a `neuron` or a `why` added to it. */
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
