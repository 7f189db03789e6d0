// The Models view: use, download, upload and delete.
import { once } from "../lib/actions.js";
import { get, newestWins, post, remove } from "../lib/api.js";
import { $, el, setText } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { State } from "../lib/state.js";
import { toast } from "../lib/toast.js";
import { chart } from "./chart.js";

const CLASSES_SHOWN = 24;

export default function modelsView({ lookInside }) {
  const state = new State("models", { memory: { models: [], uploadError: "" } });
  const refresh = newestWins(async () => state.set(await get("lab/models")));

  function card(model) {
    const { name, fixed, error } = model;
    const path = `lab/models/${encodeURIComponent(name)}`;
    const deletion = once(async () => {
      if (!confirm(`Delete ${name}? This cannot be undone.`)) return;
      await remove(path).finally(refresh);
    });
    return el(
      "section",
      { class: "card", "aria-label": name },
      el(
        "div",
        { class: "row" },
        el("h3", {}, name),
        fixed && el("span", { class: "badge" }, "read-only"),
      ),
      error ? el("p", { class: "error" }, error) : description(model),
      el(
        "div",
        { class: "row" },
        !error && el("button", { onclick: () => lookInside(name) }, "Use"),
        el("a", { class: "button", href: `${path}/file`, download: "" }, "Download"),
        !fixed && el("button", { onclick: deletion }, "Delete"),
      ),
    );
  }

  state.watch(({ models }) => $("#shelf").replaceChildren(...models.map(card)), ["models"]);
  state.watch(({ uploadError }) => setText($("#upload-error"), uploadError), ["uploadError"]);

  $("#upload-model").onclick = once(() => $("#model-file").click());
  $("#model-file").onchange = async ({ target }) => {
    const body = new FormData();
    body.append("file", target.files[0]);
    target.value = "";
    try {
      toast(`Uploaded as ${(await post("lab/models/upload", body)).name}.`);
      state.set({ uploadError: "" });
      refresh();
    } catch (error) {
      state.set({ uploadError: error.message });
    }
  };
  return { show: refresh };
}

function description({ layers, parameters, size, classes, data, history }) {
  const outline = layers
    .filter(({ kind }) => kind === "dense" || kind === "conv")
    .map((layer) => `${layer.kind} ${layer.neurons ?? layer.filters}`)
    .join(" → ");
  const facts = `${size[1]}×${size[0]} pixels → ${outline}. ${count(parameters)} parameters.`;
  const unshown = classes.length - CLASSES_SHOWN;
  const names = [...classes.slice(0, CLASSES_SHOWN), ...(unshown > 0 ? [`${unshown} more`] : [])];
  const points = (history ?? []).map(({ epoch, loss }) => [epoch, loss]);
  return [
    el("p", { class: "note" }, facts, data ? ` From ${data}.` : ""),
    el(
      "ul",
      { class: "classes", "aria-label": "Classes" },
      names.map((name) => el("li", {}, name)),
    ),
    points.length > 0 &&
      chart(el("div", { class: "chart" }), [{ points, series: 0 }], { xLabel: "loss by epoch" }),
  ];
}
