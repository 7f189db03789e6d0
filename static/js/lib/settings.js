// The Train view's settings, as its state holds them: each is text, or null for "as the recipe
// has it". This turns them into a recipe's values, and back.
import { fromText, toText } from "../train/layers.js";

const VARIATIONS = ["rotate", "shift", "scale", "shear", "elastic", "pen"];
export const FIELDS = [
  ...["learning_rate", "batch_size", "epochs", "seed", "optimiser", "schedule"],
  ...["initialisation", "shuffle", "real_handwriting", ...VARIATIONS],
];
export const SETTINGS = [...FIELDS, "layers"];
export const UNCHANGED = Object.fromEntries(SETTINGS.map((name) => [name, null]));

const valueOf = (recipe, name) => recipe[name] ?? recipe.augmentation[name];

export const textOf = (recipe, name) =>
  name === "layers" ? toText(recipe.layers) : String(valueOf(recipe, name));

/** What the state holds for a setting that has been given this text. */
export const difference = (recipe, name, text) => (text === textOf(recipe, name) ? null : text);

/** The form's fields that would repeat a run. Its recipe is one of `recipes`, changed. */
export function fieldsFor({ recipe, data }, recipes) {
  const name = Object.hasOwn(recipes, recipe.name) ? recipe.name : "classic";
  const changed = (each) => [each, difference(recipes[name], each, textOf(recipe, each))];
  const settings = Object.fromEntries(SETTINGS.map(changed));
  return { recipe: name, data: data === "MNIST" ? "mnist" : "starter", ...settings };
}

/** The body for POST /lab/runs. */
export function runRequest(recipe, now) {
  const settings = { augmentation: { ...recipe.augmentation } };
  for (const name of SETTINGS.filter((each) => now[each] !== null)) {
    const parse = { number: Number, boolean: (text) => text === "true", object: fromText };
    const value = (parse[typeof valueOf(recipe, name)] ?? String)(now[name]);
    (VARIATIONS.includes(name) ? settings.augmentation : settings)[name] = value;
  }
  return { recipe: recipe.name, settings };
}
