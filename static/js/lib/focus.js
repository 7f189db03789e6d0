// When a redraw removes, hides or disables the focused control, a browser sends the keyboard back
// to the top of the page. This module hands the focus to whatever took that control's place.
import { $$ } from "./dom.js";

const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex]";

const isUsable = (node) => node.isConnected && !node.disabled && !node.closest("[hidden]");

/** Start watching the page for the loss of the focused control. */
export function keepFocus() {
  let focused = null;
  addEventListener("focusin", ({ target }) => {
    focused =
      target instanceof Element ? { control: target, positions: positionsOf(target) } : null;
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

/** Return the control's position within each of its ancestors, the nearest first. */
function positionsOf(control) {
  const positions = [];
  for (let ancestor = control.parentElement; ancestor; ancestor = ancestor.parentElement) {
    positions.push({ ancestor, position: $$(CONTROLS, ancestor).indexOf(control) });
  }
  return positions;
}

/** Return the control with the same `data-key`, or else the one nearest to the old position. */
function findReplacement({ control: { dataset }, positions }) {
  for (const { ancestor, position } of positions) {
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
