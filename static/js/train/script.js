// "Copy as Python", which puts a script on the clipboard and shows it in a dialog.
import { post } from "../lib/api.js";
import { $, setText } from "../lib/dom.js";
import { downloadNote } from "../lib/saving.js";
import { say } from "../lib/say.js";

const dialog = $("#script");
const code = $("#script-code");

$("#script-copy").onclick = copyScript;
$("#script-close").onclick = () => dialog.close();
// A modal dialog that was hidden with its view would still block the whole page.
addEventListener("navigate", () => dialog.close());

/** Fetch the script that trains as a request for a run would, and copy and show it. */
export async function copyAsPython(request) {
  const { script } = await post("lab/script", request);
  if ($("#view-train").hidden) return;
  setText(code, script);
  setText($("#script-note"), downloadNote());
  $("#script-file").href = `data:text/x-python;charset=utf-8,${encodeURIComponent(script)}`;
  dialog.showModal();
  copyScript();
}

/** Copy by selecting, since `navigator.clipboard` is absent over the plain http of a class. */
function copyScript() {
  const copyAsPlainText = (event) => {
    event.clipboardData.setData("text/plain", code.textContent);
    event.preventDefault();
  };
  getSelection().selectAllChildren(code);
  addEventListener("copy", copyAsPlainText);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", copyAsPlainText);
  if (isCopied) getSelection().removeAllRanges();
  setText(
    $("#script-state"),
    isCopied ? say("It is on your clipboard.") : say("Not copied yet: press Copy."),
  );
}
