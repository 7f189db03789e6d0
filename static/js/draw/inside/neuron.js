// One neuron: what it looks for, and its arithmetic.
import { quoted } from "../../lib/classes.js";
import { $, box, el, fillTable, row, setText } from "../../lib/dom.js";
import { count, fixed } from "../../lib/format.js";
import { ARROWS, within } from "../../lib/moving.js";
import { say } from "../../lib/say.js";
import { figure, fromPixels, oneOf, tile, unpack } from "../../lib/tiles.js";

const STEPS = {
  MaxPool: say("Pooling keeps the largest of these"),
  BatchNorm: say("Batch normalisation rescales it"),
  ReLU: say("ReLU cuts off what is below 0"),
  Sigmoid: say("The sigmoid squeezes it into 0 to 1"),
  Tanh: say("Tanh squeezes it into −1 to 1"),
};

export function showNeuron(state) {
  const reply = state.now.closer;
  const { neuron, layers, input, size } = reply;
  const { stage, unit, place, is_off: isOff } = neuron;
  const onPlace = (place) => state.set({ place });
  const { kind, values } = layers[stage];
  const where = { layer: stage, unit: unit + 1, row: place[0] + 1, column: place[1] + 1 };
  const name = {
    conv: say("Layer {layer}, map {unit}, at row {row} and column {column}", where),
    dense: say("Layer {layer}, neuron {unit}", where),
    output: kind === "output" && say("The output for {name}", { name: quoted(reply, unit) }),
  }[kind];
  setText($("#neuron-name"), isOff ? say("{name} (off)", { name }) : name);
  setText($("#switch"), isOff ? say("Switch it on") : say("Switch it off"));
  $("#switch").hidden = kind === "output";

  const field = neuron.field.map((pixels, at) => pixels / size[at % 2 ? 0 : 1]);
  const whereabouts = () => [
    figure(placePicker(oneOf(unpack(values), unit), place, onPlace), say("Its map: choose a spot")),
    figure(marked(fromPixels(input, size), box(...field)), say("Its patch of the input")),
  ];
  $("#neuron-pictures").replaceChildren(
    ...(kind === "conv" ? whereabouts() : []),
    figure(tile(unpack(neuron.inputs)), say("Its inputs")),
    figure(
      tile(unpack(neuron.weights)),
      kind === "conv" ? say("× its kernel") : say("× its weights"),
    ),
    figure(tile(unpack(neuron.products)), say("= the products")),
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
    [say("Largest first"), say("input"), say("× weight"), say("= value")],
    [
      ...terms.map(([input, weight], index) =>
        row([index + 1, fixed(input), fixed(weight), fixed(input * weight)], { class: "term" }),
      ),
      ...silent.map((weight) =>
        row([say("Switched off"), fixed(0), fixed(weight), fixed(0)], { class: "term silent" }),
      ),
      rest.count > 0 &&
        line(say("{count} smaller products", { count: count(rest.count) }), rest.sum, "term"),
      bias !== null && line(say("Its bias"), bias, "term"),
      line(say("The sum"), sum.value, "total"),
      ...steps.map(({ step, value, block }) =>
        line([STEPS[step] ?? step, block ? pool(block) : null], value, "top"),
      ),
      isOff && line(say("Switched off, it passes on"), 0, "top"),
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
  const cellAt = (at, side) => within(Math.floor(at), 0, side - 1);
  const choose = (down, across) => onPlace([cellAt(down, height), cellAt(across, width)]);
  return marked(map, box(x / width, y / height, 1 / width, 1 / height), {
    tabindex: 0,
    role: "application",
    "aria-label": say("The map. Arrow keys move to another of its neurons."),
    onpointerdown: ({ offsetX, offsetY, target }) => {
      const cell = target.clientWidth / width;
      choose(offsetY / cell, offsetX / cell);
    },
    onkeydown: (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const [across, down] = ARROWS[event.key];
      choose(y + down, x + across);
    },
  });
}
