// The Class view: the join link, the students' runs and progress, and the teacher's controls.
import { get, post, remove } from "../lib/api.js";
import { sendRecipe } from "../lib/classroom.js";
import { $, $$, el, setOptions, setText } from "../lib/dom.js";
import { MAX_SERIES, swatch } from "../lib/plot.js";
import { RecipeCatalogue } from "../lib/recipes.js";
import {
  AXES,
  createPoller,
  drawCharts,
  fetchRun,
  learningCurves,
  runName,
  SLOW_POLL_MS,
} from "../lib/runs.js";
import { LANGUAGE, plural, say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { ignoringRepeats, toast } from "../lib/toast.js";
import { connectParts } from "../lib/views.js";
import { showBoard } from "./board.js";
import { connectCollection } from "./collection.js";
import { showPersonalLink } from "./dialogs.js";
import { showProgress } from "./progress.js";
import { connectRounds } from "./rounds.js";

const LEADER_COUNT = 3;
const LOOPBACK = /^(127\.|localhost$|\[::1\]$)/;

export default async function classView() {
  if (!$("#board")) return {}; // The server was started without --class.
  const [catalogue, roundChoices] = await Promise.all([
    RecipeCatalogue.fetch(),
    get("lab/class/rounds/choices"),
  ]);
  const state = new State("class", {
    address: {
      part: "ranking",
      round: "", // A round's number, "all" for the runs of all time, or "" for the latest round.
      ranked: "best",
      chosen: null, // The ids of the runs to chart, with commas between. Null charts the leaders.
      against: "images",
      showsLink: true,
      network: null, // The host name in the join link, if the teacher chose one.
    },
    transient: { board: null, chartedRuns: [] },
  });
  const poller = createPoller(() => fetchBoard(state));
  const actions = boardActions(state, poller.refresh);

  connectParts(state, $$("#class-parts button"));
  state.watch(poller.refresh, ["round", "ranked", "chosen"]);
  state.watch(showControls);
  state.watch(showCharts, ["chartedRuns", "against"]);
  state.onChange(
    ({ board, chartedRuns }) => board && showBoard(board, chartedRuns, actions),
    ["board", "part"],
  );
  state.onChange(({ board }) => showProgress(board.students), ["board"]);
  connectRounds(state, catalogue, roundChoices, poller.refresh);
  connectInvitation(state);
  connectControls(state, poller.refresh);
  connectRecipeSending(state, catalogue);

  const collection = connectCollection();
  const followPart = () =>
    state.isOnScreen && state.now.part === "collect" ? collection.show() : collection.hide();
  state.onChange(followPart, ["part"]);
  return {
    show() {
      poller.show();
      followPart();
    },
    hide() {
      poller.hide();
      collection.hide();
    },
  };
}

async function fetchBoard(state) {
  const { round, ranked, chosen, chartedRuns: knownRuns } = state.now;
  const board = await get("lab/class", { round, ranked }).catch((error) => {
    if (error.status !== 404 || !round) throw error;
    state.set({ round: "" }); // That round was one of a class that has ended.
  });
  if (!board) return;
  const owners = new Map([
    ...board.students.flatMap(({ name, runs }) => runs.map(({ id }) => [id, name])),
    ...board.ranking.map(({ id, name }) => [id, name]), // A result outlasts its run.
  ]);
  const ids = (chosen?.split(",") ?? leaderIds(board, knownRuns)).filter((id) => owners.has(id));
  const runs = await Promise.all(
    ids.slice(0, MAX_SERIES).map((id) => fetchRun(id, knownRuns, { path: "lab/class/runs" })),
  );
  const chartedRuns = runs.filter(Boolean).map((run) => ({ ...run, name: owners.get(run.id) }));
  if (chosen === state.now.chosen && round === state.now.round) state.set({ board, chartedRuns });
  return SLOW_POLL_MS;
}

/** Return the ids of the best runs. A run that stays among them keeps its place and its colour. */
function leaderIds({ ranking }, chartedRuns) {
  const ids = ranking.slice(0, LEADER_COUNT).map(({ id }) => id);
  const previousIds = chartedRuns.map(({ id }) => id);
  const newIds = ids.filter((id) => !previousIds.includes(id));
  const places = previousIds.map((id) => (ids.includes(id) ? id : newIds.shift()));
  return [...places, ...newIds].filter(Boolean);
}

function boardActions(state, refresh) {
  return {
    stop: (id) => post(`lab/class/runs/${id}/stop`).finally(refresh),
    toggleChart(id) {
      const ids = state.now.chosen?.split(",") ?? state.now.chartedRuns.map((run) => run.id);
      const others = ids.filter((other) => other && other !== id);
      const chosen = ids.includes(id) ? others : [...others, id].slice(-MAX_SERIES);
      state.set({ chosen: chosen.join(",") });
    },
    giveLink({ id, name }) {
      const query = { link: $("#join-link").textContent };
      return showPersonalLink(
        say("Link for {name}", { name }),
        `lab/class/students/${id}/link`,
        query,
      );
    },
    async remove({ id, name }) {
      const question = say(
        "Remove {name}, and delete all of their work, their results and what they handed in? " +
          "They can join afresh until you change the code.",
        { name },
      );
      if (confirm(question)) await remove(`lab/class/students/${id}`).finally(refresh);
    },
  };
}

function connectControls(state, refresh) {
  $("#ranked").onchange = ({ target }) => state.set({ ranked: target.value });
  $("#class-axis").onchange = ({ target }) => state.set({ against: target.value });
  $("#chart-leaders").onclick = () => state.set({ chosen: null });
  $("#new-class").onclick = ignoringRepeats(() => {
    state.set({ showsLink: true, chosen: null, part: "ranking" });
    return post("lab/class/code").finally(refresh);
  });
  $("#change-code").onclick = ignoringRepeats(async () => {
    await post("lab/class/code").finally(refresh);
    toast(say("The old link no longer works. Those who have joined stay in."));
  });
  $("#end-class").onclick = ignoringRepeats(async () => {
    const question = plural(
      "End the class? This deletes its rounds and all the work of {n} student, for good, even what was handed in.",
      "End the class? This deletes its rounds and all the work of {n} students, for good, even what was handed in.",
      state.now.board.students.length,
    );
    if (confirm(question)) await remove("lab/class").finally(refresh);
  });
}

function showControls({ board, chartedRuns, part, round, ranked, chosen }) {
  const language = { lang: LANGUAGE, locale: navigator.language };
  for (const panel of $$("#view-class > [data-part]")) {
    panel.hidden = !board?.code || panel.dataset.part !== part;
  }
  $("#ended").hidden = !board || Boolean(board.code);
  $("#class-bar").hidden = $("#roll").hidden = !board?.code;
  $("#unsaved-results").hidden = !board?.has_unsaved;
  $("#ranked").value = ranked === "best" ? "best" : "all";
  $("#export").href =
    `lab/class/ranking.csv?${new URLSearchParams({ round, ranked, ...language })}`;
  $("#export-work").href = `lab/class/work.zip?${new URLSearchParams(language)}`;
  $("#class-charts").hidden = !chartedRuns.length && !board?.ranking.length;
  $("#chart-leaders").hidden = chosen === null;
  setText($("#charts-title"), chosen === null ? say("The leaders") : say("Chosen runs"));
}

function showCharts({ chartedRuns, against }) {
  const axis = Object.hasOwn(AXES, against) ? against : "images";
  $("#class-axis").value = axis;
  drawCharts([$("#class-loss"), $("#class-accuracy")], learningCurves(chartedRuns, axis));
  $("#class-legend").replaceChildren(
    ...chartedRuns.map(({ name, label }, series) =>
      el("li", {}, swatch(series), el("bdi", {}, name), " ", el("span", { class: "note" }, label)),
    ),
  );
}

function connectInvitation(state) {
  state.watch(showInvitation);
  $("#join-address").onchange = ({ target }) => state.set({ network: target.value });
  $("#hide-link").onclick = () => {
    state.set({ showsLink: false });
    $("#show-link").focus({ preventScroll: true });
  };
  $("#show-link").onclick = () => {
    state.set({ showsLink: true });
    $("#hide-link").focus();
  };
}

/** Show the join link and its QR code. The server lists the default route's link first. */
function showInvitation({ board, network, showsLink }) {
  const hostOf = (link) => new URL(link).hostname;
  const links = board?.links ?? [];
  const link = links.find((each) => hostOf(each) === network) ?? links[0];
  $("#invitation").hidden = !link || !showsLink;
  $("#view-class").classList.toggle("inviting", showsLink);
  $("#show-link").hidden = showsLink;
  $("#hide-link").hidden = !showsLink;
  if (!link) return;

  const labelOf = (each) => [board.adapters[each], hostOf(each)].filter(Boolean).join(": ");
  const options = links.map((each) => [hostOf(each), labelOf(each)]);
  setOptions($("#join-address"), options, hostOf(link));
  $("#join-network").hidden = links.length < 2 && !board.adapters[link];
  $("#other-networks").hidden = links.length < 2;
  $("#no-network").hidden = !LOOPBACK.test(hostOf(link));

  if ($("#join-link").textContent === link) return; // Redrawing would undo a selection of its text.
  $("#qr").src = `lab/class/qr.svg?${new URLSearchParams({ link })}`;
  $("#join-link").replaceChildren(
    el("span", {}, link.slice(0, -board.code.length)),
    el("strong", {}, board.code),
  );
}

/** Let the teacher send a shipped recipe or a charted run's. Any other can be sent from Train. */
function connectRecipeSending(state, catalogue) {
  const select = $("#recipe-to-send");
  const shipped = Object.keys(catalogue.recipes).map((name) => [name, name]);
  let runs = [];
  function listRuns({ chartedRuns }) {
    // The run that the teacher has chosen stays on offer when it is no longer charted.
    const isCharted = (id) => chartedRuns.some((run) => run.id === id);
    runs = [...chartedRuns, ...runs.filter(({ id }) => id === select.value && !isCharted(id))];
    setOptions(select, [...shipped, ...runs.map((run) => [run.id, runName(run)])]);
  }
  state.watch(listRuns, ["chartedRuns"]);
  $("#send-recipe").onclick = ignoringRepeats(() => {
    const run = runs.find(({ id }) => id === select.value);
    return sendRecipe(catalogue.formOf(run ?? { recipe: catalogue.recipe(select.value) }));
  });
}
