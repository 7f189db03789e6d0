// The page's address, and the last address of each view. Only this module uses the browser's
// history. The window gets "leavepage" before a new history entry replaces the current one, and
// "navigate" after a link, Back or Forward has changed the address. That event's
// `detail.isReturning` says whether the visitor has come back to a page as they left it.
import { LANGUAGE } from "./say.js";
import { tabStorage } from "./storage.js";

const FIRST_VIEW = "draw";
/** These parameters describe a visit to an image: see your-drawing.js. */
export const NO_VISIT = { visit: null, of: null, pixels: null };
const NOT_REMEMBERED = { ...NO_VISIT, lang: null, key: null, join: null, me: null };

// Safari throws after 100 writes in 30 s. A burst and then a steady pace stay below that.
const BURST_WRITES = 30;
const WRITE_INTERVAL_MS = 500;

const lastAddresses = tabStorage.load("addresses", {});
let current = initialAddress();
let writesLeft = BURST_WRITES;
let isWritePending = false;
rememberAddress();
replaceEntry();

setInterval(() => {
  writesLeft = Math.min(writesLeft + 1, BURST_WRITES);
  if (isWritePending) replaceEntry();
}, WRITE_INTERVAL_MS);

addEventListener("popstate", () => {
  dispatchEvent(new Event("leavepage"));
  current = parse(addressBar());
  // An entry from before a change of language would bring the old language back on a reload.
  if (current.has("lang")) current.set("lang", LANGUAGE);
  rememberAddress();
  replaceEntry();
  announceNavigation({ isReturning: true });
});
// A page that the browser kept frozen for Back has missed what the tab has saved since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

/** Return the name of the view on screen. */
export function currentView() {
  return viewOf(current);
}

/** Return a view's parameters: the current ones if it is on screen, or else those it was left with. */
export function addressOf(view = currentView()) {
  if (view === currentView()) return new URLSearchParams(current);
  return new URLSearchParams(lastAddresses[view] ?? (view === FIRST_VIEW ? "" : { view }));
}

/** Change some of a view's parameters, where null removes one. With `asNewPage`, Back undoes it. */
export function updateAddress(view, changes, { asNewPage = false } = {}) {
  const address = withChanges(addressOf(view), changes);
  if (view !== currentView()) return rememberAddress(address);
  moveTo(address, { asNewPage });
}

/** Show a view as it was left, but for any `changes` to its parameters. */
export function openView(view, changes = null) {
  const isReturning = !changes && view !== currentView();
  navigate(withChanges(addressOf(view), { ...NO_VISIT, ...changes }), { isReturning });
}

/**
 * Follow a link such as "?view=train&epochs=2" without loading the page again. A link that names
 * only a view opens it as it was left. Any other means what it would mean in a new tab.
 */
export function followLink(href) {
  const address = parse(href);
  const view = viewOf(address);
  if ([...address.keys()].every((name) => name === "view")) return openView(view);
  const visit = Object.keys(NO_VISIT).map((name) => [name, current.get(name)]);
  const keepsVisit = view === currentView() && !address.has("visit");
  navigate(withChanges(address, keepsVisit ? Object.fromEntries(visit) : {}), {
    isReturning: false,
  });
}

/** Load the page again at the same place, with changes that only the server can act on. */
export function reloadWith(changes) {
  current = withChanges(current, changes);
  // A reload keeps the earlier history entries in this document, so Back stays instant.
  if (write("replaceState")) location.reload();
  else location.replace(format(current));
}

function navigate(address, detail) {
  moveTo(withChanges(address, { lang: current.get("lang") }), { asNewPage: true });
  announceNavigation(detail);
}

function announceNavigation(detail) {
  dispatchEvent(new CustomEvent("navigate", { detail }));
}

function moveTo(address, { asNewPage }) {
  const addsEntry = asNewPage && String(address) !== String(current);
  if (asNewPage) dispatchEvent(new Event("leavepage"));
  if (addsEntry && isWritePending) write("replaceState");
  current = address;
  rememberAddress();
  if (addsEntry) write("pushState");
  else replaceEntry();
}

function replaceEntry() {
  if (format(current) === location.pathname + addressBar()) setPending(false);
  else if (writesLeft > 0) write("replaceState");
  else setPending(true);
}

/** Write the current address to the history, and return whether the browser allowed it. */
function write(method) {
  writesLeft = Math.max(writesLeft - 1, 0);
  try {
    history[method](null, "", format(current));
    setPending(false);
  } catch {
    setPending(true);
  }
  return !isWritePending;
}

/** While the address bar lags behind, a reload finds the true address in the tab's storage. */
function setPending(isPending) {
  isWritePending = isPending;
  const pending = isPending ? { written: addressBar(), wanted: String(current) } : null;
  tabStorage.save("pending address", pending);
}

function initialAddress() {
  const pending = tabStorage.load("pending address");
  const address = parse(pending?.written === addressBar() ? pending.wanted : addressBar());
  // Mistakes is a part of Explore, but a documented address names it as a view.
  const isMistakes = address.get("view") === "mistakes";
  return isMistakes ? withChanges(address, { view: "explore", part: "mistakes" }) : address;
}

function rememberAddress(address = current) {
  lastAddresses[viewOf(address)] = String(withChanges(address, NOT_REMEMBERED));
  tabStorage.save("addresses", lastAddresses);
}

function viewOf(address) {
  const name = address.get("view");
  return document.getElementById(`view-${name}`) ? name : FIRST_VIEW;
}

function withChanges(address, changes) {
  const changed = new URLSearchParams(address);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) changed.delete(name);
    else changed.set(name, value);
  }
  return changed;
}

function addressBar() {
  return location.search + location.hash;
}

function parse(text) {
  return new URLSearchParams(text.replace(/#(?=pixels=)/, "&").replace(/#.*/, ""));
}

/** A visit's pixels go after the #, which a browser does not send: servers refuse long queries. */
function format(address) {
  const query = String(withChanges(address, { pixels: null }));
  const pixels = address.get("pixels");
  return location.pathname + (query && `?${query}`) + (pixels ? `#pixels=${pixels}` : "");
}
