// Shows the view that the address names, and follows the page's links without a reload.
import { currentView, followLink } from "./address.js";
import { retryWhileOffline } from "./api.js";
import { $, $$, setAria } from "./dom.js";
import { dismissToast, toast } from "./toast.js";

const titles = {};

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
      const view = await (views[name] ??= retryWhileOffline(setUps[name]));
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
