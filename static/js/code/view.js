// The Code view: the student writes a network one function at a time, and sees each one at work.
// Code runs only after the student has pressed Check or Train, and only in their browser.
import { get, coalesceCalls, LONG_TIMEOUT, retryWhileOffline, post } from "../lib/api.js";
import { IS_STUDENT } from "../lib/classroom.js";
import { $, $$, download, el, setAria, setText } from "../lib/dom.js";
import { Drawing } from "../lib/drawing.js";
import { sheetOfPixels } from "../lib/pictures.js";
import { downloadNote } from "../lib/saving.js";
import { say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { ignoringRepeats, showingErrors, toast } from "../lib/toast.js";
import { setTitle } from "../lib/views.js";
import { followDrawing, mountPad, yourDrawing } from "../lib/your-drawing.js";
import { Editor } from "./editor.js";
import { detail, feedbackCard, withCode } from "./feedback.js";
import { showPanels } from "./figures.js";
import { StudentFile } from "./file.js";
import { highlightLines } from "./highlight.js";
import { connectHomework } from "./homework.js";
import { connectNetwork } from "./network.js";
import { Mistake, Python } from "./python.js";

const NETWORK = "network"; // The last step, whose editor shows the whole file.
const MAX_FILE_BYTES = 200_000;
const CLEAR_EXAMPLE = 28; // An MNIST digit that even the figures' simplest neurons read right.

/** Set up the view, and start Python. */
export default function codeView() {
  const stubs = Object.fromEntries(
    // The indent puts the caret where the code goes.
    $$("#view-code [data-stub]").map(({ id, dataset }) => [
      id.split("-")[1],
      `${dataset.stub}    `,
    ]),
  );
  const names = Object.keys(stubs);
  const state = new State("code", {
    address: { exercise: names[0] },
    saved: { results: {}, checkedSource: null, openHelp: [] },
    transient: { digit: null, example: null, isChecking: false },
  });
  const file = new StudentFile($("#view-code").dataset.imports, stubs);
  const python = new Python(showRuntime);
  const step = () =>
    [...names, NETWORK].includes(state.now.exercise) ? state.now.exercise : names[0];
  const exercise = () => (step() === NETWORK ? null : step());
  const editor = new Editor($("#code-editor"), {
    onEdit: (text) => file.edit(exercise(), text),
    onRun: showingErrors(check),
  });

  /** Check the exercise on screen, or in the last step all of them. */
  async function check() {
    if (state.now.isChecking || $("#code-check").disabled) return;
    const { source } = file;
    const checks = (exercise() ? [exercise()] : names).map((name) => [name, file.textOf(name)]);
    state.set({ isChecking: true });
    try {
      for (const [name, text] of checks) {
        const result = await python.call("check", { source, name }).catch((error) => {
          if (!(error instanceof Mistake)) throw error;
          return { ...error.feedback, status: "failed", wasInterrupted: true };
        });
        file.setVerdict(name, result.status, text);
        if (!result.wasInterrupted) state.set({ checkedSource: source });
        state.set({ results: { ...state.now.results, [name]: result } });
        if (result.wasInterrupted) break;
      }
    } finally {
      state.set({ isChecking: false });
    }
    $("#code-feedback .code-message")?.scrollIntoView({ block: "nearest" });
  }

  function showStep() {
    for (const article of $$(".code-text article")) {
      article.hidden = article.id !== `exercise-${step()}`;
    }
    $("#view-code").classList.toggle("whole-file", !exercise());
    $("#code-figure").hidden = !exercise();
    $("#code-figure").replaceChildren();
    setText($("#code-check"), exercise() ? say("Check") : say("Check all"));
    setTitle("code", $(`#exercise-${step()} h2`).textContent);
    showCode();
    showProgress();
  }

  function showCode() {
    const { text, firstLine } = exercise()
      ? file.open(exercise())
      : { text: file.source, firstLine: 1 };
    editor.open(step(), text, firstLine);
  }

  function showProgress() {
    const words = { passed: say("solved"), failed: say("not solved yet") };
    for (const link of $$("#code-steps a")) {
      const name = link.dataset.exercise;
      const status = file.statusOf(name);
      link.className = status ?? "";
      setAria(link, { current: name === step() && "step" });
      if (name !== NETWORK) {
        setText($("span", link), ` ${name}${status ? `: ${words[status]}` : ""}`);
      }
    }
    $("#code-unsaved").hidden = file.isKept;
    const isStale = (exercise() ? [exercise()] : names).some((name) => !file.statusOf(name));
    $("#code-feedback").classList.toggle("code-stale", isStale);
  }

  function showFeedback({ results, isChecking }) {
    const result = results[step()];
    let card = null;
    if (isChecking) {
      const stop = el("button", { id: "code-stop", onclick: () => python.stopAll() }, say("Stop"));
      card = feedbackCard({ status: "running", message: say("Checking…") }, stop);
    } else if (!exercise()) card = summaryCard(names, results);
    else if (result) {
      const next = names[names.indexOf(step()) + 1] ?? NETWORK;
      const title = $(`#exercise-${next} h2`).textContent;
      const link = linkTo(next, { class: "button" }, say("Next: {title}", { title }));
      const onward = result.status === "passed" && el("p", {}, link);
      card = feedbackCard(result, detail(say("It printed"), result.output), onward);
      editor.markLine(file.statusOf(step()) && result.line);
    } else if (step() === names[0]) {
      const welcome = say(
        "Write a neural network in Python, one short function at a time. After the last one, it will read your handwriting.",
      );
      card = el("p", { class: "code-welcome" }, welcome);
    }
    $("#code-feedback").replaceChildren(...(card ? [card] : []));
  }

  const showFigure = coalesceCalls(async () => {
    const { results, checkedSource: source, digit, example } = state.now;
    const name = exercise();
    const result = results[name];
    if (!name || !example) return;
    // Code that raised an error or hung is not run again for a figure.
    const hasRun =
      source && result && result.status !== "unwritten" && !result.line && !result.wasInterrupted;
    const { pixels, label } = digit ?? example;
    const request = { source, name, pixels, label: label ?? 0 };
    const panels = hasRun ? await python.call("figure", request).catch(() => []) : [];
    if (name !== exercise()) return;
    if (panels.length) return showPanels($("#code-figure"), panels);
    const note =
      result?.status === "failed"
        ? say("Your function gives nothing that can be drawn yet.")
        : say("Write the function and press Check, to see it at work here.");
    $("#code-figure").replaceChildren(el("p", { class: "note" }, note));
  });

  $("#code-check").onclick = showingErrors(check);
  $("#code-undo").onclick = () => editor.undo();
  $("#code-reset").onclick = () => {
    const before = file.source;
    editor.replaceAll(stubs[exercise()] ?? file.blankSource);
    if (!exercise()) toast(say("Your code was cleared."), { undo: () => file.replace(before) });
  };
  file.addEventListener("edit", showProgress);
  file.addEventListener("replace", () => {
    showCode();
    state.set({ results: {}, checkedSource: null });
  });
  state.watch(showStep, ["exercise"]);
  state.watch(showFeedback, ["exercise", "results", "isChecking"]);
  state.watch(showFigure, ["exercise", "results", "digit", "example"]);
  state.onChange(() => $(`#exercise-${step()} h2`).focus({ preventScroll: true }), ["exercise"]);
  connectHelp(state);
  connectFiles(file);
  if (IS_STUDENT) connectHomework(file, names);
  connectPad(state);
  connectNetwork(state, file, python, (line) => editor.markLine(line));
  python.start();
}

const linkTo = (name, attributes, ...children) =>
  el("a", { href: `?view=code&exercise=${name}`, ...attributes }, children);

/** Return a card that lists the exercises that are not right, or null unless all were checked. */
function summaryCard(names, results) {
  if (!names.every((name) => results[name])) return null;
  const wrong = names.filter((name) => results[name].status !== "passed");
  const message = say("{count} of {total} are right.", {
    count: names.length - wrong.length,
    total: names.length,
  });
  const lines = wrong.map((name) =>
    el("p", {}, linkTo(name, {}, name), ": ", withCode(results[name].message)),
  );
  return feedbackCard({ status: wrong.length ? "failed" : "passed", message }, ...lines);
}

function showRuntime(status, cause = "") {
  const problems = {
    missing: say("This server does not have Python for the browser yet."),
    unsupported: say("Python could not start in this browser, which may be too old."),
  };
  const notes = { starting: say("Starting Python…"), ready: say("Python is ready.") };
  if ($("#view-code").dataset.python === status) return;
  $("#view-code").dataset.python = status;
  setText($("#code-python"), notes[status] ?? "");
  setText($("#code-problem"), problems[status] ?? "");
  setText($("#code-cause"), cause);
  $("#code-unavailable").hidden = !problems[status];
  $("#code-remedy").hidden = status !== "missing";
  for (const button of $$("#code-check, #code-train, #code-race")) {
    button.disabled = status === "missing";
  }
}

/** Colour the solutions, and keep the hints that were opened open. */
function connectHelp(state) {
  for (const listing of $$(".code-solution")) {
    listing.replaceChildren(...highlightLines(listing.textContent));
  }
  const help = $$(".code-help details");
  for (const [index, details] of help.entries()) {
    details.open = state.now.openHelp.includes(index);
    details.ontoggle = () =>
      state.set({ openHelp: [...help.keys()].filter((at) => help[at].open) });
  }
}

/** Connect the buttons that download and open the student's file, and that fetch Python. */
function connectFiles(file) {
  $("#code-download").onclick = () => {
    download(new Blob([file.source], { type: "text/x-python" }), "mine.py");
    if (downloadNote()) toast(downloadNote());
  };
  $("#code-upload").onclick = () => $("#code-file").click();
  $("#code-file").onchange = showingErrors(async ({ target }) => {
    const [chosen] = target.files;
    const text = chosen.size <= MAX_FILE_BYTES && (await chosen.text());
    target.value = ""; // The same file can then be chosen again.
    if (text === false) throw new Error(say("That file is too large to be your exercises."));
    if (text.includes("\0")) {
      throw new Error(say("This is not Python as plain text. Save the file as UTF-8."));
    }
    if (!/^def /m.test(text)) throw new Error(say("That file holds no Python function."));
    const before = file.source;
    file.replace(text.replace(/\r\n?/g, "\n"));
    const message = say("Opened {name}. It runs only when you press Check or Train.", {
      name: chosen.name,
    });
    toast(message, { undo: () => file.replace(before) });
  });
  $("#code-fetch")?.addEventListener(
    "click",
    ignoringRepeats(async () => {
      setText($("#code-cause"), "");
      setText($("#code-python"), say("Fetching Python…"));
      await post("lab/code/runtime", {}, null, LONG_TIMEOUT).catch(({ message }) => {
        setText($("#code-python"), "");
        setText($("#code-cause"), message);
      });
    }),
  );
}

/** Keep `state.digit` as the pad's `{ pixels, label }`. An untouched pad shows an `example`. */
async function connectPad(state) {
  const pad = mountPad($("#code-canvas"));
  const example = await retryWhileOffline(() => get(`learn/example/${CLEAR_EXAMPLE}`));
  state.set({ example });
  const placeholder = new Drawing(sheetOfPixels(example.pixels));
  const isUntouched = () => state.now.drawing.isEmpty && !yourDrawing.canUndo;
  const readPad = coalesceCalls(async () => {
    const { drawing, isPenDown } = state.now;
    if (drawing.isPicture && isPenDown) return;
    const blank = isUntouched() ? example : null;
    const digit = drawing.isEmpty ? blank : await post("learn/digit", drawing.body);
    state.set({ digit: digit?.pixels ? digit : null });
    let note = say("Your code works on this.");
    if (drawing.isEmpty) note = say("Draw a digit for your code to work on.");
    else if (digit.label === null && !isPenDown) note = say("Your code expects one digit.");
    setText($("#code-digit-note"), note);
  });
  $("#code-clear").onclick = () => yourDrawing.clear();
  followDrawing(state);
  state.watch(
    ({ drawing }) => {
      pad.placeholder = isUntouched() ? placeholder : null;
      $("#code-clear").disabled = drawing.isEmpty;
      readPad();
    },
    ["drawing", "isPenDown"],
  );
}
