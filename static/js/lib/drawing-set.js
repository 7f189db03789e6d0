// What Teach and Class both show of a set of drawings: the form that names its classes, and the
// buttons that manage it. Their markup is in templates/drawing-set.html.
import { get, post, remove } from "./api.js";
import { $, $$, el, setText } from "./dom.js";
import { count, sum } from "./format.js";
import { plural, say } from "./say.js";
import { ignoringRepeats } from "./toast.js";

const SUGGESTED_NAMES = [say("star"), say("moon"), say("house")];
const DIGITS = [..."0123456789"];

/** Return the path of a set's routes. A set is "own" or "pool". */
export const setPath = (name) => `lab/sets/${name}`;

/** Fetch a set's classes, counts and limits. */
export const fetchSet = async (name) => ({ name, ...(await get(setPath(name))) });

/** Return how many drawings a set has. */
export const totalOf = ({ classes }) => sum(classes.map((each) => each.count));

export const drawingsText = (n) => plural("{n} drawing", "{n} drawings", n, { n: count(n) });

/** Return a text such as "40 drawings by 3 people". */
export const byPeopleText = (drawings, people) =>
  plural("{drawings} by {n} person", "{drawings} by {n} people", people, {
    drawings: drawingsText(drawings),
  });

/**
 * Connect the form and the buttons inside `root` to the state's `set`. While the form is open, the
 * `.named` elements are hidden. `refresh` fetches the set again, and `onStart` hears of a new one.
 */
export function connectManagement(root, state, refresh, onStart = () => {}) {
  const form = $(".naming", root);
  const path = () => setPath(state.now.set.name);
  const editor = new NameList(form, () => state.now.set.limits);
  let editedSet = null; // The name of the set whose existing classes are in the form.
  let lastSeen;

  function show({ set }) {
    const isNamed = set?.classes.length > 0;
    const seen = `${set?.name} ${isNamed}`;
    if (seen !== lastSeen) editedSet = null;
    if (seen !== lastSeen && set && !isNamed) editor.fill(SUGGESTED_NAMES.map(() => ({})));
    lastSeen = seen;
    form.hidden = !set?.is_manager || (isNamed && !editedSet);
    for (const node of $$(".named", root)) node.hidden = !isNamed || !form.hidden;
    for (const node of $$("[data-when]", form)) {
      node.hidden = isNamed !== (node.dataset.when === "named");
    }
    if (!set) return;
    $(".managing", root).hidden = !set.is_manager;
    $(".export", root).href = `${path()}/drawings.zip`;
    $(".export", root).hidden = !totalOf(set);
    $(".open-or-close", root).hidden = set.name !== "pool";
    setText(
      $(".open-or-close", root),
      set.is_open ? say("Close the collection") : say("Open it again"),
    );
  }

  function edit(set) {
    editedSet = set?.name;
    if (set) editor.fill(set.classes.map(({ name }) => ({ name, was: name })));
    show(state.now);
  }

  form.onsubmit = ignoringRepeats(async () => {
    const [classes, { set }] = [editor.classes(), state.now];
    const dropped = set.classes.filter(({ name }) => !classes.some(({ was }) => was === name));
    if (!confirmDeletion(totalOf({ classes: dropped }))) return;
    try {
      await post(`${path()}/classes`, { classes });
    } catch (error) {
      return setText($(".error", form), error.message);
    }
    editedSet = null;
    await refresh();
    show(state.now);
    if (!set.classes.length) onStart();
  });
  $(".cancel", form).onclick = () => edit(null);
  $(".digits", form).onclick = () => editor.fill(DIGITS.map((name) => ({ name })));
  $(".rename", root).onclick = () => {
    edit(state.now.set);
    $("input", form).focus();
  };
  $(".open-or-close", root).onclick = ignoringRepeats(() =>
    post(`${path()}/open`, { is_open: !state.now.set.is_open }).finally(refresh),
  );
  $(".delete", root).onclick = ignoringRepeats(async () => {
    if (confirmDeletion(totalOf(state.now.set))) await remove(path()).finally(refresh);
  });
  state.watch(show, ["set"]);
}

/** Ask before so many drawings are deleted, and return whether to go on. */
export function confirmDeletion(drawings) {
  const name = drawingsText(drawings);
  return !drawings || confirm(say("Delete {name}? This cannot be undone.", { name }));
}

/** The form's list of inputs, each of which remembers the name that its class `was` given before. */
class NameList {
  constructor(form, getLimits) {
    Object.assign(this, { form, getLimits, list: $("ol", form) });
    $(".add", form).onclick = () => {
      this.list.append(this.#item({}));
      this.#renumber();
      $("input", this.list.lastChild).focus();
    };
  }

  fill(classes) {
    this.list.replaceChildren(...classes.map((each) => this.#item(each)));
    this.#renumber();
  }

  /** Return the classes. A new one that is left blank is left out, unless all are blank. */
  classes() {
    const inputs = $$("input", this.list);
    const typed = inputs.filter(({ value, dataset }) => value.trim() || dataset.was);
    if (typed.length) return typed.map(({ value, dataset }) => ({ name: value, was: dataset.was }));
    return inputs.map(({ placeholder: name }) => ({ name })).filter(({ name }) => name);
  }

  #item({ name = "", was }) {
    const input = el("input", {
      value: name,
      "data-was": was,
      maxlength: this.getLimits().name,
      autocomplete: "off",
      autocapitalize: "none",
      oninput: () => setText($(".error", this.form), ""),
      onkeydown: (event) => this.#onKey(event),
    });
    const onclick = () => {
      item.remove();
      this.#renumber();
    };
    const item = el(
      "li",
      {},
      input,
      el("button", { type: "button", class: "quiet", onclick }, "×"),
    );
    return item;
  }

  /** Enter after a name goes on to the next input while that one is blank, and else submits. */
  #onKey(event) {
    const next = event.target.parentElement.nextElementSibling?.firstChild;
    if (event.key !== "Enter" || event.isComposing || !event.target.value) return;
    if (!next || next.value) return;
    event.preventDefault();
    next.focus();
  }

  #renumber() {
    const items = [...this.list.children];
    const isNew = !$("[data-was]", this.list);
    for (const [index, { firstChild: input, lastChild: button }] of items.entries()) {
      input.placeholder = (isNew && SUGGESTED_NAMES[index]) || "";
      input.setAttribute("aria-label", say("Name of class {n}", { n: index + 1 }));
      button.setAttribute("aria-label", say("Remove class {n}", { n: index + 1 }));
    }
    $(".add", this.form).disabled = items.length >= this.getLimits().classes;
    setText($(".error", this.form), "");
  }
}
