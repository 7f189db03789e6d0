// The digit as a grid of numbers, and as one long row of them.
import { box, el, setStyle } from "../../lib/dom.js";
import { count, fixed, percent } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { fromPixels, paint } from "../../lib/tiles.js";
import { openPad } from "../digit.js";
import { Lens, SIDE } from "../lens.js";
import { captioned, div, evenly, picture, tally } from "../parts.js";

const WINDOW = 5;

export const inkOf = (pixel) => (pixel % 255 ? fixed(pixel / 255, 2) : count(pixel / 255));

export function pixels(figure) {
  const lens = new Lens(WINDOW, show);
  const row = picture(say("All the pixels in one row"));
  const marks = evenly(0, 1, WINDOW).map(() => div("tick"));
  const counts = tally(say("numbers"), say("are exactly 0"), say("hold some ink"));
  const drawOwn = el("button", { class: "primary on-narrow" }, say("Draw your own digit"));
  drawOwn.onclick = () => {
    openPad(true);
    drawOwn.scrollIntoView(); // Or the drawer might cover the figure.
  };
  figure.lay(
    drawOwn,
    div(
      "halves",
      captioned(say("What you see"), lens.node),
      captioned(say("What the network gets"), lens.numbers),
    ),
    captioned(say("The rows, laid end to end"), div("unrolled", row, marks)),
    counts,
  );

  function show() {
    const all = figure.digit.pixels;
    const blank = all.filter((pixel) => !pixel).length / all.length;
    lens.show(all, inkOf);
    paint(row, fromPixels(all, [1, all.length]));
    marks.forEach((mark, at) => {
      const start = (lens.y + at) * SIDE + lens.x;
      setStyle(mark, box(start / all.length, 1.1, WINDOW / all.length, 0.2));
    });
    counts.show(count(all.length), percent(blank, 0), percent(1 - blank, 0));
  }
  return show;
}
