// What Train shares with the class: a student's membership, and the recipe that a teacher sends.
import { post } from "./api.js";
import { formIn } from "./recipes.js";
import { say } from "./say.js";
import { State } from "./state.js";
import { browserStorage } from "./storage.js";
import { toast } from "./toast.js";

/** The student in this browser. class/student.js keeps it up to date, if there is a class. */
export const student = new State("student", {
  transient: {
    name: null, // The nickname, or the name that stands in for one.
    nickname: "",
    recipe: null, // The { id, fields } that the teacher sent last.
    // A recipe goes into the form once, and not again in every new tab.
    appliedRecipeId: browserStorage.load("applied recipe"),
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
  await post("lab/class/recipe", { fields: formIn(form) });
  toast(say("Sent. It is in every student's form under Train."));
}
