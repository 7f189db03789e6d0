// Five small experiments on what makes training work.
import { chart } from "../../lib/chart.js";
import { get } from "../../lib/api.js";
import { el, meter, setText } from "../../lib/dom.js";
import { count, fixed, percent, significant } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { oneOf, tile, unpack } from "../../lib/tiles.js";
import { captioned, div, doubling, evenly, inFull, key, readout, tally } from "../parts.js";
import { START } from "../valley.js";
import { walkPanel } from "./batches.js";

const [SMALLEST_BATCH, ITS_RATE] = [4, 0.02];

/** Two walks of one epoch. `variants(settings)` gives each one's changes and its heading. */
function twoEpochs(figure, control, variants) {
  const panels = [0, 1].map(() => walkPanel(figure, say("steps"), say("final loss")));
  figure.lay(div("halves", ...panels.map(({ node }) => node)), control);
  return (settings) =>
    Promise.all(
      variants(settings).map(async ([changes, heading], at) => {
        const walk = await figure.ask("epoch", changes);
        await panels[at].show(walk, heading, count(walk.steps), fixed(walk.loss, 2));
      }),
    );
}

export function rate(figure) {
  figure.settings = { place: START, size: SMALLEST_BATCH };
  const control = figure.slider("size", say("Batch size"), doubling(SMALLEST_BATCH, 512), count);
  return twoEpochs(figure, control, ({ size }) => {
    const grown = (ITS_RATE * size) / SMALLEST_BATCH;
    return [
      [{ rate: ITS_RATE }, say("Rate kept: {rate}", { rate: significant(ITS_RATE) })],
      [{ rate: grown }, say("Rate grown: {rate}", { rate: significant(grown) })],
    ];
  });
}

export function shuffle(figure) {
  figure.settings = { place: START, size: 16, rate: 0.2 };
  const control = figure.slider("size", say("Batch size"), doubling(8, 64), count);
  return twoEpochs(figure, control, () => [
    [{ shuffle: false }, say("Sorted by digit")],
    [{ shuffle: true }, say("Shuffled")],
  ]);
}

export function initialisation(figure) {
  const strips = { small: div("strip"), he: div("strip") };
  figure.lay(
    captioned(say("Random × 0.01"), strips.small),
    captioned(say("He's scale"), strips.he),
  );

  return async () => {
    const reply = await figure.ask("initialisation");
    const scale = Math.max(reply.he.layers.scale, reply.small.layers.scale);
    for (const [scheme, strip] of Object.entries(strips)) {
      const layers = unpack(reply[scheme].layers);
      layers.values = layers.values.map((value) => Math.round((value * layers.scale) / scale));
      const [input, ...sizes] = reply[scheme].sizes;
      const panels = sizes.map((size, at) =>
        div(
          "panel",
          tile(oneOf(layers, at)),
          el("small", {}, say("layer {number}", { number: at + 1 })),
          el("b", {}, shareOf(size / input)),
        ),
      );
      strip.replaceChildren(...panels);
    }
  };
}

const shareOf = (share) => (share < 0.01 ? inFull(share, 1, "percent") : percent(share, 0));

export function augmentation(figure) {
  figure.settings = { strength: 0, seed: 0 };
  const [images, words] = [div("strip"), readout()];
  const twins = [say("Learned from plain images"), say("Learned from varied images")].map(
    (name) => {
      const [answers, score] = [div("strip answers"), div("accuracy")];
      return { answers, score, node: captioned(name, answers, score) };
    },
  );
  const amount = (strength) => percent(strength, 0);
  figure.lay(
    div(
      "controls",
      figure.slider("strength", say("Turn and shift"), evenly(0, 0.25, 7), amount),
      figure.reseed(say("Vary it again")),
    ),
    words,
    images,
    ...twins.map(({ node }) => node),
  );

  return async () => {
    const { label } = figure.digit;
    const reply = await figure.ask("augmentation");
    const varied = unpack(reply.images);
    const { rotate, shift } = reply;
    setText(
      words,
      say("Turned by up to {rotate}°, and shifted by up to {shift} px.", { rotate, shift }),
    );
    images.replaceChildren(...evenly(0, 1, varied.count).map((at) => tile(oneOf(varied, at))));
    reply.twins.forEach(({ answers, accuracy }, at) => {
      const marked = answers.map((answer) =>
        answer === label ? el("b", {}, String(answer)) : el("s", {}, String(answer)),
      );
      const share = percent(accuracy, 0);
      twins[at].answers.replaceChildren(...marked);
      twins[at].score.replaceChildren(
        div("track", meter(accuracy)),
        el("span", {}, say("{share} of other people's digits, moved as much", { share })),
      );
    });
  };
}

export function overfitting(figure) {
  figure.settings = { images: 32 };
  const curves = div("chart");
  const names = [say("on its training images"), say("on held-back images")];
  const scores = tally(...names);
  let runs;
  figure.lay(
    key(["mean", names[0]], ["all", names[1]]),
    curves,
    div(
      "controls",
      figure.slider("images", say("Training images"), [32, 128, 512, 2048], count),
      scores,
    ),
  );

  return async ({ images }) => {
    runs ??= (await get("learn/overfitting")).runs;
    const run = runs.find((each) => each.images === images);
    const lines = [run.seen, run.held_back].map((points, series) => ({
      points,
      series,
      name: names[series],
    }));
    chart(curves, lines, {
      title: say("Learning from {count} images", { count: count(images) }),
      xLabel: say("steps"),
      yLabel: say("accuracy"),
      yRange: [0, 1],
      yFormat: (y) => percent(y, 0),
      yExact: percent,
    });
    scores.show(...lines.map(({ points }) => percent(points.at(-1)[1], 0)));
  };
}
