// The Train view's chosen run: watch it, step it, save it and remove it.
import { once, reporting } from "../lib/actions.js";
import { get, PATIENT, post, remove } from "../lib/api.js";
import { $, el, setOptions, setText } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { say } from "../lib/say.js";
import { paint, unpack } from "../lib/tiles.js";
import { toast } from "../lib/toast.js";
import { curvesOf, showCharts } from "../lib/curves.js";
import { accuracyInWords, isActive, outcome, outcomeInWords } from "../lib/runs.js";
import { offerReport } from "../lib/report.js";
import { fieldsFor } from "../lib/settings.js";
import { showUpdate } from "./update.js";

export function runPanel(state, { recipes, lookInside, refresh }) {
  const path = () => `lab/runs/${state.now.run}`;
  const command = (name) => post(`${path()}/${name}`, {}, null, PATIENT).finally(refresh);

  state.watch(showChoice, ["runs", "shown"]);
  state.watch(({ shown }) => shown && showRun(shown), ["shown"]);
  state.watch(({ update }) => showUpdate(update), ["update"]);
  state.watch(({ weights }) => ($("#weights-change").checked = weights === "change"), ["weights"]);
  state.watch(({ saveError }) => setText($("#save-error"), saveError), ["saveError"]);

  $("#run-choice").onchange = ({ target }) => state.set({ run: target.value }, { asNewPage: true });
  $("#weights-change").onchange = ({ target }) =>
    state.set({ weights: target.checked ? "change" : "now" });
  $("#pause").onclick = once(() => command("pause"));
  $("#stop").onclick = once(() => command("stop"));
  $("#resume").onclick = once(async () => {
    await command("resume");
    state.set({ update: null });
  });
  $("#step").onclick = reporting(async () => state.set({ update: await command("step") }));
  $("#remove-run").onclick = once(async () => {
    const { saved_as: savedAs, error } = await get(path());
    if (!savedAs && !error && !confirm(say("Remove this run? As it is now, it is not saved.")))
      return;
    await remove(path());
    state.set({ run: null });
  });
  $("#save").onsubmit = once(async () => {
    try {
      const { name } = await post("lab/models", {
        run: state.now.run,
        name: $("#save-name").value,
      });
      state.set({ saveError: "" });
      toast(say("Saved as {name}. You will find it under Models.", { name }));
      refresh();
    } catch (error) {
      state.set({ saveError: error.message });
    }
  });
  $("#look").onclick = () => lookInside(`run:${state.now.run}`);
  $("#reuse").onclick = () => {
    if (!state.now.shown) return;
    state.set(fieldsFor(state.now.shown, recipes), { asNewPage: true });
    $("#start").focus();
  };
  offerReport($("#print-run"), () => state.now.shown && reportOf(state.now.shown));
}

const chartsOf = (run) => curvesOf([run], "step", run.label);
const reportOf = (run) => ({
  title: say("A training run"),
  words: run.error ?? run.diagnosis,
  runs: [run],
  charts: chartsOf(run),
});

/** `runs` is null until the server has answered for the run that the address names. */
function showChoice({ run, runs, shown }) {
  $("#runs").classList.toggle("stale", !runs);
  if (!runs) return;
  const pairs = runs.map(({ id, label }, index) => [id, `${index + 1}. ${label}`]);
  const isListed = runs.some(({ id }) => id === run);
  setOptions(
    $("#run-choice"),
    isListed ? pairs : [["", say("Choose a run…")], ...pairs],
    isListed ? run : "",
  );
  $("#run-picker").hidden = !runs.length;
  $("#no-run").hidden = Boolean(run);
  $("#gone-run").hidden = !run || Boolean(shown);
  $("#run").hidden = !shown;
}

function showRun(run) {
  const isPreparing = run.state === "running" && !run.step && run.recipe.real_handwriting;
  setText($("#run-state"), isPreparing ? say("synthesising handwriting") : outcomeInWords(run));
  $("#run-state").dataset.state = outcome(run);
  setText($("#run-error"), run.error ?? run.diagnosis ?? "");
  $("#run-progress").value = run.step / (run.steps ?? 1);
  $("#pause").hidden = run.state !== "running";
  $("#resume").hidden = run.state !== "paused";
  $("#step").hidden = $("#stop").hidden = !isActive(run);
  $("#step").disabled = run.state !== "paused";
  $("#remove-run").hidden = isActive(run);
  $("#save").hidden = $("#try").hidden = Boolean(run.error);
  setText($("#saved"), run.saved_as ? say("Saved as {name}.", { name: run.saved_as }) : "");
  setText($("#run-settings"), run.summary.join(" · "));

  const facts = {
    [say("Accuracy")]: accuracyInWords(run),
    [say("Epoch")]: say("{part} of {whole}", { part: run.epoch, whole: run.recipe.epochs }),
    [say("Images a second")]: count(run.images_per_second ?? 0),
    ...(isActive(run)
      ? { [say("Time left")]: duration(run.seconds_left ?? 0) }
      : { [say("Time taken")]: duration(run.seconds) }),
    [say("Data")]: run.data === "MNIST" ? run.data : say("MNIST starter sample"),
  };
  $("#run-facts").replaceChildren(
    ...Object.entries(facts).map(([name, value]) =>
      el("div", {}, el("dt", {}, name), el("dd", {}, value)),
    ),
  );
  showCharts([$("#loss-chart"), $("#accuracy-chart")], chartsOf(run));
  const weights = unpack(run.weights);
  paint($("#weights"), weights, Math.ceil(Math.sqrt(1.6 * weights.count)));
}
