// When a redraw removes, hides or disables the focused control, a browser sends the keyboard back
// to the top of the page. This hands the focus to whatever took that control's place instead.
import { $$ } from "./dom.js";

const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex]";

const isUsable = (node) => node.isConnected && !node.disabled && !node.closest("[hidden]");

export function keepFocus() {
  let held = null;
  addEventListener("focusin", ({ target }) => {
    held = target instanceof Element ? { control: target, places: placesOf(target) } : null;
  });
  addEventListener("pointerdown", ({ target }) => {
    if (!held?.control.contains(target)) held = null;
  });
  new MutationObserver(() => {
    if (held && !isUsable(held.control)) successor(held)?.focus({ preventScroll: true });
  }).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "disabled"],
  });
}

/** The control's position within each of its ancestors, the nearest first. */
function placesOf(control) {
  const places = [];
  for (let holder = control.parentElement; holder; holder = holder.parentElement) {
    places.push({ holder, position: $$(CONTROLS, holder).indexOf(control) });
  }
  return places;
}

/** The control with the same `data-key`, or else the one nearest to the old position. */
function successor({ control: { dataset }, places }) {
  for (const { holder, position } of places) {
    const all = $$(CONTROLS, holder);
    const usable = all.filter(isUsable);
    if (!usable.length) continue;
    const distance = (control) => Math.abs(all.indexOf(control) - position);
    const twin = usable.find((control) => dataset.key && control.dataset.key === dataset.key);
    return twin ?? usable.reduce((best, next) => (distance(next) < distance(best) ? next : best));
  }
}
