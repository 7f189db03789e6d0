// The inside view's choices: the open detail, the chosen neuron, and what is switched off.
import { $, $$, prefersStillness, setText } from "../lib/dom.js";
import { showNeuron } from "./neuron.js";
import { NetworkPicture } from "./picture.js";
import { showPreparation } from "./preparation.js";
import { showSoftmax } from "./softmax.js";
import { showWhy } from "./why.js";

const LIKELIEST = -1;

export class Inside {
  #picture = new NetworkPicture($("#network"));
  #detail = null;
  #place = null;
  #why = LIKELIEST;
  #reply = null;

  /** `ask` is called whenever the server must be asked again. */
  constructor(ask) {
    this.ask = ask;
    const { canvas } = this.#picture;
    canvas.addEventListener("click", (event) => {
      const unit = this.#picture.unitUnder(event);
      if (!unit) return;
      this.#choose(unit);
      const behavior = prefersStillness() ? "instant" : "smooth";
      $("#neuron-name").scrollIntoView({ block: "nearest", behavior });
    });
    canvas.addEventListener("pointermove", (event) => {
      canvas.style.cursor = this.#picture.unitUnder(event) ? "pointer" : "";
    });
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
    for (const button of $$("[data-detail]")) {
      const { detail } = button.dataset;
      button.addEventListener("click", () => this.#open(detail === this.#detail ? null : detail));
    }
    for (const button of $$("#why-digits button")) {
      button.addEventListener("click", () => {
        this.#why = Number(button.value);
        ask();
      });
    }
    $("#temperature").addEventListener("input", () => showSoftmax(this.#reply));
    $("#switch").addEventListener("click", () => this.#toggleChosen());
    $("#restore").addEventListener("click", () => {
      this.#picture.off = [];
      ask();
    });
  }

  /** What to ask of /inspect, beyond the answer. Only the open detail is computed. */
  question() {
    return {
      off: this.#picture.off,
      neuron: this.#detail === "neuron" ? this.#picture.chosen : null,
      place: this.#place,
      why: this.#detail === "why" ? this.#why : null,
      preparation: this.#detail === "preparation",
    };
  }

  /** Another model has other neurons. */
  forget() {
    Object.assign(this.#picture, { chosen: null, off: [] });
    this.#place = this.#reply = null;
  }

  show(reply, timing) {
    this.#reply = reply;
    if (reply.status === "empty") this.#why = LIKELIEST;
    this.#picture.show(reply, timing);
    const { off, chosen } = this.#picture;
    $("#extra-outputs").hidden = reply.outputs.length === 10;
    $("#restore").hidden = !off.length;
    setText($("#restore"), `Switch ${off.length} back on`);
    if (this.#detail === "softmax") showSoftmax(reply);
    if (this.#detail === "why") showWhy(reply);
    if (this.#detail === "preparation") showPreparation(reply);
    if (this.#detail === "neuron" && !chosen) this.#choose(this.#brightest());
    else if (reply.neuron) {
      showNeuron(reply, this.#isOff([reply.neuron.stage, reply.neuron.unit]), (place) => {
        this.#place = place;
        this.ask();
      });
    }
  }

  #open(detail) {
    this.#detail = detail;
    for (const button of $$("[data-detail]")) {
      button.ariaExpanded = button.dataset.detail === detail;
      $(`#detail-${button.dataset.detail}`).hidden = button.dataset.detail !== detail;
    }
    this.ask();
  }

  #choose(unit) {
    this.#picture.chosen = unit;
    this.#place = null;
    this.#open("neuron");
  }

  #brightest() {
    const { values, width, height } = this.#picture.stages[1].tiles;
    return [1, Math.floor(values.indexOf(Math.max(...values)) / (width * height))];
  }

  #isOff(unit) {
    return this.#picture.off.some((other) => String(other) === String(unit));
  }

  #toggleChosen() {
    const { chosen, off, stages } = this.#picture;
    if (!chosen || chosen[0] === stages.length - 1) return;
    const others = off.filter((unit) => String(unit) !== String(chosen));
    this.#picture.off = this.#isOff(chosen) ? others : [...off, chosen];
    this.ask();
  }

  #onKey(event) {
    const { stages, chosen } = this.#picture;
    const moves = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    const move = moves[event.key];
    if (!this.#reply || !(move || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (!chosen) return this.#choose([1, 0]);
    if (!move) return this.#toggleChosen();
    const stage = Math.min(Math.max(chosen[0] + move[0], 1), stages.length - 1);
    const { count } = stages[stage].tiles;
    this.#choose([stage, (Math.min(chosen[1], count - 1) + move[1] + count) % count]);
  }
}
