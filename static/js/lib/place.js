// Keeps the visitor's place in the page: how far each address was scrolled, and the keyboard's focus.
import { addressOf } from "./address.js";
import { $$ } from "./dom.js";
import { tabStorage } from "./storage.js";

const MAX_POSITIONS = 50;

// A position is a fraction of the page's height, so it also fits the same page in another language.
const positions = new Map(tabStorage.load("scroll positions", []));
// A view grows while its figures arrive, so a restored position is held until the visitor acts.
let held = null;
const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex]";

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

const isUsable = (node) => node.isConnected && !node.disabled && !node.closest("[hidden]");

/**
 * When a redraw removes, hides or disables the focused control, a browser sends the keyboard back to
 * the top of the page. Hand the focus to whatever took that control's place instead.
 */
export function keepFocus() {
  let focused = null;
  addEventListener("focusin", ({ target }) => {
    focused =
      target instanceof Element ? { control: target, ancestors: ancestorsOf(target) } : null;
  });
  addEventListener("pointerdown", ({ target }) => {
    if (!focused?.control.contains(target)) focused = null;
  });
  new MutationObserver(() => {
    if (focused && !isUsable(focused.control))
      findReplacement(focused)?.focus({ preventScroll: true });
  }).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "disabled"],
  });
}

/** Return the control's ancestors, the nearest first, each with the control's position in it. */
function ancestorsOf(control) {
  const ancestors = [];
  for (let ancestor = control.parentElement; ancestor; ancestor = ancestor.parentElement) {
    ancestors.push({ ancestor, position: $$(CONTROLS, ancestor).indexOf(control) });
  }
  return ancestors;
}

/** Return the control with the same `data-key`, or else the one nearest to the old position. */
function findReplacement({ control: { dataset }, ancestors }) {
  for (const { ancestor, position } of ancestors) {
    const all = $$(CONTROLS, ancestor);
    const usable = all.filter(isUsable);
    if (!usable.length) continue;
    const distance = (control) => Math.abs(all.indexOf(control) - position);
    const sameKey = usable.find((control) => dataset.key && control.dataset.key === dataset.key);
    return (
      sameKey ?? usable.reduce((best, next) => (distance(next) < distance(best) ? next : best))
    );
  }
}
