// The recipe form, drawn from the Train view's state.
import { once } from "../lib/actions.js";
import { newestWins, post } from "../lib/api.js";
import { $, $$, setAria, setOptions, setText } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { say } from "../lib/say.js";
import { paint, unpack } from "../lib/tiles.js";
import { dataProblem } from "./data.js";
import { ACTIVATIONS, fromText, layerEditor, toText } from "./layers.js";
import { scriptDialog } from "./script.js";
import { FIELDS, SETTINGS, UNCHANGED, difference, runRequest, textOf } from "../lib/settings.js";

const AT_FIRST = ["learning_rate", "batch_size", "epochs"];
const ON_REQUEST = SETTINGS.filter((name) => !AT_FIRST.includes(name));

/** `onStart` is given each run that the form starts. */
export function recipeForm(state, recipes, onStart) {
  const form = $("#recipe");
  const more = $("#more");
  const fields = form.elements;
  const recipe = () =>
    recipes[Object.hasOwn(recipes, state.now.recipe) ? state.now.recipe : "classic"];
  const text = (name) => state.now[name] ?? textOf(recipe(), name);
  const change = (name, value) => state.set({ [name]: difference(recipe(), name, value) });
  const layers = () => fromText(text("layers"));
  const setLayers = (list) => change("layers", toText(list));
  const showLayers = layerEditor(layers, setLayers, () => fields.activation.value);
  const firstInvalid = () => $(":is(input, select):invalid", form);

  const refreshPreview = newestWins(
    async () => {
      const preview = firstInvalid()
        ? {}
        : await post("lab/preview", runRequest(recipe(), state.now));
      state.set({ preview });
    },
    (error) => state.set({ preview: { error: error.message } }),
  );

  function showFields() {
    fields.recipe.value = state.now.recipe;
    for (const name of FIELDS) {
      if (fields[name].type === "checkbox") fields[name].checked = text(name) === "true";
      else fields[name].value = text(name);
    }
    fields.activation.value = layers().find(isActivation)?.kind ?? "relu";
    showLayers();
    // A field's first description says what it needs, and shows while it is invalid.
    for (const field of $$("[required]", form)) {
      const [needs] = field.getAttribute("aria-describedby").split(" ");
      setAria(field, { invalid: !field.validity.valid });
      $(`#${needs}`).hidden = field.validity.valid;
    }
  }

  /** A link may bring any setting, and none that differs from the recipe's should be a secret. */
  function showUnusual(now) {
    if (dataProblem(now) || ON_REQUEST.some((name) => now[name] !== null)) more.open = true;
  }

  function goTo(field) {
    if (more.contains(field)) more.open = true;
    field.focus();
  }

  function showPreview({ preview: { images, parameters, error } }) {
    setText(
      $("#parameters"),
      parameters ? say("{count} parameters", { count: count(parameters) }) : "",
    );
    setText($("#recipe-error"), error ?? "");
    $("#preview").hidden = !images;
    if (images) paint($("#preview"), unpack(images), 8);
  }

  setOptions(
    fields.recipe,
    Object.keys(recipes).map((name) => [name, name]),
  );
  state.watch(showFields, ["recipe", ...SETTINGS]);
  state.watch(showUnusual, ["data", ...ON_REQUEST]);
  state.watch(refreshPreview, ["recipe", ...SETTINGS]);
  state.watch(showPreview, ["preview"]);
  state.watch(() => state.set({ refusal: "" }), ["recipe", "data", ...SETTINGS]);
  state.watch(({ refusal }) => setText($("#start-error"), refusal), ["refusal"]);

  for (const name of FIELDS) {
    fields[name].onchange = ({ target }) =>
      change(name, target.type === "checkbox" ? String(target.checked) : target.value);
  }
  fields.recipe.onchange = ({ target }) =>
    state.set({ recipe: target.value, ...UNCHANGED }, { asNewPage: true });
  fields.activation.onchange = ({ target }) =>
    setLayers(layers().map((layer) => (isActivation(layer) ? { kind: target.value } : layer)));

  /** A handler that posts the form, if it is sound, and hands the reply on. */
  const sending = (path, onReply) =>
    once(async () => {
      if (firstInvalid()) return goTo(firstInvalid());
      if (dataProblem(state.now)) return goTo(fields.data);
      try {
        const reply = await post(path, {
          ...runRequest(recipe(), state.now),
          data: state.now.data,
        });
        state.set({ refusal: "" });
        onReply(reply);
      } catch (error) {
        state.set({ refusal: error.message });
      }
    });
  const offerScript = scriptDialog();
  form.onsubmit = sending("lab/runs", onStart);
  $("#as-python").onclick = sending("lab/script", ({ script }) => offerScript(script));
  $("#start").disabled = $("#as-python").disabled = false;
}

const isActivation = ({ kind }) => ACTIVATIONS.includes(kind);
