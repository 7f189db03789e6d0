// Each view keeps all that it knows in one State. Event handlers change the state, and watchers
// draw the screen from it.
import { addressOf, currentView, updateAddress } from "./address.js";
import { tabStorage } from "./storage.js";

export class State {
  /** The current value of each field. Change them with `set`. */
  now;
  #addressDefaults;
  #savedFields;
  #watchers = [];

  /**
   * Create a view's state from three groups of fields, each given with its default.
   *
   * - `address` fields stand in the address, so Back and a shared link restore them too. They come
   *   back as their default's type, or as a string if the default is null.
   * - `saved` fields hold any JSON value, which the tab keeps through a reload.
   * - `transient` fields start afresh with each load, as the server's replies do.
   */
  constructor(view, { address = {}, saved = {}, transient = {} }) {
    this.view = view;
    this.#addressDefaults = address;
    this.#savedFields = Object.keys(saved);
    const stored = pick(tabStorage.load(`state of ${view}`, {}), this.#savedFields);
    this.now = Object.freeze({ ...transient, ...saved, ...stored, ...this.#readAddress() });
    addEventListener("navigate", () => this.isOnScreen && this.set(this.#readAddress()));
  }

  get isOnScreen() {
    return currentView() === this.view;
  }

  /** Change some fields. With `asNewPage`, Back undoes the change to the address. */
  set(changes, { asNewPage = false } = {}) {
    const changed = Object.keys(changes).filter((name) => changes[name] !== this.now[name]);
    const hasChanged = (fields) => fields.some((name) => changed.includes(name));
    if (!changed.length) return;
    this.now = Object.freeze({ ...this.now, ...changes });
    if (hasChanged(Object.keys(this.#addressDefaults))) this.#writeAddress(asNewPage);
    if (hasChanged(this.#savedFields)) {
      tabStorage.save(`state of ${this.view}`, pick(this.now, this.#savedFields));
    }
    for (const { react, fields } of this.#watchers) {
      if (!fields || hasChanged(fields)) react(this.now);
    }
  }

  /** Call `react(now)` after each change to one of `fields`, or to any field if none are given. */
  onChange(react, fields) {
    this.#watchers.push({ react, fields });
  }

  /** Call `react(now)` at once, and then as `onChange` does. */
  watch(react, fields) {
    this.onChange(react, fields);
    react(this.now);
  }

  #readAddress() {
    const address = addressOf(this.view);
    return mapValues(this.#addressDefaults, (name, fallback) => parse(address.get(name), fallback));
  }

  #writeAddress(asNewPage) {
    const unlessDefault = (name, fallback) => (this.now[name] === fallback ? null : this.now[name]);
    updateAddress(this.view, mapValues(this.#addressDefaults, unlessDefault), { asNewPage });
  }
}

/** Return a copy of `object` with only the named fields. */
export const pick = (object, names) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => names.includes(name)));

/** Return `old` if `fresh` has the same content, so that a poll redraws nothing under a click. */
export const unlessSame = (old, fresh) =>
  JSON.stringify(old) === JSON.stringify(fresh) ? old : fresh;

const mapValues = (object, convert) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, convert(name, value)]));

function parse(text, fallback) {
  if (text === null) return fallback;
  if (typeof fallback === "boolean") return text === "true";
  if (typeof fallback === "number") return Number.isFinite(Number(text)) ? Number(text) : fallback;
  return text;
}
