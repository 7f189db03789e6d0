// The teacher's rounds: starting one with its rules, ending it, and going back to an earlier one.
import { once } from "../lib/actions.js";
import { addressOf } from "../lib/address.js";
import { post } from "../lib/api.js";
import { $, $$, el, setOptions, setText } from "../lib/dom.js";
import { DEFAULT_FORM, formIn } from "../lib/recipes.js";
import { say } from "../lib/say.js";

const OWN_FORM = "own form"; // This choice stands for the teacher's own form under Train.
const USUALLY_FREE = ["learning_rate", "batch_size"];

/** Connect the bar above the ranking. `choices` has the `data` and `settings` that rules name. */
export function connectRounds(state, catalogue, choices, refresh) {
  state.onChange(showRounds, ["board"]);
  $("#round-choice").onchange = ({ target }) => {
    const isLatest = target.value === String(state.now.board.rounds.length);
    state.set({ round: isLatest ? "" : target.value, chosen: null }, { asNewPage: true });
  };
  $("#end-round").onclick = once(() => post("lab/class/rounds/end").finally(refresh));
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
  const shipped = Object.keys(catalogue.recipes).map((name) => [name, name]);
  setOptions(inputs.recipe, [...shipped, [OWN_FORM, say("My form under Train")]]);
  setOptions(inputs.data, Object.entries(choices.data));
  for (const [value, text] of Object.entries(choices.settings)) {
    const checked = USUALLY_FREE.includes(value) ? "" : undefined;
    const checkbox = el("input", { type: "checkbox", value, checked });
    $("#round-free").append(el("label", { class: "check" }, checkbox, text));
  }

  $("#new-round").onclick = () => {
    setText($("#round-error"), "");
    inputs.title.value = "";
    $("#round-dialog").showModal();
  };
  $("#round-form").onsubmit = once(async () => {
    const form = {
      ...baseForm(inputs.recipe.value),
      data: inputs.data.value,
      epochs: inputs.epochs.value,
    };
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

/** Return the form of a shipped recipe, or the one that the teacher has filled in under Train. */
function baseForm(recipe) {
  if (recipe !== OWN_FORM) return { ...DEFAULT_FORM, recipe };
  return formIn({ ...DEFAULT_FORM, ...Object.fromEntries(addressOf("train")) });
}
