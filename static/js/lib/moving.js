// Helps to move something with the arrow keys, and to keep it in bounds.

/** Each arrow key's step, as [right, down]. */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Return the number from `min` to `max` that is nearest to `value`. */
export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);
