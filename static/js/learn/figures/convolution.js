// A kernel to edit and slide over the digit, and some that training found.
import { box, el, prefersStillness, setStyle, setText } from "../../lib/dom.js";
import { fixed } from "../../lib/format.js";
import { within } from "../../lib/moving.js";
import { say } from "../../lib/say.js";
import { colour, paint, tile, unpack } from "../../lib/tiles.js";
import { Lens } from "../lens.js";
import { Player, captioned, div, picture, sign } from "../parts.js";
import { inkOf } from "./pixels.js";

const SIZE = 3;
const LARGEST_WEIGHT = 9;
const SLIDE_MS = 7000;
const PRESETS = [
  [[-1, 0, 1, -1, 0, 1, -1, 0, 1], say("Upright edges")],
  [[-1, -1, -1, 0, 0, 0, 1, 1, 1], say("Level edges")],
  [[-1, -1, 2, -1, 2, -1, 2, -1, -1], say("Slanting strokes")],
  [[1, 1, 1, 1, 1, 1, 1, 1, 1], say("Blur")],
];

export function convolution(figure) {
  figure.settings = { kernel: PRESETS[0][0] };
  const [lens, player] = [new Lens(SIZE, () => showPlace()), new Player()];
  const names = [say("The feature map"), say("After ReLU and pooling")];
  const [map, pooled] = names.map(picture);
  const [spot, total] = [div("frame"), el("b", { class: "sum" })];
  const weights = PRESETS[0][0].map((_, at) =>
    el("input", {
      type: "number",
      step: "any",
      min: -LARGEST_WEIGHT,
      max: LARGEST_WEIGHT,
      "aria-label": say("Weight {number} of the kernel", { number: at + 1 }),
      oninput: () => figure.set({ kernel: weights.map(weightIn) }),
      onblur: showKernel,
    }),
  );
  let reply = null;
  figure.lay(
    div(
      "controls",
      figure.choice("kernel", say("The kernel"), PRESETS),
      el("button", { class: "primary", onclick: slide }, say("Slide it")),
    ),
    div(
      "thirds maps",
      captioned(say("Your digit"), lens.node),
      captioned(names[0], div("framed", map, spot)),
      captioned(names[1], pooled),
    ),
    div(
      "equation weighing",
      captioned(say("The patch"), lens.numbers),
      sign("×"),
      captioned(
        say("The kernel"),
        el("div", { class: "cells", style: { "--columns": SIZE } }, weights),
      ),
      sign("="),
      captioned(say("Sum"), total),
    ),
  );
  for (const touch of ["pointermove", "pointerdown", "keydown"]) {
    lens.node.addEventListener(touch, () => {
      player.stop();
      if (reply) paint(map, unpack(reply.map));
    });
  }

  /** With reduced motion, each press moves the kernel on by one place. */
  function slide() {
    if (!reply) return;
    const whole = unpack(reply.map);
    const goTo = (at) => lens.moveTo(at % whole.width, Math.floor(at / whole.width));
    if (prefersStillness()) return goTo((lens.y * whole.width + lens.x + 1) % whole.values.length);
    player.play(SLIDE_MS, (done) => {
      const reached = Math.round(done * (whole.values.length - 1));
      paint(map, { ...whole, values: whole.values.map((value, at) => (at > reached ? 0 : value)) });
      goTo(reached);
    });
  }

  function showPlace() {
    if (!reply) return;
    const side = reply.sums.length;
    lens.show(figure.digit.pixels, inkOf);
    setStyle(spot, box(lens.x / side, lens.y / side, 1 / side, 1 / side));
    setText(total, fixed(reply.sums[lens.y][lens.x], 2));
  }

  function showKernel() {
    figure.settings.kernel.forEach((weight, at) => {
      if (weights[at] !== document.activeElement) weights[at].value = weight;
      setStyle(weights[at], { background: colour(Math.sign(weight) * 30) });
    });
  }

  return async () => {
    showKernel();
    reply = await figure.ask("convolution");
    player.stop();
    paint(map, unpack(reply.map));
    paint(pooled, unpack(reply.pooled));
    showPlace();
  };
}

const weightIn = (input) => within(input.valueAsNumber || 0, -LARGEST_WEIGHT, LARGEST_WEIGHT);

export function kernels(figure) {
  const strips = { kernels: div("strip"), maps: div("strip") };
  figure.lay(
    captioned(say("Kernels that training found"), strips.kernels),
    captioned(say("What each finds in your digit"), strips.maps),
  );
  return async () => {
    const reply = await figure.ask("kernels");
    for (const [name, strip] of Object.entries(strips)) {
      strip.replaceChildren(...reply[name].map((values) => tile(unpack(values))));
    }
  };
}
