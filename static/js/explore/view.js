// The Explore view. This holds its state and the model; each part asks for what it shows.
import { fetchChoices, modelChoice } from "../lib/model-choice.js";
import { get, newestWins, PATIENT } from "../lib/api.js";
import { $, $$, setAria, setText } from "../lib/dom.js";
import { State } from "../lib/state.js";
import { connectFool } from "./fool.js";
import { connectMap } from "./map.js";
import { ALL_ERRORS, connectMistakes } from "./mistakes.js";
import { imagesIn } from "./parts.js";
import { connectPruning } from "./pruning.js";
import { connectRobustness, TWINS } from "./robustness.js";
import { connectSketch } from "./sketch.js";
import { connectUpload } from "./upload.js";

const OF_ONE_MODEL = { target: -1, ...ALL_ERRORS }; // Another model may have other classes.

export default async function exploreView({ lookInside, drawnDigit }) {
  const choices = await fetchChoices();
  const [second, third] = Object.keys(TWINS);
  const state = new State("explore", {
    address: {
      ...{ part: "map", model: "cnn", layer: 0, removed: 50 },
      ...{ change: "rotation", second, third },
      ...OF_ONE_MODEL,
    },
    memory: {
      choices,
      facts: null, // the model's classes, layers and sample of test images
      failure: "",
      drawing: null,
      isPenDown: false,
      pointed: null, // a test image on the map
      isPlaying: false,
      amount: null, // of the change, under the pointer
      upload: {},
    },
  });
  const parts = $$("#parts button");

  const describeModel = newestWins(
    async () => {
      const { model } = state.now;
      const facts = await get("lab/explore/model", { model }, PATIENT);
      const signature = JSON.stringify([model, facts]);
      if (model !== state.now.model || signature === state.now.facts?.signature) return;
      if (facts.sample) facts.sample.images = imagesIn(facts.sample.pixels, facts.size);
      const name = new Map(state.now.choices).get(model) ?? model; // A run's is in words.
      state.set({ facts: { ...facts, model, name, signature }, failure: "" });
    },
    ({ message }) => state.set({ facts: null, failure: message }),
  );

  function layOut({ part, model, facts, failure }) {
    if (!parts.some(({ value }) => value === part)) return state.set({ part: "map" });
    for (const button of parts) setAria(button, { pressed: button.value === part });
    for (const node of $$("#experiment [data-part]"))
      node.hidden = !node.dataset.part.includes(part);
    for (const node of $$("#experiment [data-needs=sample]")) node.hidden = !facts?.sample;
    Object.assign($("#experiment"), { hidden: !facts, className: `for-${part}` });
    $("#experiment").classList.toggle("stale", facts?.model !== model);
    setText($("#explore-error"), failure);
  }

  for (const button of parts) {
    button.onclick = () => state.set({ part: button.value }, { asNewPage: true });
  }
  modelChoice($("#explore-model"), state, OF_ONE_MODEL);
  state.watch(layOut, ["part", "model", "facts", "failure"]);
  const takeUpDigit = connectSketch(state, drawnDigit);
  connectUpload(state, describeModel);
  const open = (pixels, { model, size }) => lookInside(model, [...pixels], size);
  connectMap(state, open);
  connectRobustness(state);
  connectPruning(state);
  connectFool(state, open);
  connectMistakes(state, open);
  let isShown = false;
  state.watch(() => isShown && describeModel(), ["model"]);

  return {
    // Meanwhile, another view may have trained, added or deleted a model.
    show: newestWins(async () => {
      isShown = true;
      takeUpDigit();
      state.set({ choices: await fetchChoices() });
      describeModel();
    }),
    hide() {
      isShown = false;
      state.set({ isPlaying: false, pointed: null });
    },
  };
}
