// A figure that stands alone: one SVG with its title and legend, which needs nothing of the page.
import { $$, el } from "./dom.js";

const FONT = "Helvetica, Arial, sans-serif"; // Every program has these, or their twins.
const SAMPLE_WIDTH = 32;
const LINE = 18;
const OF_SHAPES = [
  ...["fill", "fill-opacity", "opacity", "stroke", "stroke-opacity", "stroke-width"],
  ...["stroke-dasharray", "stroke-linecap", "stroke-linejoin"],
];
const OF_TEXT = ["fill", "opacity", "font-size", "font-weight", "text-anchor"];

const ruler = el("canvas").getContext("2d");

/**
 * `picture` is a detached <svg> with a width and a height. `legend` is [{ name, sample }], where a
 * sample is a small shape around (0, 0). Whatever the page's theme, the result is for white paper.
 */
export function standalone({ title, note = "", picture, legend = [] }, margin = 16) {
  const [width, height] = [picture.width.baseVal.value, picture.height.baseVal.value];
  const parts = [];
  const put = (x, y, ...children) =>
    parts.push(el("svg:g", { transform: `translate(${margin + x} ${y})` }, children));
  let y = margin;

  for (const [words, size, weight, fill] of [
    [title, 15, 700, "var(--text)"],
    [note, 12, 400, "var(--soft)"],
  ]) {
    const style = { "font-size": `${size}px`, "font-weight": weight, fill };
    for (const line of wrapped(words, width, size, weight)) {
      put(0, y + size, el("svg:text", { style }, line));
      y += size + 5;
    }
  }

  put(0, y + 4, el("svg:g", { class: picture.classList }, ...picture.childNodes));
  y += height + 4;

  let x = Infinity;
  for (const { name, sample } of legend) {
    const lines = wrapped(name, width - SAMPLE_WIDTH);
    const needed = lines.length > 1 ? width : SAMPLE_WIDTH + widthOf(name);
    if (x + needed > width) [x, y] = [0, y + LINE];
    put(x + 12, y - 8, sample);
    lines.forEach((line, at) => put(x + SAMPLE_WIDTH, y - 4 + at * LINE, el("svg:text", {}, line)));
    [x, y] = [x + needed + 20, y + Math.max(lines.length - 1, 0) * LINE];
  }

  const size = { width: width + 2 * margin, height: y + margin };
  const sheet = el(
    "svg:svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONT },
    el("svg:title", {}, title),
    el("svg:rect", { ...size, style: { fill: "#fff" } }),
    parts,
  );
  return resolved(sheet);
}

/** Turns what the style sheets say of each shape into its attributes, which any program reads. */
function resolved(svg) {
  const bench = el("div", { class: "day bench" }, svg);
  document.body.append(bench);
  const looks = $$(":not(g, title, clipPath)", svg).map((node) => {
    const style = getComputedStyle(node);
    const names = node instanceof SVGTextContentElement ? OF_TEXT : OF_SHAPES;
    return [node, names.map((name) => [name, style.getPropertyValue(name).replaceAll("px", "")])];
  });
  bench.remove();
  for (const [node, look] of looks) look.forEach((pair) => node.setAttribute(...pair));
  for (const name of ["class", "style"]) {
    for (const node of $$(`[${name}]`, svg)) node.removeAttribute(name);
  }
  return svg;
}

function widthOf(words, size = 12, weight = 400) {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return ruler.measureText(words).width;
}

/** SVG does not wrap text. A very long word is broken too. */
function wrapped(words, width, ...font) {
  const lines = [];
  for (const word of words.match(/\s*\S{1,24}/gu) ?? []) {
    const fits = lines.length && widthOf(lines.at(-1) + word, ...font) <= width;
    lines.push(fits ? lines.pop() + word : word.trimStart());
  }
  return lines;
}
