// The switch between languages. The server writes the page, so a switch loads it again.
import { reloadWith } from "./address.js";
import { $$ } from "./dom.js";
import { fixed } from "./format.js";
import { isPlainClick } from "./views.js";

/** Make the language links keep the visitor's place, and number fields take a decimal comma. */
export function connectLanguages() {
  if (fixed(0.5).includes(",")) addEventListener("beforeinput", acceptDecimalComma);
  for (const link of $$("a[hreflang]")) {
    link.addEventListener("click", (event) => {
      if (!isPlainClick(event)) return;
      event.preventDefault();
      reloadWith({ lang: link.hreflang });
    });
  }
}

/** A browser that is set to English drops the comma from 0,1 as it is typed, which leaves 1. */
function acceptDecimalComma(event) {
  if (event.target.type !== "number" || !/^[-\d]*,\d*$/.test(event.data)) return;
  event.preventDefault();
  document.execCommand("insertText", false, event.data.replace(",", "."));
}
