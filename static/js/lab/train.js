// The Train view: start a run, watch it, step it, draw against it, and save it.
import { Answer } from "../draw/answer.js";
import { Pad } from "../draw/pad.js";
import { recall, remember } from "../lib/address.js";
import { get, newestWins, post, remove, reporting } from "../lib/api.js";
import { $, el, setOptions, setText, toast } from "../lib/dom.js";
import { count, duration, percent } from "../lib/format.js";
import { paint, unpack } from "../lib/tiles.js";
import { chartRuns } from "./chart.js";
import { dataChooser } from "./data.js";
import { Feed, polling } from "./feed.js";
import { recipeForm } from "./form.js";
import { showUpdate } from "./update.js";

export default async function trainView({ lookInside }) {
  const order = recipeForm((await get("lab/recipes")).recipes);
  const data = dataChooser();
  let feed = null;

  const answer = new Answer($("#try-result"), $("#try-bars"));
  const read = newestWins(
    async () => {
      const reply = await post("predict", pad.body(), { model: `run:${feed.id}` });
      answer.show(reply, { isDrawing: pad.isDrawing });
    },
    (error) => answer.fail(error.message),
  );
  const pad = new Pad($("#try-canvas"), 280, 280, read);

  const watcher = polling(async () => {
    const runs = (await get("lab/runs")).runs.filter(({ race }) => !race);
    const id = (runs.find((run) => run.id === recall("run")) ?? runs.at(-1))?.id;
    if (id !== feed?.id) {
      feed = id && new Feed(id);
      $("#update").hidden = true;
    }
    $("#no-run").hidden = Boolean(feed);
    $("#run").hidden = !feed;
    if (!feed) return false;
    setOptions(
      $("#run-choice"),
      runs.map((run, index) => [run.id, `${index + 1}. ${run.label}`]),
      id,
    );
    await feed.refresh({ weights: $("#weights-change").checked ? "change" : "now" });
    showRun(feed);
    if (!pad.isEmpty) read();
    return feed.run.state === "running" || feed.run.state === "paused";
  });

  const on = (selector, type, action) =>
    $(selector).addEventListener(type, (event) => {
      if (type === "submit") event.preventDefault();
      reporting(action)(event).then(watcher.now);
    });
  const command = (name) => post(`lab/runs/${feed.id}/${name}`);

  on("#recipe", "submit", async () => {
    remember({ run: (await post("lab/runs", order())).id });
    await watcher.now();
    if ($("#run").offsetTop > $("#recipe").offsetTop) $("#run").scrollIntoView(); // On a phone.
  });
  on("#run-choice", "change", ({ target }) => remember({ run: target.value }));
  for (const name of ["pause", "resume", "stop"]) on(`#${name}`, "click", () => command(name));
  on("#step", "click", async () => showUpdate(await command("step")));
  on("#remove-run", "click", async () => {
    const isSpent = feed.run.saved_as || feed.run.error;
    if (isSpent || confirm("Remove this run? It has not been saved."))
      await remove(`lab/runs/${feed.id}`);
  });
  on("#save", "submit", async () => {
    const { name } = await post("lab/models", { run: feed.id, name: $("#save-name").value });
    toast(`Saved as ${name}. You will find it under Models.`);
  });
  $("#weights-change").addEventListener("change", watcher.now);
  $("#look").addEventListener("click", () => lookInside(`run:${feed.id}`));
  $("#try-clear").addEventListener("click", () => pad.clear());

  return {
    show: () => [watcher, data].forEach((part) => part.show()),
    hide: () => [watcher, data].forEach((part) => part.hide()),
  };
}

function showRun(feed) {
  const { run } = feed;
  const isActive = run.state === "running" || run.state === "paused";
  const isPreparing = run.state === "running" && !run.step && run.recipe.real_handwriting;
  setText($("#run-state"), isPreparing ? "synthesising handwriting" : run.state);
  $("#run-state").dataset.state = run.state;
  setText($("#run-error"), run.error ?? "");
  $("#run-progress").value = run.step / (run.steps ?? 1);
  const hadFocus = document.activeElement.matches("#pause, #resume");
  $("#pause").hidden = run.state !== "running";
  $("#resume").hidden = run.state !== "paused";
  if (hadFocus) $(run.state === "paused" ? "#resume" : "#pause").focus();
  $("#step").hidden = $("#stop").hidden = !isActive;
  $("#step").disabled = run.state !== "paused";
  $("#remove-run").hidden = isActive;
  $("#save").hidden = Boolean(run.error);
  if (run.state === "running") $("#update").hidden = true;

  const facts = {
    Accuracy: run.accuracy === null ? "–" : percent(run.accuracy),
    Epoch: `${run.epoch} of ${run.recipe.epochs}`,
    "Images a second": count(run.images_per_second ?? 0),
    [isActive ? "Time left" : "Time taken"]: duration(
      isActive ? (run.seconds_left ?? 0) : run.seconds,
    ),
    Data: run.data.replace(/^the /, ""),
  };
  $("#run-facts").replaceChildren(
    ...Object.entries(facts).map(([name, value]) =>
      el("div", {}, el("dt", {}, name), el("dd", {}, value)),
    ),
  );
  chartRuns($("#loss-chart"), $("#accuracy-chart"), [feed], "step");
  const weights = unpack(run.weights);
  paint($("#weights"), weights, Math.ceil(Math.sqrt(1.6 * weights.count)));
}
