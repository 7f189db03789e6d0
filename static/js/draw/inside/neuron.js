// The "One neuron" panel: what a neuron looks for, and its arithmetic.
import { quoteClass } from "../../lib/classes.js";
import { $, ARROWS, boxStyle, clamp, el, fillTable, setText, tableRow } from "../../lib/dom.js";
import { count, fixed, roundTogether, sum } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { figure, fromPixels, tileAt, tile, decodeTiles } from "../../lib/tiles.js";
import { titleOf } from "../models.js";

const DECIMALS = 3;
const STEP_LABELS = {
  MaxPool: say("Pooling keeps the largest of these"),
  BatchNorm: say("Batch normalisation rescales it"),
  ReLU: say("ReLU cuts off what is below 0"),
  Sigmoid: say("The sigmoid squeezes it into 0 to 1"),
  Tanh: say("Tanh squeezes it into −1 to 1"),
};

/** Fill the panel with the neuron in the state's `closer`. */
export function showNeuron(state) {
  const { closer: reply, compare } = state.now;
  const { neuron } = reply;
  const { kind } = reply.layers[neuron.stage];

  let name = neuronName(reply, kind);
  if (compare) name = say("{neuron}, in {model}", { neuron: name, model: titleOf(reply.model) });
  setText($("#neuron-name"), neuron.is_off ? say("{name} (off)", { name }) : name);
  setText($("#switch"), neuron.is_off ? say("Switch it on") : say("Switch it off"));
  $("#switch").hidden = kind === "output";

  const weightsCaption = kind === "conv" ? say("× its kernel") : say("× its weights");
  $("#neuron-pictures").replaceChildren(
    ...(kind === "conv" ? placeFigures(reply, (place) => state.set({ place })) : []),
    figure(tile(decodeTiles(neuron.inputs)), say("Its inputs")),
    figure(tile(decodeTiles(neuron.weights)), weightsCaption),
    figure(tile(decodeTiles(neuron.products)), say("= the products")),
  );
  showArithmetic(neuron);
}

function neuronName(reply, kind) {
  const { stage, unit, place } = reply.neuron;
  if (kind === "output") return say("The output for {name}", { name: quoteClass(reply, unit) });
  const where = { layer: stage, unit: unit + 1, row: place[0] + 1, column: place[1] + 1 };
  return kind === "conv"
    ? say("Layer {layer}, map {unit}, at row {row} and column {column}", where)
    : say("Layer {layer}, neuron {unit}", where);
}

/** Return two figures that show where a convolution's neuron is: in its map, and in the input. */
function placeFigures({ neuron, layers, input, size }, onPlace) {
  const map = tileAt(decodeTiles(layers[neuron.stage].values), neuron.unit);
  const [[x, y, width, height], [rows, columns]] = [neuron.field, size];
  const field = boxStyle(x / columns, y / rows, width / columns, height / rows);
  return [
    figure(placePicker(map, neuron.place, onPlace), say("Its map: choose a spot")),
    figure(tileWithOutline(fromPixels(input, size), field), say("Its patch of the input")),
  ];
}

function showArithmetic({ terms, silent, rest, bias, chain: [total, ...steps], is_off: isOff }) {
  // Numbers rounded one by one often miss their rounded sum, so these are rounded together.
  const parts = [bias ?? 0, rest.sum, ...terms.map(([input, weight]) => input * weight)];
  parts[parts.length - 1] += total.value - sum(parts); // float32 sums differ in the last bits.
  const [roundedBias, roundedRest, ...products] = roundTogether(parts, DECIMALS);

  const wideRow = (label, value, className) =>
    el(
      "tr",
      { class: className },
      el("th", { scope: "row", colspan: 3 }, label),
      el("td", {}, fixed(value)),
    );
  const restLabel = say("{count} smaller products", { count: count(rest.count) });
  fillTable(
    $("#arithmetic"),
    [say("Largest first"), say("input"), say("× weight"), say("= value")],
    [
      ...terms.map(([input, weight], index) =>
        tableRow([index + 1, fixed(input), fixed(weight), fixed(products[index])], {
          class: "term",
        }),
      ),
      ...silent.map((weight) =>
        tableRow([say("Switched off"), fixed(0), fixed(weight), fixed(0)], {
          class: "term silent",
        }),
      ),
      rest.count > 0 && wideRow(restLabel, roundedRest, "term"),
      bias !== null && wideRow(say("Its bias"), roundedBias, "term"),
      wideRow(say("The sum"), total.value, "total"),
      ...steps.map(({ step, value, block }) =>
        wideRow([STEP_LABELS[step] ?? step, block ? poolingBlock(block) : null], value, "top"),
      ),
      isOff && wideRow(say("Switched off, it passes on"), 0, "top"),
    ],
  );
}

/** Return the block of values that pooling chose from, with the largest marked. */
function poolingBlock(block) {
  const values = block.flat();
  const largest = values.indexOf(Math.max(...values));
  const cells = values.map((value, index) =>
    el("span", { class: index === largest ? "kept" : undefined }, fixed(value)),
  );
  return el("span", { class: "pool", style: { "--columns": block[0].length } }, cells);
}

function tileWithOutline(tiles, outlineStyle, attributes = {}) {
  return el(
    "div",
    { class: "marked", style: { "--aspect": tiles.width / tiles.height }, ...attributes },
    tile(tiles),
    el("span", { class: "mark", style: outlineStyle }),
  );
}

/** Return a feature map in which the pointer or the arrow keys choose a place. */
function placePicker(map, [y, x], onPlace) {
  const { width, height } = map;
  const toCell = (position, side) => clamp(Math.floor(position), 0, side - 1);
  const choose = (newY, newX) => onPlace([toCell(newY, height), toCell(newX, width)]);
  return tileWithOutline(map, boxStyle(x / width, y / height, 1 / width, 1 / height), {
    tabindex: 0,
    role: "application",
    "aria-label": say("The map. Arrow keys move to another of its neurons."),
    onpointerdown: ({ offsetX, offsetY, target }) => {
      const cellSize = target.clientWidth / width;
      choose(offsetY / cellSize, offsetX / cellSize);
    },
    onkeydown: (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const [across, down] = ARROWS[event.key];
      choose(y + down, x + across);
    },
  });
}
