// The figures of chapter 9: a kernel that the reader edits, and some kernels that training found.
import { boxStyle, clamp, el, prefersReducedMotion, setStyle, setText } from "../../lib/dom.js";
import { fixed } from "../../lib/format.js";
import { Animator } from "../../lib/interaction.js";
import { say } from "../../lib/say.js";
import { colour, paint, tile, decodeTiles } from "../../lib/tiles.js";
import { div, imageCanvas, Magnifier, operator, panel, range } from "../widgets.js";

const KERNEL_SIZE = 3;
const MAX_WEIGHT = 9;
const SLIDE_MS = 7000;
const PRESETS = [
  [[-1, 0, 1, -1, 0, 1, -1, 0, 1], say("Upright edges")],
  [[-1, -1, -1, 0, 0, 0, 1, 1, 1], say("Level edges")],
  [[-1, -1, 2, -1, 2, -1, 2, -1, -1], say("Slanting strokes")],
  [[1, 1, 1, 1, 1, 1, 1, 1, 1], say("Blur")],
];

/** Let the reader type a kernel, slide it over the digit, and see its feature map. */
export function convolution(figure) {
  figure.defaults = { kernel: PRESETS[0][0] };
  const [magnifier, animator] = [new Magnifier(figure, KERNEL_SIZE, showPatch), new Animator()];
  const captions = [say("The feature map"), say("After ReLU and pooling")];
  const [featureMap, pooled] = captions.map(imageCanvas);
  const [marker, total] = [div("frame"), el("b", { class: "sum" })];
  const inputs = range(KERNEL_SIZE ** 2).map((index) =>
    el("input", {
      type: "number",
      step: "any",
      min: -MAX_WEIGHT,
      max: MAX_WEIGHT,
      "aria-label": say("Weight {number} of the kernel", { number: index + 1 }),
      oninput: () => figure.set({ kernel: inputs.map(readWeight) }),
      onblur: showKernel,
    }),
  );
  const kernel = el("div", { class: "cells", style: { "--columns": KERNEL_SIZE } }, inputs);
  let reply = null;
  figure.append(
    div(
      "controls",
      figure.buttons("kernel", say("The kernel"), PRESETS),
      el("button", { class: "primary", onclick: slide }, say("Slide it")),
    ),
    div(
      "thirds maps",
      panel(say("Your digit"), magnifier.element),
      panel(captions[0], div("framed", featureMap, marker)),
      panel(captions[1], pooled),
    ),
    div(
      "equation patch-sum",
      panel(say("The patch"), magnifier.grid),
      operator("×"),
      panel(say("The kernel"), kernel),
      operator("="),
      panel(say("Sum"), total),
    ),
  );
  for (const type of ["pointermove", "pointerdown", "keydown"]) {
    magnifier.element.addEventListener(type, stopSliding);
  }

  /** Slide the kernel over the digit. With reduced motion, each press moves it by one pixel. */
  function slide() {
    if (!reply) return;
    const map = decodeTiles(reply.map);
    const moveTo = (index) => magnifier.moveTo(index % map.width, Math.floor(index / map.width));
    const [x, y] = magnifier.corner;
    if (prefersReducedMotion()) return moveTo((y * map.width + x + 1) % map.values.length);
    animator.play(SLIDE_MS, (progress) => {
      const reached = Math.round(progress * (map.values.length - 1));
      paint(featureMap, { ...map, values: map.values.slice().fill(0, reached + 1) });
      moveTo(reached);
    });
  }

  function stopSliding() {
    animator.stop();
    if (reply) paint(featureMap, decodeTiles(reply.map));
  }

  function showPatch() {
    if (!reply) return;
    const [side, [x, y]] = [reply.sums.length, magnifier.corner];
    magnifier.show();
    setStyle(marker, boxStyle(x / side, y / side, 1 / side, 1 / side));
    setText(total, fixed(reply.sums[y][x], 2));
  }

  function showKernel() {
    figure.settings.kernel.forEach((weight, index) => {
      if (inputs[index] !== document.activeElement) inputs[index].value = weight;
      setStyle(inputs[index], { background: colour(Math.sign(weight) * 30) });
    });
  }

  return async () => {
    showKernel();
    reply = await figure.request("convolution");
    stopSliding();
    paint(pooled, decodeTiles(reply.pooled));
    showPatch();
  };
}

const readWeight = (input) => clamp(input.valueAsNumber || 0, -MAX_WEIGHT, MAX_WEIGHT);

/** Show some kernels of the default model, and what each finds in the digit. */
export function kernels(figure) {
  const strips = { kernels: div("strip"), maps: div("strip") };
  figure.append(
    panel(say("Kernels that training found"), strips.kernels),
    panel(say("What each finds in your digit"), strips.maps),
  );
  return async () => {
    const reply = await figure.request("kernels");
    for (const [name, strip] of Object.entries(strips)) {
      strip.replaceChildren(...reply[name].map((values) => tile(decodeTiles(values))));
    }
  };
}
