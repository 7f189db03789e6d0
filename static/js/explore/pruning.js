// Accuracy against the share of weights removed, and the drawing read by those that are left.
import { showBars } from "../lib/bars.js";
import { chart } from "../lib/chart.js";
import { get, PATIENT, post } from "../lib/api.js";
import { $, fillTable, meter, row, setText } from "../lib/dom.js";
import { count, percent, sum } from "../lib/format.js";
import { within } from "../lib/moving.js";
import { say } from "../lib/say.js";
import { paint, unpack } from "../lib/tiles.js";
import { keepAsking } from "./asking.js";
import {
  accuracyAxis,
  inWords,
  layerName,
  onRefusals,
  onSample,
  showDial,
  TESTING,
} from "./parts.js";

const STEP = 5; // per cent

const shareOf = ({ removed }) => within(STEP * Math.round(removed / STEP), 0, 100 - STEP) / 100;
const wholePercent = (share) => percent(share, 0);

export function connectPruning(state) {
  let curve = null;

  function showCurve() {
    const share = shareOf(state.now);
    showDial($("#removed"), 100 * share, wholePercent(share));
    if (!curve) return;
    const { facts, points } = curve;
    const mark = points.find(([x]) => x === share);
    const words = say("{accuracy} right with {share} removed, on {images}.", {
      accuracy: percent(mark[1]),
      share: wholePercent(share),
      images: onSample(facts),
    });
    setText($("#pruning-words"), `${words} ${onRefusals(facts)}`);
    chart($("#pruning-chart"), [{ points, series: 0, name: facts.name }], {
      ...accuracyAxis,
      title: say("Pruning {model}", { model: facts.name }),
      note: onSample(facts),
      xLabel: say("weights removed"),
      xFormat: wholePercent,
      mark,
    });
  }

  keepAsking(state, {
    part: "pruning",
    holders: "#pruning-chart",
    ask({ facts: { model, sample } }) {
      curve = null;
      setText($("#pruning-words"), TESTING);
      return sample && get("lab/explore/pruning", { model }, PATIENT);
    },
    show(reply, { facts }, error) {
      curve = reply && { ...reply, facts };
      $("#pruning-chart").hidden = !reply;
      setText($("#pruning-words"), error);
      showCurve();
    },
  });

  keepAsking(state, {
    part: "pruning",
    holders: "#beside-pruning, #weights-left, #pruned-weights",
    fields: ["removed", "drawing"],
    ask(now) {
      const body = now.drawing.isEmpty ? undefined : now.drawing.body;
      const query = { model: now.facts.model, share: shareOf(now) };
      return post("lab/explore/pruning", body, query, PATIENT);
    },
    show(reply, { facts }, error) {
      const reading = reply?.reading;
      $("#pruned-answer").replaceChildren(...(reading ? inWords(facts, reading) : [error]));
      showBars($("#pruned-bars"), { ...facts, ...reading });
      if (!reply) return;
      showWeightsLeft(facts, reply.left);
      const weights = unpack(reply.weights);
      paint($("#pruned-weights"), weights, Math.ceil(Math.sqrt(2 * weights.count)));
    },
  });

  $("#removed").oninput = ({ target }) => state.set({ removed: target.valueAsNumber });
  state.watch(showCurve, ["removed"]);
}

/** `layers` has [weights left, weights] for each. */
function showWeightsLeft(facts, layers) {
  const line = (name, [left, all], attributes) =>
    row([name, count(left), wholePercent(left / all), meter(left / all)], attributes);
  const totals = [0, 1].map((column) => sum(layers.map((layer) => layer[column])));
  fillTable(
    $("#weights-left"),
    [say("Layer"), say("Weights left"), "", ""],
    [
      ...layers.map((layer, at) => line(layerName(facts, at + 1), layer)),
      line(say("All layers"), totals, { class: "total" }),
    ],
  );
}
