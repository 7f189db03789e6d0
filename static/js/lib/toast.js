// Shows a short message at the foot of the page.
import { $, el } from "./dom.js";
import { say } from "./say.js";

const UNDO_MS = 10_000;
let timer;

/** Show a message for long enough to read it. With `undo`, it has a button that calls that. */
export function toast(message, { undo } = {}) {
  const onclick = async () => {
    dismissToast();
    try {
      await undo();
    } catch (error) {
      toast(error.message, { undo });
    }
  };
  const button = undo ? [el("button", { onclick }, say("Undo"))] : [];
  $("#toast").replaceChildren(el("span", {}, message), ...button);
  dismissAfter(undo ? UNDO_MS : 3000 + 40 * message.length);
}

/** Remove the message. With `unlessUndo`, one that offers Undo stays for its full time. */
export function dismissToast({ unlessUndo = false } = {}) {
  if (!(unlessUndo && $("#toast button"))) $("#toast").replaceChildren();
}

function dismissAfter(ms) {
  const isInUse = () => $("#toast button:is(:hover, :focus)");
  clearTimeout(timer);
  timer = setTimeout(() => (isInUse() ? dismissAfter(ms) : dismissToast()), ms);
}
