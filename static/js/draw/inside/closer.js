// Asks for the open neuron or heat map, apart from the reading. So the network never waits for
// them, and a choice among them needs no picture read again.
import { LATE_MS } from "../asking.js";
import { newestWins, post, sleep } from "../../lib/api.js";

const REST_MS = 80; // between looks while the pen moves, which leaves the processor to the network

/** Keeps `closer` in the state: the reply that was looked into, with a `neuron` or a `why`. */
export function keepLookingCloser(state) {
  let asked = null;
  let lateness;
  const isAnswered = () => {
    const question = questionOf(state.now);
    return !question || Object.entries(question).every(([name, value]) => value === asked?.[name]);
  };

  async function look() {
    if (state.now.isPenDown) await sleep(REST_MS);
    if (!(asked = questionOf(state.now))) return settle(null);
    const { reply, ...choices } = asked;
    const { model, off, input } = reply;
    lateness ??= setTimeout(() => state.set({ isCloserLate: true }), LATE_MS);
    const found = await post(
      "inspect/closer",
      { input: packed(input), off, ...choices },
      { model },
    );
    const isWanted = questionOf(state.now)?.reply.drawing.sheet === reply.drawing.sheet;
    settle(isWanted ? { ...reply, ...found } : null);
  }

  function settle(closer) {
    clearTimeout(lateness);
    lateness = null;
    state.set({ closer, isCloserBusy: !isAnswered(), isCloserLate: false });
  }

  const ask = newestWins(look, ({ message }) => settle({ failure: message }));
  state.watch(() => {
    if (!questionOf(state.now)) return settle(null);
    state.set({ isCloserBusy: true });
    ask();
  }, ["reply", "model", "detail", "chosen", "place", "why"]);
}

/** Null if there is nothing to ask. Just after a change of model, the reply is the last one's. */
function questionOf({ reply, model, detail, chosen, place, why }) {
  if (!reply.input || reply.model !== model) return null;
  if (detail === "why") return { reply, why: why ?? reply.answer };
  return detail === "neuron" && chosen ? { reply, neuron: chosen, place } : null;
}

const packed = (greys) => btoa(greys.map((grey) => String.fromCharCode(grey)).join(""));
