// Accuracy against a change to the images, for up to three models, and the drawing so changed.
import { chart, swatch } from "../lib/chart.js";
import { get, Offline, PATIENT, post } from "../lib/api.js";
import { $, $$, el, setAria, setOptions, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { fromPixels, paint } from "../lib/tiles.js";
import { keepAsking } from "./asking.js";
import { changeOf, CHANGES, lessonOf, trainingOf } from "./changes.js";
import {
  accuracyAxis,
  imagesIn,
  inWords,
  onRefusals,
  onSample,
  showDial,
  TESTING,
} from "./parts.js";

export const TWINS = {
  "twin:plain": say("Twin without augmentation"),
  "twin:augmented": say("Twin with augmentation"),
};
const RIVALS = ["second", "third"];

const rivalChoices = ({ facts, choices }) => [
  ["", say("none")],
  ...(facts.reads_digits ? Object.entries(TWINS) : []),
  ...choices.filter(([model]) => facts.comparable.includes(model) || isRunFor(facts, model)),
];
const isRunFor = (facts, model) => facts.reads_digits && model.startsWith("run:");

/** The model and its rivals, as { model, name, series }. One that is not on offer is left out. */
function contenders(now) {
  const names = new Map(rivalChoices(now).slice(1));
  return [now.facts.model, ...RIVALS.map((field) => now[field])]
    .map((model, series) => ({ model, series, name: names.get(model) ?? model }))
    .filter(({ model, series }) => !series || names.has(model));
}

/** For each contender, a promise of it with its reply, or with the `error` that it met. */
const askEach = (now, send) =>
  contenders(now).map(async (each) => {
    try {
      return { ...each, ...(await send({ model: each.model, change: changeOf(now) })) };
    } catch (error) {
      if (error instanceof Offline) throw error;
      return { ...each, error: error.message };
    }
  });

export function connectRobustness(state) {
  const fields = ["change", ...RIVALS];
  const rows = $$("#contenders li");
  rows.forEach((row, series) => row.prepend(swatch(series)));
  const buttons = Object.entries(CHANGES).map(([change, { name }]) => {
    const onclick = () => state.set({ change }, { asNewPage: true });
    return el("button", { value: change, onclick }, name);
  });
  $("#changes").append(...buttons);
  for (const field of RIVALS) {
    $(`#${field}-model`).onchange = ({ target }) =>
      state.set({ [field]: target.value }, { asNewPage: true });
  }

  function showChoices(now) {
    if (!now.facts) return;
    for (const button of buttons) setAria(button, { pressed: button.value === changeOf(now) });
    const shown = contenders(now);
    setText($("b", rows[0]), shown[0].name);
    RIVALS.forEach((field, at) => {
      const chosen = shown.find(({ series }) => series === at + 1)?.model ?? "";
      setOptions($(`#${field}-model`), rivalChoices(now), chosen);
    });
    const hasTwins = Object.keys(TWINS).every((twin) => shown.some(({ model }) => model === twin));
    setText($("#twins-words"), lessonOf(changeOf(now), hasTwins));
  }
  state.watch(showChoices, ["facts", "choices", ...fields]);
  state.watch(() => state.set({ amount: null }), ["change"]);

  keepAsking(state, {
    part: "robustness",
    holders: "#robustness-chart",
    fields,
    ask(now) {
      setText($("#robustness-words"), TESTING);
      const test = (query) => get("lab/explore/robustness", query, PATIENT);
      const answers = now.facts.sample ? askEach(now, test) : [];
      const arrived = [];
      // A line does not wait for the others: the twins may have yet to be trained.
      return Promise.all(
        answers.map(async (answer, at) => {
          arrived[at] = await answer;
          showLines(state, arrived, now);
          return arrived[at];
        }),
      );
    },
    show(replies, asked) {
      const change = CHANGES[changeOf(asked)];
      rows.forEach((row, at) => {
        const reply = replies.find(({ series }) => series === at);
        setText($(".note", row), reply?.error ?? trainingOf(reply?.augmentation, change));
      });
      const note = showLines(state, replies, asked);
      setText($("#robustness-words"), note && `${note}. ${onRefusals(asked.facts)}`);
    },
  });
  connectSpecimen(state, fields);
}

/** Returns what they were measured on, in words. */
function showLines(state, replies, asked) {
  const [lines, change] = [replies.filter(({ points }) => points), CHANGES[changeOf(asked)]];
  const note = [...new Set(lines.map(({ count }) => onSample(asked.facts, count)))].join("; ");
  $("#robustness-chart").hidden = !lines.length;
  if (!lines.length) return note;
  chart($("#robustness-chart"), lines, {
    ...accuracyAxis,
    title: say("Robustness: {change}", { change: change.name }),
    note,
    xLabel: change.axis,
    xRange: [lines[0].points[0][0], lines[0].points.at(-1)[0]],
    xFormat: change.format,
    onPoint: (amount) => amount !== null && state.set({ amount }),
  });
  return note;
}

/** The server changes the drawing by every amount at once, so that it can follow the pointer. */
function connectSpecimen(state, fields) {
  let shown = null;

  function showAmount() {
    for (const part of $("#beside-robustness").children) part.hidden = !shown;
    if (!shown) return;
    const { facts, change, replies, amounts, images } = shown;
    const at = amounts.indexOf(
      amounts.includes(state.now.amount) ? state.now.amount : change.first,
    );
    $("#amount").max = amounts.length - 1;
    setText($("#beside-robustness .dial span"), change.name);
    showDial($("#amount"), at, change.format(amounts[at]));
    paint($("#changed"), fromPixels(images[at], facts.size));
    $("#changed-answers").replaceChildren(
      ...replies.map(({ name, series, classes, readings }) =>
        el(
          "li",
          { class: "reading", title: name },
          swatch(series),
          el("span", { class: "unseen" }, `${name}: `),
          inWords({ classes }, readings[at]),
        ),
      ),
    );
  }

  keepAsking(state, {
    part: "robustness",
    holders: "#beside-robustness",
    fields: [...fields, "drawing"],
    ask(now) {
      const read = (query) => post("lab/explore/robustness", now.drawing.body, query, PATIENT);
      return Promise.all(now.drawing.isEmpty ? [] : askEach(now, read));
    },
    show(all, asked) {
      const [replies, { facts }] = [all.filter(({ readings }) => readings), asked];
      shown = replies.length && {
        ...{ facts, replies, change: CHANGES[changeOf(asked)], amounts: replies[0].amounts },
        images: imagesIn(replies[0].pixels, facts.size),
      };
      showAmount();
    },
  });
  state.watch(showAmount, ["amount"]);
  $("#amount").oninput = ({ target }) => state.set({ amount: shown.amounts[target.value] });
}
