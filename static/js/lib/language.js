// The switch between languages. It loads the page afresh, and carries over what would be lost.
import { $$ } from "./dom.js";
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

function putInAddress(language) {
  const address = new URL(location);
  address.searchParams.set("lang", language);
  history.replaceState(null, "", address);
}
