// The editor for a network's list of layers, and that list as short text for the address.
import { $, el, setOptions } from "../lib/dom.js";

export const ACTIVATIONS = ["sigmoid", "relu", "tanh"];
// `fields` have their starting values, in the order in which the text lists them.
const KINDS = {
  dense: { name: "Dense", fields: { neurons: 64 } },
  conv: { name: "Conv", fields: { filters: 16, size: 3, padding: 0, bias: true } },
  maxpool: { name: "Max-pool" },
  batchnorm: { name: "Batch norm" },
  dropout: { name: "Dropout", fields: { rate: 0.2 } },
  sigmoid: { name: "Sigmoid" },
  relu: { name: "ReLU" },
  tanh: { name: "Tanh" },
};
const EDITABLE = ["neurons", "filters", "size", "rate"];
const fieldsOf = (kind) => Object.keys(KINDS[kind]?.fields ?? {});

/** As in "dense-256_sigmoid_dense-10". */
export const toText = (layers) =>
  layers
    .map((layer) =>
      [layer.kind, ...fieldsOf(layer.kind).map((name) => Number(layer[name]))].join("-"),
    )
    .join("_");

export const fromText = (text) =>
  text
    .split("_")
    .map((word) => word.split("-"))
    .filter(([kind]) => Object.hasOwn(KINDS, kind))
    .map(([kind, ...values]) => {
      const layer = { kind, ...KINDS[kind].fields };
      fieldsOf(kind)
        .slice(0, values.length)
        .forEach((name, index) => {
          layer[name] = name === "bias" ? values[index] === "1" : Number(values[index]);
        });
      return layer;
    });

export const describe = (layers) =>
  layers
    .filter(({ kind }) => kind === "dense" || kind === "conv")
    .map((layer) => `${layer.kind} ${layer.neurons ?? layer.filters}`)
    .join(" → ");

export class LayerEditor {
  layers = [];

  constructor(activation, onChange) {
    this.onChange = onChange;
    const adder = $("#add-layer");
    const choices = Object.entries(KINDS).map(([kind, { name }]) => [kind, name]);
    setOptions(adder, [["", "Add a layer…"], ...choices]);
    adder.addEventListener("change", () => {
      if (adder.value) this.#add(adder.value, activation());
      adder.value = "";
    });
  }

  set(layers) {
    this.layers = structuredClone(layers);
    $("#layers").replaceChildren(...this.layers.map((layer, index) => this.#row(layer, index)));
  }

  /** What works on maps goes before the dense layers, and the rest before the output. */
  #add(kind, activation) {
    const needsMaps = kind === "conv" || kind === "maxpool";
    const at = needsMaps ? this.layers.findIndex((layer) => layer.kind === "dense") : -1;
    const bend = kind === "conv" || kind === "dense" ? [{ kind: activation }] : [];
    this.#change(this.layers.toSpliced(at, 0, { kind, ...KINDS[kind].fields }, ...bend));
  }

  #change(layers) {
    this.set(layers);
    this.onChange();
  }

  #row(layer, index) {
    const { name } = KINDS[layer.kind];
    if (index === this.layers.length - 1) {
      return el("li", {}, el("span", {}, `Output: ${layer.neurons} neurons and softmax`));
    }
    const inputs = fieldsOf(layer.kind)
      .filter((field) => EDITABLE.includes(field))
      .map((field) => {
        const oninput = ({ target }) => (layer[field] = target.valueAsNumber);
        const step = field === "rate" ? "any" : 1;
        const input = el("input", { type: "number", min: 0, step, value: layer[field], oninput });
        return el("label", {}, field, input);
      });
    const removal = {
      type: "button",
      class: "quiet",
      "aria-label": `Remove layer ${index + 1}, ${name}`,
      onclick: () => this.#change(this.layers.toSpliced(index, 1)),
    };
    return el("li", {}, el("span", {}, name), inputs, el("button", removal, "×"));
  }
}
