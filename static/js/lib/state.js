// Each view keeps all that it knows in one State. The screen and the address are both drawn from
// it, and it is read back from the address, so that Back, a reload and a shared link restore it.

const FIRST_VIEW = "draw";
const states = new Map();

export class State {
  /** The fields as they stand. Change them with `set`. */
  now;
  #view;
  #defaults;
  #watchers = [];

  /**
   * Both `address` and `memory` give fields with their defaults. Those of `address` are written to
   * it when they differ, and come back as the default's type: a string if the default is null.
   */
  constructor(view, { address = {}, memory = {} }) {
    this.#view = view;
    this.#defaults = address;
    this.now = Object.freeze({ ...memory, ...this.#fromAddress() });
    states.set(view, this);
    this.#toAddress();
  }

  /** Changes some fields. With `asNewPage`, Back undoes the change. */
  set(changes, { asNewPage = false } = {}) {
    const changed = Object.keys(changes).filter((name) => changes[name] !== this.now[name]);
    if (!changed.length) return;
    this.now = Object.freeze({ ...this.now, ...changes });
    this.#toAddress(asNewPage);
    for (const { react, fields } of this.#watchers) {
      if (!fields || fields.some((name) => changed.includes(name))) react(this.now);
    }
  }

  /** Calls `react(now)` at once, and after each change: to any field, or to one of `fields`. */
  watch(react, fields) {
    this.#watchers.push({ react, fields });
    react(this.now);
  }

  restore() {
    this.set(this.#fromAddress());
  }

  /** The address of this view as it stands. What belongs to no view, such as `lang`, stays. */
  get address() {
    const address = addressNaming(this.#view);
    for (const state of states.values()) {
      for (const name of Object.keys(state.#defaults)) address.searchParams.delete(name);
    }
    for (const [name, usual] of Object.entries(this.#defaults)) {
      if (this.now[name] !== usual) address.searchParams.set(name, this.now[name]);
    }
    return address;
  }

  #fromAddress() {
    const query = new URLSearchParams(location.search);
    const fields = Object.entries(this.#defaults);
    return Object.fromEntries(fields.map(([name, usual]) => [name, parse(query.get(name), usual)]));
  }

  #toAddress(asNewPage = false) {
    if (viewInAddress() === this.#view) write(this.address, asNewPage);
  }
}

/** The view that the address names, if this page has it. */
export function viewInAddress() {
  const name = new URLSearchParams(location.search).get("view");
  return document.getElementById(`view-${name}`) ? name : FIRST_VIEW;
}

/** Turns the address to a view as it was left. One that has no state yet takes what it finds. */
export const turnTo = (view) => write(states.get(view)?.address ?? addressNaming(view), true);

addEventListener("popstate", () => states.get(viewInAddress())?.restore());

function addressNaming(view) {
  const address = new URL(location);
  if (view === FIRST_VIEW) address.searchParams.delete("view");
  else address.searchParams.set("view", view);
  return address;
}

function write(address, asNewPage) {
  if (address.href === location.href) return;
  history[asNewPage ? "pushState" : "replaceState"](null, "", address);
}

function parse(text, usual) {
  if (text === null) return usual;
  if (typeof usual === "boolean") return text === "true";
  if (typeof usual === "number") return Number.isFinite(Number(text)) ? Number(text) : usual;
  return text;
}
