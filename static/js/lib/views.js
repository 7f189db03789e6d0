// Shows the view that the address names, at the place where it was left, and follows the page's
// links without a reload.
import { addressOf, currentView, followLink } from "./address.js";
import { patiently } from "./api.js";
import { $, $$, setAria } from "./dom.js";
import { tabStorage } from "./storage.js";
import { dismissToast, toast } from "./toast.js";

const MAX_SCROLL_POSITIONS = 50;

const titles = {};
const scrollPositions = new Map(tabStorage.load("scroll positions", []));
let heldPosition = null; // { share, top }, from a navigation until the visitor takes over

/** Set the part of the page's title that says where in `view` the visitor is. */
export function setTitle(view, title) {
  titles[view] = title;
  const name = currentView();
  const tab = name !== "draw" && $(`nav [data-view=${name}]`).textContent;
  document.title = [titles[name], tab, "digitlab"].filter(Boolean).join(" · ");
}

/**
 * Start showing views. `setUps[name]` is called when a view is first wanted, and may return
 * `{ show, hide }`. After an outage it is called again, so it should fetch before it listens.
 */
export function startViews(setUps) {
  const views = {};
  let shownName = null;
  let shownView = null;

  async function showCurrentView() {
    const name = currentView();
    if (name === shownName) return;
    if (shownName) dismissToast({ unlessUndo: true });
    shownName = name;
    shownView?.hide?.();
    shownView = null;
    revealView(name);
    try {
      const view = await (views[name] ??= patiently(setUps[name]));
      if (name !== shownName || view === shownView) return;
      shownView = view;
      view?.show?.();
    } catch (error) {
      delete views[name];
      shownName = null;
      toast(error.message);
    }
  }

  addEventListener("navigate", showCurrentView);
  addEventListener("click", followClickedLink);
  keepScrollPositions();
  showCurrentView();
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

// A position is a share of the page's height, so it also fits the page in another language. A view
// grows while its figures arrive, so the position is held until the visitor acts.
function keepScrollPositions() {
  history.scrollRestoration = "manual";
  const restore = () => holdScrollPosition(scrollPositions.get(scrollKey()) ?? 0);
  const release = () => (heldPosition = null);
  addEventListener("leavepage", saveScrollPosition);
  addEventListener("pagehide", saveScrollPosition);
  addEventListener("navigate", ({ detail }) =>
    detail.isReturning ? restore() : holdScrollPosition(0),
  );
  addEventListener("scroll", () => scrollY !== heldPosition?.top && release());
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, release, { capture: true });
  new ResizeObserver(() => heldPosition?.share && holdScrollPosition(heldPosition.share)).observe(
    document.body,
  );
  restore();
}

function holdScrollPosition(share) {
  scrollTo(0, share * document.documentElement.scrollHeight);
  heldPosition = { share, top: scrollY };
}

function saveScrollPosition() {
  const share = heldPosition?.share || scrollY / document.documentElement.scrollHeight;
  scrollPositions.delete(scrollKey()); // The newest entry goes last.
  scrollPositions.set(scrollKey(), share);
  tabStorage.save("scroll positions", [...scrollPositions].slice(-MAX_SCROLL_POSITIONS));
}

function scrollKey() {
  const address = addressOf();
  for (const name of ["lang", "pixels"]) address.delete(name);
  address.sort();
  return String(address);
}
