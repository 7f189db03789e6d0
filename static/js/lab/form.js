// The recipe form. Whatever differs from the recipe is kept in the page's address.
import { recall, remember } from "../lib/address.js";
import { newestWins, post } from "../lib/api.js";
import { $, setOptions, setText } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { paint, unpack } from "../lib/tiles.js";
import { ACTIVATIONS, LayerEditor, fromText, toText } from "./layers.js";

const VARIATIONS = ["rotate", "shift", "scale", "shear", "elastic", "pen"];
const SETTINGS = [
  ...["learning_rate", "batch_size", "epochs", "seed", "optimiser", "schedule"],
  ...["initialisation", "shuffle", "real_handwriting"],
];

const read = (field) =>
  ({ checkbox: field.checked, number: field.valueAsNumber })[field.type] ?? field.value;

function write(field, value) {
  if (field.type === "checkbox") field.checked = String(value) === "true";
  else field.value = value;
}

/** Returns a function that gives the order for POST /lab/runs. */
export function recipeForm(recipes) {
  const form = $("#recipe");
  const fields = form.elements;
  const editor = new LayerEditor(() => fields.activation.value, changed);
  const recipe = () => recipes[fields.recipe.value];
  const original = (name) => recipe()[name] ?? recipe().augmentation[name];
  const values = (names) => Object.fromEntries(names.map((name) => [name, read(fields[name])]));

  const order = () => ({
    recipe: fields.recipe.value,
    data: fields.data.value,
    settings: {
      ...values(SETTINGS),
      layers: editor.layers,
      augmentation: { ...recipe().augmentation, ...values(VARIATIONS) },
    },
  });

  const preview = newestWins(
    async () => {
      const { images, parameters } = await post("lab/preview", order());
      paint($("#preview"), unpack(images), 8);
      setText($("#parameters"), `${count(parameters)} parameters`);
      setText($("#recipe-error"), "");
    },
    (error) => setText($("#recipe-error"), error.message),
  );

  function fill(override = () => null) {
    for (const name of [...SETTINGS, ...VARIATIONS]) {
      write(fields[name], override(name) ?? original(name));
    }
    editor.set(override("layers") ? fromText(override("layers")) : recipe().layers);
    const activation = editor.layers.find(({ kind }) => ACTIVATIONS.includes(kind));
    fields.activation.value = activation?.kind ?? "relu";
  }

  function changed() {
    const differences = Object.entries(values([...SETTINGS, ...VARIATIONS])).map(
      ([name, value]) => [name, value === original(name) ? null : value],
    );
    const layers = toText(editor.layers);
    remember({
      recipe: fields.recipe.value,
      ...Object.fromEntries(differences),
      layers: layers === toText(recipe().layers) ? null : layers,
    });
    preview();
  }

  form.addEventListener("change", ({ target }) => {
    if (target === fields.recipe) fill();
    if (target === fields.data) remember({ data: target.value });
    if (target === fields.activation) {
      const swapped = (layer) =>
        ACTIVATIONS.includes(layer.kind) ? { kind: target.value } : layer;
      editor.set(editor.layers.map(swapped));
    }
    changed();
  });

  const names = Object.keys(recipes).map((name) => [name, name]);
  setOptions(fields.recipe, names, recall("recipe"));
  fill(recall);
  preview();
  return order;
}
