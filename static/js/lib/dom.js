// Helps to build the page. Text only ever goes in as text nodes, so it can never become markup.

/** Return the first element that matches, or with `$$` an array of all of them. */
export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Create an element, as in el("button", { onclick }, "Undo"). An "svg:" prefix makes it SVG. */
export function el(tag, attributes = {}, ...children) {
  const node = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(node, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

/** Set CSS properties, custom ones included. */
export function setStyle(node, styles) {
  for (const [name, value] of Object.entries(styles)) node.style.setProperty(name, value);
}

/** Set an element's text. Unchanged text is left alone, or a screen reader would say it again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Set ARIA attributes, such as { pressed: true }. Firefox 115 has no `ariaPressed`. */
export function setAria(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(`aria-${name}`, value);
}

/** Fill a <select> with [value, text] pairs, and keep the choice if it is still there. */
export function setOptions(select, pairs, chosen = select.value) {
  const shown = [...select.options].map((option) => [option.value, option.text]);
  if (String(shown) !== String(pairs)) {
    select.replaceChildren(...pairs.map(([value, text]) => new Option(text, value)));
  }
  if (pairs.some(([value]) => value === chosen)) select.value = chosen;
}

/** Return a table row whose first cell is its heading. */
export function tableRow([heading, ...cells], attributes = {}) {
  const rest = cells.map((cell) => el("td", {}, cell));
  return el("tr", attributes, el("th", { scope: "row" }, heading), rest);
}

/** Replace a table's content with a row of headings and the given rows. */
export function fillTable(table, headings, rows) {
  const head = headings.map((text) => (text ? el("th", { scope: "col" }, text) : el("td")));
  table.replaceChildren(el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows));
}

/** Return a bar whose length shows a fraction from 0 to 1. */
export const meter = (share) => el("span", { class: "meter", style: { "--share": share } });

/** Return the CSS that places a box, given in fractions of its parent. */
export const boxStyle = (x, y, width, height) => ({
  left: `${100 * x}%`,
  top: `${100 * y}%`,
  width: `${100 * width}%`,
  height: `${100 * height}%`,
});

/** Set a canvas's size if it differs. Setting even the same size allocates the canvas afresh. */
export function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/** Give a canvas one pixel for each of the screen's, and return its context in CSS pixels. */
export function sharpContext(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  resize(canvas, width, height);
  const context = blankContext(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** Return a canvas's context, wiped and with its settings as new. Safari 16 has no `reset()`. */
export function blankContext(canvas, options) {
  const context = canvas.getContext("2d", options);
  context.restore();
  context.save();
  context.clearRect(0, 0, canvas.width, canvas.height);
  return context;
}

/** Have the browser save a blob as a file of this name. */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // The browser may first ask for a folder.
}

/** Return whether the visitor has asked for fewer animations. */
export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Each arrow key's step, as [right, down]. */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Return the number from `min` to `max` that is nearest to `value`. */
export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);
