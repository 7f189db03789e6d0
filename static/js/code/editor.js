// A small Python editor: a transparent textarea that lies over a coloured copy of its text.
import { $ } from "../lib/dom.js";
import { highlightLines } from "./highlight.js";

const INDENT = "    ";
const MAX_UNDO_STEPS = 300;
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];

export class Editor {
  #input;
  #lines;
  #onEdit;
  #firstLine = 1;
  #histories = new Map(); // Each document has its own { undo, redo, text }.
  #history;
  #lastInputType = null;
  #tabLeaves = true; // Somebody who is only tabbing through the page is not caught here.

  /** `onEdit(text)` hears every change, and `onRun()` hears Ctrl+Enter. */
  constructor(element, { onEdit, onRun }) {
    this.#input = $("textarea", element);
    this.#lines = $(".code-lines", element);
    this.#onEdit = onEdit;
    this.#input.disabled = false; // What was typed before this moment would have been lost.
    const listen = (type, handle) => this.#input.addEventListener(type, handle);
    listen("keydown", (event) => this.#handleKey(event, onRun));
    listen("beforeinput", (event) => this.#handleInput(event));
    listen("input", () => this.#changed());
    listen("pointerdown", () => this.#endRunOfTyping());
    listen("click", () => (this.#tabLeaves = false));
    listen("blur", () => (this.#tabLeaves = true));
  }

  /** Show the document called `name`, with its lines numbered from `firstLine`. */
  open(name, text, firstLine) {
    if (!this.#histories.has(name)) this.#histories.set(name, { undo: [], redo: [], text });
    this.#history = this.#histories.get(name);
    // A change that was made elsewhere, as by opening a file, can be undone too.
    if (this.#history.text !== text) this.#history.undo.push([this.#history.text, 0, 0]);
    if (this.#input.value !== text) this.#input.value = text;
    this.#firstLine = firstLine;
    this.#endRunOfTyping();
    this.#draw();
  }

  /** Replace the whole text, as one step that can be undone. */
  replaceAll(text) {
    this.#replace(text, 0, this.#input.value.length);
  }

  undo() {
    this.#travel(this.#history.undo, this.#history.redo);
  }

  redo() {
    this.#travel(this.#history.redo, this.#history.undo);
  }

  /** Mark a line of the file as the place of an error, until the next edit. */
  markLine(number) {
    $(".faulty", this.#lines)?.classList.remove("faulty");
    this.#lines.children[number - this.#firstLine]?.classList.add("faulty");
  }

  #handleKey(event, onRun) {
    const { key, shiftKey } = event;
    if (event.isComposing || MODIFIERS.includes(key)) return;
    const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey && key.toLowerCase();
    if (key === "Tab" && this.#tabLeaves) return;
    this.#tabLeaves = key === "Escape";
    if (key.startsWith("Arrow")) this.#endRunOfTyping();
    if (key === "Tab") this.#indent(shiftKey);
    else if (shortcut === "enter") onRun();
    else if (shortcut === "y" || (shortcut === "z" && shiftKey)) this.redo();
    else if (shortcut === "z") this.undo();
    else return;
    event.preventDefault();
  }

  // Enter and Backspace are handled as input, because a phone's keyboard sends no usable keys.
  #handleInput(event) {
    const { inputType, data } = event;
    const { value, selectionStart: start, selectionEnd: end } = this.#input;
    const before = value.slice(this.#startOfLine(start), start);
    if (inputType === "historyUndo") this.undo();
    else if (inputType === "historyRedo") this.redo();
    else if (inputType === "insertLineBreak") {
      const opensBlock = /^[^#]*[:([]\s*(#.*)?$/.test(before);
      this.#replace(`\n${/^[ \t]*/.exec(before)[0]}${opensBlock ? INDENT : ""}`, start, end);
    } else if (inputType === "deleteContentBackward" && start === end && /^ +$/.test(before)) {
      this.#replace("", start - (before.length % INDENT.length || INDENT.length), end);
    } else {
      // A word that is typed or deleted in one go is one step of Undo.
      const isSameRun = inputType === this.#lastInputType && start === end && !/\s/.test(data);
      if (!isSameRun || inputType === "insertFromPaste") this.#remember();
      this.#lastInputType = inputType;
      return;
    }
    event.preventDefault();
  }

  /** Indent or outdent the selected lines. With no selection, Tab goes to the next tab stop. */
  #indent(isOutdent) {
    const { value, selectionStart: start, selectionEnd: end } = this.#input;
    const first = this.#startOfLine(start);
    if (start === end && !isOutdent) {
      return this.#replace(INDENT.slice((start - first) % INDENT.length), start, end);
    }
    const lineEnd = value.indexOf("\n", Math.max(start, end - 1));
    const last = lineEnd < 0 ? value.length : lineEnd;
    const lines = value.slice(first, last);
    const moved = isOutdent ? lines.replace(/^(\t| {1,4})/gm, "") : lines.replace(/^/gm, INDENT);
    this.#replace(moved, first, last);
    const newEnd = Math.max(first, end + moved.length - lines.length);
    this.#input.setSelectionRange(start === end ? newEnd : first, newEnd);
  }

  #startOfLine(position) {
    return this.#input.value.slice(0, position).lastIndexOf("\n") + 1;
  }

  #replace(text, start, end) {
    this.#remember();
    this.#input.setRangeText(text, start, end, "end");
    this.#changed();
    this.#revealCaret();
  }

  #snapshot() {
    return [this.#input.value, this.#input.selectionStart, this.#input.selectionEnd];
  }

  #remember() {
    this.#history.undo = [...this.#history.undo.slice(-MAX_UNDO_STEPS), this.#snapshot()];
    this.#history.redo = [];
    this.#endRunOfTyping();
  }

  #endRunOfTyping() {
    this.#lastInputType = null;
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#snapshot());
    const [text, start, end] = from.pop();
    this.#input.value = text;
    this.#input.setSelectionRange(start, end);
    this.#endRunOfTyping();
    this.#changed();
    this.#revealCaret();
  }

  #changed() {
    this.#draw();
    this.#onEdit(this.#input.value);
  }

  #draw() {
    this.#history.text = this.#input.value;
    replaceChangedChildren(this.#lines, highlightLines(this.#input.value));
    this.#lines.style.counterReset = `line ${this.#firstLine - 1}`;
    this.#input.scrollTop = 0; // The textarea grows with its copy, and must not scroll apart from it.
  }

  #revealCaret() {
    const line = this.#input.value.slice(0, this.#input.selectionEnd).split("\n").length - 1;
    this.#lines.children[line].scrollIntoView({ block: "nearest" });
  }
}

/** Give `parent` these children, but keep the equal ones at both ends, whose layout is then kept. */
function replaceChangedChildren(parent, children) {
  const [stale, fresh] = [[...parent.children], [...children]];
  let next = null;
  while (stale.length && stale[0].isEqualNode(fresh[0])) [stale, fresh].map((list) => list.shift());
  while (stale.at(-1)?.isEqualNode(fresh.at(-1))) [next] = [stale.pop(), fresh.pop()];
  for (const child of stale) child.remove();
  for (const child of fresh) parent.insertBefore(child, next);
}
