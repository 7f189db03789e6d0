// Sends requests to the server, and shows a banner while the server does not answer.
import { $ } from "./dom.js";
import { LANGUAGE, say } from "./say.js";
import { toast } from "./toast.js";

const TIMEOUT_MS = 30_000;
const RETRY_MS = 1000;

let serverStart = null;

/** Options for a request that may wait its turn behind a whole class, which is not an outage. */
export const LONG_TIMEOUT = { timeoutMs: 600_000 };

/** The error of a request that the server did not answer. */
export class OfflineError extends Error {}

/** Return a promise that resolves after `ms` milliseconds. */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function request(method, path, body, { timeoutMs = TIMEOUT_MS, asBlob = false } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData || body instanceof Blob);
  let response, reply;
  try {
    response = await fetch(path, {
      method,
      headers: {
        "Accept-Language": LANGUAGE,
        ...(isJson && { "Content-Type": "application/json" }),
      },
      body: isJson ? JSON.stringify(body) : body,
      signal: AbortSignal.timeout(timeoutMs),
    });
    reply = await (asBlob && response.ok ? response.blob() : response.json());
  } catch {
    // A proxy answers in HTML, whether it lost the server or found the body too large.
    if (response?.status === 413) throw new Error(say("That is too large for this server."));
    $("#offline").hidden = false;
    throw new OfflineError(say("The server is not answering."));
  }
  if (!asBlob) $("#offline").hidden = true; // A file may have come from the browser's cache.
  noticeRestart(response.headers.get("Digitlab-Start"));
  if (!response.ok) throw Object.assign(new Error(reply.error), { status: response.status, reply });
  return reply;
}

/** Send the window a "serverrestart" event if the lab's replies now name another start. */
function noticeRestart(start) {
  const hasRestarted = start && serverStart && start !== serverStart;
  serverStart = start ?? serverStart;
  if (hasRestarted) dispatchEvent(new Event("serverrestart"));
}

const withQuery = (path, query) => (query ? `${path}?${new URLSearchParams(query)}` : path);

/**
 * Each of these returns the JSON reply, or a file with the option `asBlob`. For a refusal, it throws
 * an Error with its `status` and `reply`.
 */
export const get = (path, query, options) =>
  request("GET", withQuery(path, query), undefined, options);
export const post = (path, body, query, options) =>
  request("POST", withQuery(path, query), body, options);
export const remove = (path) => request("DELETE", path);

/** Return the body of a request that uploads the file chosen in `input`, and empty the input. */
export function takeUpload(input) {
  const body = new FormData();
  body.append("file", input.files[0]);
  input.value = ""; // Otherwise, choosing the same file again would not count as a change.
  return body;
}

/** Return the result of `work`, trying it again for as long as the server does not answer. */
export async function retryWhileOffline(work) {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof OfflineError)) throw error;
      await sleep(RETRY_MS);
    }
  }
}

/** Return a function that runs `work` once for each call, so that no reply overtakes another. */
export function inOrder(work) {
  let latest = Promise.resolve();
  return () => (latest = latest.catch(() => {}).then(work));
}

/**
 * Return a function that runs `work`, but never twice at once. Any calls during a run cause one more
 * run afterwards, so the last run always sees the newest state.
 */
export function coalesceCalls(work, onError = (error) => toast(error.message)) {
  let isWanted = false;
  let isBusy = false;
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    while (isWanted) {
      await retryWhileOffline(() => {
        isWanted = false;
        return work();
      }).catch(onError);
    }
    isBusy = false;
  };
}
