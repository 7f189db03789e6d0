// An outline around each shape of a number. Choosing one shows its bars and its way through.
import { $, box, el } from "../lib/dom.js";

const MARGIN = 0.012;

export function showOutlines(reply, pad, isDrawing, onChoose) {
  const holder = $("#outlines");
  const hadFocus = holder.contains(document.activeElement);
  const isVisible = reply.digits.length > 1 && (!pad.picture || pad.picture.image);
  holder.classList.toggle("drawing", isDrawing);
  const outlines = (isVisible ? reply.digits : []).map(({ prediction, box: pixels }, index) => {
    if (isDrawing && prediction === null) return "";
    const [x, y, width, height] = pad.share(pixels);
    const attributes = {
      "aria-pressed": index === reply.shape,
      "aria-label": `Shape ${index + 1}: ${prediction ?? "not a digit"}`,
      onclick: () => onChoose(index),
    };
    return el(
      "div",
      {
        class: `outline ${prediction === null ? "refused" : ""} ${y < 0.12 ? "high" : ""}`,
        style: box(x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN),
      },
      el("button", attributes, prediction ?? "?"),
    );
  });
  holder.replaceChildren(...outlines);
  if (hadFocus) $('[aria-pressed="true"]', holder)?.focus();
}
