// The run that is chosen in Train: its charts and weights, its controls, and a pad to try it on.
import { openView } from "../lib/address.js";
import { Answer } from "../lib/answer.js";
import { get, coalesceCalls, LONG_TIMEOUT, post, remove } from "../lib/api.js";
import { $, el, setOptions, setText } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { offerReport } from "../lib/report.js";
import {
  accuracyText,
  drawCharts,
  isActive,
  learningCurves,
  statusOf,
  statusText,
} from "../lib/runs.js";
import { say } from "../lib/say.js";
import { paint, decodeTiles } from "../lib/tiles.js";
import { ignoringRepeats, showingErrors, toast } from "../lib/toast.js";
import { followDrawing, mountPad, yourDrawing } from "../lib/your-drawing.js";
import { copyAsPython } from "./script.js";
import { showUpdate } from "./update.js";

/** Connect everything beside the form to the state. `refresh` fetches the runs again. */
export function connectRun(state, catalogue, refresh) {
  state.watch(showChoice, ["runs", "chosenRun", "isLoading", "run"]);
  state.watch(({ chosenRun }) => chosenRun && showRun(chosenRun), ["chosenRun"]);
  state.watch(({ update }) => showUpdate(update, catalogue), ["update"]);
  state.watch(({ weights }) => ($("#weights-change").checked = weights === "change"), ["weights"]);
  $("#weights-change").onchange = ({ target }) =>
    state.set({ weights: target.checked ? "change" : "now" });

  connectSettings(state, catalogue);
  connectCommands(state, refresh);
  connectSaving(state, refresh);
  connectPad(state);
}

/** Connect what takes a run's settings elsewhere: to the form, to Python, or to paper. */
function connectSettings(state, catalogue) {
  const choose = (run) => state.set({ ...catalogue.formOf(run), run: run.id }, { asNewPage: true });
  $("#run-choice").onchange = ({ target }) => {
    const run = state.now.runs.find(({ id }) => id === target.value);
    if (run) choose(run);
  };
  $("#reuse").onclick = () => {
    if (state.now.chosenRun) choose(state.now.chosenRun);
    $("#start").focus();
  };
  $("#run-as-python").onclick = ignoringRepeats(() => {
    const { chosenRun } = state.now;
    return chosenRun && copyAsPython(catalogue.request(catalogue.formOf(chosenRun)));
  });
  offerReport($("#print-run"), () => state.now.chosenRun && reportOf(state.now.chosenRun));
}

function connectCommands(state, refresh) {
  const path = () => `lab/runs/${state.now.chosenRunId}`;
  const send = (command) => post(`${path()}/${command}`, {}, null, LONG_TIMEOUT).finally(refresh);
  $("#pause").onclick = ignoringRepeats(() => send("pause"));
  $("#stop").onclick = ignoringRepeats(() => send("stop"));
  $("#resume").onclick = ignoringRepeats(async () => {
    await send("resume");
    state.set({ update: null });
  });
  $("#step").onclick = showingErrors(async () => {
    const { chosenRunId } = state.now;
    const update = await send("step");
    if (chosenRunId === state.now.chosenRunId) state.set({ update });
  });
  $("#remove-run").onclick = ignoringRepeats(async () => {
    const { saved_as: savedAs, error, has_network: hasNetwork } = await get(path());
    const wouldBeLost = hasNetwork && !savedAs && !error;
    if (wouldBeLost && !confirm(say("Remove this run? As it is now, it is not saved."))) return;
    await remove(path());
    state.set({ run: null, chosenRunId: null });
  });
}

function connectSaving(state, refresh) {
  const input = $("#save-name");
  input.value = state.now.modelName;
  input.oninput = () => state.set({ modelName: input.value, saveError: "" });
  state.watch(({ saveError }) => setText($("#save-error"), saveError), ["saveError"]);
  $("#save").onsubmit = ignoringRepeats(async () => {
    try {
      const { name } = await post("lab/models", { run: state.now.chosenRunId, name: input.value });
      state.set({ saveError: "" });
      toast(say("Saved as {name}. You will find it under Models.", { name }));
      refresh();
    } catch (error) {
      state.set({ saveError: error.message });
    }
  });
  $("#look").onclick = () => openView("draw", { model: `run:${state.now.chosenRunId}` });
}

/** Have the run read the visitor's drawing, and read it again whenever either of them changes. */
function connectPad(state) {
  const answer = new Answer($("#try-result"), $("#try-bars"));
  const read = coalesceCalls(
    async () => {
      const { chosenRun, drawing } = state.now;
      if (!chosenRun?.has_network || chosenRun.error) return;
      const reply = await post("inspect", drawing.body, { model: `run:${chosenRun.id}` });
      answer.show(reply, { isDrawing: state.now.isPenDown });
    },
    (error) => answer.fail(error.message),
  );
  mountPad($("#try-canvas"));
  followDrawing(state);
  $("#try-clear").onclick = () => yourDrawing.clear();
  state.onChange(read, ["drawing", "isPenDown"]);

  // A blank pad has nothing to read at each step, and a photo is too costly to read that often.
  let lastVersion;
  function readIfRunChanged({ chosenRun: run, drawing }) {
    const skipsSteps = drawing.isEmpty || (drawing.isPicture && run?.state === "running");
    const version = `${run?.id} ${skipsSteps ? "" : run?.step}`;
    if (version !== lastVersion) read();
    lastVersion = version;
  }
  state.onChange(readIfRunChanged, ["chosenRun"]);
}

const chartsOf = (run) => learningCurves([run], "step", run.label);

const reportOf = (run) => ({
  title: say("A training run"),
  text: run.error ?? run.diagnosis,
  runs: [run],
  charts: chartsOf(run),
});

function showChoice({ runs, chosenRunId, chosenRun, isLoading, run: idInAddress }) {
  $("#runs").classList.toggle("stale", isLoading);
  if (isLoading) return;
  const options = runs.map(({ id, label }, index) => [id, `${index + 1}. ${label}`]);
  if (runs.some(({ id }) => id === chosenRunId)) setOptions($("#run-choice"), options, chosenRunId);
  else setOptions($("#run-choice"), [["", say("Choose a run…")], ...options], "");
  $("#run-picker").hidden = !runs.length;
  $("#run").hidden = !chosenRun;
  $("#gone-run").hidden = Boolean(chosenRun) || !idInAddress;
  $("#no-run").hidden = Boolean(chosenRun || idInAddress);
  $("#form-differs").hidden = Boolean(idInAddress);
}

function showRun(run) {
  const isPreparing = run.state === "running" && !run.step && run.recipe.real_handwriting;
  setText($("#run-state"), isPreparing ? say("synthesising handwriting") : statusText(run));
  $("#run-state").dataset.state = statusOf(run);
  setText($("#run-error"), run.error ?? run.diagnosis ?? "");
  $("#run-progress").value = run.step / (run.steps ?? 1);
  $("#pause").hidden = run.state !== "running";
  $("#resume").hidden = run.state !== "paused";
  $("#step").hidden = $("#stop").hidden = !isActive(run);
  $("#step").disabled = run.state !== "paused";
  $("#remove-run").hidden = isActive(run);
  $("#save").hidden = $("#try").hidden = Boolean(run.error) || !run.has_network;
  $("#no-network-note").hidden = run.has_network;
  $("#weights-card").hidden = !run.weights;
  setText($("#saved"), run.saved_as ? say("Saved as {name}.", { name: run.saved_as }) : "");
  setText($("#run-settings"), run.summary.join(" · "));
  showFacts(run);
  drawCharts([$("#loss-chart"), $("#accuracy-chart")], chartsOf(run));
  if (!run.weights) return;
  const weights = decodeTiles(run.weights);
  const columns = Math.ceil(Math.sqrt(1.6 * weights.count)); // The grid is wider than it is high.
  paint($("#weights"), weights, columns);
}

function showFacts(run) {
  const facts = [
    [say("Accuracy"), accuracyText(run)],
    [say("Epoch"), say("{part} of {whole}", { part: run.epoch, whole: run.recipe.epochs })],
    [say("Images a second"), count(run.images_per_second ?? 0)],
    isActive(run)
      ? [say("Time left"), duration(run.seconds_left ?? 0)]
      : [say("Time taken"), duration(run.seconds)],
    [say("Data"), run.request.data === "starter" ? say("MNIST starter sample") : run.data],
  ];
  $("#run-facts").replaceChildren(
    ...facts.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))),
  );
}
