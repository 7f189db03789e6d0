// The Teach view. Its parts are the visitor's handwriting, their own classes, and the class's.
import { $, $$ } from "../lib/dom.js";
import { State } from "../lib/state.js";
import { connectParts, setTitle } from "../lib/views.js";
import { connectHandwriting, fetchLists } from "./handwriting.js";
import { connectSet } from "./set.js";

export default async function teachView() {
  const lists = await fetchLists();
  const state = new State("teach", {
    address: {
      part: "handwriting",
      model: "cnn",
      writer: "", // The one student whose drawings the teacher is looking through.
    },
    saved: {
      isLearning: false, // The server remembers the latest teaching, so it survives a reload.
      runIds: {}, // For each set, the runs that its Train button started last.
    },
    transient: {
      ...lists,
      isPosting: false,
      result: null,
      error: "",
      set: null, // The classes and the counts of the set on screen.
      gallery: null, // Its newest drawings.
      listedCount: 24, // How many of each class to list.
      selectedId: null,
      chosenClass: null, // The class to draw next, if the visitor picked one.
      sending: [], // The class of each drawing that the server has yet to count.
      runs: [],
    },
  });
  connectParts(state, $$("#teach-parts button"));
  const parts = [connectHandwriting(state), ...connectSet(state)];

  function showPart({ part }) {
    const pressed = $("#teach-parts [aria-pressed=true]");
    for (const node of $$("#view-teach [data-for]")) node.hidden = !node.dataset.for.includes(part);
    setTitle("teach", part === "handwriting" ? "" : pressed.textContent);
  }
  state.watch(showPart, ["part"]);
  return {
    show: () => parts.forEach((part) => part.show()),
    hide: () => parts.forEach((part) => part.hide()),
  };
}
