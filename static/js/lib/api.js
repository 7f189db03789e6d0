// Talking to the server, and noticing when it is gone.
import { $ } from "./dom.js";
import { LANGUAGE, say } from "./say.js";
import { toast } from "./toast.js";

const PATIENCE_MS = 30_000;
const RETRY_MS = 1000;

export const PATIENT = { patienceMs: 600_000 }; // To wait in line behind a class is no outage.
export class Offline extends Error {}
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function call(method, path, body, { patienceMs = PATIENCE_MS } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  let response, reply;
  try {
    response = await fetch(path, {
      method,
      headers: {
        "Accept-Language": LANGUAGE,
        ...(isJson && { "Content-Type": "application/json" }),
      },
      body: isJson ? JSON.stringify(body) : body,
      signal: AbortSignal.timeout(patienceMs),
    });
    reply = await response.json();
  } catch {
    // A proxy answers in HTML, whether it lost the server or found the body too large.
    if (response?.status === 413) throw new Error(say("That is too large for this server."));
    $("#offline").hidden = false;
    throw new Offline(say("The server is not answering."));
  }
  $("#offline").hidden = true;
  if (!response.ok) throw Object.assign(new Error(reply.error), { status: response.status, reply });
  return reply;
}

const withQuery = (path, query) => (query ? `${path}?${new URLSearchParams(query)}` : path);
export const get = (path, query, options) =>
  call("GET", withQuery(path, query), undefined, options);
export const post = (path, body, query, options) =>
  call("POST", withQuery(path, query), body, options);
export const remove = (path) => call("DELETE", path);

/** The result of `work`, which is tried again for as long as the server is away. */
export async function patiently(work) {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Offline)) throw error;
      await sleep(RETRY_MS);
    }
  }
}

/**
 * Returns a function that asks for `work` to be done. One piece of work is in flight at a time.
 * Asking meanwhile does it once more afterwards, so the newest state always wins.
 */
export function newestWins(work, onError = (error) => toast(error.message)) {
  let wanted = false;
  let busy = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted) {
      await patiently(() => {
        wanted = false;
        return work();
      }).catch(onError);
    }
    busy = false;
  };
}
