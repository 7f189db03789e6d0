// A set's drawings, class by class. Choosing one offers to move it to another class or remove it.
import { post, remove } from "../lib/api.js";
import { $, el, setOptions, setText } from "../lib/dom.js";
import {
  byPeopleText,
  confirmDeletion,
  drawingsText,
  setPath,
  totalOf,
} from "../lib/drawing-set.js";
import { say } from "../lib/say.js";
import { ignoringRepeats, showingErrors, toast } from "../lib/toast.js";

const MORE_FACTOR = 4; // Show more lists this many times as many drawings.

let images = new Map(); // Each <img> is kept by its drawing's id, so that a redraw does not flicker.

/** Connect the gallery. `refresh` fetches the set again. */
export function connectGallery(state, refresh) {
  $("#more-drawings").onclick = () =>
    state.set({ listedCount: MORE_FACTOR * state.now.listedCount });
  $("#whose").onchange = ({ target }) => state.set({ writer: target.value });
  $("#remove-all").onclick = ignoringRepeats(async () => {
    const { total, writer } = state.now.gallery;
    if (!confirmDeletion(total)) return;
    await remove(`${setPath("pool")}/drawings?${new URLSearchParams({ writer })}`).finally(refresh);
  });
  state.watch(() => showGallery(state, refresh), ["set", "gallery", "selectedId"]);
}

function showGallery(state, refresh) {
  const { set, gallery, selectedId } = state.now;
  if (!set || !gallery) return;
  showHeading(state);
  const path = (id) => `${setPath(set.name)}/drawings/${id}`;
  const imageOf = ({ id }) =>
    images.get(id) ?? el("img", { src: `${path(id)}.png`, alt: "", loading: "lazy" });
  images = new Map(gallery.drawings.map((drawing) => [drawing.id, imageOf(drawing)]));

  const tile = ({ id, label, is_held_back: isHeldBack }, index) => {
    const attributes = {
      class: isHeldBack ? "drawn held-back" : "drawn",
      "aria-label": say("Drawing {n} of “{name}”", { n: index + 1, name: label }),
      "aria-expanded": id === selectedId,
      "data-key": id,
      onclick: () => state.set({ selectedId: id === selectedId ? null : id }),
    };
    return el("button", attributes, images.get(id));
  };
  const section = ({ name }) => {
    const drawings = gallery.drawings.filter(({ label }) => label === name);
    const selected = drawings.find(({ id }) => id === selectedId);
    return el(
      "li",
      {},
      el("h4", {}, el("bdi", {}, name)),
      el("div", { class: "drawings" }, drawings.map(tile)),
      selected ? actionsFor(selected, set, path(selected.id), refresh) : null,
    );
  };
  $("#set-gallery").replaceChildren(...set.classes.map(section));
  $("#more-drawings").hidden = gallery.drawings.length === gallery.total;
  $("#held-back-note").hidden = !gallery.drawings.some((drawing) => drawing.is_held_back);
}

function showHeading(state) {
  const { set, gallery, writer } = state.now;
  const isTeacher = set.name === "pool" && set.is_manager;
  const students = set.students.filter(({ count }) => count);
  if (isTeacher && writer && !students.some(({ id }) => id === writer)) state.set({ writer: "" });
  const choices = students.map(({ id, name, count }) => [id, `${name} (${count})`]);
  setOptions($("#whose"), [["", say("Everyone")], ...choices], writer);
  $("#whose").hidden = !isTeacher;
  setText(
    $("#drawings-title"),
    isTeacher
      ? byPeopleText(totalOf(set), set.writers)
      : say("Your drawings: {n}", { n: gallery.total }),
  );
  $("#remove-all").hidden = !gallery.writer || !gallery.total;
  setText(
    $("#remove-all"),
    isTeacher
      ? say("Remove {drawings}", { drawings: drawingsText(gallery.total) })
      : say("Take all of mine back"),
  );
}

/** Return the controls for the drawing that is selected. */
function actionsFor({ label, writer }, set, path, refresh) {
  const onchange = showingErrors(({ target }) =>
    post(path, { label: target.value }).finally(refresh),
  );
  const select = el("select", { onchange, "data-key": "relabel" });
  setOptions(
    select,
    set.classes.map(({ name }) => [name, name]),
    label,
  );
  const onclick = ignoringRepeats(async () => {
    await remove(path).finally(refresh);
    toast(say("Removed a drawing of “{name}”.", { name: label }), {
      undo: () => post(`${path}/restore`).then(refresh),
    });
  });
  const student = set.students.find(({ id }) => id === writer);
  return el(
    "div",
    { class: "row selection" },
    el("label", { class: "picker" }, say("Its class"), select),
    el(
      "button",
      { onclick, "data-key": "remove" },
      set.is_manager ? say("Remove") : say("Take it back"),
    ),
    student ? el("span", { class: "note" }, say("Drawn by {name}", student)) : null,
  );
}
