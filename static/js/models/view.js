// The Models view, where models are used, downloaded, uploaded and deleted.
import { openView } from "../lib/address.js";
import { get, coalesceCalls, post, remove, takeUpload } from "../lib/api.js";
import { chart } from "../lib/chart.js";
import { $, el, setText } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { dataName } from "../lib/model-choice.js";
import { downloadNote } from "../lib/saving.js";
import { say } from "../lib/say.js";
import { ignoringRepeats, toast } from "../lib/toast.js";

const MAX_CLASSES_SHOWN = 24;

const showUploadError = (message) => setText($("#upload-error"), message);

const refresh = coalesceCalls(async () => {
  const { models } = await get("lab/models");
  $("#shelf").replaceChildren(...models.map(modelCard));
});

export default function modelsView() {
  $("#upload-model").onclick = ignoringRepeats(() => $("#model-file").click());
  $("#model-file").onchange = uploadModel;
  return { show: refresh, hide: () => showUploadError("") };
}

async function uploadModel({ target: input }) {
  showUploadError("");
  try {
    const { name } = await post("lab/models/upload", takeUpload(input));
    toast(say("Uploaded as {name}.", { name }));
    refresh();
  } catch (error) {
    showUploadError(error.message);
  }
}

function modelCard(model) {
  const { name, fixed: isReadOnly, error } = model;
  const path = `lab/models/${encodeURIComponent(name)}`;
  const use = () => openView("draw", { model: name });
  const confirmAndDelete = ignoringRepeats(async () => {
    if (!confirm(say("Delete {name}? This cannot be undone.", { name }))) return;
    showUploadError("");
    await remove(path).finally(refresh);
  });
  return el(
    "section",
    { class: "card", "aria-label": name },
    el(
      "div",
      { class: "row" },
      el("h3", {}, name),
      isReadOnly && el("span", { class: "badge" }, say("read-only")),
    ),
    error
      ? el("p", { class: "error" }, error)
      : [summary(model), classList(model), lossFigure(model)],
    el(
      "div",
      { class: "row" },
      !error && el("button", { onclick: use }, say("Use")),
      el("a", { class: "button", href: `${path}/file`, download: "" }, say("Download")),
      !isReadOnly && el("button", { onclick: confirmAndDelete }, say("Delete")),
    ),
    el("p", { class: "note download-note" }, downloadNote()),
  );
}

function summary({ layers, parameters, size: [height, width], data }) {
  const outline = layers
    .filter(({ kind }) => kind === "dense" || kind === "conv")
    .map((layer) => (layer.neurons ? `${say("dense")} ${layer.neurons}` : `conv ${layer.filters}`))
    .join(" → ");
  const shape = say("{size} pixels → {outline}. {count} parameters.", {
    size: `${width}×${height}`,
    outline,
    count: count(parameters),
  });
  const origin = data ? say("From {data}.", { data: dataName(data) }) : "";
  return el("p", { class: "note" }, `${shape} ${origin}`);
}

function classList({ classes }) {
  const names = classes.slice(0, MAX_CLASSES_SHOWN);
  const remaining = classes.length - names.length;
  if (remaining) names.push(say("{count} more", { count: count(remaining) }));
  const items = names.map((name) => el("li", {}, name));
  return el("ul", { class: "classes", "aria-label": say("Classes") }, items);
}

function lossFigure({ name, history }) {
  if (!history?.length) return null;
  const lines = [{ points: history.map(({ epoch, loss }) => [epoch, loss]), series: 0 }];
  const title = say("Loss of {name}, by epoch", { name });
  const options = { title, xLabel: say("epoch"), yLabel: say("loss") };
  const picture = chart(el("div", { class: "chart" }), lines, options);
  return el("figure", {}, el("figcaption", {}, title), picture);
}
