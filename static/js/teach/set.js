// The part of Teach for a set of drawings, which is the visitor's own or the class's.
import { get, inOrder, LONG_TIMEOUT, post, takeUpload } from "../lib/api.js";
import { $, $$ } from "../lib/dom.js";
import { connectManagement, drawingsText, fetchSet, setPath, totalOf } from "../lib/drawing-set.js";
import { createPoller } from "../lib/runs.js";
import { say } from "../lib/say.js";
import { unlessSame } from "../lib/state.js";
import { ignoringRepeats, toast } from "../lib/toast.js";
import { yourDrawing } from "../lib/your-drawing.js";
import { connectGallery } from "./gallery.js";
import { connectPrompt } from "./prompt.js";
import { connectTraining } from "./training.js";

const POOL_POLL_MS = 3000;
const POLL_MS_PER_DRAWING = 2; // A large collection costs the server more, so it is asked less often.

/** Connect everything that concerns a set, and return the pollers that keep it up to date. */
export function connectSet(state) {
  const refresh = inOrder(() => fetchInto(state));
  const poller = createPoller(async () => {
    await refresh();
    const { part, set } = state.now;
    return (
      part === "pool" && Math.max(POOL_POLL_MS, POLL_MS_PER_DRAWING * (set ? totalOf(set) : 0))
    );
  });

  const cleared = { set: null, gallery: null, selectedId: null, chosenClass: null, runs: [] };
  state.onChange(() => state.set(cleared), ["part"]);
  state.onChange(poller.refresh, ["part", "writer", "listedCount"]);
  state.watch(({ set }) => ($("#no-collection").hidden = !isAwaited(set)), ["set"]);
  connectManagement($("#drawing-set"), state, refresh, () => {
    yourDrawing.clear();
    $("#keep").focus({ preventScroll: true });
  });
  connectPrompt(state, refresh);
  connectGallery(state, refresh);
  connectImport(refresh);
  return [poller, connectTraining(state)];
}

const isAwaited = (set) => set && !set.is_manager && !set.classes.length;

async function fetchInto(state) {
  const { part, writer, listedCount, sending } = state.now;
  if (part !== "own" && part !== "pool") return;
  const arrived = sending.filter(({ hasArrived }) => hasArrived); // This reply will count them.
  const [set, gallery] = await Promise.all([
    fetchSet(part),
    get(`${setPath(part)}/drawings`, { count: listedCount, writer: part === "pool" ? writer : "" }),
  ]);
  const { now } = state;
  // The reply may or may not count a drawing that was still on its way, and counting it twice would
  // change the prompt under the pen. That drawing fetches the set again when it has arrived.
  if (now.sending.some((each) => !arrived.includes(each))) return;
  state.set({
    sending: [],
    ...(part === now.part && {
      set: unlessSame(now.set, set),
      gallery: unlessSame(now.gallery, gallery),
    }),
  });
}

function connectImport(refresh) {
  const input = $("#set-file");
  for (const button of $$("#drawing-set .import"))
    button.onclick = ignoringRepeats(() => input.click());
  input.onchange = async () => {
    const body = takeUpload(input);
    toast(say("Reading…"));
    try {
      const { added, found } = await post(
        `${setPath("own")}/drawings.zip`,
        body,
        null,
        LONG_TIMEOUT,
      );
      const facts = { drawings: drawingsText(added), rest: found - added };
      toast(
        added === found
          ? say("Added {drawings}.", facts)
          : say("Added {drawings}. Already here: {rest}.", facts),
      );
      await refresh();
    } catch (error) {
      toast(error.message);
    }
  };
}
