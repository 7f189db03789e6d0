// The dialogs of a class: a student's personal link, and handing in.
import { get, post, remove } from "../lib/api.js";
import { $, $$, el, setOptions, setText } from "../lib/dom.js";
import { LANGUAGE, say } from "../lib/say.js";
import { ignoringRepeats } from "../lib/toast.js";

const FILES = "lab/class/me/files";

for (const dialog of $$(".class-dialog")) {
  $("[data-closes]", dialog).onclick = () => dialog.close();
  // A modal dialog that was hidden with its view would still block the whole page.
  addEventListener("navigate", () => dialog.close());
  $("a", dialog)?.addEventListener("click", () => dialog.close());
}

/** Show the personal link that the server has at `path`. The teacher can also replace it. */
export async function showPersonalLink(title, path, query) {
  function show({ link, qr }) {
    $("#personal-link").value = link;
    $("#link-qr").src = qr;
    setText($("#copy-link"), say("Copy"));
  }
  show(await get(path, query));
  setText($("#link-title"), title);
  $("#copy-link").onclick = () => {
    $("#personal-link").select(); // `navigator.clipboard` is absent over plain http.
    if (document.execCommand("copy")) setText($("#copy-link"), say("Copied"));
  };
  if ($("#renew-link")) {
    $("#renew-link").onclick = ignoringRepeats(async () => {
      const question = say("Replace the link? The devices that came by the old one are shut out.");
      if (confirm(question)) show(await post(path, {}, query));
    });
  }
  $("#link-dialog").showModal();
}

/** Connect the dialog in which a student hands in a model, and takes a file back. */
export function connectHandingIn() {
  $("#open-hand-in").onclick = ignoringRepeats(async () => {
    const [{ models }, { files }] = await Promise.all([get("lab/models"), get(FILES)]);
    const names = models.filter(({ fixed }) => !fixed).map(({ name }) => [name, name]);
    setOptions($("#model-to-hand-in"), names);
    $("#hand-in-model").hidden = !names.length;
    $("#no-models").hidden = names.length > 0;
    showFiles(files);
    $("#hand-in").showModal();
  });
  $("#hand-in-model").onsubmit = changingFiles(() =>
    post(FILES, { model: $("#model-to-hand-in").value }),
  );
}

/** Return a handler that sends a request. Its error goes in the dialog, which covers any toast. */
function changingFiles(request) {
  return ignoringRepeats(async () => {
    try {
      await request();
      showFiles((await get(FILES)).files);
    } catch (error) {
      setText($("#hand-in-error"), error.message);
    }
  });
}

function showFiles(files) {
  const items = files.map(({ name, time }) => {
    const style = { dateStyle: "medium", timeStyle: "short" };
    const date = new Date(1000 * time).toLocaleString(LANGUAGE, style);
    const note = el("span", { class: "note" }, say("Handed in on {date}", { date }));
    const onclick = changingFiles(() => remove(`${FILES}/${encodeURIComponent(name)}`));
    const takeBack = el("button", { onclick }, say("Take back"));
    return el("li", { class: "row" }, el("p", {}, el("bdi", {}, name), note), takeBack);
  });
  $("#handed-in").replaceChildren(...items);
  setText($("#hand-in-error"), "");
}
