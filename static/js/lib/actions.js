// Event handlers for things that can fail, and for things that must not happen twice.
import { toast } from "./toast.js";

// The page may be redrawn between the two clicks, and the second then lands on another button.
let isSecondClick = false;
addEventListener("click", ({ detail }) => (isSecondClick = detail > 1), { capture: true });

/** A handler whose failure is shown to the visitor. */
export const reporting = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    toast(error.message);
  }
};

/** A `reporting` handler for a click or a submit. It sits out a double click, and its own work. */
export function once(action) {
  let isBusy = false;
  return async (event) => {
    event.preventDefault();
    if (isBusy || isSecondClick) return;
    const button = event.submitter ?? event.currentTarget;
    isBusy = true;
    button.setAttribute("aria-disabled", true); // Unlike `disabled`, this leaves it the focus.
    await reporting(action)(event);
    button.removeAttribute("aria-disabled");
    isBusy = false;
  };
}
