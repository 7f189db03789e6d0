// Shows a short message at the foot of the page, such as the error of an event handler.
import { $, el } from "./dom.js";
import { say } from "./say.js";

const UNDO_MS = 10_000;
let timer;
// The page may be redrawn during a double click, so that its second click hits another button.
let isSecondClick = false;
addEventListener("click", ({ detail }) => (isSecondClick = detail > 1), { capture: true });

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

/** Return a handler that calls `action`, and shows the visitor any error that it throws. */
export const showingErrors = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    toast(error.message);
  }
};

/** Return a click or submit handler that shows errors, and ignores repeats while `action` runs. */
export function ignoringRepeats(action) {
  let isBusy = false;
  return async (event) => {
    event.preventDefault();
    if (isBusy || isSecondClick) return;
    const button = event.submitter ?? event.currentTarget;
    isBusy = true;
    button.setAttribute("aria-disabled", true); // Unlike `disabled`, this lets it keep the focus.
    await showingErrors(action)(event);
    button.removeAttribute("aria-disabled");
    isBusy = false;
  };
}
