// The figures of chapters 6 and 7 about gradients: one digit's backward pass, and a batch's product.
import { showBars } from "../../lib/classes.js";
import {
  el,
  fillTable,
  meter,
  prefersReducedMotion,
  resize,
  setAria,
  setStyle,
  setText,
  tableRow,
} from "../../lib/dom.js";
import { count, fixed, signed } from "../../lib/format.js";
import { NetworkPicture } from "../../lib/network-picture.js";
import { say } from "../../lib/say.js";
import { paint, decodeTiles } from "../../lib/tiles.js";
import {
  barList,
  div,
  imageCanvas,
  networkCanvas,
  operator,
  panel,
  powersOfTwo,
  statistics,
  statusLine,
} from "../widgets.js";

const WIPE_MS = 900;
const STAGES = [
  [say("Forward"), say("Your digit goes in, and probabilities come out.")],
  [say("Outputs"), say("Each output's blame is p − target. Blue must rise, and amber must fall.")],
  [say("Neurons"), say("The blame runs back along the weights, to the hidden neurons.")],
  [say("Weights"), say("A weight's gradient is its input times the blame where it ends.")],
];

/** Show the blame flowing back through the network, and let the reader take steps downhill. */
export function backpropagation(figure) {
  figure.defaults = { stage: 0, steps: 0, trainedOn: null };
  const canvas = networkCanvas();
  const network = new NetworkPicture(canvas);
  const cover = el("canvas", { class: "cover", "aria-hidden": true });
  const [explanation, bars] = [statusLine(), barList()];
  const table = el("table", { class: "numbers blame" });
  const result = statistics(say("steps"), say("loss at first"), say("loss now"));
  let shownStage = figure.settings.stage;
  let maxSteps = 0;

  const takeStep = () => figure.set({ steps: Math.min(figure.settings.steps + 1, maxSteps) });
  const step = el("button", { class: "primary", onclick: takeStep }, say("Take a step"));
  const restart = el("button", { onclick: () => figure.set({ steps: 0 }) }, say("Start again"));
  const stages = STAGES.map(([name], index) => [index, `${index + 1}. ${name}`]);
  figure.append(
    figure.buttons("stage", say("Stage of backpropagation"), stages),
    explanation,
    div("covered", canvas, cover),
    div("halves wrapping", div("panel spread", bars, result, div("chips", step, restart)), table),
  );

  return async ({ stage, trainedOn }) => {
    const { id, label } = figure.digit;
    if (trainedOn !== `${id} ${label}`) figure.save({ steps: 0, trainedOn: `${id} ${label}` });
    const reply = await figure.request("backpropagation");
    const { losses, dlogits, shares, biases } = reply;
    if (stage !== shownStage) wipe(canvas, cover, stage > 0);
    shownStage = stage;
    maxSteps = reply.max_steps;
    network.show(withBlame(reply, stage));
    setText(explanation, STAGES[stage][1]);
    setAria(step, { disabled: losses.length > maxSteps });
    showBars(bars, { ...reply, answer: label });
    result.show(count(losses.length - 1), fixed(losses[0], 2), fixed(losses.at(-1), 2));
    const rows = reply.classes.map((name, index) => {
      const target = Number(index === label);
      const cells = [fixed(shares[index], 2), count(target), signed(dlogits[index], 2)];
      return tableRow([name, ...cells, signed(biases[index], 4)], {
        class: target ? "top" : undefined,
      });
    });
    fillTable(table, [say("Digit"), "p", say("target"), say("blame"), say("bias")], rows);
  };
}

/** Return the network's picture at a stage, with blame in place of every value it has reached. */
function withBlame(reply, stage) {
  if (stage === 0) return reply;
  const [input, hidden, output] = reply.layers;
  const linksByStage = { 1: [[], []], 2: [[], reply.blame_links], 3: reply.weight_links };
  const [hiddenLinks, outputLinks] = linksByStage[stage];
  const layers = [
    input,
    { ...hidden, values: stage > 1 ? reply.dz : hidden.values, links: hiddenLinks },
    { ...output, links: outputLinks },
  ];
  return { ...reply, layers, outputs: reply.dlogits };
}

/** Cover the canvas with its present picture, and wipe that away in the direction of the flow. */
function wipe(canvas, cover, isBackwards) {
  if (prefersReducedMotion()) return;
  resize(cover, canvas.width, canvas.height);
  const context = cover.getContext("2d");
  context.clearRect(0, 0, cover.width, cover.height);
  context.drawImage(canvas, 0, 0);
  const isHorizontal = canvas.width > canvas.height;
  const [forwards, backwards] = isHorizontal
    ? ["inset(0 0 0 100%)", "inset(0 100% 0 0)"]
    : ["inset(100% 0 0 0)", "inset(0 0 100% 0)"];
  const frames = { clipPath: ["inset(0)", isBackwards ? backwards : forwards], opacity: [1, 1] };
  cover.animate(frames, { duration: WIPE_MS, easing: "ease-in-out" });
}

/** Show that the images' outer products add up to one matrix product, and time both ways. */
export function product(figure) {
  figure.defaults = { size: 1 };
  const [blame, images, gradient] = [say("the blame"), say("the images"), say("the gradient")].map(
    matrixPanel,
  );
  const equation = div(
    "matrices",
    blame.element,
    operator("•"),
    images.element,
    operator("="),
    gradient.element,
  );
  const terms = imageCanvas(say("Each image, times its blame"));
  const total = imageCanvas(say("Their sum"));
  const timings = el("table", { class: "numbers times" });
  const [agreement, updates] = [statusLine(), statistics(say("updates in one pass through MNIST"))];
  figure.append(
    figure.slider("size", say("Batch size"), powersOfTwo(1, 64), count),
    equation,
    panel(
      say("One neuron's row of the gradient: each image times its blame, added up"),
      div("gradient-terms", terms, operator("→"), total),
    ),
    div("halves wrapping", div("panel", timings, agreement), updates),
  );

  return async ({ size }) => {
    const reply = await figure.request("product");
    const { shapes } = reply;
    blame.show(size === 1 ? "dzᵀ" : "dZᵀ", reply.dZ_transposed, shapes.dZ_transposed);
    images.show(size === 1 ? "x" : "X", reply.X, shapes.X);
    gradient.show("dW₁", reply.dW, shapes.dW);
    const columns = Math.min(size, size > 32 ? 16 : 8);
    setStyle(equation, { "--size": size });
    setStyle(terms, { "--columns": columns, "--rows": size / columns });
    paint(terms, decodeTiles(reply.terms), columns);
    paint(total, decodeTiles(reply.sum));

    const slowest = Math.max(reply.loop_seconds, reply.product_seconds);
    const timing = (name, seconds) =>
      tableRow([name, `${fixed(1000 * seconds, 2)} ms`, meter(seconds / slowest)]);
    fillTable(
      timings,
      [say("Timed just now"), "", ""],
      [
        timing(say("One by one"), reply.loop_seconds),
        timing(say("One product"), reply.product_seconds),
      ],
    );
    setText(agreement, reply.agree ? say("Both give the same numbers.") : say("They differ."));
    updates.show(count(reply.updates));
  };
}

/** Return the picture of a matrix, with its symbol, its shape and a caption underneath. */
function matrixPanel(caption) {
  const [canvas, name, sides] = [imageCanvas(caption), el("b"), el("span")];
  return {
    element: div("matrix", div("holder", canvas), name, sides, el("small", {}, caption)),
    show(symbol, values, shape) {
      paint(canvas, decodeTiles(values));
      setText(name, symbol);
      setText(sides, shape.map(count).join(" × "));
    },
  };
}
