// Fool it: shows a small change to the drawing that makes the model give another answer.
import { LONG_TIMEOUT, post } from "../lib/api.js";
import { isRefusal, quoteClass, showBars } from "../lib/classes.js";
import { $, $$, el, setAria, setText } from "../lib/dom.js";
import { fixed, sum } from "../lib/format.js";
import { say } from "../lib/say.js";
import { fromPixels, paint } from "../lib/tiles.js";
import { describeAnswer, lookInside } from "./common.js";
import { keepUpdated } from "./requests.js";

export function connectFool(state) {
  function showTargets({ info }) {
    if (!info) return;
    const button = (name, target) =>
      el("button", { value: target, "data-key": name, onclick: () => state.set({ target }) }, name);
    const classes = info.classes.filter((_, index) => !isRefusal(info, index));
    $("#targets").replaceChildren(...classes.map(button));
  }
  state.watch(showTargets, ["info"]);

  keepUpdated(state, {
    part: "fool",
    elements: "#trick, #beside-fool",
    fields: ["target", "input", "isPenDown"],
    retryAfter: "#fool-words",
    request({ model, target, input, isPenDown }) {
      if (!input || isPenDown) return; // The search takes too long to follow the pen.
      return post("lab/explore/fool", input.body, { model, target }, LONG_TIMEOUT);
    },
    show(reply, { info, target, isPenDown }, error) {
      if (isPenDown) return;
      const { before, after, target: chosen = target } = reply ?? {};
      $$("#targets button").forEach((button, index) =>
        setAria(button, { pressed: index === chosen }),
      );
      $("#trick").hidden = !reply;
      $("#trick").classList.toggle("failed", !after);
      showReading("before", info, before);
      showReading("after", info, after);
      if (after) showDifference(info, before, after);
      else if (reply) setText($("#fool-words"), explainFailure(info, reply));
      else setText($("#fool-words"), error || say("Draw something first."));
    },
  });
}

/** Show the image and the answer on one `side` of the change: "before" or "after". */
function showReading(side, info, reading) {
  showBars($(`#bars-${side}`), { ...info, ...reading });
  if (!reading) return;
  const [figure, { pixels }] = [$(`#trick-${side}`), reading];
  paint($("canvas", figure), fromPixels(pixels, info.size));
  const answer = el("p", { class: "reading" }, describeAnswer(info, reading));
  $("figcaption", figure).replaceChildren(answer);
  $("button", figure).onclick = () => lookInside(info, { kind: "fooled", pixels });
}

function showDifference({ size: [height, width] }, before, after) {
  const differences = after.pixels.map((grey, index) => grey - before.pixels[index]);
  const magnitudes = differences.map(Math.abs);
  const largest = magnitudes.reduce((a, b) => Math.max(a, b), 1);
  const values = Int8Array.from(differences, (change) => Math.round((127 * change) / largest));
  paint($("#trick-change canvas"), { count: 1, height, width, values });
  setText(
    $("#trick-change figcaption"),
    say("The change, magnified {times} times", { times: fixed(255 / largest, 1) }),
  );
  setText(
    $("#fool-words"),
    say("Of 255 grey levels, a pixel changed by {mean} on average, and by {most} at most.", {
      mean: fixed(sum(magnitudes) / magnitudes.length, 1),
      most: largest,
    }),
  );
}

function explainFailure(info, { before, target }) {
  const name = quoteClass(info, target);
  return before.answer === target
    ? say("It reads {name} already. Choose another answer.", { name })
    : say("The gradient found no way to {name}. Choose another answer.", { name });
}
