// One neuron: what it looks for, and its arithmetic.
import { $, box, el, fillTable, row, setText } from "../lib/dom.js";
import { count, fixed } from "../lib/format.js";
import { figure, fromPixels, oneOf, tile, unpack } from "../lib/tiles.js";

const STEPS = {
  MaxPool: "Pooling keeps the largest of four",
  BatchNorm: "Batch normalisation rescales it",
  ReLU: "ReLU cuts off what is below 0",
  Sigmoid: "The sigmoid squeezes it into 0 to 1",
  Tanh: "Tanh squeezes it into −1 to 1",
};
const OUTPUT_NAMES = [..."0123456789", "“not a digit”", "“several digits”"];
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export function showNeuron({ neuron, layers, input }, isOff, onPlace) {
  const { stage, unit, place } = neuron;
  const { kind, values } = layers[stage];
  const names = {
    conv: `Layer ${stage}, map ${unit + 1}, at row ${place[0] + 1} and column ${place[1] + 1}`,
    dense: `Layer ${stage}, neuron ${unit + 1}`,
    output: `The output for ${OUTPUT_NAMES[unit]}`,
  };
  setText($("#neuron-name"), names[kind] + (isOff ? " (off)" : ""));
  setText($("#switch"), isOff ? "Switch it on" : "Switch it off");
  $("#switch").hidden = kind === "output";

  const [x, y, side] = neuron.field.map((pixels) => pixels / 28);
  const holder = $("#neuron-pictures");
  const hadFocus = holder.contains(document.activeElement);
  const whereabouts = () => [
    figure(placePicker(oneOf(unpack(values), unit), place, onPlace), "Its map: choose a spot"),
    figure(marked(fromPixels(input), box(x, y, side, side)), "Its patch of the input"),
  ];
  holder.replaceChildren(
    ...(kind === "conv" ? whereabouts() : []),
    figure(tile(unpack(neuron.inputs)), "Its inputs"),
    figure(tile(unpack(neuron.weights)), kind === "conv" ? "× its kernel" : "× its weights"),
    figure(tile(unpack(neuron.products)), "= the products"),
  );
  if (hadFocus) $("[tabindex]", holder)?.focus();
  showArithmetic(neuron, isOff);
}

function showArithmetic({ terms, rest, bias, chain: [sum, ...steps] }, isOff) {
  const line = (label, value, kind) => row([label, "", "", fixed(value)], { class: kind });
  fillTable(
    $("#arithmetic"),
    ["Largest first", "input", "× weight", "= value"],
    [
      ...terms.map(([input, weight], index) =>
        row([index + 1, fixed(input), fixed(weight), fixed(input * weight)], { class: "term" }),
      ),
      rest.count > 0 && line(`${count(rest.count)} smaller products`, rest.sum, "term"),
      bias !== null && line("Its bias", bias, "term"),
      line("The sum", sum.value, "total"),
      ...steps.map(({ step, value }) => line(STEPS[step] ?? step, value, "top")),
      isOff && line("Switched off, it passes on", 0, "top"),
    ],
  );
}

function marked(tiles, style, attributes = {}) {
  const mark = el("span", { class: "mark", style });
  return el("div", { class: "marked", ...attributes }, tile(tiles), mark);
}

function placePicker(map, [y, x], onPlace) {
  const choose = (...place) =>
    onPlace(place.map((at) => Math.min(Math.max(Math.floor(at), 0), map.width - 1)));
  return marked(map, box(x / map.width, y / map.width, 1 / map.width, 1 / map.width), {
    tabindex: 0,
    role: "application",
    "aria-label": "The map. Arrow keys move to another of its neurons.",
    onpointerdown: ({ offsetX, offsetY, target }) => {
      const cell = target.clientWidth / map.width;
      choose(offsetY / cell, offsetX / cell);
    },
    onkeydown: (event) => {
      if (!MOVES[event.key]) return;
      event.preventDefault();
      choose(y + MOVES[event.key][0], x + MOVES[event.key][1]);
    },
  });
}
