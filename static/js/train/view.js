// The Train view, where the visitor sets a recipe, starts a run and follows it.
import { get } from "../lib/api.js";
import { $ } from "../lib/dom.js";
import { DEFAULT_FORM, FORM_FIELDS, RecipeCatalogue } from "../lib/recipes.js";
import { createPoller, fetchRun, isActive, pollInterval } from "../lib/runs.js";
import { State } from "../lib/state.js";
import { connectForm } from "./form.js";
import { connectRun } from "./run.js";

export default async function trainView() {
  const [catalogue, download] = await Promise.all([RecipeCatalogue.fetch(), get("lab/data")]);
  const state = new State("train", {
    // The address names the chosen run only while the form has that run's settings, so that a
    // shared link never pairs one run with the settings of another.
    address: { ...DEFAULT_FORM, run: null, weights: "change" },
    saved: {
      chosenRunId: null,
      update: null, // The last update that "Step one batch" made in the chosen run.
      modelName: "",
      isMoreOpen: false,
    },
    transient: {
      download, // Which data the server has, and how far its download of MNIST has come.
      runs: [],
      chosenRun: null,
      isLoading: true, // The server has yet to answer for the chosen run.
      startError: "",
      saveError: "",
    },
  });

  const poller = createPoller(() => fetchRuns(state));
  const cleared = { isLoading: true, chosenRun: null, update: null, saveError: "" };
  state.onChange(() => state.set(cleared), ["chosenRunId"]);
  state.watch(({ run }) => run && state.set({ chosenRunId: run }), ["run"]);
  state.onChange(poller.refresh, ["chosenRunId", "run", "weights"]);
  state.onChange(() => nameRunInAddress(state, catalogue), ["chosenRun", "run", ...FORM_FIELDS]);

  const form = connectForm(state, catalogue, ({ id }) => {
    state.set({ run: id });
    const isBelowForm = $("#runs").offsetTop > $("#recipe").offsetTop; // It is, on a phone.
    if (isBelowForm) $("#runs").scrollIntoView();
  });
  connectRun(state, catalogue, poller.refresh);

  return {
    show() {
      poller.show();
      form.show();
    },
    hide() {
      poller.hide();
      form.hide();
      state.set({ startError: "", saveError: "" });
    },
  };
}

/** Fetch the chosen run and the list of runs. Return how soon to do so again, if at all. */
async function fetchRuns(state) {
  const { chosenRunId: id, weights } = state.now;
  const chosenRun = id && (await fetchRun(id, [state.now.chosenRun], { weights, wait: true }));
  const isUnderWay = chosenRun && isActive(chosenRun);
  // While the run trains, only the run itself is asked for.
  const runs = isUnderWay && !state.now.isLoading ? state.now.runs : await listOwnRuns();
  if (id !== state.now.chosenRunId) return; // Another run was chosen meanwhile.

  state.set({ runs, chosenRun, isLoading: false });
  // A missing run that the address names is explained. Otherwise the latest takes its place.
  if (!chosenRun && !state.now.run) state.set({ chosenRunId: runs.at(-1)?.id ?? null });
  const isTraining = chosenRun?.state === "running" && !chosenRun.waiting;
  return isUnderWay && (isTraining ? 1 : pollInterval([chosenRun])); // The server sets the pace.
}

const listOwnRuns = async () => (await get("lab/runs")).runs.filter(({ race }) => !race);

function nameRunInAddress(state, catalogue) {
  const { chosenRun } = state.now;
  if (chosenRun) state.set({ run: catalogue.repeats(state.now, chosenRun) ? chosenRun.id : null });
}
