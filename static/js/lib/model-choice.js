// The list of models in Explore and Teach.
import { get } from "./api.js";
import { setOptions } from "./dom.js";
import { plural, say } from "./say.js";

/** Every model, and then every run of the visitor's own, as [value, text] pairs. */
export async function fetchChoices() {
  const [{ models }, { runs }] = await Promise.all([get("models"), get("lab/runs")]);
  return [
    ...models.map(({ name }) => [name, name]),
    ...runs
      .filter(({ race }) => !race)
      .map(({ id, label }, index) => [
        `run:${id}`,
        say("Run {n}. {label}", { n: index + 1, label }),
      ]),
  ];
}

/** Ties a <select> to the state's `model` and `choices`. A model that is gone still shows. */
export function modelChoice(select, state, alsoChanged = {}) {
  state.watch(
    ({ model, choices }) => {
      const name = model.startsWith("run:") ? say("A run") : model;
      const gone = [model, say("{name} (not here)", { name })];
      setOptions(
        select,
        choices.some(([value]) => value === model) ? choices : [gone, ...choices],
        model,
      );
    },
    ["model", "choices"],
  );
  select.onchange = () => state.set({ model: select.value, ...alsoChanged }, { asNewPage: true });
}

/** The name of a run's or a model's data. It is kept in English, so our own words are said anew. */
export const dataName = (name) =>
  name
    .replaceAll("the MNIST starter sample", say("the MNIST starter sample"))
    .replaceAll("unknown data", say("unknown data"))
    .replaceAll(", then ", `, ${say("then")} `)
    .replace(/(\d+) taught examples/g, (_, n) =>
      plural("{n} taught example", "{n} taught examples", Number(n)),
    );
