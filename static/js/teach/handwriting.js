// The part of Teach that lists the visitor's examples and fine-tunes a copy of a model on them.
import { openView } from "../lib/address.js";
import { get, coalesceCalls, LONG_TIMEOUT, post, remove } from "../lib/api.js";
import { $, el, setText } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { fetchChoices, modelChoice } from "../lib/model-choice.js";
import { createPoller, SLOW_POLL_MS } from "../lib/runs.js";
import { say } from "../lib/say.js";
import { figure, fromPixels, tile } from "../lib/tiles.js";
import { ignoringRepeats, toast } from "../lib/toast.js";

/** Connect the examples and the Learn button, and return their { show, hide }. */
export function connectHandwriting(state) {
  const refreshLists = coalesceCalls(async () => state.set(await fetchLists()));

  const poller = createPoller(async () => {
    const job = await get("lab/teach");
    if (state.now.isPosting) return; // This reply may be about the teaching before.
    // A failure is reported once, to whoever was waiting for the result.
    const error = (state.now.isLearning && job.error) || state.now.error;
    const isLearning = job.state === "running";
    state.set({ isLearning, result: job.result, error: isLearning ? "" : error });
    return isLearning && SLOW_POLL_MS;
  });

  $("#learn").onclick = ignoringRepeats(async () => {
    state.set({ isLearning: true, isPosting: true, result: null, error: "" });
    try {
      await post("lab/teach", {}, { model: state.now.model }, LONG_TIMEOUT);
    } catch (error) {
      state.set({ isLearning: false, error: error.message });
    }
    state.set({ isPosting: false });
    poller.refresh();
  });
  $("#use-taught").onclick = () => openView("draw", { model: state.now.result.name });

  modelChoice($("#teach-model"), state);
  state.onChange(() => state.set({ error: "" }), ["model"]);
  state.onChange(({ result }) => result && refreshLists(), ["result"]); // It made a new model.
  state.watch((now) => showExamples(now, refreshLists), ["examples", "result"]);
  state.watch(showTeaching);
  return {
    show() {
      refreshLists();
      poller.show();
    },
    hide() {
      poller.hide();
      state.set({ error: "" });
    },
  };
}

/** Fetch the models to start from, and the examples. */
export async function fetchLists() {
  const [choices, examples] = await Promise.all([fetchChoices(), get("lab/examples")]);
  return { choices, ...examples };
}

const examplePath = (id) => `lab/examples/${encodeURIComponent(id)}`;

function showExamples({ examples, unreadable, result }, refresh) {
  const title = examples.length
    ? say("Your examples: {n}", { n: examples.length })
    : say("No examples yet");
  setText($("#examples-title"), title);
  $("#no-examples").hidden = examples.length > 0;
  $("#examples").replaceChildren(
    ...examples
      .toSorted((a, b) => a.label - b.label)
      .map((example) => exampleFigure(example, result?.misread[example.id], refresh)),
  );
  $("#unreadable").replaceChildren(...unreadable.map((file) => damagedItem(file, refresh)));
}

/** Return an example's picture, with the taught model's `wrongAnswer` if it has one. */
function exampleFigure({ id, label, pixels }, wrongAnswer, refresh) {
  const onclick = ignoringRepeats(async () => {
    await remove(examplePath(id));
    toast(say("Removed that {label}.", { label }), {
      undo: () => post(`${examplePath(id)}/restore`).then(refresh),
    });
    await refresh();
  });
  const button = { onclick, "aria-label": say("Remove this {label}", { label }), "data-key": id };
  const mistake = wrongAnswer
    ? say("still read as {answer}", { answer: wrongAnswer })
    : say("still read as no digit");
  return figure(
    tile(fromPixels(pixels)),
    el("strong", {}, `${label} `),
    el("button", button, "×"),
    wrongAnswer !== undefined && el("small", { class: "wrong" }, mistake),
  );
}

/** Return a line about an example's file that cannot be read, such as "4/17.png". */
function damagedItem(file, refresh) {
  const id = file.slice(file.indexOf("/") + 1, file.lastIndexOf("."));
  const onclick = ignoringRepeats(async () => {
    if (!confirm(say("Delete {name}? This cannot be undone.", { name: file }))) return;
    await remove(examplePath(id)).finally(refresh);
  });
  return el(
    "li",
    { class: "row" },
    el("span", { class: "error" }, say("Cannot be read: {files}", { files: file })),
    el("button", { onclick, "aria-label": say("Delete {name}", { name: file }) }, say("Delete")),
  );
}

function showTeaching({ model, choices, examples, isLearning, isPosting, result, error }) {
  const exists = (name) => choices.some(([value]) => value === name);
  const hasResult = Boolean(result) && exists(result.name); // Its model may have been deleted.
  const saved = hasResult ? say("Saved as {name}.", { name: result.name }) : "";
  const learning = say("Learning… This takes a few seconds, once it is your turn.");
  const missing = say("That model is not here. Choose another.");
  // While its own click is at work the button only looks disabled, which leaves it the focus.
  $("#learn").disabled = !examples.length || (isLearning && !isPosting);
  setText($("#teach-words"), isLearning ? learning : saved);
  setText($("#teach-error"), exists(model) ? error : missing);
  $("#teach-facts").hidden = $("#use-taught").hidden = !hasResult;
  $("#teach-advice").hidden = !hasResult || result.right[1] === result.count;
  if (hasResult) showScores(result);
}

/** Show the scores, each of which is a pair: before the teaching, and after it. */
function showScores({ count, right, starter }) {
  setText(
    $("#teach-right"),
    say("{before} before, {now} of {count} now", { before: right[0], now: right[1], count }),
  );
  setText(
    $("#teach-starter"),
    say("{before} before, {now} now", { before: percent(starter[0]), now: percent(starter[1]) }),
  );
}
