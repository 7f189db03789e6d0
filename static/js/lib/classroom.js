// What the other views share with the class: a student's membership and progress, and the recipe
// that a teacher sends.
import { retryWhileOffline, post } from "./api.js";
import { $ } from "./dom.js";
import { formIn } from "./recipes.js";
import { say } from "./say.js";
import { State } from "./state.js";
import { browserStorage } from "./storage.js";
import { toast } from "./toast.js";

export const IS_STUDENT = Boolean($("#student"));

/** The student in this browser. class/student.js keeps it up to date, if there is a class. */
export const student = new State("student", {
  transient: {
    name: null, // The nickname, or the name that stands in for one.
    nickname: "",
    recipe: null, // The { id, fields } that the teacher sent last.
    // A recipe goes into the form once, and not again in every new tab.
    appliedRecipeId: browserStorage.load("applied recipe"),
    round: null, // The open round, with this student's standing in it.
    collection: false, // Whether the class is collecting drawings.
    isClosed: false, // The server is running without its class.
    isRenaming: false,
    error: "",
  },
});
student.onChange(
  ({ appliedRecipeId }) => browserStorage.save("applied recipe", appliedRecipeId),
  ["appliedRecipeId"],
);

/** Send a Train form to every student. */
export async function sendRecipe(form) {
  const { students } = await post("lab/class/recipe", { fields: formIn(form) });
  if (students) toast(say("Sent. It is in every student's form under Train."));
  else toast(say("Nobody is in the class yet. Students will get this recipe as they join."));
}

/** Tell the teacher's board of opened `chapters`, or of `exercises` as { name: hasPassed }. */
export function reportProgress(progress) {
  // A student should not be interrupted in their reading because the board could not be told.
  if (IS_STUDENT) retryWhileOffline(() => post("lab/class/me/progress", progress)).catch(() => {});
}
