// The board's table of progress, with a row for each student and a column for each step.
import { $, $$, el, setText } from "../lib/dom.js";
import { plural, say } from "../lib/say.js";
import { updateList } from "./board.js";

const MARKS = { done: "✓", failed: "✗", untried: "" };

/** Show who has opened each chapter and solved each exercise, and where the class is stuck. */
export function showProgress(students) {
  const steps = $$("#progress-steps th");
  const countOf = (status) =>
    steps.map((step) => students.filter((student) => statusOf(student, step) === status).length);

  // The class is stuck on the exercise that most students have checked without solving it.
  const failures = countOf("failed");
  const most = Math.max(...failures);
  const stuckOn = most ? steps[failures.indexOf(most)] : null;
  for (const step of steps) step.classList.toggle("stuck", step === stuckOn);
  setText($("#stuck"), stuckOn ? stuckText(stuckOn, most) : say("Nobody is stuck on an exercise"));

  updateList($("#progress tbody"), students, () => createRow(steps));
  const totals = countOf("done").map((total) => el("td", {}, String(total)));
  $("#progress tfoot").replaceChildren(
    el("tr", {}, el("th", { scope: "row" }, say("In all")), totals),
  );
}

const stuckText = (step, count) =>
  plural(
    "{n} student is stuck on exercise {number}: {title}",
    "{n} students are stuck on exercise {number}: {title}",
    count,
    { number: step.textContent, title: step.title },
  );

function statusOf({ chapters, exercises }, { dataset: { kind, name } }) {
  if (kind === "chapter") return chapters.includes(name) ? "done" : "untried";
  if (!Object.hasOwn(exercises, name)) return "untried";
  return exercises[name] ? "done" : "failed";
}

function createRow(steps) {
  const name = el("bdi");
  const cells = steps.map(({ title, dataset }) => el("td", { title, "data-kind": dataset.kind }));
  function update(student) {
    setText(name, student.name);
    for (const [index, cell] of cells.entries()) {
      cell.dataset.status = statusOf(student, steps[index]);
      setText(cell, MARKS[cell.dataset.status]);
    }
  }
  return { node: el("tr", {}, el("th", { scope: "row" }, name), cells), update };
}
