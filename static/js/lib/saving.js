// The menu that saves a figure as SVG or PNG, and its data as CSV.
import { once } from "./actions.js";
import { post } from "./api.js";
import { $, el } from "./dom.js";
import { standalone } from "./figure.js";
import { say } from "./say.js";

const PNG_SCALE = 3; // About 300 dots an inch, across a page.
const NOT_IN_XML = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu;
const FORMATS = {
  png: [say("A picture, for any document"), asPng],
  svg: [say("A drawing that stays sharp at any size"), asSvg],
  csv: [say("The numbers, for a spreadsheet"), asCsv],
};

/** `describe()` gives the figure as it is now: what `standalone` takes, and the CSV's `rows`. */
export function saveMenu(describe) {
  const choices = Object.entries(FORMATS).map(([suffix, [title, make]]) => {
    const onclick = once(async () => {
      const figure = describe();
      download(await make(figure), `${fileName(figure.title)}.${suffix}`);
    });
    return el("button", { type: "button", title, onclick }, suffix.toUpperCase());
  });
  const arrow = el("svg:path", { d: "M12 4v11M8 11l4 4 4-4M5 16v4h14v-4" });
  const icon = el("svg:svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, arrow);
  const words = say("Download this figure");
  const opener = el("summary", { title: words, "aria-label": words }, icon);
  const menu = el("details", { class: "saving" }, opener, el("div", {}, choices));
  menu.onkeydown = ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    opener.focus();
  };
  return menu;
}

for (const kind of ["pointerdown", "focusin"]) {
  addEventListener(kind, ({ target }) => {
    const menu = $(".saving[open]");
    if (menu && !menu.contains(target)) menu.open = false;
  });
}

function asSvg(figure) {
  const text = new XMLSerializer().serializeToString(standalone(figure));
  return new Blob([text.replace(NOT_IN_XML, " ")], { type: "image/svg+xml" });
}

async function asPng(figure) {
  const image = el("img", { src: URL.createObjectURL(asSvg(figure)) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const [width, height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  const canvas = el("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** The server writes it, since it has the rule that keeps text from running as a formula. */
async function asCsv({ rows }) {
  return new Blob([(await post("spreadsheet", rows)).csv], { type: "text/csv" });
}

const fileName = (title) =>
  ["digitlab", ...(title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])].join("-").slice(0, 80);

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // A browser may first ask where to put it.
}
