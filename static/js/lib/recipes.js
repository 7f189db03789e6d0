// This module converts between recipes and the Train form.
//
// A form is an object that names a `recipe` and its `data`, and has a field for each setting. A
// setting is text, as it stands in the address, or null if the recipe's own value applies.
import { get } from "./api.js";

const DEFAULT_RECIPE = "classic";
const AUGMENTATIONS = ["rotate", "shift", "scale", "shear", "elastic", "pen"];

/** The settings that each have one input in the form. */
export const SIMPLE_SETTINGS = [
  ...["learning_rate", "batch_size", "epochs", "seed", "optimiser", "schedule"],
  ...["initialisation", "shuffle", "real_handwriting", ...AUGMENTATIONS],
];
export const SETTINGS = [...SIMPLE_SETTINGS, "layers"];
export const FORM_FIELDS = ["recipe", "data", ...SETTINGS];

const objectOf = (names, valueOf) => Object.fromEntries(names.map((name) => [name, valueOf(name)]));
const settingOf = (recipe, name) => recipe[name] ?? recipe.augmentation[name];

export const NO_CHANGES = objectOf(SETTINGS, () => null);
export const DEFAULT_FORM = { recipe: DEFAULT_RECIPE, data: null, ...NO_CHANGES };

/** Return whether a form's data is drawings from Teach. */
export const isDrawn = (data) => /^(own|pool)/.test(data);

/** Return the form's fields among those of `source`. */
export const formIn = (source) => objectOf(FORM_FIELDS, (name) => source[name] ?? null);

/** What the engine offers: `recipes`, `layers`, `optimisers`, `schedules` and `initialisations`. */
export class RecipeCatalogue {
  static async fetch() {
    return Object.assign(new RecipeCatalogue(), await get("lab/recipes"));
  }

  /** Return the named recipe, or the default one if there is no such recipe. */
  recipe(name) {
    return this.recipes[Object.hasOwn(this.recipes, name) ? name : DEFAULT_RECIPE];
  }

  /** Return a kind of layer's { name, fields, ... }, or undefined for an unknown kind. */
  layerType(kind) {
    return this.layers.find((type) => type.kind === kind);
  }

  /** Return a layer whose fields have these `values`, in order, and their defaults after that. */
  createLayer(kind, values = []) {
    const fields = (this.layerType(kind)?.fields ?? []).map((field, index) => {
      const value = values[index] ?? field.default;
      return [field.name, field.type === "boolean" ? Boolean(value) : value];
    });
    return { kind, ...Object.fromEntries(fields) };
  }

  /** Return the value of one of a form's settings. */
  value(form, name) {
    const recipeValue = settingOf(this.recipe(form.recipe), name);
    const text = form[name];
    if (text === null) return recipeValue;
    if (name === "layers") return this.#parseLayers(text);
    if (typeof recipeValue === "boolean") return text === "true";
    return typeof recipeValue === "number" ? Number(text) : text;
  }

  /** Return the form's field for a setting that is given this value. */
  field(recipeName, name, value) {
    const text = this.#format(name, value);
    return text === this.#format(name, settingOf(this.recipe(recipeName), name)) ? null : text;
  }

  /** Return the form that would repeat a run. */
  formOf({ recipe, data: title, request }) {
    const base = this.recipe(recipe.name);
    const data = request?.data ?? (title === "MNIST" ? "mnist" : "starter");
    // For drawings the server fits the output to the classes, and synthesises no digits.
    const unfitted = isDrawn(data) && {
      layers: recipe.layers.with(-1, base.layers.at(-1)),
      real_handwriting: base.real_handwriting,
    };
    const asked = { ...recipe, ...unfitted };
    const field = (name) => this.field(base.name, name, settingOf(asked, name));
    return { recipe: base.name, data, ...objectOf(SETTINGS, field) };
  }

  /** Return whether a form would repeat a run. Values are compared, since "0.10" is "0.1". */
  repeats(form, run) {
    const runForm = this.formOf(run);
    const isSame = (name) =>
      this.field(form.recipe, name, this.value(form, name)) === runForm[name];
    return form.recipe === runForm.recipe && form.data === runForm.data && SETTINGS.every(isSame);
  }

  /** Return the body of the request that starts a form's run. */
  request(form) {
    const recipe = this.recipe(form.recipe);
    const settings = { augmentation: { ...recipe.augmentation } };
    for (const name of SETTINGS.filter((setting) => form[setting] !== null)) {
      const group = AUGMENTATIONS.includes(name) ? settings.augmentation : settings;
      group[name] = this.value(form, name);
    }
    return { recipe: recipe.name, data: form.data, settings };
  }

  #format(name, value) {
    return name === "layers" ? this.#formatLayers(value) : String(value);
  }

  /** Write layers as in "dense-256_sigmoid_dense-10". A "_" within a kind's name becomes "*". */
  #formatLayers(layers) {
    const format = (layer) => {
      const fields = this.layerType(layer.kind)?.fields ?? [];
      const values = fields.map(({ name }) => Number(layer[name]));
      return [layer.kind.replaceAll("_", "*"), ...values].join("-");
    };
    return layers.map(format).join("_");
  }

  #parseLayers(text) {
    return text.split("_").map((word) => {
      const kind = word.split("-")[0].replaceAll("*", "_");
      // A number may hold a "-" of its own, as in -5 or 1e-7.
      const numbers = [...word.matchAll(/-(-?[\d.]*(?:e[-+]?\d+)?)/g)];
      const values = numbers.map(([, number]) => parseFloat(number));
      return this.createLayer(kind, values);
    });
  }
}
