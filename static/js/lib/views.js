// Loads and shows the view that the address names, and follows the page's links without a reload.
import { currentView, followLink, reloadWith } from "./address.js";
import { get, retryWhileOffline } from "./api.js";
import { $, $$, el, setAria, setText } from "./dom.js";
import { say } from "./say.js";
import { dismissToast } from "./toast.js";

const titles = {};
const styleSheets = {};

/** Set the part of the page's title that says where in `view` the visitor is. */
export function setTitle(view, title) {
  titles[view] = title;
  const name = currentView();
  const tab = name !== "draw" && $(`nav [data-view=${name}]`).textContent;
  document.title = [titles[name], tab, "digitlab"].filter(Boolean).join(" · ");
}

/** Tie a view's buttons to its state's `part`. The first stands in for a part that is unknown. */
export function connectParts(state, buttons) {
  function showPressed({ part }) {
    if (!buttons.some(({ value }) => value === part)) return state.set({ part: buttons[0].value });
    for (const button of buttons) setAria(button, { pressed: button.value === part });
  }
  for (const button of buttons) {
    button.onclick = () => state.set({ part: button.value }, { asNewPage: true });
  }
  state.watch(showPressed, ["part"]);
}

/**
 * Start showing views. When one is first wanted, it is set up by its function in `setUps`, or else
 * by the default export of its view.js, which may return `{ show, hide }`. After an outage that
 * function is called again, so it should fetch before it listens.
 */
export function startViews(setUps) {
  const views = {};
  let shownName = null;
  let shownView = null;

  // A view stays invisible until it is set up, so that it offers no control that does nothing yet.
  async function setUp(name) {
    setAria($(`#view-${name}`), { busy: true });
    const view = await retryWhileOffline(setUps[name] ?? (await loadView(name)));
    setAria($(`#view-${name}`), { busy: false });
    return view;
  }

  async function showCurrentView() {
    const name = currentView();
    if (name === shownName) return;
    if (shownName) dismissToast({ unlessUndo: true });
    shownName = name;
    shownView?.hide?.();
    shownView = null;
    revealView(name);
    setText($("#loading"), say("Loading…"));
    try {
      const view = await (views[name] ??= setUp(name));
      if (name !== shownName || view === shownView) return;
      setText($("#loading"), "");
      shownView = view;
      view?.show?.();
    } catch (error) {
      delete views[name];
      if (name !== shownName) return;
      shownName = null;
      setText($("#loading"), error.message);
    }
  }

  addEventListener("navigate", showCurrentView);
  addEventListener("click", followClickedLink);
  showCurrentView();
}

/** Load a view's styles and modules, and return the function that sets it up. */
async function loadView(name) {
  // The view's tab lists the files that did not come with the page.
  const files = $(`nav [data-view=${name}]`).dataset.files.split(" ").filter(Boolean);
  const urls = files.map((file) => new URL(`../../${file}`, import.meta.url).href);
  const fetchAll = () => Promise.all(urls.map((url) => get(url, null, { asBlob: true })));
  try {
    // A browser never retries a failed import, so the files are first fetched into its cache.
    await retryWhileOffline(fetchAll);
    $("#offline").hidden = true;
    await Promise.all(urls.filter((url) => url.endsWith(".css")).map(addStyleSheet));
    return (await import(`../${name}/view.js`)).default;
  } catch (error) {
    if (error.status === 404) reloadWith({}); // The server has newer files than this page.
    throw new Error(say("This view did not load. Reload the page."), { cause: error });
  }
}

function addStyleSheet(href) {
  return (styleSheets[href] ??= new Promise((onload, onerror) => {
    document.head.append(el("link", { rel: "stylesheet", href, onload, onerror }));
  }));
}

function revealView(name) {
  for (const view of $$(".view")) view.hidden = view.id !== `view-${name}`;
  for (const tab of $$("nav [data-view]")) {
    setAria(tab, { current: tab.dataset.view === name && "page" });
  }
  if (document.activeElement.closest(".view[hidden]")) {
    $(`nav [data-view=${name}]`).focus({ preventScroll: true });
  }
  setTitle(name, titles[name]);
}

/** Return whether a click on a link asks for it in this tab, and not in a new tab or window. */
export const isPlainClick = (event) =>
  !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

function followClickedLink(event) {
  const link = event.target.closest?.("a[href^='?']:not([target], [download])");
  if (!link || !isPlainClick(event)) return;
  event.preventDefault();
  followLink(link.getAttribute("href"));
}
