// The ranking, and a card for each student.
import { seriesColour } from "../lib/plot.js";
import { accuracyInWords, isActive, outcome, outcomeInWords } from "../lib/runs.js";
import { once } from "../lib/actions.js";
import { $, el, setAria, setStyle, setText } from "../lib/dom.js";
import { duration } from "../lib/format.js";
import { plural, say } from "../lib/say.js";
import { showList } from "./list.js";

/** `actions` are `toggle(runId)`, `stop(runId)` and `expel(student)`. */
export function showBoard({ students, ranking }, charted, actions) {
  const inChart = (run) => ({ ...run, series: charted.findIndex(({ id }) => id === run.id) });
  const named = ({ name, runs }) => runs.map((run) => inChart({ ...run, name })).reverse();

  $("#view-class").classList.toggle("gathering", !ranking.length);
  $("#lobby").hidden = ranking.length > 0;
  $("#standing").hidden = !ranking.length;
  showList($("#arrivals"), students, () => {
    const chip = el("li", { dir: "auto" });
    return [chip, ({ name }) => setText(chip, name)];
  });
  showList($("#ranking tbody"), ranking.map(inChart), (run) => rankingRow(run, actions));

  const here = students.filter((student) => student.is_here).length;
  setText($("#roll-title"), plural("{n} student", "{n} students", students.length));
  setText($("#here"), students.length ? say("{count} here now", { count: here }) : "");
  showList(
    $("#students"),
    students.map((student) => ({ ...student, runs: named(student) })),
    (student) => studentCard(student, actions),
  );
}

/** What the ranking and the cards both show of a run. */
function partsOf({ id, label, summary }, { toggle, stop }) {
  const parts = {
    label: el("span", { class: "label", title: summary.join(" · ") }, label),
    accuracy: el("span", { class: "held-back" }),
    state: el("span", { class: "badge" }),
    stop: el("button", { class: "stop", onclick: once(() => stop(id)) }, say("Stop")),
    box: el("input", { type: "checkbox", onchange: () => toggle(id) }),
  };
  function update(run) {
    setText(parts.accuracy, run.error ? "–" : accuracyInWords(run));
    setText(parts.state, outcomeInWords(run));
    parts.state.dataset.state = outcome(run);
    parts.stop.hidden = !isActive(run);
    parts.box.checked = run.series >= 0;
    setStyle(parts.box, { "accent-color": seriesColour(Math.max(run.series, 0)) });
    setAria(parts.box, { label: say("Chart {name}'s run {label}", run) });
    setAria(parts.stop, { label: say("Stop {name}'s run {label}", run) });
  }
  return [parts, update];
}

function rankingRow(first, actions) {
  const [{ label, accuracy, state, stop, box }, updateParts] = partsOf(first, actions);
  const [rank, name, time] = [el("span", { class: "rank" }), el("bdi"), el("span")];
  const cells = [label, accuracy, [state, stop], time, box].map((cell) => el("td", {}, cell));
  const node = el("tr", {}, el("td", {}, rank), el("th", { scope: "row" }, name), cells);
  function update(run) {
    updateParts(run);
    node.dataset.rank = run.rank;
    setText(rank, String(run.rank));
    setText(name, run.name);
    setText(time, duration(run.seconds));
  }
  return [node, update];
}

function studentCard(first, actions) {
  let student = first;
  const [name, presence, runs] = [el("bdi"), el("span", { class: "presence" }), el("ol")];
  const expel = el("button", { onclick: once(() => actions.expel(student)) }, say("Remove"));
  const none = el("p", { class: "note" }, say("No runs yet."));
  const head = el("div", { class: "row" }, el("h3", {}, name), presence, expel);
  const node = el("li", { class: "card" }, head, none, runs);
  function update(now) {
    student = now;
    node.classList.toggle("away", !student.is_here);
    none.hidden = student.runs.length > 0;
    runs.hidden = !none.hidden;
    setText(name, student.name);
    setText(presence, student.is_here ? say("here") : say("away"));
    setAria(expel, { label: say("Remove {name}", student) });
    showList(runs, student.runs, (run) => {
      const [{ label, accuracy, state, stop, box }, updateParts] = partsOf(run, actions);
      return [el("li", {}, box, label, state, stop, accuracy), updateParts];
    });
  }
  return [node, update];
}
