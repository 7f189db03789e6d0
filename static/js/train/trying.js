// A small pad that the network in training reads, again after each change to either.
import { Answer } from "../lib/answer.js";
import { carryDrawing } from "../draw/carrying.js";
import { Pad } from "../lib/pad.js";
import { newestWins, post } from "../lib/api.js";
import { $ } from "../lib/dom.js";

export function tryingPad(state) {
  const answer = new Answer($("#try-result"), $("#try-bars"));
  const read = newestWins(
    async () => {
      if (!state.now.shown) return;
      const reply = await post("inspect", pad.body(), { model: `run:${state.now.run}` });
      answer.show(reply, { isDrawing: pad.isDrawing });
    },
    (error) => answer.fail(error.message),
  );
  const pad = new Pad($("#try-canvas"), 280, 280, read);
  carryDrawing("try", pad);
  let lastRead;
  state.watch(
    ({ shown }) => {
      const moment = `${shown?.id} ${shown?.step}`;
      if (moment !== lastRead && !pad.isEmpty) read();
      lastRead = moment;
    },
    ["shown"],
  );
  $("#try-clear").onclick = () => pad.clear();
}
