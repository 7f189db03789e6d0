// The switch between languages. It loads the page afresh, and carries over what would be lost.
import { $$ } from "./dom.js";
import { fixed } from "./format.js";
import { LANGUAGE } from "./say.js";

const carried = history.state?.carried ?? {};
const packers = {};
history.replaceState(null, "");

/** Returns what `pack` gave before the switch that loaded this page, if one did. */
export function carriedOver(name, pack) {
  packers[name] = pack;
  return carried[name];
}

export function connectLanguages() {
  if (fixed(0.5).includes(",")) addEventListener("beforeinput", takeDecimalComma);
  for (const link of $$("a[hreflang]")) {
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      for (const [name, pack] of Object.entries(packers)) carried[name] = pack();
      putInAddress(link.hreflang);
      try {
        history.replaceState({ carried }, "");
      } finally {
        location.reload(); // Even if a photo was too large for the browser's history.
      }
    });
  }
  // An address from before the switch may name the old language, which a reload would bring back.
  addEventListener("popstate", () => {
    if (new URLSearchParams(location.search).has("lang")) putInAddress(LANGUAGE);
  });
}

/** A browser that is set to English drops the comma from 0,1 as it is typed, which leaves 1. */
function takeDecimalComma(event) {
  if (event.target.type !== "number" || !/^[-\d]*,\d*$/.test(event.data)) return;
  event.preventDefault();
  document.execCommand("insertText", false, event.data.replace(",", "."));
}

function putInAddress(language) {
  const address = new URL(location);
  address.searchParams.set("lang", language);
  history.replaceState(null, "", address);
}
