// One neuron: what it looks for, and its arithmetic.
import { quoted } from "../lib/classes.js";
import { $, box, el, fillTable, row, setText } from "../lib/dom.js";
import { count, fixed } from "../lib/format.js";
import { figure, fromPixels, oneOf, tile, unpack } from "../lib/tiles.js";

const STEPS = {
  MaxPool: "Pooling keeps the largest of these",
  BatchNorm: "Batch normalisation rescales it",
  ReLU: "ReLU cuts off what is below 0",
  Sigmoid: "The sigmoid squeezes it into 0 to 1",
  Tanh: "Tanh squeezes it into −1 to 1",
};
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export function showNeuron(state) {
  const { reply } = state.now;
  const { neuron, layers, input, size } = reply;
  const { stage, unit, place, is_off: isOff } = neuron;
  const onPlace = (place) => state.set({ place });
  const { kind, values } = layers[stage];
  const names = {
    conv: `Layer ${stage}, map ${unit + 1}, at row ${place[0] + 1} and column ${place[1] + 1}`,
    dense: `Layer ${stage}, neuron ${unit + 1}`,
    output: `The output for ${kind === "output" && quoted(reply, unit)}`,
  };
  setText($("#neuron-name"), names[kind] + (isOff ? " (off)" : ""));
  setText($("#switch"), isOff ? "Switch it on" : "Switch it off");
  $("#switch").hidden = kind === "output";

  const field = neuron.field.map((pixels, at) => pixels / size[at % 2 ? 0 : 1]);
  const whereabouts = () => [
    figure(placePicker(oneOf(unpack(values), unit), place, onPlace), "Its map: choose a spot"),
    figure(marked(fromPixels(input, size), box(...field)), "Its patch of the input"),
  ];
  $("#neuron-pictures").replaceChildren(
    ...(kind === "conv" ? whereabouts() : []),
    figure(tile(unpack(neuron.inputs)), "Its inputs"),
    figure(tile(unpack(neuron.weights)), kind === "conv" ? "× its kernel" : "× its weights"),
    figure(tile(unpack(neuron.products)), "= the products"),
  );
  showArithmetic(neuron, isOff);
}

function showArithmetic({ terms, silent, rest, bias, chain: [sum, ...steps] }, isOff) {
  const line = (label, value, kind) =>
    el(
      "tr",
      { class: kind },
      el("th", { scope: "row", colspan: 3 }, label),
      el("td", {}, fixed(value)),
    );
  fillTable(
    $("#arithmetic"),
    ["Largest first", "input", "× weight", "= value"],
    [
      ...terms.map(([input, weight], index) =>
        row([index + 1, fixed(input), fixed(weight), fixed(input * weight)], { class: "term" }),
      ),
      ...silent.map((weight) =>
        row(["Switched off", fixed(0), fixed(weight), fixed(0)], { class: "term silent" }),
      ),
      rest.count > 0 && line(`${count(rest.count)} smaller products`, rest.sum, "term"),
      bias !== null && line("Its bias", bias, "term"),
      line("The sum", sum.value, "total"),
      ...steps.map(({ step, value, block }) =>
        line([STEPS[step] ?? step, block ? pool(block) : null], value, "top"),
      ),
      isOff && line("Switched off, it passes on", 0, "top"),
    ],
  );
}

/** The block of values that pooling chose from. */
function pool(block) {
  const values = block.flat();
  const winner = values.indexOf(Math.max(...values));
  const cell = (value, at) =>
    el("span", { class: at === winner ? "kept" : undefined }, fixed(value));
  return el("span", { class: "pool", style: { "--columns": block[0].length } }, values.map(cell));
}

function marked(tiles, style, attributes = {}) {
  const mark = el("span", { class: "mark", style });
  return el(
    "div",
    { class: "marked", style: { "--aspect": tiles.width / tiles.height }, ...attributes },
    tile(tiles),
    mark,
  );
}

function placePicker(map, [y, x], onPlace) {
  const { width, height } = map;
  const within = (at, side) => Math.min(Math.max(Math.floor(at), 0), side - 1);
  const choose = (down, across) => onPlace([within(down, height), within(across, width)]);
  return marked(map, box(x / width, y / height, 1 / width, 1 / height), {
    tabindex: 0,
    role: "application",
    "aria-label": "The map. Arrow keys move to another of its neurons.",
    onpointerdown: ({ offsetX, offsetY, target }) => {
      const cell = target.clientWidth / width;
      choose(offsetY / cell, offsetX / cell);
    },
    onkeydown: (event) => {
      if (!MOVES[event.key]) return;
      event.preventDefault();
      choose(y + MOVES[event.key][0], x + MOVES[event.key][1]);
    },
  });
}
