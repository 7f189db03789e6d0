// The teacher's board: the ranking, and a card for each student.
import { $, el, setAria, setStyle, setText } from "../lib/dom.js";
import { duration } from "../lib/format.js";
import { seriesColour } from "../lib/plot.js";
import { accuracyText, isActive, statusOf, statusText } from "../lib/runs.js";
import { plural, say } from "../lib/say.js";
import { ignoringRepeats } from "../lib/toast.js";

const updaters = new WeakMap();

/**
 * Show the board. `actions` has `toggleChart(runId)`, `stop(runId)`, `giveLink(student)` and
 * `remove(student)`.
 */
export function showBoard({ students, ranking, rounds }, chartedRuns, actions) {
  const isGathering = !ranking.length && !rounds.length;
  const withSeries = (run) => ({
    ...run,
    series: chartedRuns.findIndex(({ id }) => id === run.id),
  });
  const withRuns = (student) => ({
    ...student,
    runs: student.runs.map((run) => withSeries({ ...run, name: student.name })).reverse(),
  });

  $("#view-class").classList.toggle("gathering", isGathering && !$("#board").hidden);
  $("#lobby").hidden = !isGathering;
  $("#standing").hidden = isGathering;
  $("#ranking-holder").hidden = !ranking.length;
  $("#no-entries").hidden = ranking.length > 0;
  updateList($("#arrivals"), students, createNameChip);
  updateList($("#ranking tbody"), ranking.map(withSeries), (run) => createRankingRow(run, actions));

  const present = students.filter((student) => student.is_here).length;
  setText($("#roll-title"), plural("{n} student", "{n} students", students.length));
  setText($("#here"), students.length ? say("{count} here now", { count: present }) : "");
  updateList($("#students"), students.map(withRuns), () => createStudentCard(actions));
}

/**
 * Give `parent` a child for each item, in order. `create(item)` returns { node, update }.
 *
 * The board changes every second. Each `id` keeps its node, so that no click or focus is lost.
 */
export function updateList(parent, items, create) {
  const nodes = new Map([...parent.children].map((node) => [node.dataset.id, node]));
  const ids = new Set(items.map(({ id }) => id));
  for (const [id, node] of nodes) if (!ids.has(id)) node.remove();
  for (const [index, item] of items.entries()) {
    if (!nodes.has(item.id)) {
      const { node, update } = create(item);
      node.dataset.id = item.id;
      nodes.set(item.id, node);
      updaters.set(node, update);
    }
    const node = nodes.get(item.id);
    updaters.get(node)(item);
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  }
}

function createNameChip() {
  const node = el("li", { dir: "auto" });
  return { node, update: ({ name }) => setText(node, name) };
}

/** Return the elements that both the ranking and the cards show of a run, and their `update`. */
function createRunParts({ id }, actions) {
  const label = el("span", { class: "label" });
  const accuracy = el("span", { class: "held-back" });
  const badge = el("span", { class: "badge" });
  const stop = el(
    "button",
    { class: "stop", onclick: ignoringRepeats(() => actions.stop(id)) },
    say("Stop"),
  );
  const checkbox = el("input", { type: "checkbox", onchange: () => actions.toggleChart(id) });
  function update(run) {
    setText(label, run.choices ?? run.label);
    setText(accuracy, run.error ? "–" : accuracyText(run));
    setText(badge, statusText(run));
    badge.dataset.state = statusOf(run);
    stop.hidden = !isActive(run);
    checkbox.checked = run.series >= 0;
    setStyle(checkbox, { "accent-color": seriesColour(Math.max(run.series, 0)) });
    setAria(checkbox, { label: say("Chart {name}'s run {label}", run) });
    setAria(stop, { label: say("Stop {name}'s run {label}", run) });
  }
  return { label, accuracy, badge, stop, checkbox, update };
}

function createRankingRow(firstRun, actions) {
  const parts = createRunParts(firstRun, actions);
  const [rank, name, time] = [el("span", { class: "rank" }), el("bdi"), el("span")];
  const cells = [parts.label, parts.accuracy, [parts.badge, parts.stop], time, parts.checkbox].map(
    (content) => el("td", {}, content),
  );
  const node = el("tr", {}, el("td", {}, rank), el("th", { scope: "row" }, name), cells);
  function update(run) {
    parts.update(run);
    node.dataset.rank = run.rank;
    setText(rank, String(run.rank));
    setText(name, run.name);
    setText(time, duration(run.seconds));
  }
  return { node, update };
}

function createRunItem(run, actions) {
  const { label, accuracy, badge, stop, checkbox, update } = createRunParts(run, actions);
  return { node: el("li", {}, checkbox, label, badge, stop, accuracy), update };
}

function createStudentCard(actions) {
  let student;
  const [name, presence, runs] = [el("bdi"), el("span", { class: "presence" }), el("ol")];
  const remove = el(
    "button",
    { onclick: ignoringRepeats(() => actions.remove(student)) },
    say("Remove"),
  );
  const link = el(
    "button",
    { onclick: ignoringRepeats(() => actions.giveLink(student)) },
    say("Link"),
  );
  const handedIn = el("p", { class: "note handed-in" });
  const noRuns = el("p", { class: "note" }, say("No runs yet."));
  const header = el("div", { class: "row" }, el("h3", {}, name), presence, link, remove);
  const node = el("li", { class: "card" }, header, handedIn, noRuns, runs);
  function update(latest) {
    student = latest;
    node.classList.toggle("away", !student.is_here);
    noRuns.hidden = student.runs.length > 0;
    runs.hidden = !student.runs.length;
    setText(name, student.name);
    setText(presence, student.is_here ? say("here") : say("away"));
    handedIn.hidden = !student.handed_in.length;
    setText(handedIn, say("Handed in: {files}", { files: student.handed_in.join(", ") }));
    setAria(link, { label: say("Link for {name}", student) });
    setAria(remove, { label: say("Remove {name}", student) });
    updateList(runs, student.runs, (run) => createRunItem(run, actions));
  }
  return { node, update };
}
