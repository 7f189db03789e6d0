// Defines <digit-pad>, a pad with its answer for any web page. docs/page.md describes it.
// It runs on other people's pages, so it imports nothing that needs our catalogue or style sheets.
import { el, setText } from "./lib/dom.js";
import { DrawingHistory } from "./lib/drawing.js";
import { DrawingPad } from "./lib/drawing-pad.js";

const PREDICT_URL = new URL("../../predict", import.meta.url);
const TIMEOUT_MS = 30_000;
const STYLE = `
  :host { display: inline-block; width: 300px; max-width: 100%; vertical-align: top; }
  :host([hidden]), [hidden] { display: none !important; }
  [part="paper"] { position: relative; border: 1px solid #8888; border-radius: 10px; cursor: crosshair; -webkit-user-select: none; user-select: none; }
  [part="hint"] { position: absolute; inset: 0; display: grid; place-content: center; opacity: 0.65; pointer-events: none; }
  .row { display: flex; align-items: center; gap: 0.6em; min-height: 2.8em; }
  [role="status"] { flex: 1; min-width: 0; overflow-wrap: anywhere; }
  [aria-busy="true"] { opacity: 0.4; }
  [part="answer"] { font-size: 1.8em; white-space: pre-line; }
  button { padding: 0.35em 0.8em; border: 1px solid #8888; border-radius: 8px; background: none; color: inherit; font: inherit; cursor: pointer; }
`;

class DigitPad extends HTMLElement {
  static observedAttributes = ["model"];

  /** The server's reply for what is on the pad, or null while there is none. */
  reading = null;
  #history = new DrawingHistory();
  #newestRequest = null;
  #hint = el("div", { part: "hint" }, slot("hint", "Draw a number"));
  #answer = el("strong", { part: "answer" });
  #note = el("span", { part: "note" });
  #status = el("div", { role: "status" }, this.#answer, " ", this.#note);

  constructor() {
    super();
    // The canvas's size is set here, so that it holds even where a page forbids <style> elements.
    const style = { display: "block", width: "100%", "aspect-ratio": "1.5" };
    const canvas = el("canvas", { style, "aria-hidden": true });
    const onclick = () => this.clear();
    const button = el("button", { part: "clear", onclick }, slot("clear", "Clear"));
    this.attachShadow({ mode: "open" }).append(
      el("style", {}, STYLE),
      el("div", { part: "paper" }, canvas, this.#hint),
      el("div", { class: "row" }, this.#status, button),
    );
    new DrawingPad(canvas, this.#history);
    this.#history.addEventListener("change", () => this.#read());
  }

  /** Wipe the pad. */
  clear() {
    this.#history.clear();
  }

  attributeChangedCallback() {
    if (!this.#history.drawing.isEmpty) this.#read();
  }

  async #read() {
    const { drawing, isPenDown } = this.#history;
    const request = (this.#newestRequest = Symbol());
    this.reading = null;
    this.#hint.hidden = !drawing.isEmpty;
    if (drawing.isEmpty) this.#show("", "");
    this.#status.setAttribute("aria-busy", true);
    if (isPenDown) return;
    const language = this.closest("[lang]")?.lang;
    const reply = await predict(drawing, this.getAttribute("model"), language);
    if (request !== this.#newestRequest) return;
    if (!reply) return this.#show("", slot("offline", "The server is not answering."));
    if (reply.error) return this.#show("", reply.error);
    const confidence = reply.text ? `${Math.floor(100 * reply.confidence)}%` : "";
    this.#show(reply.status === "not_a_digit" ? "?" : reply.text, confidence);
    this.reading = reply;
    this.dispatchEvent(
      new CustomEvent("reading", { detail: reply, bubbles: true, composed: true }),
    );
  }

  #show(answer, note) {
    setText(this.#answer, answer);
    this.#note.replaceChildren(note);
    this.#status.setAttribute("aria-busy", false);
  }
}

/** Return a place for the host page's own words, with English ones as the default. */
function slot(name, text) {
  return el("slot", { name }, text);
}

/** Return the reply of /predict, or null if the server cannot be reached from this page. */
async function predict(drawing, model, language) {
  const url = new URL(PREDICT_URL);
  if (model) url.searchParams.set("model", model);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...(language && { "Accept-Language": language }),
      },
      body: JSON.stringify(drawing.body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return await response.json();
  } catch {
    return null;
  }
}

if (!customElements.get("digit-pad")) customElements.define("digit-pad", DigitPad);
