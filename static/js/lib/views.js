// Shows the view that the address names, and sets each one up when it is first wanted.
import { patiently } from "./api.js";
import { $, $$ } from "./dom.js";
import { turnTo, viewInAddress } from "./state.js";
import { toast } from "./toast.js";

/** Mistakes is a part of Explore, and links may name it as a view. */
export function followOldLinks() {
  const address = new URL(location);
  if (address.searchParams.get("view") !== "mistakes") return;
  address.searchParams.set("view", "explore");
  address.searchParams.set("part", "mistakes");
  history.replaceState(null, "", address);
}

export class Views {
  #setUps;
  #views = {};
  #shown = null;

  /**
   * `setUps` has a function for each view's name, which returns `{ show, hide }` or a promise of
   * it. One that meets an outage is called again, so it should fetch first and listen afterwards.
   */
  constructor(setUps) {
    this.#setUps = setUps;
    for (const link of $$("a[data-view]")) {
      link.addEventListener("click", (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        this.go(link.dataset.view);
      });
    }
    addEventListener("popstate", () => this.#show());
    this.#show();
  }

  go(name) {
    turnTo(name);
    scrollTo(0, 0);
    this.#show();
  }

  async #show() {
    const name = viewInAddress();
    for (const view of $$(".view")) view.hidden = view.id !== `view-${name}`;
    for (const link of $$(".tabs a")) {
      link.setAttribute("aria-current", link.dataset.view === name ? "page" : "false");
    }
    if (document.activeElement.closest(".view[hidden]")) $(`nav [data-view=${name}]`).focus();
    this.#shown?.hide?.();
    this.#shown = null;
    try {
      const view = await (this.#views[name] ??= patiently(this.#setUps[name]));
      if (name !== viewInAddress()) return;
      this.#shown = view;
      view.show?.();
    } catch (error) {
      delete this.#views[name];
      toast(error.message);
    }
  }
}
