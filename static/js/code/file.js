// The student's Python file, which the browser keeps. It is cut into a cell for each exercise, so
// that the editor can show one function at a time. Joining the cells gives back the very same text.
import { browserStorage } from "../lib/storage.js";

const STORAGE_KEY = "code";
const GAP = "\n\n\n";

/** Fires "edit" after any change, and also "replace" after one that was not made in the editor. */
export class StudentFile extends EventTarget {
  /** False while the browser refuses to store the file. */
  isKept = true;
  #stubs;
  #imports;
  // Each cell is { name, text, gap }. The first holds what comes before any exercise. A cell whose
  // text is null is still the stub, and so follows the page's language.
  #cells;
  #verdicts; // By exercise: its last { status }, and the { text } that earned it.

  /** `stubs` has each exercise's starting text, by name and in order. */
  constructor(imports, stubs) {
    super();
    this.#imports = imports;
    this.#stubs = stubs;
    this.#load();
    // Without this, typing in a second tab would overwrite what was written in the first.
    addEventListener("storage", ({ key }) => {
      if (!key?.endsWith(`:${STORAGE_KEY}`)) return;
      this.#load();
      this.#announce("edit", "replace");
    });
  }

  get source() {
    return this.#join(this.#cells);
  }

  get blankSource() {
    return this.#join(this.#blankCells());
  }

  /** Return an exercise's `{ text, firstLine }`. One that the file lacks is added as a stub. */
  open(name) {
    if (!this.#cell(name)) {
      this.#cells.at(-1).gap = GAP;
      this.#cells.push({ name, text: null, gap: "\n" });
    }
    const before = this.#cells.slice(0, this.#cells.indexOf(this.#cell(name)));
    return {
      text: this.#textOf(this.#cell(name)),
      firstLine: this.#join(before).split("\n").length,
    };
  }

  /** Change an exercise's text, or with no name the whole file's. */
  edit(name, text) {
    if (name) this.#cell(name).text = text;
    else this.#cells = this.#split(text);
    this.#save();
  }

  /** Put another file in this one's place. */
  replace(source) {
    this.edit(null, source);
    this.#announce("replace");
  }

  /** Record how an exercise did. `text` is what it held when the check began. */
  setVerdict(name, status, text) {
    this.#verdicts[name] = { status, text };
    this.#save();
  }

  /** Return an exercise's text, or null if the file lacks it. */
  textOf(name) {
    return this.#cell(name) ? this.#textOf(this.#cell(name)) : null;
  }

  /** Return "passed" or "failed" if the exercise was checked as it stands, and otherwise null. */
  statusOf(name) {
    const { status, text } = this.#verdicts[name] ?? {};
    return status !== "unwritten" && text?.trimEnd() === this.textOf(name)?.trimEnd()
      ? status
      : null;
  }

  // Python uses the last function of a name.
  #cell(name) {
    return this.#cells.findLast((cell) => cell.name === name);
  }

  #textOf({ name, text }) {
    return text ?? this.#stubs[name];
  }

  #join(cells) {
    return cells.map((cell) => this.#textOf(cell) + cell.gap).join("");
  }

  /** A cell begins at an exercise's `def`, or at the comments and decorators right above it. */
  #split(source) {
    const pieces = [{ name: null, lines: [] }];
    for (const line of source.match(/[^\n]*\n|[^\n]+/g) ?? []) {
      const name = /^def +(\w+)/.exec(line)?.[1];
      const { lines } = pieces.at(-1);
      if (Object.hasOwn(this.#stubs, name)) {
        const above = lines.splice(lines.findLastIndex((other) => !/^[#@]/.test(other)) + 1);
        pieces.push({ name, lines: [...above, line] });
      } else lines.push(line);
    }
    return pieces.map(({ name, lines }) => {
      const whole = lines.join("");
      const end = whole.indexOf("\n", whole.trimEnd().length);
      return {
        name,
        text: end < 0 ? whole : whole.slice(0, end),
        gap: end < 0 ? "" : whole.slice(end),
      };
    });
  }

  #blankCells() {
    const cells = Object.keys(this.#stubs).map((name) => ({ name, text: null, gap: GAP }));
    cells.at(-1).gap = "\n";
    return [{ name: null, text: this.#imports.trimEnd(), gap: GAP }, ...cells];
  }

  #load() {
    const { cells, verdicts } = browserStorage.load(STORAGE_KEY, {});
    this.#cells = cells ?? this.#blankCells();
    this.#verdicts = verdicts ?? {};
  }

  #save() {
    this.isKept = browserStorage.save(STORAGE_KEY, {
      cells: this.#cells,
      verdicts: this.#verdicts,
    });
    this.#announce("edit");
  }

  #announce(...types) {
    for (const type of types) this.dispatchEvent(new Event(type));
  }
}
