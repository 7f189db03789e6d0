// Moving something by the arrow keys, and keeping it in bounds.

/** Each key's step: [across, down]. */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export const within = (value, least, most) => Math.min(Math.max(value, least), most);
