// Helpers for interactive figures: choosing a point on a picture, and running an animation.
import { ARROWS, clamp, prefersReducedMotion } from "./dom.js";

const MIN_FINGER_DRAG = 24; // A shorter move, in CSS pixels, may yet turn into a scroll.

/**
 * Let the visitor choose a point on `element` by mouse, finger or arrow keys.
 *
 * `onPoint(x, y)` gets fractions of the element's width and height, and `onArrow(dx, dy)` gets one
 * step. With `onHover`, the mouse points without a press. A finger points by a tap or by a sideways
 * drag, so that a swipe up or down only scrolls the page.
 */
export function makePointable(element, label, { onPoint, onArrow, onHover = false }) {
  let press = null;
  let isFingerDragging = false;

  function point({ clientX, clientY }) {
    const { x, y, width, height } = element.getBoundingClientRect();
    onPoint(clamp((clientX - x) / width, 0, 1), clamp((clientY - y) / height, 0, 1));
  }

  function isPointing({ pointerType, buttons, clientX, clientY }) {
    if (pointerType === "mouse" || !buttons) return onHover || buttons;
    if (!press) return false;
    const [dx, dy] = [clientX - press.clientX, clientY - press.clientY].map(Math.abs);
    return (isFingerDragging ||= dx > MIN_FINGER_DRAG && dx > dy);
  }

  element.classList.add("pointable");
  element.tabIndex = 0;
  element.setAttribute("role", "application");
  element.setAttribute("aria-label", label);
  element.addEventListener("click", point);
  element.addEventListener("pointerdown", (event) => ([press, isFingerDragging] = [event, false]));
  element.addEventListener("pointermove", (event) => isPointing(event) && point(event));
  element.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    onArrow(...ARROWS[event.key]);
  });
}

/** Plays one animation at a time. Starting another stops the one that is running. */
export class Animator {
  #frameRequest = null;

  /** Call `drawFrame(progress)` for each frame, with a progress that runs from 0 to exactly 1. */
  play(durationMs, drawFrame) {
    this.stop();
    if (prefersReducedMotion()) return drawFrame(1);
    const start = performance.now();
    const tick = () => {
      const progress = Math.min((performance.now() - start) / durationMs, 1);
      drawFrame(progress);
      if (progress < 1) this.#frameRequest = requestAnimationFrame(tick);
    };
    tick();
  }

  stop() {
    cancelAnimationFrame(this.#frameRequest);
  }
}

/** Return the point that lies a `fraction` of the way between two others. */
export const interpolate = (from, to, fraction) =>
  from.map((start, axis) => start + fraction * (to[axis] - start));
