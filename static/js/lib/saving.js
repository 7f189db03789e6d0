// This module saves a figure as SVG or PNG, and its data as CSV.
//
// A figure is { title, note, picture, legend, rows }. The picture is a detached <svg> with a width
// and a height. The legend is [{ name, sample }], where a sample is a small shape around (0, 0).
// The rows are those of the CSV file.
import { post } from "./api.js";
import { $, $$, download, el } from "./dom.js";
import { say } from "./say.js";
import { ignoringRepeats } from "./toast.js";

const FORMATS = {
  png: [say("A picture, for any document"), toPng],
  svg: [say("A drawing that stays sharp at any size"), toSvg],
  csv: [say("The numbers, for a spreadsheet"), toCsv],
};
const PNG_SCALE = 3; // This gives about 300 dots an inch across a page.
const ILLEGAL_IN_XML = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu;

const FONT = "Helvetica, Arial, sans-serif"; // Every program has one of these, or a look-alike.
const SAMPLE_WIDTH = 32;
const LINE_HEIGHT = 18;
const SHAPE_STYLES = [
  ...["fill", "fill-opacity", "opacity", "stroke", "stroke-opacity", "stroke-width"],
  ...["stroke-dasharray", "stroke-linecap", "stroke-linejoin"],
];
const TEXT_STYLES = ["fill", "opacity", "font-size", "font-weight", "text-anchor"];

const measuringContext = el("canvas").getContext("2d");

/** Return a download menu. `getFigure()` is called for the figure when a format is chosen. */
export function saveMenu(getFigure) {
  const buttons = Object.entries(FORMATS).map(([suffix, [title, toBlob]]) => {
    const onclick = ignoringRepeats(async () => {
      const figure = getFigure();
      download(await toBlob(figure), `${fileName(figure.title)}.${suffix}`);
    });
    return el("button", { type: "button", title, onclick }, suffix.toUpperCase());
  });
  const arrow = el("svg:path", { d: "M12 4v11M8 11l4 4 4-4M5 16v4h14v-4" });
  const icon = el("svg:svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, arrow);
  const label = say("Download this figure");
  const summary = el("summary", { title: label, "aria-label": label }, icon);
  const menu = el("details", { class: "saving" }, summary, el("div", {}, buttons));
  menu.onkeydown = ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    summary.focus();
  };
  return menu;
}

// An open menu closes when the visitor clicks or tabs elsewhere.
for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, ({ target }) => {
    const menu = $(".saving[open]");
    if (menu && !menu.contains(target)) menu.open = false;
  });
}

function toSvg(figure) {
  const text = new XMLSerializer().serializeToString(standaloneSvg(figure));
  return new Blob([text.replace(ILLEGAL_IN_XML, " ")], { type: "image/svg+xml" });
}

async function toPng(figure) {
  const image = el("img", { src: URL.createObjectURL(toSvg(figure)) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const [width, height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  const canvas = el("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** Have the server write the CSV, since it knows how to keep text from running as a formula. */
async function toCsv({ rows }) {
  const { csv } = await post("spreadsheet", rows, { locale: navigator.language });
  return new Blob([csv], { type: "text/csv" });
}

const fileName = (title) =>
  ["digitlab", ...(title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])].join("-").slice(0, 80);

/** Return a figure as one SVG with its title and legend, on white, whatever the page's theme. */
export function standaloneSvg({ title, note = "", picture, legend = [] }, margin = 16) {
  const [width, height] = [picture.width.baseVal.value, picture.height.baseVal.value];
  const parts = [];
  const place = (x, y, child) =>
    parts.push(el("svg:g", { transform: `translate(${margin + x} ${y})` }, child));
  let y = margin;

  for (const [text, size, weight, fill] of [
    [title, 15, 700, "var(--text)"],
    [note, 12, 400, "var(--soft)"],
  ]) {
    const style = { "font-size": `${size}px`, "font-weight": weight, fill };
    for (const line of wrapText(text, width, size, weight)) {
      place(0, y + size, el("svg:text", { style }, line));
      y += size + 5;
    }
  }

  place(0, y + 4, el("svg:g", { class: picture.classList }, ...picture.childNodes));
  y += height + 4;

  let x = Infinity; // The legend's first entry starts a new row.
  for (const { name, sample } of legend) {
    const lines = wrapText(name, width - SAMPLE_WIDTH);
    const entryWidth = lines.length > 1 ? width : SAMPLE_WIDTH + textWidth(name);
    if (x + entryWidth > width) [x, y] = [0, y + LINE_HEIGHT];
    place(x + 12, y - 8, sample);
    for (const [index, line] of lines.entries()) {
      place(x + SAMPLE_WIDTH, y - 4 + index * LINE_HEIGHT, el("svg:text", {}, line));
    }
    x += entryWidth + 20;
    y += Math.max(lines.length - 1, 0) * LINE_HEIGHT;
  }

  const size = { width: width + 2 * margin, height: y + margin };
  const svg = el(
    "svg:svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONT },
    el("svg:title", {}, title),
    el("svg:rect", { ...size, style: { fill: "#fff" } }),
    parts,
  );
  inlineStyles(svg);
  return svg;
}

/** Copy the light theme's styles into each shape's attributes, which any program can read. */
function inlineStyles(svg) {
  const container = el("div", { class: "day bench" }, svg);
  document.body.append(container); // Only what is in the page has computed styles.
  const attributes = $$(":not(g, title, clipPath)", svg).flatMap((node) => {
    const style = getComputedStyle(node);
    const names = node instanceof SVGTextContentElement ? TEXT_STYLES : SHAPE_STYLES;
    return names.map((name) => [node, name, style.getPropertyValue(name).replaceAll("px", "")]);
  });
  container.remove();
  for (const [node, name, value] of attributes) node.setAttribute(name, value);
  for (const name of ["class", "style"]) {
    for (const node of $$(`[${name}]`, svg)) node.removeAttribute(name);
  }
}

function textWidth(text, size = 12, weight = 400) {
  measuringContext.font = `${weight} ${size}px ${FONT}`;
  return measuringContext.measureText(text).width;
}

/** Break text into lines that fit `width`, which SVG cannot do. Very long words are split too. */
function wrapText(text, width, size, weight) {
  const lines = [];
  for (const word of text.match(/\s?\S{1,24}/gu) ?? []) {
    const fits = lines.length && textWidth(lines.at(-1) + word, size, weight) <= width;
    lines.push(fits ? lines.pop() + word : word.trimStart());
  }
  return lines;
}

/** Return a note to put beside a download that Chrome warns about, or "" where it does not. */
export const downloadNote = () =>
  isSecureContext
    ? ""
    : say("Chrome may warn about this download, since the page uses plain http. Choose Keep.");
