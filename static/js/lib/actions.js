// Wraps event handlers that can fail, or that must not run twice.
import { toast } from "./toast.js";

// The page may be redrawn during a double click, so that its second click hits another button.
let isSecondClick = false;
addEventListener("click", ({ detail }) => (isSecondClick = detail > 1), { capture: true });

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
