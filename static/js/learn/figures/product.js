// Outer products stack into one matrix product, and both ways are timed.
import { el, fillTable, meter, row, setStyle, setText } from "../../lib/dom.js";
import { count, fixed } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { paint, unpack } from "../../lib/tiles.js";
import { captioned, div, doubling, picture, readout, sign, tally } from "../parts.js";

const SHEETS_IN_A_ROW = 16;
const shape = (sides) => sides.map(count).join(" × ");

export function product(figure) {
  figure.settings = { size: 1 };
  const matrices = [say("the images"), say("their blame"), say("the gradient")].map((name) => {
    const [canvas, symbol, sides] = [picture(name), el("b"), el("span")];
    const node = div("matrix", div("holder", canvas), symbol, sides, el("small", {}, name));
    return { canvas, symbol, sides, node };
  });
  const diagram = div(
    "matrices",
    matrices[0].node,
    sign("•"),
    matrices[1].node,
    sign("="),
    matrices[2].node,
  );
  const sheets = picture(say("Each image, times its blame"));
  const total = picture(say("Their sum"));
  const times = el("table", { class: "numbers times" });
  const [words, updates] = [readout(), tally(say("updates in one pass through MNIST"))];
  figure.lay(
    figure.slider("size", say("Batch size"), doubling(1, 64), count),
    diagram,
    captioned(
      say("One neuron's column of the gradient: each image times its blame, added up"),
      div("sheets", sheets, sign("→"), total),
    ),
    div("halves wrapping", div("panel", times, words), updates),
  );

  return async ({ size }) => {
    const reply = await figure.ask("product");
    const { X, dZ, dW } = reply.shapes;
    const symbols = size === 1 ? ["xᵀ", "dz", "dW₁"] : ["Xᵀ", "dZ", "dW₁"];
    const shapes = [[...X].reverse(), dZ, dW];
    [reply.X, reply.dZ, reply.dW].forEach((values, at) => {
      paint(matrices[at].canvas, unpack(values));
      setText(matrices[at].symbol, symbols[at]);
      setText(matrices[at].sides, shape(shapes[at]));
    });
    const columns = Math.min(size, size > 32 ? SHEETS_IN_A_ROW : SHEETS_IN_A_ROW / 2);
    setStyle(diagram, { "--size": size });
    setStyle(sheets, { "--columns": columns, "--rows": size / columns });
    paint(sheets, unpack(reply.sheets), columns);
    paint(total, unpack(reply.sum));

    const seconds = [reply.loop_seconds, reply.product_seconds];
    const rows = [say("One by one"), say("One product")].map((name, at) =>
      row([name, `${fixed(1000 * seconds[at], 2)} ms`, meter(seconds[at] / Math.max(...seconds))]),
    );
    fillTable(times, [say("Timed just now"), "", ""], rows);
    setText(words, reply.agree ? say("Both give the same numbers.") : say("They differ."));
    updates.show(count(reply.updates));
  };
}
