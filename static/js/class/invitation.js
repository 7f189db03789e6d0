// The join link and its QR code, large enough for a projector.
import { $, el, setOptions } from "../lib/dom.js";

const LOOPBACK = /^(127\.|localhost$|\[::1\]$)/;

export function invitation(state) {
  let shown;
  state.watch(({ board, network, showsLink }) => {
    const links = (board?.links ?? []).map((href) => ({ href, hostname: new URL(href).hostname }));
    const link = links.find(({ hostname }) => hostname === network) ?? links[0];
    $("#invitation").hidden = !link || !showsLink;
    $("#view-class").classList.toggle("inviting", showsLink);
    $("#show-link").hidden = showsLink;
    if (!link) return;
    setOptions(
      $("#join-address"),
      links.map(({ hostname }) => [hostname, hostname]),
      link.hostname,
    );
    $("#join-address").hidden = links.length < 2;
    if (link.href === shown) return; // Drawing it again would undo a selection of its text.
    shown = link.href;
    $("#qr").src = `lab/class/qr.svg?${new URLSearchParams({ link: link.href })}`;
    $("#no-network").hidden = !LOOPBACK.test(link.hostname);
    $("#join-link").replaceChildren(
      el("span", {}, link.href.slice(0, -board.code.length)),
      el("strong", {}, board.code),
    );
  });
  $("#join-address").onchange = ({ target }) => state.set({ network: target.value });
  $("#hide-link").onclick = () => {
    state.set({ showsLink: false });
    $("#show-link").focus({ preventScroll: true });
  };
  $("#show-link").onclick = () => {
    state.set({ showsLink: true });
    $("#hide-link").focus();
  };
}
