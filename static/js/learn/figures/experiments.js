// The figures of chapter 8 about initialisation, augmentation and overfitting.
import { get } from "../../lib/api.js";
import { chart } from "../../lib/chart.js";
import { el, meter, setText } from "../../lib/dom.js";
import { count, percent } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { tileAt, tile, decodeTiles } from "../../lib/tiles.js";
import { div, legend, panel, range, statistics, statusLine, withoutExponent } from "../widgets.js";

const wholePercent = (fraction) => percent(fraction, 0);

/** Show the digit's signal in each layer of a deep network, for two scales of initial weights. */
export function initialisation(figure) {
  const strips = { small: div("strip"), he: div("strip") };
  figure.append(panel(say("Random × 0.01"), strips.small), panel(say("He's scale"), strips.he));

  return async () => {
    const reply = await figure.request("initialisation");
    // Both networks share one colour scale, or the fading signal would look as bright as the other.
    const scale = Math.max(reply.he.layers.scale, reply.small.layers.scale);
    for (const [scheme, strip] of Object.entries(strips)) {
      const layers = decodeTiles(reply[scheme].layers);
      layers.values = layers.values.map((value) => Math.round((value * layers.scale) / scale));
      const [inputSize, ...sizes] = reply[scheme].sizes;
      const panels = sizes.map((size, index) => {
        const ratio = size / inputSize;
        return div(
          "panel",
          tile(tileAt(layers, index)),
          el("small", {}, say("layer {number}", { number: index + 1 })),
          el("b", {}, ratio < 0.01 ? withoutExponent(ratio, 1, "percent") : wholePercent(ratio)),
        );
      });
      strip.replaceChildren(...panels);
    }
  };
}

/** Show how two networks, trained with and without augmentation, read turned and shifted digits. */
export function augmentation(figure) {
  figure.defaults = { strength: 0, seed: 0 };
  const [images, amounts] = [div("strip"), statusLine()];
  const captions = [say("Learned from plain images"), say("Learned from varied images")];
  const twins = captions.map(() => ({ answers: div("strip answers"), score: div("accuracy") }));
  figure.append(
    div(
      "controls",
      figure.slider("strength", say("Turn and shift"), range(7, 0, 0.25), wholePercent),
      figure.seedButton(say("Vary it again")),
    ),
    amounts,
    images,
    ...twins.map(({ answers, score }, index) => panel(captions[index], answers, score)),
  );

  return async () => {
    const { label } = figure.digit;
    const reply = await figure.request("augmentation");
    const { rotate, shift } = reply;
    const variations = decodeTiles(reply.images);
    setText(
      amounts,
      say("Turned by up to {rotate}°, and shifted by up to {shift} px.", { rotate, shift }),
    );
    images.replaceChildren(
      ...range(variations.count).map((index) => tile(tileAt(variations, index))),
    );
    reply.twins.forEach(({ answers, accuracy }, index) => {
      const marked = answers.map((answer) => el(answer === label ? "b" : "s", {}, String(answer)));
      const share = wholePercent(accuracy);
      twins[index].answers.replaceChildren(...marked);
      twins[index].score.replaceChildren(
        div("track", meter(accuracy)),
        el("span", {}, say("{share} of other people's digits, moved as much", { share })),
      );
    });
  };
}

/** Chart a network's accuracy on its training images and on held-back ones. */
export function overfitting(figure) {
  figure.defaults = { images: 32 };
  const curves = div("chart");
  const names = [say("on its training images"), say("on held-back images")];
  const scores = statistics(...names);
  const slider = figure.slider("images", say("Training images"), [32, 128, 512, 2048], count);
  let runs;
  figure.append(
    legend(["first-series", names[0]], ["second-series", names[1]]),
    curves,
    div("controls", slider, scores),
  );

  return async ({ images }) => {
    runs ??= (await get("learn/overfitting")).runs;
    const { training, validation } = runs.find((run) => run.images === images);
    const lines = [
      { points: training, series: 0, name: names[0] },
      { points: validation, series: 1, name: names[1] },
    ];
    chart(curves, lines, {
      title: say("Learning from {count} images", { count: count(images) }),
      xLabel: say("steps"),
      yExact: percent,
      yFormat: wholePercent,
      yLabel: say("accuracy"),
      yRange: [0, 1],
    });
    scores.show(...lines.map(({ points }) => wholePercent(points.at(-1)[1])));
  };
}
