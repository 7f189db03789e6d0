// A guess is only noted. The figure answers it, and the words under the figure confirm that.
import { $, $$, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";

export function connectGuesses(view) {
  const markings = $$(".marking", view);
  $$(".guess", view).forEach((guess, index) => {
    guess.addEventListener("change", ({ target }) => {
      const words =
        target.value === "right"
          ? say("You guessed it.")
          : say("Not what you guessed, which makes it worth a second look.");
      setText(markings[index], words);
      setText($("[role=status]", guess), say("Now let the figure tell you."));
    });
  });
}
