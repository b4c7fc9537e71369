// Runs trees-service on Pyodide. engine.js starts it.
// Takes {id, text} and posts {id, text}, each a JSON document; before that, {loading} or {failure}.

import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide } from "./pyodide.js";

const ENTRY = `
from trees_service.protocol.codec import decode_frame
from trees_service.transport.single import reply_to
lambda text: reply_to(*decode_frame(text.encode())).decode()
`;

async function bytesOf(download) {
  const response = await download;
  if (!response.ok) throw new Error(`${response.url} could not be loaded (${response.status}).`);
  return response.arrayBuffer();
}

function fail(error) {
  postMessage({ failure: error.message });
  throw error;
}

// Pyodide would wait for ever if this failed, as it does on a host that has no type for .wasm.
WebAssembly.instantiateStreaming = (download, imports) =>
  bytesOf(download)
    .then((bytes) => WebAssembly.instantiate(bytes, imports))
    .catch(fail);

async function start() {
  postMessage({ loading: "Loading Python" });
  const [pyodide, engine] = await Promise.all([
    loadPyodide({ indexURL: new URL(".", import.meta.url).href, createPyodideModule }),
    bytesOf(fetch(new URL("engine.zip", import.meta.url))),
  ]);
  postMessage({ loading: "Starting the engine" });
  pyodide.unpackArchive(engine, "zip");
  return pyodide.runPython(ENTRY);
}

const started = start().catch(fail);
onmessage = async ({ data: { id, text } }) => {
  const answer = await started;
  try {
    postMessage({ id, text: answer(text) });
  } catch (error) {
    fail(error);
  }
};
