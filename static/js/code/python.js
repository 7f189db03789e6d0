// Starts Python in a worker and sends it requests, one at a time. nn/exercises/browser.py answers.
import { currentView } from "../lib/address.js";
import { get, LONG_TIMEOUT, retryWhileOffline, sleep } from "../lib/api.js";
import { say } from "../lib/say.js";
import { fileStorage } from "../lib/storage.js";

const COMPILED_KEY = "compiled Python";
const POLL_MS = 3000;
// Python stops its own loops. If it is silent for this long, it is stuck in something else.
const PATIENCE_MS = 20_000;
const STOPPED = say("You stopped your code. Nothing that you wrote is lost.");

/** What is wrong with the student's code, as `{ message, details, line }`. */
export class Mistake extends Error {
  constructor(feedback) {
    super();
    this.feedback = feedback;
  }
}

export class Python {
  #onStatus;
  #files = null;
  #worker = null;
  #started = null;
  #queue = Promise.resolve();
  #abandon = null; // Fails the request in progress.
  #stopCount = 0;

  /** `onStatus(status, cause)` hears "starting", "ready", "missing" and "unsupported". */
  constructor(onStatus) {
    this.#onStatus = onStatus;
  }

  /** Start Python unless it is running. The promise waits for as long as the server lacks it. */
  start() {
    this.#started ??= this.#launch();
    this.#started.catch(() => {}); // `onStatus` has heard why.
    return this.#started;
  }

  /** Return the value of a method of Python's Session. `onProgress` hears what it reports. */
  call(action, parameters, { onProgress, patienceMs = PATIENCE_MS } = {}) {
    const stopCount = this.#stopCount;
    const result = this.#queue.then(async () => {
      await this.start();
      if (stopCount !== this.#stopCount) throw new Mistake({ message: STOPPED });
      const request = JSON.stringify({ action, ...parameters });
      const { value, mistake } = await this.#ask(request, onProgress, patienceMs);
      if (mistake) throw new Mistake(mistake);
      return value;
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  /** End the request in progress, and also those that are waiting for their turn. */
  stopAll() {
    this.#stopCount++;
    this.interrupt();
  }

  /** End the student's code now, if any is running. Python then starts afresh. */
  interrupt(message = STOPPED) {
    if (!this.#abandon) return;
    this.#worker.terminate();
    this.#abandon(new Mistake({ message }));
    this.#started = null;
    this.start();
  }

  async #launch() {
    this.#onStatus("starting");
    try {
      this.#files ??= await retryWhileOffline(() => this.#fetchFiles());
      this.#worker = new Worker("code/worker.js", { type: "module" });
      const { compiled } = await new Promise((resolve, reject) => {
        this.#worker.onerror = ({ message }) => reject(new Error(message));
        this.#worker.onmessage = ({ data }) =>
          data.error ? reject(new Error(data.error)) : resolve(data);
        this.#worker.postMessage(this.#files);
      });
      if (compiled) await keepCompiled(this.#files, compiled);
    } catch (error) {
      this.#worker?.terminate();
      this.#started = null; // The next request tries again, in case the server was only away.
      this.#onStatus("unsupported", error.message);
      throw new Error(say("Python could not start in this browser."), { cause: error });
    }
    this.#onStatus("ready");
  }

  async #fetchFiles() {
    let runtime;
    while (!(runtime = (await get("code/runtime")).files).length) {
      this.#onStatus("missing");
      // `make run` may be fetching it at this moment, so ask again while the view is open.
      do await sleep(POLL_MS);
      while (currentView() !== "code");
    }
    this.#onStatus("starting");
    const paths = [
      ...runtime.map((name) => `runtime/${name}`),
      "files/checker.zip",
      "files/starter.npz",
    ];
    const options = { ...LONG_TIMEOUT, asBlob: true };
    const entryOf = async (path) => [path.split("/")[1], await get(`code/${path}`, null, options)];
    const files = Object.fromEntries(await Promise.all(paths.map(entryOf)));
    const kept = await fileStorage.load(COMPILED_KEY);
    if (kept?.version === (await versionOf(files))) files.compiled = new Blob([kept.buffer]);
    return files;
  }

  #ask(request, onProgress, patienceMs) {
    const tooSlow = say(
      "Your code ran for too long, so it was stopped. Is there a loop that never ends?",
    );
    let timer;
    const waitAfresh = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.interrupt(tooSlow), patienceMs);
    };
    return new Promise((resolve, reject) => {
      this.#abandon = reject;
      this.#worker.onmessage = ({ data: { reply, progress, error } }) => {
        waitAfresh();
        if (reply) resolve(JSON.parse(reply));
        else if (progress) onProgress?.(JSON.parse(progress));
        else if (error) {
          this.interrupt(say("Your code ended the Python process, or used up its memory."));
        }
      };
      this.#worker.postMessage(request);
      waitAfresh();
    }).finally(() => {
      clearTimeout(timer);
      this.#abandon = null;
    });
  }
}

/** Keep the compiled standard library for later starts. No student's code has run before it came. */
async function keepCompiled(files, compiled) {
  files.compiled = compiled;
  const [version, buffer] = [await versionOf(files), await compiled.arrayBuffer()];
  await fileStorage.save(COMPILED_KEY, { version, buffer });
}

/** Return a text that differs for each release of Pyodide. */
const versionOf = async (files) =>
  `${files["python_stdlib.zip"].size} ${await files["pyodide-lock.json"].text()}`;
