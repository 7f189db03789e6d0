// Batches on the map: their paths, and their images' gradients as arrows.
import { el, setText } from "../../lib/dom.js";
import { count, fixed } from "../../lib/format.js";
import { plural, say } from "../../lib/say.js";
import { div, doubling, key, tally } from "../parts.js";
import { START, Valley } from "../valley.js";

/** A small map with a title over it, and some numbers under it. */
export function walkPanel(figure, ...names) {
  const [valley, title, numbers] = [new Valley(figure), el("p"), tally(...names)];
  return {
    node: div("panel walk", title, valley.node, numbers),
    async show(walk, heading, ...values) {
      await valley.survey();
      valley.roll(walk.path);
      setText(title, heading);
      numbers.show(...values);
    },
  };
}

export function paths(figure) {
  figure.settings = { place: START, rate: 0.2, size: 32, seed: 0 };
  const panels = [0, 1, 2].map(() => walkPanel(figure, say("images looked at"), say("final loss")));
  figure.lay(
    div("thirds", ...panels.map(({ node }) => node)),
    div(
      "controls",
      figure.slider("size", say("Batch size"), doubling(2, 256), count),
      figure.reseed(say("Pick other images")),
    ),
  );

  return async () => {
    const { walks } = await figure.ask("paths");
    for (const [at, walk] of walks.entries()) {
      const n = count(walk.size);
      const heading = plural("{n} image a step", "{n} images a step", walk.size, { n });
      await panels[at].show(walk, heading, count(walk.images), fixed(walk.loss, 2));
    }
  };
}

export function arrows(figure) {
  figure.settings = { place: [-1.1, -0.55], size: 32, seed: 0 };
  const valley = new Valley(figure);
  const misses = tally(say("this batch misses by"), say("a typical batch misses by"));
  figure.lay(
    key(
      ["single", say("one image")],
      ["yours", say("your digit")],
      ["mean", say("the batch's mean")],
      ["everyone", say("all images")],
    ),
    valley.node,
    div(
      "controls",
      figure.slider("size", say("Batch size"), doubling(1, 256), count),
      figure.reseed(say("Pick other images")),
    ),
    misses,
  );

  return async ({ place }) => {
    const [reply] = await Promise.all([figure.ask("arrows"), valley.survey()]);
    const { mean, all } = reply;
    const [yours, ...others] = reply.singles;
    valley.point(place, [
      ...others.map((single) => ["single", single]),
      ["yours", yours],
      ["everyone", all],
      ["mean", mean],
    ]);
    const miss = Math.hypot(mean[0] - all[0], mean[1] - all[1]);
    misses.show(fixed(miss), fixed(reply.typical_miss));
  };
}
