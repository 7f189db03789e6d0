// The Model and Compare lists of the Draw view.
import { get, coalesceCalls } from "../lib/api.js";
import { $, setOptions } from "../lib/dom.js";
import { say } from "../lib/say.js";

export const DEFAULT_MODEL = "cnn";

const isRun = (model) => model.startsWith("run:");

/** Return what the page calls a model. A run has only an id, which would mean nothing. */
export const titleOf = (model) => (isRun(model) ? say("your run") : model);

/** Fill the two lists and follow their choices. Return a function that fetches the models again. */
export function connectModels(state) {
  const refresh = coalesceCalls(async () => {
    state.set({ models: (await get("models")).models.map(({ name }) => name) });
  });
  for (const [selector, field] of [
    ["#model", "model"],
    ["#rival", "compare"],
  ]) {
    $(selector).addEventListener("change", ({ target }) =>
      state.set({ [field]: target.value, notice: "" }),
    );
  }
  state.onChange(refresh, ["model", "compare"]);
  state.watch(
    ({ models, model, compare }) => {
      const names = [...new Set([...models, model, compare])].filter(Boolean);
      const pairs = names.map((name) => [name, titleOf(name)]);
      setOptions($("#model"), pairs, model);
      setOptions($("#rival"), [["", say("none")], ...pairs], compare);
    },
    ["models", "model", "compare"],
  );
  return refresh;
}

/** Return the changes to the state for when the server has no model named `missing`. */
export function withoutModel({ model, compare }, missing) {
  const news = isRun(missing)
    ? say("That run is no longer on the server.")
    : say("There is no model named “{name}” here. It may have been deleted.", { name: missing });
  return {
    ...(compare === missing && { compare: "", notice: news }),
    ...(model === missing && {
      model: DEFAULT_MODEL,
      notice: say("{news} This is {name} instead.", { news, name: DEFAULT_MODEL }),
    }),
  };
}
