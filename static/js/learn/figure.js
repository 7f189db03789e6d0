// What all figures share: settings, controls that change them, and asking the server anew.
import { newestWins, post } from "../lib/api.js";
import { el, setAria, setText } from "../lib/dom.js";

export class Figure {
  settings = {};
  #stage;
  #state;
  #show;
  #controls = [];
  #asked = 0;

  /** `build(figure)` lays the figure out, and returns an async function that brings it up to date. */
  constructor(stage, state, build) {
    [this.#stage, this.#state] = [stage, state];
    const update = build(this);
    this.#show = newestWins(async () => {
      const asked = this.#asked;
      await update(this.settings);
      setAria(stage, { busy: asked !== this.#asked });
    });
  }

  get digit() {
    return this.#state.now.digit;
  }

  lay(...parts) {
    this.#stage.append(...parts);
  }

  /** The server's numbers for the digit and the settings, with perhaps some of those changed. */
  ask(route, changes) {
    return post(`learn/${route}`, { ...this.digit, ...this.settings, ...changes });
  }

  set(changes) {
    this.settings = { ...this.settings, ...changes };
    this.refresh();
  }

  refresh() {
    for (const showSetting of this.#controls) showSetting(this.settings);
    this.#asked++;
    setAria(this.#stage, { busy: true });
    this.#show();
  }

  /** A slider that steps through `values`. `format` turns one into words. */
  slider(name, label, values, format) {
    const input = el("input", { type: "range", name, min: 0, max: values.length - 1 });
    const output = el("span", { class: "value", "aria-hidden": true });
    const showValue = (value) => {
      const gaps = values.map((each) => Math.abs(each - value));
      input.value = gaps.indexOf(Math.min(...gaps));
      setText(output, format(value));
      setAria(input, { valuetext: format(value) });
    };
    input.oninput = () => this.set({ [name]: values[input.value] });
    this.#controls.push((settings) => settings[name] === null || showValue(settings[name]));
    const control = el("label", { class: "dial" }, el("span", {}, label), output, input);
    return Object.assign(control, { showValue });
  }

  /** A button for each of `options`, which are [value, its words]. `also` is set with any. */
  choice(name, label, options, also = {}) {
    const buttons = options.map(([value, words]) =>
      el("button", { onclick: () => this.set({ [name]: value, ...also }) }, words),
    );
    this.#controls.push((settings) =>
      buttons.forEach((button, at) =>
        setAria(button, { pressed: String(options[at][0]) === String(settings[name]) }),
      ),
    );
    return el("div", { class: "chips", role: "group", "aria-label": label }, buttons);
  }

  /** A button that draws other random numbers. */
  reseed(words) {
    return el("button", { onclick: () => this.set({ seed: this.settings.seed + 1 }) }, words);
  }
}
