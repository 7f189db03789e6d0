// The smallest change that the gradient finds to make the model read the drawing otherwise.
import { showBars } from "../lib/bars.js";
import { PATIENT, post } from "../lib/api.js";
import { isRefusal, quoted } from "../lib/classes.js";
import { $, $$, el, setAria, setText } from "../lib/dom.js";
import { fixed, sum } from "../lib/format.js";
import { say } from "../lib/say.js";
import { fromPixels, paint } from "../lib/tiles.js";
import { keepAsking } from "./asking.js";
import { inWords } from "./parts.js";

export function connectFool(state, open) {
  function offerTargets({ facts }) {
    if (!facts) return;
    const button = (name, target) =>
      el("button", { value: target, "data-key": name, onclick: () => state.set({ target }) }, name);
    const classes = facts.classes.filter((_, index) => !isRefusal(facts, index));
    $("#targets").replaceChildren(...classes.map(button));
  }
  state.watch(offerTargets, ["facts"]);

  function showReading(which, facts, reading) {
    showBars($(`#bars-${which}`), { ...facts, ...reading });
    if (!reading) return;
    const figure = $(`#trick-${which}`);
    paint($("canvas", figure), fromPixels(reading.pixels, facts.size));
    $("figcaption", figure).replaceChildren(el("p", { class: "reading" }, inWords(facts, reading)));
    $("button", figure).onclick = () => open(reading.pixels, facts);
  }

  keepAsking(state, {
    part: "fool",
    holders: "#trick, #beside-fool",
    fields: ["target", "drawing", "isPenDown"],
    ask({ facts: { model }, target, drawing, isPenDown }) {
      if (drawing.isEmpty || isPenDown) return; // A search is too much work to follow the pen.
      return post("lab/explore/fool", drawing.body, { model, target }, PATIENT);
    },
    show(reply, { facts, target, isPenDown }, error) {
      if (isPenDown) return;
      const { before, after, target: chosen = target } = reply ?? {};
      $$("#targets button").forEach((button, at) => setAria(button, { pressed: at === chosen }));
      $("#trick").hidden = !reply;
      $("#trick").classList.toggle("failed", !after);
      showReading("before", facts, before);
      showReading("after", facts, after);
      const words = after ? showChange(facts, before, after) : reply && whyNot(facts, reply);
      setText($("#fool-words"), words || error || say("Draw something first."));
    },
  });
}

/** Returns its size, in words. */
function showChange({ size: [height, width] }, before, after) {
  const change = after.pixels.map((grey, at) => grey - before.pixels[at]);
  const sizes = change.map(Math.abs);
  const most = sizes.reduce((a, b) => Math.max(a, b), 1);
  const values = Int8Array.from(change, (step) => Math.round((127 * step) / most));
  paint($("#trick-change canvas"), { count: 1, height, width, values });
  const caption = say("The change, magnified {times} times", { times: fixed(255 / most, 1) });
  setText($("#trick-change figcaption"), caption);
  return say("Of 255 grey levels, a pixel changed by {mean} on average, and by {most} at most.", {
    mean: fixed(sum(sizes) / sizes.length, 1),
    most,
  });
}

function whyNot(facts, { before, target }) {
  const name = quoted(facts, target);
  return before.answer === target
    ? say("It reads {name} already. Choose another answer.", { name })
    : say("The gradient found no way to {name}. Choose another answer.", { name });
}
