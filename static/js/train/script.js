// "Copy as Python": the form as a script, on the clipboard and in a dialog.
import { $, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";

/** Returns the function that offers a script. */
export function scriptDialog() {
  const [dialog, code] = [$("#script"), $("#script-code")];

  // `navigator.clipboard` is absent over plain http, which is how a class reaches the server.
  function copy() {
    const asPlainText = (event) => {
      event.clipboardData.setData("text/plain", code.textContent);
      event.preventDefault();
    };
    getSelection().selectAllChildren(code);
    addEventListener("copy", asPlainText);
    const isCopied = document.execCommand("copy");
    removeEventListener("copy", asPlainText);
    if (isCopied) getSelection().removeAllRanges();
    setText(
      $("#script-state"),
      isCopied ? say("It is on your clipboard.") : say("Not copied yet: press Copy."),
    );
  }

  $("#script-copy").onclick = copy;
  $("#script-close").onclick = () => dialog.close();
  addEventListener("popstate", () => dialog.close()); // Hidden with its view, it would block all.

  return (script) => {
    if (dialog.parentElement.hidden) return;
    setText(code, script);
    $("#script-file").href = `data:text/x-python;charset=utf-8,${encodeURIComponent(script)}`;
    dialog.showModal();
    copy();
  };
}
