// Runs Python away from the page. The server sends this script with a Content-Security-Policy that
// allows it no network, so the page hands over every file that it needs.
const HOME = "/home/pyodide";

// That policy does not cover what the worker shares with the page as a part of the same site.
const SHARED_WITH_THE_PAGE = [
  "indexedDB",
  "caches",
  "BroadcastChannel",
  "storage",
  "storageBuckets",
  "locks",
  "webkitRequestFileSystem",
  "webkitRequestFileSystemSync",
];
for (const scope of [self, navigator]) {
  for (let holder = scope; holder; holder = Object.getPrototypeOf(holder)) {
    for (const name of SHARED_WITH_THE_PAGE) delete holder[name];
  }
}

let session;

/** The first message holds the files, as blobs by name. Every later one is a request in JSON. */
self.onmessage = async ({ data }) => {
  try {
    self.postMessage(session ? { reply: session.handle(data) } : await start(data));
  } catch (error) {
    self.postMessage({ error: String(error) });
  }
};

/** Start the session. Reply with the compiled standard library, unless it was among the files. */
async function start(files) {
  const urlOf = (name, type) => URL.createObjectURL(new Blob([files[name]], { type }));
  const importFile = (name) => import(urlOf(name, "text/javascript"));
  const bytesOf = async (name) => new Uint8Array(await files[name].arrayBuffer());

  // Pyodide only logs a failure to compile, and would then wait for ever.
  const wasm = await files["pyodide.asm.wasm"].arrayBuffer();
  if (!WebAssembly.validate(wasm)) throw new Error("WebAssembly lacks features that Python needs.");

  const { loadPyodide } = await importFile("pyodide.mjs");
  const pyodide = await loadPyodide({
    // Pyodide adds a file's name to this address, where the # makes it a harmless fragment.
    indexURL: `${urlOf("pyodide.asm.wasm", "application/wasm")}#`,
    stdLibURL: urlOf(files.compiled ? "compiled" : "python_stdlib.zip"),
    lockFileContents: await files["pyodide-lock.json"].text(),
    createPyodideModule: (await importFile("pyodide.asm.mjs")).default,
    stdin: () => null,
  });
  const numpy = Object.keys(files).find((name) => name.startsWith("numpy"));
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(await bytesOf(numpy), "wheel", { extractDir });
  pyodide.unpackArchive(await bytesOf("checker.zip"), "zip", { extractDir: HOME });
  pyodide.FS.writeFile(`${HOME}/starter.npz`, await bytesOf("starter.npz"));
  const report = (progress) => self.postMessage({ progress });
  session = pyodide.pyimport("nn.exercises.browser").Session(HOME, report);
  if (files.compiled) return {};
  const library = pyodide.pyimport("nn.exercises.bytecode").compiled_library();
  return { compiled: new Blob([library.toJs()]) };
}
