// The class's collection on the projector. It shows counts and no drawings, since one may be rude.
import { inOrder } from "../lib/api.js";
import { $, el, meter, setText } from "../lib/dom.js";
import { byPeopleText, connectManagement, fetchSet, totalOf } from "../lib/drawing-set.js";
import { count } from "../lib/format.js";
import { createPoller, SLOW_POLL_MS } from "../lib/runs.js";
import { say } from "../lib/say.js";
import { State } from "../lib/state.js";

const MIN_SCALE = 20; // The longest bar stands for at least so many drawings.

/** Connect the panel, and return its { show, hide }. */
export function connectCollection() {
  const state = new State("collection", { transient: { set: null } });
  const refresh = inOrder(async () => state.set({ set: await fetchSet("pool") }));
  connectManagement($("#collection"), state, refresh);
  state.onChange(({ set }) => showCounts(set), ["set"]);
  return createPoller(() => refresh().then(() => SLOW_POLL_MS));
}

function showCounts(set) {
  setText($("#collection-total"), byPeopleText(totalOf(set), set.writers));
  setText($("#collection-state"), set.is_open ? say("open") : say("closed"));
  $("#collection-state").dataset.state = set.is_open ? "running" : "";
  // The scale doubles in steps, so that a bar is seen to grow even while it is the longest.
  const longest = Math.max(MIN_SCALE, ...set.classes.map((each) => each.count));
  const scale = MIN_SCALE * 2 ** Math.ceil(Math.log2(longest / MIN_SCALE));
  const bar = (each) =>
    el(
      "li",
      {},
      el("bdi", {}, each.name),
      el("div", { class: "track" }, meter(each.count / scale)),
      el("b", {}, count(each.count)),
    );
  $("#collection-counts").replaceChildren(...set.classes.map(bar));
  $("#collection-counts").classList.toggle("many", set.classes.length > 6);
}
