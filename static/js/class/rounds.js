// The teacher's rounds: starting one with its rules, ending it, and going back to an earlier one.
import { addressOf } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { $, $$, el, setOptions, setText } from "../lib/dom.js";
import { DEFAULT_FORM, formIn } from "../lib/recipes.js";
import { say } from "../lib/say.js";
import { ignoringRepeats } from "../lib/toast.js";

// These two choices stand among the names of the shipped recipes.
const OWN_FORM = "own form";
const SUGGESTED = "suggested for the pool";
const USUALLY_FREE = ["learning_rate", "batch_size"];

/** Connect the bar above the ranking. `choices` has the `data` and `settings` that rules name. */
export function connectRounds(state, catalogue, choices, refresh) {
  state.onChange(showRounds, ["board"]);
  $("#round-choice").onchange = ({ target }) => {
    const isLatest = target.value === String(state.now.board.rounds.length);
    state.set({ round: isLatest ? "" : target.value, chosen: null }, { asNewPage: true });
  };
  $("#end-round").onclick = ignoringRepeats(() => post("lab/class/rounds/end").finally(refresh));
  connectForm(catalogue, choices, () => {
    state.set({ round: "", chosen: null });
    refresh();
  });
}

function showRounds({ board: { rounds, round: number } }) {
  const round = rounds[number - 1];
  const options = rounds.map((each) => [String(each.number), each.name]).reverse();
  setOptions(
    $("#round-choice"),
    [...options, ["all", say("All runs, with no rules")]],
    String(number ?? "all"),
  );
  $("#round-choice").hidden = !rounds.length;
  $("#no-round").hidden = rounds.length > 0;
  $("#round-state").hidden = $("#round-rules").hidden = !round;
  $("#end-round").hidden = !round?.is_open;
  if (!round) return;
  $("#round-state").dataset.state = round.is_open ? "running" : "done";
  setText($("#round-state"), round.is_open ? say("under way") : say("over"));
  setText($("#round-rules"), round.rules);
}

function connectForm(catalogue, choices, onStart) {
  const inputs = $("#round-form").elements;
  let pool; // What the server says of the class's drawings, if there are any.
  for (const [value, text] of Object.entries(choices.settings)) {
    const checked = USUALLY_FREE.includes(value) ? "" : undefined;
    const checkbox = el("input", { type: "checkbox", value, checked });
    $("#round-free").append(el("label", { class: "check" }, checkbox, text));
  }

  /** Return the Train form of the recipe that is chosen. */
  function baseForm() {
    const recipe = inputs.recipe.value;
    if (recipe === SUGGESTED) return catalogue.formOf({ ...pool, request: { data: "pool" } });
    const own = recipe === OWN_FORM ? Object.fromEntries(addressOf("train")) : { recipe };
    return formIn({ ...DEFAULT_FORM, ...own });
  }

  /** A few hundred drawings need smaller batches and more epochs than MNIST does. */
  function suggestRecipe() {
    const isPool = inputs.data.value === "pool";
    const recipes = [
      ...(isPool ? [[SUGGESTED, say("Suggested for these drawings")]] : []),
      ...Object.keys(catalogue.recipes).map((name) => [name, name]),
      [OWN_FORM, say("My form under Train")],
    ];
    setOptions(inputs.recipe, recipes, recipes[0][0]);
    inputs.epochs.value = isPool ? pool.recipe.epochs : 1;
    $("#closes-collection").hidden = !isPool;
  }

  inputs.data.onchange = suggestRecipe;
  $("#new-round").onclick = ignoringRepeats(async () => {
    const { best, drawn } = await get("lab/data");
    pool = drawn.pool;
    const isHere = ([name]) => name === "starter" || name === best || Object.hasOwn(drawn, name);
    setOptions(inputs.data, Object.entries(choices.data).filter(isHere));
    suggestRecipe();
    setText($("#round-error"), "");
    inputs.title.value = "";
    $("#round-dialog").showModal();
  });
  $("#round-form").onsubmit = ignoringRepeats(async () => {
    const form = { ...baseForm(), data: inputs.data.value, epochs: inputs.epochs.value };
    try {
      await post("lab/class/rounds", {
        title: inputs.title.value,
        form: catalogue.request(form),
        free: $$("#round-free :checked").map(({ value }) => value),
        fields: form,
      });
    } catch (error) {
      return setText($("#round-error"), error.message);
    }
    $("#round-dialog").close();
    onStart();
  });
}
