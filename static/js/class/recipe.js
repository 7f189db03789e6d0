// A recipe's way from the teacher to every student's Train form.
import { SETTINGS } from "../lib/settings.js";
import { once } from "../lib/actions.js";
import { post } from "../lib/api.js";
import { $, el } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { viewInAddress } from "../lib/state.js";
import { toast } from "../lib/toast.js";
import { membership } from "./student.js";

const FORM = ["recipe", "data", ...SETTINGS];
const formFields = (source) => Object.fromEntries(FORM.map((name) => [name, source[name] ?? null]));

/** `fields` are as the Train view's state holds them. */
export async function sendRecipe(fields) {
  await post("lab/class/recipe", { fields: formFields(fields) });
  toast(say("Sent. It is in every student's form under Train."));
}

/** Gives a teacher's form its button, and a student's form what was sent, once it is shown. */
export function shareRecipes(train) {
  if ($("#board")) {
    const onclick = once(() => {
      const invalid = $("#recipe :is(input, select):invalid");
      return invalid ? invalid.focus() : sendRecipe(train.now);
    });
    const attributes = { id: "send-form", type: "button", onclick };
    $("#start").after(el("button", attributes, say("Send to everyone's form")));
  }

  function take() {
    const { recipe, takenRecipe } = membership.now;
    if (!recipe || recipe.id === takenRecipe || viewInAddress() !== "train") return;
    membership.set({ takenRecipe: recipe.id });
    train.set(formFields(recipe.fields), { asNewPage: true });
    toast(say("Your teacher's recipe is in the form. The browser's Back undoes that."));
  }
  membership.watch(take);
  return { show: take, hide() {} };
}
