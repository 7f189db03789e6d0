// The whole network, and softmax's arithmetic on its scores.
import { NetworkPicture } from "../../lib/network-picture.js";
import { el, fillTable, meter, row } from "../../lib/dom.js";
import { fixed, percent, roundTogether, signed, sum } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { evenly, inFull } from "../parts.js";

export const networkCanvas = () =>
  el("canvas", { class: "network", role: "img", "aria-label": say("The network and your digit") });

export function layers(figure) {
  figure.settings = { lift: 0 };
  const network = new NetworkPicture(networkCanvas());
  const table = el("table", { class: "numbers scores" });
  figure.lay(
    network.canvas,
    figure.slider("lift", say("Add to every score"), evenly(-5, 0.5, 21), (by) => signed(by, 1)),
    table,
  );

  return async () => {
    const reply = await figure.ask("layers");
    const { classes, logits, powers, answer } = reply;
    const shares = roundTogether(reply.shares, 3);
    network.show(reply);
    const rows = classes.map((name, at) =>
      row(
        [name, fixed(logits[at], 2), inFull(powers[at], 3), percent(shares[at]), meter(shares[at])],
        { class: at === answer ? "top" : undefined },
      ),
    );
    const total = [say("Sum"), "", inFull(sum(powers), 3), percent(sum(shares)), ""];
    fillTable(
      table,
      [say("Digit"), say("score"), say("e to the score"), say("÷ the sum"), ""],
      [...rows, row(total, { class: "total" })],
    );
  };
}
