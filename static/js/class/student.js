// The strip above a student's views: the class code, their nickname, and the teacher's recipe.
import { once } from "../lib/actions.js";
import { openView, reloadWith } from "../lib/address.js";
import { get, patiently, post, sleep } from "../lib/api.js";
import { student } from "../lib/classroom.js";
import { $, setText } from "../lib/dom.js";

const POLL_MS = 3000;

$("#joining")?.addEventListener("submit", (event) => {
  event.preventDefault();
  reloadWith({ join: $("#typed-code").value });
});

if ($("#student")) {
  student.watch(showStrip);
  connectControls();
  pollMembership();
}

function showStrip({ name, nickname, recipe, appliedRecipeId, isRenaming, error }) {
  const asksForName = name !== null && (isRenaming || !nickname);
  $("#student").classList.toggle("asking", asksForName);
  $("#naming").hidden = !asksForName;
  $("#rename").hidden = asksForName || !name;
  setText($("#rename"), name ?? "");
  setText($("#nickname-error"), error);
  $("#teachers-recipe").hidden = !recipe;
  $("#teachers-recipe").classList.toggle("primary", recipe?.id !== appliedRecipeId);
}

function connectControls() {
  $("#naming").onsubmit = once(async () => {
    try {
      const me = await post("lab/class/me", { nickname: $("#nickname").value });
      student.set({ ...me, isRenaming: false, error: "" });
      $("#rename").focus();
    } catch (error) {
      student.set({ error: error.message });
    }
  });
  $("#nickname").oninput = () => student.set({ error: "" });
  $("#rename").onclick = () => {
    student.set({ isRenaming: true });
    $("#nickname").value = student.now.nickname;
    $("#nickname").select();
  };
  $("#teachers-recipe").onclick = () => {
    openView("train");
    student.set({ appliedRecipeId: null }); // Train then applies the recipe again.
  };
}

/** Ask for the teacher's news until the student is removed. Asking also marks them as here. */
async function pollMembership() {
  for (;;) {
    try {
      const nameBefore = student.now.name;
      const me = await patiently(() => get("lab/class/me"));
      // A reply that crossed a change of nickname would bring the old one back.
      if (student.now.name === nameBefore) student.set(me);
    } catch (error) {
      if (error.status === 403) break;
    }
    await sleep(POLL_MS);
  }
  $("#student").hidden = true;
  $("#left-class").hidden = false;
}
