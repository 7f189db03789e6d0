// Starts the views, and shows the one that the address names.
import { drawView } from "./draw/view.js";
import { recall, remember } from "./lib/address.js";
import { $, $$ } from "./lib/dom.js";

// Each view is a module with a function that sets it up and returns { show, hide }.
const LAB_VIEWS = {
  train: () => import("./lab/train.js"),
  race: () => import("./lab/race.js"),
  mistakes: () => import("./lab/mistakes.js"),
  teach: () => import("./lab/teach.js"),
  models: () => import("./lab/models.js"),
};

const draw = drawView();
const views = { draw };
let current;

async function show(wanted) {
  const name = Object.hasOwn(LAB_VIEWS, wanted) && $(`#view-${wanted}`) ? wanted : "draw";
  const previous = current;
  current = name;
  for (const view of $$(".view")) view.hidden = view.id !== `view-${name}`;
  for (const link of $$("nav a")) link.ariaCurrent = link.dataset.view === name ? "page" : null;
  views[name] ??= LAB_VIEWS[name]().then((module) => module.default({ lookInside }));
  (await views[previous])?.hide?.();
  const view = await views[name];
  if (current === name) view.show();
}

function go(name) {
  remember({ view: name === "draw" ? null : name }, { asNewPage: true });
  return show(name);
}

/** Opens the first view on a model, and perhaps on a 28x28 image. */
function lookInside(model, pixels) {
  draw.use(model, pixels);
  go("draw");
  scrollTo(0, 0);
}

for (const link of $$("nav a")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(link.dataset.view);
  });
}
addEventListener("popstate", () => show(recall("view")));
show(recall("view"));

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const announceTheme = () => dispatchEvent(new Event("themechange"));
systemIsDark.addEventListener("change", announceTheme);
$("#theme").addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
  localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
  announceTheme();
});
if (localStorage.theme) root.dataset.theme = localStorage.theme;
