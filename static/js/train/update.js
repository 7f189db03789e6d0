// The update that "Step one batch" made: its forward pass, backward pass and mean gradient.
import { $, el, fillTable, meter, setText, tableRow } from "../lib/dom.js";
import { className, fixed, significant } from "../lib/format.js";
import { say } from "../lib/say.js";
import { figure, tileAt, tile, decodeTiles } from "../lib/tiles.js";
import { layerName } from "./layers.js";

const PARAMETER_NAMES = { weights: say("weights"), bias: say("bias"), gain: say("gain") };

/** Show an update, or hide its card if `update` is null. */
export function showUpdate(update, catalogue) {
  $("#update").hidden = !update;
  if (!update) return;
  showForwardPass(update);
  showBackwardPass(update, catalogue);
  showMeanGradient(update);
}

function showForwardPass({ step, size, loss, images, labels, predictions, losses, classes }) {
  const nameOf = (index) => classes?.[index] ?? className(index);
  const facts = { step, size, shown: labels.length, loss: fixed(loss) };
  setText(
    $("#update-title"),
    size > labels.length
      ? say("Update {step}: a batch of {size}, the first {shown} shown, mean loss {loss}", facts)
      : say("Update {step}: a batch of {size}, mean loss {loss}", facts),
  );
  const tiles = decodeTiles(images);
  $("#update-images").replaceChildren(
    ...labels.map((label, index) =>
      el(
        "div",
        { class: label === predictions[index] ? undefined : "wrong" },
        tile(tileAt(tiles, index)),
        `${nameOf(label)} → ${nameOf(predictions[index])}`,
        el("small", {}, fixed(losses[index], 2)),
      ),
    ),
  );
}

function showBackwardPass({ layers }, catalogue) {
  const headings = [
    say("From the end"),
    say("gradient that arrives"),
    say("gradients of its own"),
    say("length"),
    "",
  ];
  const largestNorm = Math.max(...layers.map(({ size }) => size)) || 1;
  const rows = layers.map(({ name, shape, size: norm, gradients }, index) => {
    const ownGradients = Object.entries(gradients).map(
      ([parameter, sides]) => `${PARAMETER_NAMES[parameter] ?? parameter} ${sides.join("×")}`,
    );
    const cells = [
      `↓ ${layerName(catalogue, name.toLowerCase())}`,
      shape.join("×"),
      ownGradients.join(", "),
      fixed(norm),
      meter(norm / largestNorm),
    ];
    return tableRow(cells, { style: { "--index": index } }); // The rows appear one after another.
  });
  fillTable($("#update-layers"), headings, rows);
}

function showMeanGradient({ size, unit, learning_rate: rate, moved, singles, mean }) {
  setText(
    $("#update-words"),
    say(
      "Each image pulls the weights of neuron {neuron} in the first layer its own way. " +
        "The update follows only their mean, at a rate of {rate}: " +
        "it moved all the weights by a length of {moved}.",
      { neuron: unit + 1, rate: significant(rate), moved: significant(moved) },
    ),
  );
  $("#update-gradients").replaceChildren(
    ...singles.map((gradient, index) =>
      figure(tile(decodeTiles(gradient)), say("Image {n} alone", { n: index + 1 })),
    ),
    figure(tile(decodeTiles(mean)), el("strong", {}, say("Mean of all {size}", { size }))),
  );
}
