// Blame flows back through the network's picture, and a step moves the bars.
import { showBars } from "../../lib/bars.js";
import { NetworkPicture } from "../../lib/network-picture.js";
import { el, fillTable, prefersStillness, resize, row, setAria, setText } from "../../lib/dom.js";
import { count, fixed, signed } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { div, readout, tally } from "../parts.js";
import { networkCanvas } from "./layers.js";
import { barList } from "./loss.js";

const WIPE_MS = 900;
const PHASES = [
  [say("Forward"), say("Your digit goes in, and probabilities come out.")],
  [say("Outputs"), say("Each output's blame is p − target. Blue must rise, and amber must fall.")],
  [say("Neurons"), say("The blame runs back along the weights, to the hidden neurons.")],
  [say("Weights"), say("A weight's gradient is its input times the blame where it ends.")],
];

export function backpropagation(figure) {
  figure.settings = { phase: 0, steps: 0 };
  const network = new NetworkPicture(networkCanvas());
  const veil = el("canvas", { class: "veil", "aria-hidden": true });
  const [words, bars] = [readout(), barList()];
  const table = el("table", { class: "numbers blame" });
  const result = tally(say("steps"), say("loss at first"), say("loss now"));
  let shown = { phase: 0, digit: figure.digit, mostSteps: 0 };
  const takeStep = () =>
    figure.set({ steps: Math.min(figure.settings.steps + 1, shown.mostSteps) });
  const step = el("button", { class: "primary", onclick: takeStep }, say("Take a step"));
  const again = el("button", { onclick: () => figure.set({ steps: 0 }) }, say("Start again"));
  const phases = PHASES.map(([name], at) => [at, `${at + 1}. ${name}`]);
  figure.lay(
    figure.choice("phase", say("Stage of backpropagation"), phases),
    words,
    div("veiled", network.canvas, veil),
    div("halves wrapping", div("panel spread", bars, result, div("chips", step, again)), table),
  );

  return async ({ phase }) => {
    const { digit } = figure;
    if (digit !== shown.digit) figure.settings.steps = 0;
    const reply = await figure.ask("backpropagation");
    const { losses, dlogits, shares, biases } = reply;
    if (phase !== shown.phase) wipe(network.canvas, veil, phase > 0);
    shown = { phase, digit, mostSteps: reply.most_steps };
    network.show(inPhase(reply, phase));
    setText(words, PHASES[phase][1]);
    setAria(step, { disabled: losses.length > reply.most_steps });
    showBars(bars, { ...reply, answer: digit.label });
    result.show(count(losses.length - 1), fixed(losses[0], 2), fixed(losses.at(-1), 2));
    const rows = reply.classes.map((name, at) => {
      const isRight = at === digit.label;
      const cells = [fixed(shares[at], 2), count(Number(isRight)), signed(dlogits[at], 2)];
      return row([name, ...cells, signed(biases[at], 4)], { class: isRight ? "top" : undefined });
    });
    fillTable(table, [say("Digit"), "p", say("target"), say("blame"), say("bias")], rows);
  };
}

/** The network's picture, with blame in the place of whatever it has reached. */
function inPhase(reply, phase) {
  if (!phase) return reply;
  const [input, hidden, output] = reply.layers;
  const links = [null, [[], []], [[], reply.blame_links], reply.weight_links][phase];
  const layers = [
    input,
    { ...hidden, values: phase > 1 ? reply.dz : hidden.values, links: links[0] },
    { ...output, links: links[1] },
  ];
  return { ...reply, layers, outputs: reply.dlogits };
}

/** Covers the canvas with its present picture, and draws that away the way that things flow. */
function wipe(canvas, veil, isBackwards) {
  if (prefersStillness()) return;
  resize(veil, canvas.width, canvas.height);
  const context = veil.getContext("2d");
  context.clearRect(0, 0, veil.width, veil.height);
  context.drawImage(canvas, 0, 0);
  const insets = ["0", "0", "0", "0"]; // top, right, bottom, left
  const runsAcross = canvas.width > canvas.height;
  insets[runsAcross ? (isBackwards ? 1 : 3) : isBackwards ? 2 : 0] = "100%";
  const frames = { clipPath: ["inset(0)", `inset(${insets.join(" ")})`], opacity: [1, 1] };
  veil.animate(frames, { duration: WIPE_MS, easing: "ease-in-out" });
}
