// Shows what the checker says. Everything from Python goes into the page as text, never as markup.
import { el } from "../lib/dom.js";
import { say as translateTemplate } from "../lib/say.js";

/** Return one of Python's messages, `{ template, values }`, in the page's language. */
export function translate(message) {
  if (!message?.template) return message;
  const values = Object.entries(message.values).map(([name, value]) => [name, translate(value)]);
  return translateTemplate(message.template, Object.fromEntries(values));
}

/** Return a message as nodes, with what stands in `backticks` set as code. */
export const withCode = (message) =>
  translate(message)
    .split(/`([^`\n]+)`/)
    .map((text, index) => (index % 2 ? el("code", {}, text) : text));

/** Return a card with a verdict, the example or lines that it is about, and any `extras`. */
export function feedbackCard({ status = "failed", message, details = [] }, ...extras) {
  const blocks = details.map(([heading, text]) => detail(heading, text));
  const words = el("p", { class: "code-message" }, withCode(message));
  return el("div", { class: `card ${status}` }, words, blocks, extras);
}

/** Return a heading over code, numbers or printed text, or null if there is no text. */
export function detail(heading, text) {
  if (!text) return null;
  const block = el("pre", { tabindex: 0, translate: "no" }, text);
  return el("div", { class: "code-detail" }, el("b", {}, translate(heading)), block);
}
