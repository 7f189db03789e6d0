// A contour map of the loss over two directions, on which figures draw paths and arrows.
import { get } from "../lib/api.js";
import { clamp, el } from "../lib/dom.js";
import { Animator, interpolate, makePointable } from "../lib/interaction.js";
import { say } from "../lib/say.js";
import { div } from "./widgets.js";

const LOW_COLOUR = [9, 12, 32];
const HIGH_COLOUR = [104, 128, 205];
const ARROW_KEY_STEP = 0.2;
const MAX_START = 0.95; // The start stays within this fraction of the way to the map's edge.
const MAX_ROLL_MS = 2000;
const STEP_MS = 350;

let contours = null; // All the maps share the server's one reply.

export class LossMap {
  #bands = el("svg:g", { class: "contours" });
  #overlay = el("svg:g");
  #svg = el("svg:svg", { "aria-hidden": true }, this.#bands, this.#overlay);
  #animator = new Animator();
  #path = null;
  element = div("loss-map", this.#svg);

  /** A click or an arrow key on the map changes the figure's `start` setting. */
  constructor(figure) {
    const moveStart = (coordinateOn) => {
      if (!contours) return;
      const start = contours.limits.map((limit, axis) =>
        clamp(coordinateOn(axis, limit), -MAX_START * limit, MAX_START * limit),
      );
      figure.set({ start });
    };
    makePointable(this.element, say("A map of the loss. Arrow keys move the starting point."), {
      onPoint: (...point) => moveStart((axis, limit) => (2 * point[axis] - 1) * limit),
      onArrow: (...step) =>
        moveStart((axis) => figure.settings.start[axis] + ARROW_KEY_STEP * step[axis]),
    });
    // The ball rolls again when the map scrolls into view, or the reader would never see it move.
    const replay = ([{ isIntersecting }]) => isIntersecting && this.#path && this.#roll();
    new IntersectionObserver(replay, { threshold: 0.5 }).observe(this.element);
  }

  /** Draw a path of gradient descent, and roll a ball along it. */
  async showPath(path) {
    await this.#drawContours();
    this.#path = path;
    this.#roll();
  }

  /** Draw arrows that all begin at one point. Each is [CSS class, [dx, dy]]. */
  async showArrows([x, y], arrows) {
    await this.#drawContours();
    const shapes = arrows.map(([name, [dx, dy]]) => {
      const length = Math.hypot(dx, dy);
      const head = Math.min(name === "single" ? 0.07 : 0.13, length / 2);
      return el("svg:path", {
        class: `arrow ${name}`,
        d: `M0 0H${length}m${-head} ${-head / 2}l${head} ${head / 2}l${-head} ${head / 2}`,
        transform: `translate(${x} ${y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`,
      });
    });
    this.#overlay.replaceChildren(...shapes, circle("footprint", [x, y], 0.04));
  }

  async #drawContours() {
    const { limits, rings } = (contours ??= await get("learn/contours"));
    if (this.#bands.hasChildNodes()) return;
    const [x, y] = limits;
    this.#svg.setAttribute("viewBox", `${-x} ${-y} ${2 * x} ${2 * y}`);
    const bands = rings.map((ring, index) => {
      const channels = interpolate(LOW_COLOUR, HIGH_COLOUR, index / (rings.length - 1));
      return el("svg:path", { d: smoothRing(ring), fill: `rgb(${channels.map(Math.round)})` });
    });
    const minimum = el("svg:path", { class: "bottom", d: "M-0.07 0H0.07M0 -0.07V0.07" });
    this.#bands.append(...bands.reverse(), minimum);
  }

  #roll() {
    const path = this.#path;
    const trail = el("svg:polyline", { class: "trail" });
    const ball = circle("ball", path[0], 0.1);
    this.#overlay.replaceChildren(
      el("svg:polyline", { class: "trail ahead", points: path.join(" ") }),
      trail,
      ...path.slice(1).map((position) => circle("footprint", position, 0.028)),
      circle("start", path[0], 0.1),
      ball,
    );
    this.#animator.play(Math.min(MAX_ROLL_MS, STEP_MS * path.length), (progress) => {
      const steps = progress ** 2 * (path.length - 1); // The long first steps get the most time.
      const last = Math.floor(steps);
      const [x, y] = interpolate(path[last], path[last + 1] ?? path[last], steps - last);
      trail.setAttribute("points", [...path.slice(0, last + 1), [x, y]].join(" "));
      ball.setAttribute("cx", x);
      ball.setAttribute("cy", y);
    });
  }
}

const circle = (name, [cx, cy], r) => el("svg:circle", { class: name, cx, cy, r });

/** Return an SVG path for a closed curve through the middles of a polygon's sides. */
function smoothRing(points) {
  const middle = (index) => interpolate(points.at(index), points[(index + 1) % points.length], 0.5);
  return `M${middle(-1)}${points.map((point, index) => `Q${point} ${middle(index)}`).join("")}`;
}
