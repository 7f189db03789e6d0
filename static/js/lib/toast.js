// A short message at the foot of the page.
import { $, el } from "./dom.js";
import { say } from "./say.js";

const UNDO_MS = 10_000;
let timer;

/** With `undo`, the message has a button that calls it. */
export function toast(message, { undo } = {}) {
  const onclick = async () => {
    dismiss();
    try {
      await undo();
    } catch (error) {
      toast(error.message, { undo });
    }
  };
  const button = undo ? [el("button", { onclick }, say("Undo"))] : [];
  $("#toast").replaceChildren(el("span", {}, message), ...button);
  linger(undo ? UNDO_MS : 3000 + 40 * message.length);
}

function linger(ms) {
  const isInUse = () => $("#toast button:is(:hover, :focus)");
  clearTimeout(timer);
  timer = setTimeout(() => (isInUse() ? linger(ms) : dismiss()), ms);
}

function dismiss() {
  $("#toast").replaceChildren();
}
