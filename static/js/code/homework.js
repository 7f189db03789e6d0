// What the Code view adds for a student in a class: their progress goes to the teacher's board,
// their code follows them to other devices, and they can hand it in.
import { coalesceCalls, retryWhileOffline, post } from "../lib/api.js";
import { reportProgress } from "../lib/classroom.js";
import { $ } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { browserStorage } from "../lib/storage.js";
import { ignoringRepeats, toast } from "../lib/toast.js";

const SYNC_DELAY_MS = 1500;

/** Connect a student's `file`, whose exercises have these `names`, to their class. */
export function connectHomework(file, names) {
  let reported = {};
  function reportVerdicts() {
    const checked = names.filter((name) => file.statusOf(name));
    const exercises = Object.fromEntries(
      checked.map((name) => [name, file.statusOf(name) === "passed"]),
    );
    if (checked.some((name) => exercises[name] !== reported[name])) reportProgress({ exercises });
    reported = { ...reported, ...exercises };
  }
  file.addEventListener("edit", reportVerdicts);
  reportVerdicts();

  $("#code-hand-in").onclick = ignoringRepeats(async () => {
    await retryWhileOffline(() => post("lab/class/me/files", { code: file.source }));
    toast(say("Your code is handed in. If you change it, hand it in again."));
  });
  keepInSync(file);
}

/**
 * Keep the file the same as the server's copy. The browser remembers the `base` that both last had,
 * and what it `sent` since. That tells which of them has changed. If both have, the student chooses.
 */
function keepInSync(file) {
  const remembered = () => browserStorage.load("synced code", {});
  const remember = (changes) => browserStorage.save("synced code", { ...remembered(), ...changes });
  let theirs; // The server's copy.
  let timer;

  const sync = coalesceCalls(async () => {
    const { base = null, sent } = remembered();
    const source = base === null && file.source === file.blankSource ? null : file.source;
    remember({ sent: source });
    ({ source: theirs } = await post("lab/class/me/draft", { source, base }));
    $("#code-conflict").hidden = true;
    if (theirs === source) remember({ base: theirs });
    else if (theirs === sent)
      keepOurs(); // It is this browser's own, whose reply never came.
    else if (file.source === (base ?? file.blankSource)) takeTheirs();
    else $("#code-conflict").hidden = false;
  });
  function takeTheirs() {
    remember({ base: theirs });
    file.replace(theirs);
  }
  function keepOurs() {
    remember({ base: theirs });
    sync();
  }

  $("#code-keep-this").onclick = keepOurs;
  $("#code-take-other").onclick = () => {
    const before = file.source;
    takeTheirs();
    $("#code-conflict").hidden = true;
    toast(say("This is now the other device's code."), { undo: () => file.replace(before) });
  };
  file.addEventListener("edit", () => {
    clearTimeout(timer);
    timer = setTimeout(sync, SYNC_DELAY_MS);
  });
  document.addEventListener("visibilitychange", sync);
  addEventListener("focus", sync);
  sync();
}
