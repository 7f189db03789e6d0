// The editor for a network's list of layers, and that list as short text for the address.
import { once } from "../lib/actions.js";
import { $, $$, el, setOptions } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { say } from "../lib/say.js";

export const ACTIVATIONS = ["sigmoid", "relu", "tanh"];
// `fields` have their starting values, and the text lists them in this sequence.
const KINDS = new Map(
  Object.entries({
    dense: { name: say("Dense"), fields: { neurons: 64 } },
    conv: { name: "Conv", fields: { filters: 16, size: 3, padding: 0, bias: true, stride: 1 } },
    maxpool: { name: "Max-pool" },
    batchnorm: { name: say("Batch norm") },
    dropout: { name: "Dropout", fields: { rate: 0.2 } },
    sigmoid: { name: say("Sigmoid") },
    relu: { name: "ReLU" },
    tanh: { name: "Tanh" },
  }),
);
const EDITABLE = {
  neurons: { label: say("Neurons"), min: 1, max: 65536, step: 1 },
  filters: { label: say("Filters"), min: 1, max: 65536, step: 1 },
  size: { label: say("Size"), min: 1, max: 11, step: 1 },
  stride: { label: say("Stride"), min: 1, max: 4, step: 1 },
  rate: { label: say("Rate"), min: 0, max: 0.95, step: "any" },
};
export const layerName = (kind) => KINDS.get(kind)?.name ?? say("{kind} (unknown)", { kind });
const defaultsOf = (kind) => KINDS.get(kind)?.fields ?? {};
const fieldsOf = (kind) => Object.keys(defaultsOf(kind));

/** As in "dense-256_sigmoid_dense-10". */
export const toText = (layers) =>
  layers
    .map((layer) =>
      [layer.kind, ...fieldsOf(layer.kind).map((name) => Number(layer[name]))].join("-"),
    )
    .join("_");

export const fromText = (text) =>
  text.split("_").map((word) => {
    const [kind] = word.split("-");
    const values = [...word.matchAll(/-(-?[\d.]*(?:e[-+]?\d+)?)/g)].map(([, n]) => parseFloat(n));
    const fields = Object.entries(defaultsOf(kind)).map(([name, usual], index) => {
      const value = values[index] ?? usual;
      return [name, typeof usual === "boolean" ? Boolean(value) : value];
    });
    return { kind, ...Object.fromEntries(fields) };
  });

/** Edits the list that `layers()` gives by calling `setLayers`. Returns a function that draws it. */
export function layerEditor(layers, setLayers, activation) {
  const [list, adder] = [$("#layers"), $("#add-layer")];
  setOptions(
    adder,
    [...KINDS].map(([kind, { name }]) => [kind, name]),
  );

  // What works on maps goes before the dense layers, and the rest before the output.
  $("#add").onclick = () => {
    const kind = adder.value;
    const needsMaps = kind === "conv" || kind === "maxpool";
    const at = needsMaps ? layers().findIndex((layer) => layer.kind === "dense") : -1;
    const bend = kind === "conv" || kind === "dense" ? [{ kind: activation() }] : [];
    setLayers(layers().toSpliced(at, 0, { kind, ...defaultsOf(kind) }, ...bend));
  };

  function row({ kind, neurons }, index, all) {
    if (kind === "dense" && index === all.length - 1) {
      return el(
        "li",
        {},
        el("span", {}, say("Output: {neurons} neurons and softmax", { neurons })),
      );
    }
    const name = layerName(kind);
    const fields = fieldsOf(kind).filter((field) => field in EDITABLE);
    const removal = {
      type: "button",
      class: "quiet",
      "aria-label": say("Remove layer {n}, {name}", { n: index + 1, name }),
      onclick: once(() => setLayers(layers().toSpliced(index, 1))),
    };
    return el(
      "li",
      {},
      el("span", {}, name),
      el(
        "span",
        { class: "amounts" },
        fields.map((field) => input(index, field)),
      ),
      el("button", removal, "×"),
      fields.map((field) => needs(index, field)),
    );
  }

  function input(index, field) {
    const { label, ...limits } = EDITABLE[field];
    const onchange = ({ target }) =>
      setLayers(layers().with(index, { ...layers()[index], [field]: target.valueAsNumber }));
    const links = { "data-field": field, "aria-describedby": `layer-${index}-${field}` };
    const box = el("input", { type: "number", required: "", ...limits, ...links, onchange });
    return el("label", {}, label, box);
  }

  let outline;
  return () => {
    const all = layers();
    // The rows stay while only their numbers change, or a Tab to the next one would go astray.
    const wanted = String([all.map(({ kind }) => kind), all.at(-1).neurons]);
    if (outline !== wanted) list.replaceChildren(...all.map(row));
    outline = wanted;
    all.forEach((layer, index) => {
      for (const box of $$("input", list.children[index])) {
        box.value = Number.isFinite(layer[box.dataset.field]) ? layer[box.dataset.field] : "";
      }
    });
  };
}

function needs(index, field) {
  const { label, min, max, step } = EDITABLE[field];
  const words =
    step === 1
      ? say("{label} needs a whole number from {least} to {most}.", {
          label,
          least: min,
          most: count(max),
        })
      : say("{label} needs a number from {least} to {most}.", { label, least: min, most: max });
  return el(
    "p",
    { id: `layer-${index}-${field}`, class: "error", role: "alert", hidden: "" },
    words,
  );
}
