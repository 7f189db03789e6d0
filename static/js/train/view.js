// The Train view: set a recipe, start a run, and follow it.
import { shareRecipes } from "../class/recipe.js";
import { get } from "../lib/api.js";
import { $ } from "../lib/dom.js";
import { State } from "../lib/state.js";
import { dataChooser } from "./data.js";
import { fetchRun, isActive, paceFor, polling } from "../lib/runs.js";
import { recipeForm } from "./form.js";
import { runPanel } from "./run.js";
import { UNCHANGED } from "../lib/settings.js";
import { tryingPad } from "./trying.js";

export default async function trainView({ lookInside }) {
  const [{ recipes }, download] = await Promise.all([get("lab/recipes"), get("lab/data")]);
  const state = new State("train", {
    address: { recipe: "classic", data: null, ...UNCHANGED, run: null, weights: "change" },
    memory: {
      download,
      preview: {},
      refusal: "", // why the last run did not start
      runs: null,
      shown: null, // the run that `run` names, with its points
      update: null, // the one last stepped
      saveError: "",
    },
  });

  const poller = polling(async () => {
    const { run: id, weights } = state.now;
    const shown = id && (await fetchRun(id, [state.now.shown], { weights }));
    const isListed = shown && isActive(shown) && state.now.runs;
    const runs = isListed || (await get("lab/runs")).runs.filter(({ race }) => !race);
    if (id === state.now.run) state.set({ runs, shown, run: id ?? runs.at(-1)?.id ?? null });
    return shown && isActive(shown) && paceFor([shown]);
  });
  state.watch(() => state.set({ runs: null, shown: null, update: null, saveError: "" }), ["run"]);
  state.watch(poller.now, ["run", "weights"]);

  const data = dataChooser(state);
  recipeForm(state, recipes, ({ id }) => {
    state.set({ run: id });
    if ($("#runs").offsetTop > $("#recipe").offsetTop) $("#runs").scrollIntoView(); // On a phone.
  });
  runPanel(state, { recipes, lookInside, refresh: poller.now });
  tryingPad(state);
  const parts = [poller, data, shareRecipes(state)];

  return {
    show: () => parts.forEach((part) => part.show()),
    hide: () => parts.forEach((part) => part.hide()),
  };
}
