// Remembers how far each address was scrolled. A position is a fraction of the page's height, so it
// also fits the same page in another language.
import { addressOf } from "./address.js";
import { tabStorage } from "./storage.js";

const MAX_POSITIONS = 50;

const positions = new Map(tabStorage.load("scroll positions", []));
// A view grows while its figures arrive, so a restored position is held until the visitor acts.
let held = null;

/** Scroll to the old position when the visitor returns to a page, and to the top of any other. */
export function keepScrollPositions() {
  history.scrollRestoration = "manual";
  const restore = () => hold(positions.get(pageKey()) ?? 0);
  addEventListener("navigate", ({ detail }) => (detail.isReturning ? restore() : hold(0)));
  for (const type of ["leavepage", "pagehide"]) addEventListener(type, savePosition);
  for (const type of ["pointerdown", "keydown", "wheel"]) {
    addEventListener(type, () => (held = null), { capture: true, passive: true });
  }
  addEventListener("scroll", () => {
    // The browser also scrolls by itself when the page's height changes, which is not the visitor.
    if (scrollY !== held?.top && pageHeight() === held?.height) held = null;
  });
  new ResizeObserver(() => held && hold(held.fraction)).observe(document.body);
  restore();
}

function hold(fraction) {
  scrollTo(0, fraction * pageHeight());
  held = fraction ? { fraction, top: scrollY, height: pageHeight() } : null;
}

function savePosition() {
  positions.delete(pageKey()); // The newest entry goes last.
  positions.set(pageKey(), held?.fraction ?? scrollY / pageHeight());
  tabStorage.save("scroll positions", [...positions].slice(-MAX_POSITIONS));
}

const pageHeight = () => document.documentElement.scrollHeight;

function pageKey() {
  const address = addressOf();
  for (const name of ["lang", "pixels"]) address.delete(name);
  address.sort();
  return String(address);
}
