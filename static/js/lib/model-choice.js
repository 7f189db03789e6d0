// The list of models in Explore and Teach, and the name of the data that a model came from.
import { get } from "./api.js";
import { setOptions } from "./dom.js";
import { plural, say } from "./say.js";

/** Fetch every model, and then each of the visitor's own runs, as [value, text] pairs. */
export async function fetchChoices() {
  const [{ models }, { runs }] = await Promise.all([get("models"), get("lab/runs")]);
  const runChoice = ({ id, label }, index) => [
    `run:${id}`,
    say("Run {n}. {label}", { n: index + 1, label }),
  ];
  const own = runs.filter(({ race }) => !race);
  return [
    ...models.map(({ name }) => [name, name]),
    ...own.map(runChoice).filter((_, index) => own[index].has_network),
  ];
}

/**
 * Tie a <select> to a state's `model` and `choices`. Choosing a model also applies `resets` to
 * the state. A model that is not among the choices is listed as missing.
 */
export function modelChoice(select, state, resets = {}) {
  function showChoices({ model, choices }) {
    const name = model.startsWith("run:") ? say("A run") : model;
    const isListed = choices.some(([value]) => value === model);
    const missing = isListed ? [] : [[model, say("{name} (not here)", { name })]];
    setOptions(select, [...missing, ...choices], model);
  }
  state.watch(showChoices, ["model", "choices"]);
  select.onchange = () => state.set({ model: select.value, ...resets }, { asNewPage: true });
}

/** Translate the name of a run's or a model's data, which is always stored in English. */
export const dataName = (name) =>
  name
    .replaceAll("the MNIST starter sample", say("the MNIST starter sample"))
    .replaceAll("your own drawings", say("your own drawings"))
    .replaceAll("the class's drawings", say("the class's drawings"))
    .replaceAll("my drawings alone", say("my drawings alone"))
    .replaceAll("everyone's drawings", say("everyone's drawings"))
    .replaceAll("unknown data", say("unknown data"))
    .replaceAll(", then ", `, ${say("then")} `)
    .replace(/\b(\d{1,9}) taught examples/g, (_, n) =>
      plural("{n} taught example", "{n} taught examples", Number(n)),
    );
