// What every figure has: saved settings, controls that change them, and requests to the server.
import { coalesceCalls, post } from "../lib/api.js";
import { el, setAria, setText } from "../lib/dom.js";

export class Figure {
  /** The settings before the reader changes any. A figure sets these when it is built. */
  defaults = {};
  #element;
  #state;
  #update;
  #controlUpdaters = [];
  #refreshCount = 0;

  /** `build(figure)` lays the figure out, and returns a function that draws it for its settings. */
  constructor(element, state, build) {
    this.#element = element;
    this.#state = state;
    const draw = build(this);
    this.#update = coalesceCalls(async () => {
      const refreshCount = this.#refreshCount;
      await draw(this.settings);
      setAria(element, { busy: refreshCount !== this.#refreshCount });
    });
  }

  get digit() {
    return this.#state.now.digit;
  }

  get settings() {
    return { ...this.defaults, ...this.#state.now.figures[this.#element.dataset.figure] };
  }

  append(...children) {
    this.#element.append(...children);
  }

  /** Fetch the server's numbers for the digit and the settings, with any `overrides`. */
  request(route, overrides) {
    return post(`learn/${route}`, { ...this.digit, ...this.settings, ...overrides });
  }

  /** Change some settings, and draw the figure again. */
  set(changes) {
    this.save(changes);
    this.refresh();
  }

  /** Change some settings without drawing the figure again. */
  save(changes) {
    const settings = { [this.#element.dataset.figure]: { ...this.settings, ...changes } };
    this.#state.set({ figures: { ...this.#state.now.figures, ...settings } });
  }

  refresh() {
    for (const updateControl of this.#controlUpdaters) updateControl(this.settings);
    this.#refreshCount++;
    setAria(this.#element, { busy: true });
    this.#update();
  }

  /** Return a slider that steps a setting through `values`. `format` turns a value into text. */
  slider(name, label, values, format) {
    const input = el("input", { type: "range", name, min: 0, max: values.length - 1 });
    const output = el("span", { class: "value", "aria-hidden": true });
    const showValue = (value) => {
      const distances = values.map((each) => Math.abs(each - value));
      input.value = distances.indexOf(Math.min(...distances));
      setText(output, format(value));
      setAria(input, { valuetext: format(value) });
    };
    input.oninput = () => this.set({ [name]: values[input.value] });
    this.#controlUpdaters.push((settings) => settings[name] !== null && showValue(settings[name]));
    const slider = el("label", { class: "dial" }, el("span", {}, label), output, input);
    return Object.assign(slider, { showValue });
  }

  /** Return a button for each [value, content] of a setting. A press also sets `otherChanges`. */
  buttons(name, label, options, otherChanges = {}) {
    const buttons = options.map(([value, content]) => {
      const onclick = () => this.set({ [name]: value, ...otherChanges });
      const button = el("button", { onclick }, content);
      this.#controlUpdaters.push((settings) =>
        setAria(button, { pressed: String(value) === String(settings[name]) }),
      );
      return button;
    });
    return el("div", { class: "chips", role: "group", "aria-label": label }, buttons);
  }

  /** Return a button that moves on to the next random seed. */
  seedButton(text) {
    return el("button", { onclick: () => this.set({ seed: this.settings.seed + 1 }) }, text);
  }
}
