// The Explore view. This module holds the state and fetches the model's description. Each
// experiment is a "part" with a module of its own, which requests the numbers that it shows.
import { get, coalesceCalls, LONG_TIMEOUT } from "../lib/api.js";
import { $, $$, setText } from "../lib/dom.js";
import { fetchChoices, modelChoice } from "../lib/model-choice.js";
import { State } from "../lib/state.js";
import { connectParts, setTitle } from "../lib/views.js";
import { unpackImages } from "./common.js";
import { connectFool } from "./fool.js";
import { connectInput } from "./input.js";
import { connectMap } from "./map.js";
import { ALL_ERRORS, connectMistakes } from "./mistakes.js";
import { connectPruning } from "./pruning.js";
import { connectRobustness, TWINS } from "./robustness.js";
import { connectTestImages } from "./test-images.js";

// These fields hold class numbers, so choosing another model resets them.
const CLASS_FIELDS = { target: -1, ...ALL_ERRORS };

export default async function exploreView() {
  const choices = await fetchChoices();
  const [second, third] = Object.keys(TWINS);
  const state = new State("explore", {
    address: {
      part: "map",
      model: "cnn",
      layer: 0,
      removed: 50,
      change: "rotation",
      second,
      third,
      ...CLASS_FIELDS,
    },
    saved: {
      amounts: {}, // How much Robustness changes the drawing, for each kind of change.
      borrowed: 0, // The index of the last test image that was put on the pad.
    },
    transient: {
      choices,
      info: null, // The model's classes, layers and sample of test images.
      error: "",
      input: null, // The drawing that the experiments read, or null.
      retries: 0,
      pointed: null, // The index of a test image on the map.
      isPlaying: false,
      upload: {},
    },
  });

  const fetchInfo = coalesceCalls(
    async () => {
      const { model } = state.now;
      const info = await get("lab/explore/model", { model }, LONG_TIMEOUT);
      const signature = JSON.stringify([model, info]);
      if (model !== state.now.model || signature === state.now.info?.signature) return;
      if (info.sample) info.sample.images = unpackImages(info.sample.pixels, info.size);
      const name = new Map(state.now.choices).get(model) ?? model; // A run is shown by its label.
      state.set({ info: { ...info, model, name, signature }, error: "" });
    },
    ({ message }) => state.set({ info: null, error: message }),
  );

  function showPart({ part, model, info, error }) {
    for (const node of $$("#experiment [data-part]")) {
      node.hidden = !node.dataset.part.includes(part);
    }
    for (const node of $$("#experiment [data-needs=sample]")) node.hidden = !info?.sample;
    Object.assign($("#experiment"), { hidden: !info, className: `for-${part}` });
    $("#experiment").classList.toggle("stale", info?.model !== model);
    setText($("#explore-error"), error);
    setTitle("explore", $("#parts [aria-pressed=true]").textContent);
  }

  connectParts(state, $$("#parts button"));
  modelChoice($("#explore-model"), state, CLASS_FIELDS);
  state.watch(showPart, ["part", "model", "info", "error"]);
  state.onChange(fetchInfo, ["model"]);
  connectInput(state);
  connectTestImages(state, fetchInfo);
  connectMap(state);
  connectRobustness(state);
  connectPruning(state);
  connectFool(state);
  connectMistakes(state);

  return {
    // Another view may have trained, added or deleted a model since this one was last shown.
    show: coalesceCalls(async () => {
      state.set({ choices: await fetchChoices() });
      fetchInfo();
    }),
    hide: () => state.set({ isPlaying: false, pointed: null }),
  };
}
