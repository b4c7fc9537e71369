// The browser example's Host on a fake port. test_host_port.py runs this.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

// Outside a package of modules, some versions of Node would load a .js file as CommonJS.
const source = readFileSync(new URL("../../examples/browser/host.js", import.meta.url), "utf8");
const asModule = `data:text/javascript,${encodeURIComponent(source)}`;
const { Host, HostUnavailable } = await import(asModule);

/** Installs a fake `chrome.runtime`, and returns the list of the ports that it opens. */
function fakeRuntime() {
  const ports = [];
  const connectNative = () => {
    const port = {
      postMessage: (message) => (port.sent = message),
      onMessage: { addListener: (listener) => (port.receive = listener) },
      onDisconnect: { addListener: (listener) => (port.lose = () => listener(port)) },
    };
    ports.push(port);
    return port;
  };
  globalThis.chrome = { runtime: { connectNative } };
  return ports;
}

const LOSSES = [
  ["Chrome", "Not found.", (_, error) => (chrome.runtime.lastError = error)],
  ["Firefox", "No such native application", (port, error) => (port.error = error)],
  ["a clean exit", "The port closed.", (port) => (port.error = null)],
];

for (const [name, message, report] of LOSSES) {
  test(`${name}: a lost host rejects with the reason, and the next call reconnects`, async () => {
    const ports = fakeRuntime();
    const host = new Host();
    const lost = [host.call({}), host.call({})];
    report(ports[0], { message });
    ports[0].lose();
    for (const { reason } of await Promise.allSettled(lost)) {
      assert.ok(reason instanceof HostUnavailable);
      assert.equal(reason.message, message);
    }

    const next = host.call({});
    const reply = { requestId: ports[1].sent.requestId, tree: {} };
    ports[1].receive(reply);
    assert.deepEqual(await next, reply);
  });
}
