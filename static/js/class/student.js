// A student's strip above the views: the class's code, their nickname, and the teacher's recipe.
import { once } from "../lib/actions.js";
import { get, patiently, post, sleep } from "../lib/api.js";
import { $, setText } from "../lib/dom.js";
import { State } from "../lib/state.js";

const POLL_MS = 3000;

/** `recipe` is the last that the teacher sent, and `takenRecipe` the id of the last one taken. */
export const membership = new State("student", {
  memory: { name: null, nickname: "", recipe: null, takenRecipe: null, isNaming: false, error: "" },
});

$("#joining")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const address = new URL(location);
  address.searchParams.set("join", $("#typed-code").value);
  location.assign(address);
});

if ($("#student")) {
  membership.set({ takenRecipe: localStorage.getItem("taken-recipe") });
  membership.watch(({ takenRecipe: id }) => localStorage.setItem("taken-recipe", id));
  membership.watch(show);
  listen();
  stayInTouch();
}

function show({ name, nickname, recipe, takenRecipe, isNaming, error }) {
  const asks = name !== null && (isNaming || !nickname);
  $("#student").classList.toggle("asking", asks);
  $("#naming").hidden = !asks;
  $("#rename").hidden = asks || !name;
  setText($("#rename"), name ?? "");
  setText($("#nickname-error"), error);
  $("#teachers-recipe").hidden = !recipe;
  $("#teachers-recipe").classList.toggle("primary", recipe?.id !== takenRecipe);
}

function listen() {
  $("#naming").onsubmit = once(async () => {
    try {
      const me = await post("lab/class/me", { nickname: $("#nickname").value });
      membership.set({ ...me, isNaming: false, error: "" });
      $("#rename").focus();
    } catch (error) {
      membership.set({ error: error.message });
    }
  });
  $("#rename").onclick = () => {
    membership.set({ isNaming: true });
    $("#nickname").value = membership.now.nickname;
    $("#nickname").select();
  };
  $("#teachers-recipe").onclick = () => {
    $("a[data-view=train]").click();
    membership.set({ takenRecipe: null });
  };
}

async function stayInTouch() {
  for (;;) {
    try {
      const { name } = membership.now;
      const me = await patiently(() => get("lab/class/me"));
      const wasRenamedMeanwhile = name !== membership.now.name;
      if (!wasRenamedMeanwhile) membership.set(me);
    } catch (error) {
      if (error.status === 403) break;
    }
    await sleep(POLL_MS);
  }
  $("#student").hidden = true;
  $("#left-class").hidden = false;
}
