// The Models view: use, download, upload and delete.
import { once } from "../lib/actions.js";
import { get, newestWins, post, remove } from "../lib/api.js";
import { $, el, setText } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { toast } from "../lib/toast.js";
import { chart } from "../lib/chart.js";
import { dataName } from "../lib/model-choice.js";

const CLASSES_SHOWN = 24;

export default function modelsView({ lookInside }) {
  const state = new State("models", { memory: { models: [], uploadError: "" } });
  const refresh = newestWins(async () => state.set(await get("lab/models")));

  function card(model) {
    const { name, fixed, error } = model;
    const path = `lab/models/${encodeURIComponent(name)}`;
    const deletion = once(async () => {
      if (!confirm(say("Delete {name}? This cannot be undone.", { name }))) return;
      await remove(path).finally(refresh);
    });
    return el(
      "section",
      { class: "card", "aria-label": name },
      el(
        "div",
        { class: "row" },
        el("h3", {}, name),
        fixed && el("span", { class: "badge" }, say("read-only")),
      ),
      error ? el("p", { class: "error" }, error) : description(model),
      el(
        "div",
        { class: "row" },
        !error && el("button", { onclick: () => lookInside(name) }, say("Use")),
        el("a", { class: "button", href: `${path}/file`, download: "" }, say("Download")),
        !fixed && el("button", { onclick: deletion }, say("Delete")),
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
      const { name } = await post("lab/models/upload", body);
      toast(say("Uploaded as {name}.", { name }));
      state.set({ uploadError: "" });
      refresh();
    } catch (error) {
      state.set({ uploadError: error.message });
    }
  };
  return { show: refresh };
}

function description({ name, layers, parameters, size, classes, data, history }) {
  const outline = layers
    .filter(({ kind }) => kind === "dense" || kind === "conv")
    .map((layer) => (layer.neurons ? `${say("dense")} ${layer.neurons}` : `conv ${layer.filters}`))
    .join(" → ");
  const facts = say("{size} pixels → {outline}. {count} parameters.", {
    size: `${size[1]}×${size[0]}`,
    outline,
    count: count(parameters),
  });
  const unshown = classes.length - CLASSES_SHOWN;
  const names = classes.slice(0, CLASSES_SHOWN);
  if (unshown > 0) names.push(say("{count} more", { count: count(unshown) }));
  const points = (history ?? []).map(({ epoch, loss }) => [epoch, loss]);
  const title = say("Loss of {name}, by epoch", { name });
  return [
    el(
      "p",
      { class: "note" },
      facts,
      " ",
      data ? say("From {data}.", { data: dataName(data) }) : "",
    ),
    el(
      "ul",
      { class: "classes", "aria-label": say("Classes") },
      names.map((each) => el("li", {}, each)),
    ),
    points.length > 0 &&
      el(
        "figure",
        {},
        el("figcaption", {}, title),
        chart(el("div", { class: "chart" }), [{ points, series: 0 }], {
          title,
          xLabel: say("epoch"),
          yLabel: say("loss"),
        }),
      ),
  ];
}
