// The Mistakes view: a confusion matrix whose cells open the images behind them.
import { get, newestWins, PATIENT } from "../lib/api.js";
import { $, el, fillTable, row, setText } from "../lib/dom.js";
import { className, count, percent } from "../lib/format.js";
import { plural, say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { fromPixels, tile } from "../lib/tiles.js";
import { fetchChoices, modelChoice } from "./choice.js";
import { dataName } from "./data.js";

const PAGE = 48;
const NO_DIGIT = say("not a digit");
const ALL_ERRORS = { label: -1, answer: -1, pages: 1 };
const QUESTION = ["model", ...Object.keys(ALL_ERRORS)];

export default async function mistakesView({ lookInside }) {
  const choices = await fetchChoices();
  const state = new State("mistakes", {
    address: { model: "cnn", ...ALL_ERRORS },
    memory: { choices, found: null, error: "", isStale: true },
  });
  const open = (cell) => state.set({ ...ALL_ERRORS, ...cell }, { asNewPage: true });

  const refresh = newestWins(
    async () => {
      const asked = state.now;
      const { model, label, answer, pages } = asked;
      const query = { model, label, answer, count: pages * PAGE };
      const found = await get("lab/mistakes", query, PATIENT);
      if (QUESTION.some((name) => asked[name] !== state.now[name])) return;
      state.set({ found, error: "", isStale: false });
    },
    (error) => state.set({ found: null, error: error.message, isStale: false }),
  );

  function show({ model, label, answer, found, error, isStale }) {
    for (const part of [$("#matrix"), $("#gallery")]) {
      part.hidden = !found;
      part.classList.toggle("stale", isStale);
    }
    setText($("#mistakes-error"), isStale ? "" : error);
    setText($("#mistakes-words"), isStale ? say("Testing…") : found ? scoreOf(found) : "");
    if (isStale || !found) return;
    showMatrix(found.confusion, { label, answer }, open);
    const subject = label < 0 ? say("Errors") : readAs(label, answerName(answer));
    const total = count(found.matching);
    setText(
      $("#gallery-title"),
      say("{subject} ({total}), the most confident first", { subject, total }),
    );
    $("#all-errors").hidden = label < 0;
    $("#more-mistakes").hidden = found.images.length >= found.matching;
    $("#mistakes").replaceChildren(
      ...found.images.map((image) => picture(image, () => lookInside(model, image.pixels))),
    );
  }

  modelChoice($("#mistakes-model"), state, ALL_ERRORS);
  state.watch(() => state.set({ isStale: true }), QUESTION);
  state.watch(refresh, QUESTION);
  state.watch(show, ["found", "error", "isStale"]);
  $("#all-errors").onclick = () => open({});
  $("#more-mistakes").onclick = () => state.set({ pages: state.now.pages + 1 });

  return {
    show: newestWins(async () => {
      state.set({ choices: await fetchChoices() });
      refresh();
    }),
  };
}

const answerName = (answer) => (answer < 10 ? answer : say("“{name}”", { name: NO_DIGIT }));
const readAs = (label, answer) => say("{label} read as {answer}", { label, answer });
const scoreOf = (found) =>
  say("{accuracy} right on {count} test digits from {data}", {
    accuracy: percent(found.accuracy, 2),
    count: count(found.count),
    data: dataName(found.data),
  });

const picture = ({ pixels, label, answer, confidence }, onclick) =>
  el(
    "button",
    { onclick },
    tile(fromPixels(pixels)),
    readAs(label, className(answer)),
    el("small", {}, percent(confidence)),
  );

function showMatrix(confusion, chosen, open) {
  const most = Math.max(1, ...confusion.flatMap((counts, label) => counts.toSpliced(label, 1)));
  const button = (number, label, answer) => {
    const isError = number > 0 && label !== answer;
    const attributes = {
      "aria-label": plural(
        "{n} time, {label} was read as {answer}",
        "{n} times, {label} was read as {answer}",
        number,
        { label, answer: answerName(answer) },
      ),
      "aria-pressed": chosen.label === label && chosen.answer === answer,
      "data-key": `${label} as ${answer}`,
      class: isError ? "hot" : undefined,
      disabled: number ? undefined : "",
      style: isError ? { "--heat": number / most } : {},
      onclick: () => open({ label, answer }),
    };
    return el("button", attributes, number || "");
  };
  const rows = confusion
    .slice(0, 10)
    .map((counts, label) =>
      row([label, ...counts.map((number, answer) => button(number, label, answer))]),
    );
  fillTable($("#confusion"), ["", ...confusion.map((_, answer) => className(answer))], rows);
}
