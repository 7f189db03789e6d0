// The loss over two directions in weight space, as a contour map that balls roll down.
import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { within } from "../lib/moving.js";
import { say } from "../lib/say.js";
import { Player, div, pointable } from "./parts.js";

export const START = [-2.5, -1.3];
const [LOW, HIGH] = [
  [9, 12, 32],
  [104, 128, 205],
];
const KEY_STEP = 0.2;
const MARGIN = 0.95; // A ball is dropped no nearer to the edge than this share of the way.
const ROLL_MS = 2000;
let surveyed = null;

export class Valley {
  #ground = el("svg:g", { class: "ground" });
  #marks = el("svg:g");
  #map = el("svg:svg", { "aria-hidden": true }, this.#ground, this.#marks);
  #player = new Player();
  #edges = null;
  #path = null;
  node = div("valley", this.#map);

  /** A click or an arrow key changes the figure's `place`. */
  constructor(figure) {
    const drop = (place) =>
      figure.set({
        place: place.map((at, axis) => MARGIN * this.#edges[axis] * within(at / MARGIN, -1, 1)),
      });
    // A ball that rolled before the reader got here would have rolled for nobody.
    const onSight = ([{ isIntersecting }]) => isIntersecting && this.#path && this.roll(this.#path);
    new IntersectionObserver(onSight, { threshold: 0.5 }).observe(this.node);
    const shares = () => figure.settings.place.map((at, axis) => at / this.#edges[axis]);
    pointable(this.node, say("A map of the loss. Arrow keys move the starting point."), {
      point: (...point) => this.#edges && drop(point.map((share) => 2 * share - 1)),
      nudge: (...steps) =>
        this.#edges &&
        drop(shares().map((at, axis) => at + (KEY_STEP * steps[axis]) / this.#edges[axis])),
    });
  }

  /** Must be awaited before anything is drawn. */
  async survey() {
    if (this.#edges) return;
    const { edges, rings } = (surveyed ??= await get("learn/valley"));
    const [x, y] = (this.#edges = edges);
    this.#map.setAttribute("viewBox", `${-x} ${-y} ${2 * x} ${2 * y}`);
    const bands = rings.map((ring, at) =>
      el("svg:path", { d: smoothRing(ring), fill: shade(at / (rings.length - 1)) }),
    );
    const bottom = el("svg:path", { class: "bottom", d: "M-0.07 0H0.07M0 -0.07V0.07" });
    this.#ground.replaceChildren(...bands.reverse(), bottom);
  }

  /** Shows the whole path at once, and rolls a ball along it. */
  roll(path) {
    this.#path = path;
    const circle = (name, [cx, cy], r) => el("svg:circle", { class: name, cx, cy, r });
    const trail = el("svg:polyline", { class: "trail" });
    const ball = circle("ball", path[0], 0.1);
    this.#marks.replaceChildren(
      el("svg:polyline", { class: "trail ahead", points: path.join(" ") }),
      trail,
      ...path.slice(1).map((place) => circle("footprint", place, 0.028)),
      circle("start", path[0], 0.1),
      ball,
    );
    this.#player.play(Math.min(ROLL_MS, 350 * path.length), (done) => {
      const steps = done ** 2 * (path.length - 1); // The first steps are the long ones.
      const whole = Math.floor(steps);
      const next = path[whole + 1] ?? path[whole];
      const [x, y] = path[whole].map((at, axis) => at + (steps - whole) * (next[axis] - at));
      trail.setAttribute("points", [...path.slice(0, whole + 1), [x, y]].join(" "));
      ball.setAttribute("cx", x);
      ball.setAttribute("cy", y);
    });
  }

  /** `arrows` are [class, [dx, dy]], and all start at one place. */
  point([x, y], arrows) {
    const shapes = arrows.map(([name, [dx, dy]]) => {
      const length = Math.hypot(dx, dy);
      const head = Math.min(name === "single" ? 0.07 : 0.13, length / 2);
      return el("svg:path", {
        class: `arrow ${name}`,
        d: `M0 0H${length}m${-head} ${-head / 2}l${head} ${head / 2}l${-head} ${head / 2}`,
        transform: `translate(${x} ${y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`,
      });
    });
    const foot = el("svg:circle", { class: "footprint", cx: x, cy: y, r: 0.04 });
    this.#marks.replaceChildren(...shapes, foot);
  }
}

function shade(height) {
  const channels = LOW.map((low, at) => Math.round(low + height * (HIGH[at] - low)));
  return `rgb(${channels.join(" ")})`;
}

/** A closed curve through the middles of a polygon's sides. */
function smoothRing(points) {
  const middle = (at) =>
    points.at(at).map((value, axis) => (value + points[(at + 1) % points.length][axis]) / 2);
  return `M${middle(-1)}${points.map((point, at) => `Q${point} ${middle(at)}`).join("")}`;
}
