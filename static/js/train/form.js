// The Train form, which is drawn from the view's state and writes every edit back to it.
import { get, coalesceCalls, post } from "../lib/api.js";
import { sendRecipe, student } from "../lib/classroom.js";
import { $, $$, setAria, setOptions, setText } from "../lib/dom.js";
import { byPeopleText, drawingsText } from "../lib/drawing-set.js";
import { count } from "../lib/format.js";
import {
  FORM_FIELDS,
  formIn,
  isDrawn,
  NO_CHANGES,
  SETTINGS,
  SIMPLE_SETTINGS,
} from "../lib/recipes.js";
import { createPoller } from "../lib/runs.js";
import { say } from "../lib/say.js";
import { tabStorage } from "../lib/storage.js";
import { paint, decodeTiles } from "../lib/tiles.js";
import { ignoringRepeats, toast } from "../lib/toast.js";
import { LayerEditor } from "./layers.js";
import { copyAsPython } from "./script.js";

const MAIN_SETTINGS = ["learning_rate", "batch_size", "epochs"];
const MORE_SETTINGS = SETTINGS.filter((name) => !MAIN_SETTINGS.includes(name));
const DOWNLOAD_POLL_MS = 250;
const DATA_NOTES = {
  starter: say("Using the starter sample: 10,000 of MNIST's digits."),
  mnist: say("Using all 60,000 of MNIST's digits."),
};

const MNIST_CHOICES = [
  ["starter", say("Starter sample")],
  ["mnist", say("All of MNIST")],
];

const form = $("#recipe");
const inputs = form.elements;
const firstInvalidInput = () => $(":is(input, select):invalid", form);

/** Connect the form to the state, and return its { show, hide }. `onStart` gets each new run. */
export function connectForm(state, catalogue, onStart) {
  connectSettings(state, catalogue);
  connectMoreSettings(state);
  connectPreview(state, catalogue);
  connectButtons(state, catalogue, onStart);
  const download = connectData(state, catalogue);
  student.onChange(() => applyTeachersRecipe(state));
  student.onChange(download.refresh, ["collection", "appliedRecipeId"]); // It may name new data.
  return {
    show() {
      download.show();
      applyTeachersRecipe(state);
    },
    hide: download.hide,
  };
}

/** Change the form. The address then no longer describes the run that it named. */
function editForm(state, changes, options) {
  state.set({ ...changes, run: null }, options);
}

function connectSettings(state, catalogue) {
  const setSetting = (name, value) =>
    editForm(state, { [name]: catalogue.field(state.now.recipe, name, value) });
  const layerEditor = new LayerEditor(catalogue, (layers) => setSetting("layers", layers));

  const pairs = (choices) => choices.map(({ value, name }) => [value, name]);
  const recipes = Object.keys(catalogue.recipes).map((name) => [name, name]);
  setOptions(inputs.recipe, recipes);
  setOptions(inputs.optimiser, pairs(catalogue.optimisers));
  setOptions(inputs.schedule, pairs(catalogue.schedules));
  setOptions(inputs.initialisation, pairs(catalogue.initialisations));

  inputs.recipe.onchange = ({ target }) =>
    editForm(state, { recipe: target.value, ...NO_CHANGES }, { asNewPage: true });
  for (const name of SIMPLE_SETTINGS) {
    inputs[name].onchange = ({ target }) =>
      setSetting(name, target.type === "checkbox" ? target.checked : target.value);
  }

  function showSettings(now) {
    inputs.recipe.value = now.recipe;
    for (const name of SIMPLE_SETTINGS) {
      if (inputs[name].type === "checkbox") inputs[name].checked = catalogue.value(now, name);
      else inputs[name].value = now[name] ?? catalogue.value(now, name);
    }
    // An input's first description says what it needs, and shows while the input is invalid.
    for (const input of $$("[required]", form)) {
      const [errorId] = input.getAttribute("aria-describedby").split(" ");
      setAria(input, { invalid: !input.validity.valid });
      document.getElementById(errorId).hidden = input.validity.valid;
    }
  }
  const showLayers = (now) =>
    layerEditor.show(catalogue.value(now, "layers"), now.download.drawn[now.data]?.classes);
  state.watch(showLayers, ["recipe", "layers", "data", "download"]);
  state.watch(showSettings, ["recipe", ...SETTINGS]);

  for (const select of [$("#add-layer"), $("#add-place")]) {
    const saved = tabStorage.load(select.id);
    if ([...select.options].some(({ value }) => value === saved)) select.value = saved;
    addEventListener("pagehide", () => tabStorage.save(select.id, select.value));
  }
}

/** Open More settings whenever one of them differs, so that a link cannot change one unseen. */
function connectMoreSettings(state) {
  const details = $("#more");
  details.open ||= state.now.isMoreOpen;
  details.ontoggle = () => state.set({ isMoreOpen: details.open });
  state.watch(
    (now) => {
      if (dataError(now) || isDrawn(now.data) || MORE_SETTINGS.some((name) => now[name] !== null))
        details.open = true;
    },
    ["data", ...MORE_SETTINGS],
  );
}

/** Keep the count of parameters and the augmented digits up to date with the settings. */
function connectPreview(state, catalogue) {
  function showPreview({ images, parameters, error = "" }) {
    const size = parameters ? say("{count} parameters", { count: count(parameters) }) : "";
    setText($("#parameters"), size);
    setText($("#recipe-error"), error);
    $("#preview").hidden = !images;
    if (images) paint($("#preview"), decodeTiles(images), 8);
  }
  const refreshPreview = coalesceCalls(
    async () => {
      const drawn = Object.hasOwn(state.now.download.drawn, state.now.data) ? state.now.data : null;
      const request = catalogue.request({ ...state.now, data: drawn });
      showPreview(firstInvalidInput() ? {} : await post("lab/preview", request));
    },
    (error) => showPreview({ error: error.message }),
  );
  state.watch(refreshPreview, FORM_FIELDS);
}

function connectButtons(state, catalogue, onStart) {
  // The handler goes to the first wrong input, if there is one, and else calls `action`.
  const ifValid = (action) =>
    ignoringRepeats(async () => {
      const wrongInput = firstInvalidInput() ?? (dataError(state.now) && inputs.data);
      if (wrongInput) {
        if ($("#more").contains(wrongInput)) $("#more").open = true;
        return wrongInput.focus();
      }
      try {
        await action(catalogue.request(state.now));
        state.set({ startError: "" });
      } catch (error) {
        state.set({ startError: error.message });
      }
    });
  form.onsubmit = ifValid(async (request) => onStart(await post("lab/runs", request)));
  $("#as-python").onclick = ifValid(copyAsPython);
  const sendForm = ifValid(() => sendRecipe(state.now));
  $("#send-form")?.addEventListener("click", sendForm); // Only a teacher has this button.
  for (const button of $$(".starting button")) button.disabled = false;

  state.onChange(() => state.set({ startError: "" }), [...FORM_FIELDS, "chosenRunId"]);
  state.watch(({ startError }) => setText($("#start-error"), startError), ["startError"]);
}

/** Connect the choice of data and the button that fetches MNIST. Return the download's poller. */
function connectData(state, catalogue) {
  const poller = createPoller(async () => {
    const download = await get("lab/data");
    const hasArrived = download.best !== state.now.download.best;
    state.set({ download });
    if (hasArrived && !isDrawn(state.now.data)) editForm(state, { data: download.best });
    return download.fetching && DOWNLOAD_POLL_MS;
  });
  // Settings that suit a few dozen drawings do not suit MNIST, nor the other way round.
  inputs.data.onchange = ({ target: { value: data } }) => {
    const { recipe } = state.now.download.drawn[data] ?? {};
    const forDrawings = recipe && catalogue.formOf({ recipe, request: { data } });
    const changes = forDrawings ?? (isDrawn(state.now.data) && NO_CHANGES);
    editForm(state, { ...changes, data }, { asNewPage: Boolean(changes) });
    if (changes) toast(say("The settings now suit this data. The browser's Back undoes that."));
  };
  $("#fetch").onclick = ignoringRepeats(() => post("lab/data").then(poller.refresh));
  // The address always names the data, since the best data on another server may differ.
  state.watch(({ data, download }) => state.set({ data: data ?? download.default }), ["data"]);
  state.watch(showData, ["data", "download"]);
  return poller;
}

function showData({ data, download }) {
  const { best, fetching, fetched, error } = download;
  const errors = [best !== "mnist" && error, dataError({ data, download })];
  const message = fetching ? "" : errors.filter(Boolean).join(" ");
  const drawn = Object.entries(download.drawn).map(([name, { title }]) => [
    name,
    capitalise(title),
  ]);
  setOptions(inputs.data, [...MNIST_CHOICES, ...drawn]);
  inputs.data.value = data;
  $("#fetch").hidden = best === "mnist" || fetching;
  Object.assign($("#fetched"), { hidden: !fetching, value: fetched });
  setText(
    $("#data-words"),
    fetching ? say("Fetching MNIST…") : message || dataNote(data, download),
  );
  $("#data-words").classList.toggle("error", Boolean(message));
}

const capitalise = (text) => text[0].toUpperCase() + text.slice(1);

function dataNote(data, { drawn }) {
  if (!isDrawn(data)) return DATA_NOTES[data];
  const [training, test] = [drawn[data].training, drawn[data].held_back].map(
    ({ drawings, writers }) =>
      data === "own" ? drawingsText(drawings) : byPeopleText(drawings, writers),
  );
  return say("It trains on {training}, and holds back {test}.", { training, test });
}

/** Return why the chosen data cannot be trained on, or "" if it can. */
function dataError({ data, download }) {
  if (Object.hasOwn(download.drawn, data)) return download.drawn[data].problem ?? "";
  if (isDrawn(data)) return say("You have no such drawings. Make some under Teach.");
  if (data !== null && !Object.hasOwn(DATA_NOTES, data)) {
    return say("There is no data named “{data}”. Choose some.", { data });
  }
  if (data !== "mnist" || download.best === "mnist") return "";
  return say(
    "These settings ask for all of MNIST, which is not here yet. Fetch it, or choose the " +
      "starter sample.",
  );
}

/** Put a new recipe from the teacher into a student's form, if the form is on screen. */
function applyTeachersRecipe(state) {
  const { recipe, appliedRecipeId } = student.now;
  if (!recipe || recipe.id === appliedRecipeId || !state.isOnScreen) return;
  student.set({ appliedRecipeId: recipe.id });
  editForm(state, formIn(recipe.fields), { asNewPage: true });
  toast(say("Your teacher's recipe is in the form. The browser's Back undoes that."));
}
