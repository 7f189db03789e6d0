// The Models view: use, download, upload and delete.
import { get, newestWins, post, remove, reporting } from "../lib/api.js";
import { $, el, toast } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { chart } from "./chart.js";
import { describe } from "./layers.js";

export default function modelsView({ lookInside }) {
  const refresh = newestWins(async () => {
    const { models } = await get("lab/models");
    const cards = models.map(card);
    $("#shelf").replaceChildren(...cards);
    models.forEach(({ history }, index) => {
      const points = (history ?? []).map(({ epoch, loss }) => [epoch, loss]);
      if (points.length)
        chart($(".chart", cards[index]), [{ points, series: 0 }], { xLabel: "loss by epoch" });
    });
  });

  function card({ name, fixed, error, layers, parameters, data, history }) {
    const path = `lab/models/${encodeURIComponent(name)}`;
    const deletion = reporting(async () => {
      if (!confirm(`Delete ${name}? This cannot be undone.`)) return;
      await remove(path);
      refresh();
    });
    const facts = () =>
      `${describe(layers)}. ${count(parameters)} parameters.${data ? ` From ${data}.` : ""}`;
    return el(
      "section",
      { class: "card", "aria-label": name },
      el(
        "div",
        { class: "row" },
        el("h3", {}, name),
        fixed && el("span", { class: "badge" }, "read-only"),
      ),
      error ? el("p", { class: "error" }, error) : el("p", { class: "note" }, facts()),
      Boolean(history?.length) && el("div", { class: "chart" }),
      el(
        "div",
        { class: "row" },
        !error && el("button", { onclick: () => lookInside(name) }, "Use"),
        el("a", { class: "button", href: `${path}/file`, download: "" }, "Download"),
        !fixed && el("button", { onclick: deletion }, "Delete"),
      ),
    );
  }

  const upload = reporting(async ({ target }) => {
    const body = new FormData();
    body.append("file", target.files[0]);
    target.value = "";
    toast(`Uploaded as ${(await post("lab/models/upload", body)).name}.`);
    refresh();
  });
  $("#upload-model").addEventListener("click", () => $("#model-file").click());
  $("#model-file").addEventListener("change", upload);
  return { show: refresh };
}
