// Two models' answers to the same ink, and the second one's network.
import { NetworkPicture } from "../lib/network-picture.js";
import { $, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { Answer, heldBack } from "../lib/answer.js";
import { titleOf } from "./models.js";
import { showInput } from "./result.js";

export function connectComparison(state) {
  const picture = new NetworkPicture($("#rival-network"));
  const sides = [$("#first"), $("#second")];
  const answers = sides.map((side) => new Answer(side, $(".bars", side)));
  state.watch(
    ({ reply, rival, compare, isWriting }) => {
      $("#comparison").hidden = !compare || !rival;
      if (!compare || !rival) return;
      [reply, rival].forEach((each, at) => {
        answers[at].show(each, { isDrawing: isWriting });
        showInput($(".seen", sides[at]), each);
        const model = titleOf(each.model);
        const title = at ? say("{model}, below", { model }) : say("{model}, above", { model });
        setText($("h3", sides[at]), title);
      });
      picture.show(heldBack(rival, isWriting));
    },
    ["reply", "rival", "compare", "isWriting"],
  );
}
