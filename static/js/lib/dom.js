// Building the page. Text only ever goes in as text nodes, so it can never become markup.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

/** el("button", { class: "quiet", onclick }, "Undo"). An "svg:" prefix makes an SVG element. */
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

export function setStyle(node, styles) {
  for (const [name, value] of Object.entries(styles)) node.style.setProperty(name, value);
}

/** Leaves unchanged text alone, so that a screen reader does not say it again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Sets ARIA attributes, such as { pressed: true }. Firefox 115 has no `ariaPressed`. */
export function setAria(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(`aria-${name}`, value);
}

/** Fills a <select> with [value, text] pairs, and keeps the choice if it is still there. */
export function setOptions(select, pairs, chosen = select.value) {
  const shown = [...select.options].map((option) => [option.value, option.text]);
  if (String(shown) !== String(pairs)) {
    select.replaceChildren(...pairs.map(([value, text]) => new Option(text, value)));
  }
  if (pairs.some(([value]) => value === chosen)) select.value = chosen;
}

/** A table row whose first cell is its heading. */
export function row([heading, ...cells], attributes = {}) {
  const rest = cells.map((cell) => el("td", {}, cell));
  return el("tr", attributes, el("th", { scope: "row" }, heading), rest);
}

export function fillTable(table, headings, rows) {
  const head = headings.map((text) => (text ? el("th", { scope: "col" }, text) : el("td")));
  table.replaceChildren(el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows));
}

export const meter = (share) => el("span", { class: "meter", style: { "--share": share } });

export const box = (x, y, width, height) => ({
  left: `${100 * x}%`,
  top: `${100 * y}%`,
  width: `${100 * width}%`,
  height: `${100 * height}%`,
});

/** Setting a canvas's size makes the browser allocate it afresh, even if the size is the same. */
export function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/** Gives a canvas one pixel for each of the screen's. Returns its context, in CSS pixels. */
export function sharpContext(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  resize(canvas, width, height);
  const context = blankContext(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** A canvas's context, wiped and with its settings as new. Safari 16 has no `reset()`. */
export function blankContext(canvas, options) {
  const context = canvas.getContext("2d", options);
  context.restore();
  context.save();
  context.clearRect(0, 0, canvas.width, canvas.height);
  return context;
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
