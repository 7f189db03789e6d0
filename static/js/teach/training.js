// Trains on a set with one click. For the class's set that is the lesson: one model learns from the
// visitor's drawings alone and one from everyone's, and both are tested on people they never saw.
import { openView } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { $, el, meter, setAria, setText } from "../lib/dom.js";
import { byPeopleText, drawingsText, fetchSet, totalOf } from "../lib/drawing-set.js";
import { percent } from "../lib/format.js";
import { RecipeCatalogue } from "../lib/recipes.js";
import { createPoller, isActive, pollInterval, statusText } from "../lib/runs.js";
import { say } from "../lib/say.js";
import { unlessSame } from "../lib/state.js";
import { ignoringRepeats } from "../lib/toast.js";
import { yourDrawing } from "../lib/your-drawing.js";
import { ownProgress } from "./prompt.js";

// For each kind of data: the heading of its result, and the name that its model is saved under.
const NAMES = {
  own: [say("Your model"), "my-classes"],
  pool: [say("Everyone's"), "everyones"],
  "pool-mine": [say("Mine alone"), "mine-alone"],
  "pool-with-me": [say("Everyone's"), "everyones"],
};

/** Connect the Train button and its results, and return the poller of the runs. */
export function connectTraining(state) {
  const poller = createPoller(async () => {
    const { part, runIds } = state.now;
    const started = runIds[part] ?? [];
    const all = started.length ? (await get("lab/runs")).runs : [];
    const runs = started.flatMap(({ id, sizes }) =>
      all.filter((run) => run.id === id).map((run) => ({ ...run, sizes })),
    );
    if (part === state.now.part) state.set({ runs: unlessSame(state.now.runs, runs) });
    return runs.some(isActive) && pollInterval(runs);
  });

  $("#set-train").onclick = ignoringRepeats(async () => {
    if (state.now.runs.some(({ state }) => state === "running")) return;
    const set = await fetchSet(state.now.part);
    const started = [];
    for (const data of dataToTrainOn(set)) {
      const { recipe, training, held_back: heldBack } = set.data[data];
      const { id } = await post("lab/runs", { recipe: recipe.name, settings: recipe, data });
      started.push({ id, sizes: { training, heldBack } });
      state.set({ runIds: { ...state.now.runIds, [set.name]: [...started] } });
    }
    // On a phone the results would appear below the screen's edge.
    const isBelowPad = $("#set-training").offsetLeft === $("#set-pad").offsetLeft;
    if (isBelowPad) $("#set-training").scrollIntoView();
  });

  state.onChange(poller.refresh, ["part", "runIds"]);
  state.watch((now) => now.set && showButton(now), ["set", "sending", "runs"]);
  state.watch(({ runs }) => showResults(runs, poller.refresh), ["runs"]);
  return poller;
}

/** Return the names of the data for a set's runs. The lesson needs enough of the visitor's own. */
function dataToTrainOn({ name, data }) {
  if (name === "own") return ["own"];
  return data["pool-mine"].problem ? ["pool"] : ["pool-mine", "pool-with-me"];
}

function showButton(now) {
  const { set, runs } = now;
  const names = dataToTrainOn(set);
  const { problem } = set.data[names[0]];
  const { goal, isReached } = ownProgress(now);
  const isRunning = runs.some(({ state }) => state === "running");
  const button = $("#set-train");
  button.disabled = Boolean(problem);
  setAria(button, { disabled: isRunning });
  button.classList.toggle(
    "primary",
    !problem && !runs.length && (isReached || set.name === "pool"),
  );
  const single = runs.length ? say("Train again") : say("Train a model");
  setText(button, names.length > 1 ? say("Train both, and compare") : single);

  const advice = say("Draw about {goal} of each, and vary them as people would.", { goal });
  const invitation = say("Draw a few of each yourself, to compare your own with everyone's.");
  const praise = runs.length
    ? ""
    : say("That is enough for a first model. Train one, or draw more.");
  const forOwn = isReached ? (problem ?? praise) : advice;
  const forPool = problem ?? (names.length > 1 ? "" : invitation);
  setText($("#set-advice"), set.name === "own" ? forOwn : forPool);
  setText($("#pool-size"), set.is_manager ? "" : byPeopleText(totalOf(set), set.writers));
}

function showResults(runs, refresh) {
  $("#set-results").replaceChildren(...runs.map((run) => resultOf(run, refresh)));
  const isCompared = runs.length > 1 && runs.every(({ state }) => state === "done");
  setText($("#set-lesson"), isCompared ? lessonOf(...runs.map(({ accuracy }) => accuracy)) : "");
}

function resultOf(run, refresh) {
  const { training, heldBack } = run.sizes;
  const isOwn = run.request.data === "own";
  const describe = ({ drawings, writers }) =>
    isOwn ? drawingsText(drawings) : byPeopleText(drawings, writers);
  const sizes = { training: describe(training), test: describe(heldBack) };
  const isScored = !isActive(run) && !run.error && run.accuracy !== null;
  return el(
    "li",
    {},
    el(
      "div",
      { class: "row" },
      el("h4", {}, NAMES[run.request.data][0]),
      el(
        "strong",
        { class: isScored ? "score" : "note" },
        isScored ? scoreOf(run) : statusText(run),
      ),
    ),
    isScored
      ? el("div", { class: "track" }, meter(run.accuracy))
      : el("progress", {
          value: run.step / (run.steps ?? 1),
          "aria-label": say("Training progress"),
        }),
    el(
      "p",
      { class: "note" },
      say("Trained on {training}. Tested on {test} that it never saw.", sizes),
    ),
    el("p", { class: "error" }, run.error ?? run.diagnosis ?? ""),
    isScored && run.has_network && buttonsFor(run, isOwn, refresh),
  );
}

const scoreOf = ({ accuracy }) => say("{share} right", { share: percent(accuracy, 0) });

function buttonsFor(run, isPrimary, refresh) {
  const { id, saved_as: savedAs } = run;
  const model = savedAs ?? `run:${id}`;
  const tryIt = () => {
    yourDrawing.clear();
    openView("draw", { model, compare: null });
  };
  const explore = (part) => () =>
    openView("explore", {
      model,
      part,
      layer: null,
      target: null,
      label: null,
      answer: null,
      pages: null,
    });
  const button = (text, onclick, attributes) =>
    el("button", { onclick, "data-key": `${id} ${text}`, ...attributes }, text);
  return el(
    "div",
    { class: "chips" },
    button(say("Draw with it"), tryIt, { class: isPrimary ? "primary" : undefined }),
    button(say("Mistakes"), explore("mistakes")),
    button(say("Explore"), explore("map")),
    button(
      say("Curves"),
      ignoringRepeats(() => openInTrain(run)),
    ),
    savedAs
      ? el("span", { class: "note" }, say("Saved as {name}.", { name: savedAs }))
      : button(
          say("Save"),
          ignoringRepeats(() => save(run).finally(refresh)),
        ),
  );
}

async function openInTrain(run) {
  const catalogue = await RecipeCatalogue.fetch();
  openView("train", { ...catalogue.formOf(run), run: run.id });
}

/** Save a run as a model, under the first free name such as "my-classes-1". */
async function save({ id, request }) {
  const taken = (await get("models")).models.map(({ name }) => name.toLowerCase());
  const candidates = [...taken, ""].map((_, index) => `${NAMES[request.data][1]}-${index + 1}`);
  await post("lab/models", { run: id, name: candidates.find((name) => !taken.includes(name)) });
}

function lessonOf(mine, everyones) {
  if (everyones > mine) {
    return say(
      "Everyone's model does better with strangers. Yours has seen only one way to draw each " +
        "class, and other people draw them in other ways.",
    );
  }
  return say(
    "Here your drawings alone did as well or better. The people in the test may draw as you do, " +
      "and a small test leaves much to luck. Try again when more people have drawn.",
  );
}
