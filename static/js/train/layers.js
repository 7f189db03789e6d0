// The editor for a network's layers. The kinds of layer and their fields come from the engine.
import { $, $$, el, setOptions } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { say } from "../lib/say.js";
import { ignoringRepeats } from "../lib/toast.js";

/** Return the name that the page shows for a kind of layer. */
export const layerName = (catalogue, kind) =>
  catalogue.layerType(kind)?.name ?? say("{kind} (unknown)", { kind });

export class LayerEditor {
  #list = $("#layers");
  #activation = $("#recipe").elements.activation;
  #catalogue;
  #onChange;
  #layers = [];
  #outline;
  #outputs;

  /** `onChange` is called with the edited list of layers, and should `show` it. */
  constructor(catalogue, onChange) {
    this.#catalogue = catalogue;
    this.#onChange = onChange;
    const options = (isWanted) =>
      catalogue.layers.filter(isWanted).map(({ kind, name }) => [kind, name]);
    setOptions($("#add-layer"), options(Boolean), "dense");
    setOptions(
      this.#activation,
      options((type) => type.is_activation),
    );
    $("#add").onclick = () => this.#add($("#add-layer").value, $("#add-place").value);
    this.#activation.onchange = ({ target }) => {
      const activation = catalogue.createLayer(target.value);
      onChange(this.#layers.map((layer) => (this.#isActivation(layer) ? activation : layer)));
    };
  }

  /** Show the layers. If the data has a count of `classes`, the output has that many neurons. */
  show(layers, classes) {
    this.#layers = layers;
    this.#outputs = classes ?? layers.at(-1).neurons;
    this.#activation.value = layers.find((layer) => this.#isActivation(layer))?.kind ?? "relu";
    // The rows are kept while only their numbers change, or a Tab to the next one would get lost.
    const outline = String([layers.map(({ kind }) => kind), this.#outputs]);
    if (outline !== this.#outline) this.#createRows();
    this.#outline = outline;
    for (const [index, layer] of layers.entries()) {
      for (const input of $$("input", this.#list.children[index])) {
        const value = layer[input.dataset.field];
        if (input.type === "checkbox") input.checked = value;
        else input.value = Number.isFinite(value) ? value : "";
      }
    }
  }

  #isActivation({ kind }) {
    return this.#catalogue.layerType(kind)?.is_activation;
  }

  /** Return whether a layer is the output, which stays last and has a neuron for each class. */
  #isOutput(index) {
    return index === this.#layers.length - 1 && this.#layers[index].kind === "dense";
  }

  /** Add a layer before the one at the index `place`, or where it fits if `place` is "". */
  #add(kind, place) {
    // A layer that works on feature maps must come before the dense layers, which flatten them.
    const firstDense = this.#layers.findIndex((layer) => layer.kind === "dense");
    const fittingIndex = this.#catalogue.layerType(kind).needs_maps ? firstDense : -1;
    // Without an activation between them, two weighted sums can do no more than one.
    const kinds = kind === "dense" || kind === "conv" ? [kind, this.#activation.value] : [kind];
    const added = kinds.map((each) => this.#catalogue.createLayer(each));
    this.#onChange(this.#layers.toSpliced(place ? Number(place) : fittingIndex, 0, ...added));
  }

  #move(index, offset) {
    const layers = this.#layers;
    this.#onChange(layers.with(index, layers[index + offset]).with(index + offset, layers[index]));
    // The focus follows the layer, so that the keyboard can move it again.
    const [up, down] = $$(".move button", this.#list.children[index + offset]);
    const [same, opposite] = offset < 0 ? [up, down] : [down, up];
    (same.disabled ? opposite : same).focus();
  }

  #createRows() {
    this.#list.replaceChildren(...this.#layers.map((layer, index) => this.#row(layer, index)));
    const places = this.#layers.map(({ kind }, index) => [
      String(index),
      this.#isOutput(index)
        ? say("before the output")
        : say("before {n}. {name}", { n: index + 1, name: layerName(this.#catalogue, kind) }),
    ]);
    setOptions($("#add-place"), [["", say("where it fits")], ...places], "");
  }

  #row({ kind }, index) {
    if (this.#isOutput(index)) {
      return el(
        "li",
        {},
        el("span", {}, say("Output: {neurons} neurons and softmax", { neurons: this.#outputs })),
      );
    }
    const fields = this.#catalogue.layerType(kind)?.fields ?? [];
    const layer = { n: index + 1, name: layerName(this.#catalogue, kind) };
    const isLast = index === this.#layers.length - 1 || this.#isOutput(index + 1);
    const moveUp = () => this.#move(index, -1);
    const moveDown = () => this.#move(index, 1);
    const remove = () => this.#onChange(this.#layers.toSpliced(index, 1));
    return el(
      "li",
      { class: fields.length > 1 ? "many-fields" : undefined },
      el(
        "span",
        { class: "move" },
        iconButton("↑", say("Move layer {n}, {name}, up", layer), moveUp, index === 0),
        iconButton("↓", say("Move layer {n}, {name}, down", layer), moveDown, isLast),
      ),
      el("span", { class: "layer-name" }, `${layer.n}. ${layer.name}`),
      el(
        "span",
        { class: "layer-fields" },
        fields.map((field) => this.#input(index, field)),
      ),
      iconButton("×", say("Remove layer {n}, {name}", layer), remove),
      fields.filter(({ type }) => type !== "boolean").map((field) => errorMessage(index, field)),
    );
  }

  #input(index, { name, label, type, min, max }) {
    const onchange = ({ target }) => {
      const value = type === "boolean" ? target.checked : target.valueAsNumber;
      this.#onChange(this.#layers.with(index, { ...this.#layers[index], [name]: value }));
    };
    const numberAttributes = {
      type: "number",
      required: "",
      min: min ?? undefined,
      max: max ?? undefined,
      step: type === "integer" ? 1 : "any",
      "aria-describedby": `layer-${index}-${name}`,
    };
    const attributes = type === "boolean" ? { type: "checkbox" } : numberAttributes;
    return el("label", {}, label, el("input", { ...attributes, "data-field": name, onchange }));
  }
}

function iconButton(symbol, label, action, isDisabled = false) {
  const attributes = { type: "button", class: "quiet", title: label, "aria-label": label };
  const disabled = isDisabled ? "" : undefined;
  return el("button", { ...attributes, disabled, onclick: ignoringRepeats(action) }, symbol);
}

/** Return the message that the form shows under a layer while this field is invalid. */
function errorMessage(index, field) {
  const attributes = { id: `layer-${index}-${field.name}`, class: "error", role: "alert" };
  return el("p", { ...attributes, hidden: "" }, requirementOf(field));
}

function requirementOf({ label, type, min, max }) {
  const isInteger = type === "integer";
  if (min !== null && max !== null) {
    const range = { label, least: min, most: isInteger ? count(max) : max };
    return isInteger
      ? say("{label} needs a whole number from {least} to {most}.", range)
      : say("{label} needs a number from {least} to {most}.", range);
  }
  const needs = isInteger
    ? say("{label} needs a whole number.", { label })
    : say("{label} needs a number.", { label });
  if (min !== null) return [needs, say("The least is {least}.", { least: min })].join(" ");
  return max === null ? needs : [needs, say("The most is {most}.", { most: max })].join(" ");
}
