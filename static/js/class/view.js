// The Class view: the join link, the students' runs, and what a teacher can do about them.
import { once } from "../lib/actions.js";
import { get, post, remove } from "../lib/api.js";
import { $, el, setOptions, setText } from "../lib/dom.js";
import { LANGUAGE, plural, say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { toast } from "../lib/toast.js";
import { swatch } from "../lib/chart.js";
import { AXES, curvesOf, showCharts } from "../lib/curves.js";
import { fetchRun, polling } from "../lib/runs.js";
import { fieldsFor } from "../lib/settings.js";
import { showBoard } from "./board.js";
import { invitation } from "./invitation.js";
import { sendRecipe } from "./recipe.js";

const POLL_MS = 1000;
const MAX_LINES = 6;
const LEADERS = 3;

export default async function classView() {
  if (!$("#board")) return {}; // The server was started without --class.
  const { recipes } = await get("lab/recipes");
  const state = new State("class", {
    // `chosen` is the ids of the runs to chart, with commas between. Null follows the leaders.
    address: { ranked: "best", chosen: null, against: "images", showsLink: true, network: null },
    memory: { board: null, charted: [] },
  });

  const poller = polling(async () => {
    const { ranked, chosen, charted: known } = state.now;
    const board = await get("lab/class", { ranked });
    const owners = new Map(
      board.students.flatMap(({ name, runs }) => runs.map(({ id }) => [id, name])),
    );
    const ids = (chosen?.split(",") ?? leaders(board, known)).filter((id) => owners.has(id));
    const runs = await Promise.all(
      ids.slice(0, MAX_LINES).map((id) => fetchRun(id, known, {}, "lab/class/runs")),
    );
    const charted = runs.filter(Boolean).map((run) => ({ ...run, name: owners.get(run.id) }));
    if (chosen === state.now.chosen) state.set({ board, charted });
    return true;
  }, POLL_MS);

  const actions = {
    stop: (id) => post(`lab/class/runs/${id}/stop`).finally(poller.now),
    toggle(id) {
      const ids = state.now.chosen?.split(",") ?? state.now.charted.map((run) => run.id);
      const others = ids.filter((other) => other && other !== id);
      const chosen = ids.includes(id) ? others : [...others, id].slice(-MAX_LINES);
      state.set({ chosen: chosen.join(",") });
    },
    async expel({ id, name }) {
      const question = say(
        "Remove {name}, and delete their runs, models and examples? They can join afresh until " +
          "you change the code.",
        { name },
      );
      if (confirm(question)) await remove(`lab/class/students/${id}`).finally(poller.now);
    },
  };

  invitation(state);
  state.watch(poller.now, ["ranked", "chosen"]);
  state.watch(showControls);
  state.watch(showCharted, ["charted", "against"]);
  state.watch(({ board, charted }) => board && showBoard(board, charted, actions), ["board"]);
  connectSending(state, recipes);

  $("#ranked").onchange = ({ target }) => state.set({ ranked: target.value });
  $("#class-axis").onchange = ({ target }) => state.set({ against: target.value });
  $("#chart-leaders").onclick = () => state.set({ chosen: null });
  $("#new-class").onclick = once(() => {
    state.set({ showsLink: true, chosen: null });
    return post("lab/class/code").finally(poller.now);
  });
  $("#change-code").onclick = once(async () => {
    await post("lab/class/code").finally(poller.now);
    toast(say("The old link no longer works. Those who have joined stay in."));
  });
  $("#end-class").onclick = once(async () => {
    const question = plural(
      "End the class? This deletes the runs, models and examples of {n} student, for good.",
      "End the class? This deletes the runs, models and examples of {n} students, for good.",
      state.now.board.students.length,
    );
    if (confirm(question)) await remove("lab/class").finally(poller.now);
  });
  return poller;
}

/** The first few. One who stays among them keeps their place in the chart, and so their colour. */
function leaders({ ranking }, charted) {
  const [ids, before] = [ranking.slice(0, LEADERS), charted].map((runs) => runs.map((r) => r.id));
  const newcomers = ids.filter((id) => !before.includes(id));
  const kept = before.map((id) => (ids.includes(id) ? id : newcomers.shift()));
  return [...kept, ...newcomers].filter(Boolean);
}

function showControls({ board, charted, ranked, chosen }) {
  $("#ended").hidden = !board || Boolean(board.code);
  $("#board").hidden = $("#roll").hidden = !board?.code;
  $("#ranked").value = ranked === "best" ? "best" : "all";
  $("#export").href = `lab/class/ranking.csv?${new URLSearchParams({ ranked, lang: LANGUAGE })}`;
  $("#class-charts").hidden = !charted.length && !board?.ranking.length;
  $("#chart-leaders").hidden = chosen === null;
  setText($("#charts-title"), chosen === null ? say("The leaders") : say("Chosen runs"));
}

function showCharted({ charted, against }) {
  const axis = Object.hasOwn(AXES, against) ? against : "images";
  $("#class-axis").value = axis;
  showCharts([$("#class-loss"), $("#class-accuracy")], curvesOf(charted, axis));
  $("#class-legend").replaceChildren(
    ...charted.map(({ name, label }, series) =>
      el("li", {}, swatch(series), el("bdi", {}, name), " ", el("span", { class: "note" }, label)),
    ),
  );
}

/** A shipped recipe can be sent from here, or that of a charted run. Train can send any. */
function connectSending(state, recipes) {
  const choice = $("#recipe-to-send");
  state.watch(
    ({ charted }) => {
      const runs = charted.map((run) => [run.id, say("{name}'s {label}", run)]);
      setOptions(choice, [...Object.keys(recipes).map((name) => [name, name]), ...runs]);
    },
    ["charted"],
  );
  $("#send-recipe").onclick = once(() => {
    const run = state.now.charted.find(({ id }) => id === choice.value);
    return sendRecipe(fieldsFor(run ?? { recipe: recipes[choice.value] }, recipes));
  });
}
