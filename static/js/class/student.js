// The strip above a student's views: the class code, their nickname, the teacher's recipe and the
// open round.
import { currentView, openView, reloadWith } from "../lib/address.js";
import { get, retryWhileOffline, post, sleep } from "../lib/api.js";
import { IS_STUDENT, student } from "../lib/classroom.js";
import { $, setText } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { say } from "../lib/say.js";
import { tabStorage } from "../lib/storage.js";
import { ignoringRepeats, toast } from "../lib/toast.js";
import { connectHandingIn, showPersonalLink } from "./dialogs.js";

const POLL_MS = 3000;

$("#joining")?.addEventListener("submit", (event) => {
  event.preventDefault();
  reloadWith({ join: $("#typed-code").value });
});

if ($("#left-class") && tabStorage.load("has left the class")) {
  $("#left-class").hidden = false;
  $("#left-class").focus();
}
tabStorage.save("has left the class", false);

if (IS_STUDENT) {
  student.watch(showStrip);
  student.watch(showRound, ["round"]);
  addEventListener("navigate", () => showRound(student.now));
  // A newcomer is told what the teacher sees before they pick a nickname.
  student.onChange(({ nickname }) => ($("#privacy").open = !nickname), ["name", "nickname"]);
  connectControls();
  connectHandingIn();
  pollMembership();
}

function showStrip({ name, nickname, recipe, appliedRecipeId, isRenaming, error, ...news }) {
  const asksForName = name !== null && (isRenaming || !nickname);
  $("#student").classList.toggle("asking", asksForName);
  $("#naming").hidden = !asksForName;
  $("#rename").hidden = asksForName || !name;
  setText($("#rename"), name ?? "");
  setText($("#nickname-error"), error);
  $("#teachers-recipe").hidden = !recipe;
  $("#teachers-recipe").classList.toggle("primary", recipe?.id !== appliedRecipeId);
  $("#draw-for-class").hidden = !news.collection;
  $("#class-closed").hidden = !news.isClosed;
}

function showRound({ round }) {
  $("#my-round").hidden = !round || currentView() !== "train";
  if (!round) return;
  const { name, rules, best, broken } = round;
  const warning = say("Your last run does not count. Check these against the rules: {settings}.", {
    settings: broken,
  });
  setText($("#my-round-name"), name);
  setText($("#my-round-rules"), rules);
  setText(
    $("#my-best"),
    best === null ? "" : say("Your best: {accuracy}.", { accuracy: percent(best) }),
  );
  // On a phone the strip is far above the run that has just started.
  const isNews = broken && $("#my-broken").textContent !== warning;
  if (isNews && $("#my-round").getBoundingClientRect().top < 0) toast(warning);
  setText($("#my-broken"), broken && warning);
}

function connectControls() {
  $("#naming").onsubmit = ignoringRepeats(async () => {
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
  $("#my-link").onclick = ignoringRepeats(() =>
    showPersonalLink(say("My link"), "lab/class/me/link"),
  );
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
      const me = await retryWhileOffline(() => get("lab/class/me"));
      // A reply that crossed a change of nickname would bring the old one back.
      if (student.now.name === nameBefore) student.set({ ...me, isClosed: false });
    } catch (error) {
      if (error.reply?.has_class) break;
      student.set({ isClosed: error.status === 403 });
    }
    await sleep(POLL_MS);
  }
  // Every view may be showing work that has just been deleted, so the page starts afresh.
  tabStorage.save("has left the class", true);
  location.replace(location.pathname);
}
