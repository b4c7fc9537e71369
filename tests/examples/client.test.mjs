// The Node client against the real process. test_node.py runs this, with the command to spawn.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ServiceError, TreesClient } from "../../examples/node/client.mjs";

const SERVICE = process.argv.slice(2);

function start(context, command = SERVICE) {
  const client = new TreesClient(command);
  context.after(() => client.kill());
  return client;
}

/** A stand-in for the service, for output that the real one does not give on demand. */
const fake = (script) => [
  process.execPath,
  "-e",
  `process.stdin.once("data", () => {${script}})`,
  "--",
];

const sizes = Array.from({ length: 120 }, (_, row) => (7 * row) % 37);
const table = { columns: { size: sizes, big: sizes.map((size, row) => size + (row % 11) > 23) } };

test("concurrent calls each get their own reply", async (context) => {
  const client = start(context);
  const seeds = Array.from({ length: 50 }, (_, seed) => seed);
  const replies = await Promise.all(seeds.map((seed) => client.call("bootstrap", { seed })));
  assert.deepEqual(
    replies.map((reply) => reply.seed),
    seeds,
  );
});

test("a refusal has a code and a path, and the next call is served", async (context) => {
  const client = start(context);
  const refusal = { name: "ServiceError", code: "invalid_request", path: "/alpha" };
  await assert.rejects(client.call("tree", { alpha: 11 }), refusal);
  assert.equal((await client.call("describe", {})).protocol, 1);
});

test("an error with no requestId goes to the oldest pending call", async (context) => {
  const client = start(context);
  const [before, unreadable, after] = await Promise.allSettled([
    client.call("bootstrap", { seed: 1 }),
    client.call("tree", { featureNames: ["\ud800", "y"] }),
    client.call("bootstrap", { seed: 3 }),
  ]);
  assert.ok(unreadable.reason instanceof ServiceError);
  assert.deepEqual(
    [before.value.seed, unreadable.reason.code, after.value.seed],
    [1, "invalid_json", 3],
  );
});

test("a long reply keeps its text across reads", async (context) => {
  const note = "é\u2028🌳".repeat(100_000);
  const rows = [{ id: "a", x: [0, 0], y: 0, note }];
  const reply = await start(context).call("bootstrap", { seed: 1, rows });
  assert.ok(reply.rows[0].note === note);
});

test("a request that cannot be written leaves nothing pending", async (context) => {
  const client = start(context);
  await assert.rejects(client.call("bootstrap", { seed: 1n }), TypeError);
  await assert.rejects(client.call("tree", { note: "\ud800" }), { code: "invalid_json" });
});

test("close finishes pending calls and refuses new ones", async (context) => {
  const client = start(context);
  const pending = client.call("tree", {});
  const closed = client.close();
  await assert.rejects(client.call("tree", {}), /closed/);
  assert.equal((await pending).tree.id, "root");
  await closed;
});

test("pending and later calls are rejected when the process dies", async (context) => {
  const client = start(context);
  const calls = [client.call("tree", {}), client.call("describe", {})];
  client.kill();
  await Promise.all(calls.map((call) => assert.rejects(call, /ended \(SIGTERM\)/)));
  await assert.rejects(client.call("tree", {}), /ended/);
});

test("an early exit is reported with its stderr", async (context) => {
  const client = start(context, [...SERVICE, "--no-such-option"]);
  await assert.rejects(client.call("tree", {}), /status 2.*--no-such-option/s);
});

test("calls are rejected if the process cannot start", async () => {
  const client = new TreesClient(["./no-such-program"]);
  await assert.rejects(client.call("tree", {}), /Could not start .*ENOENT/);
  await client.close();
});

test("progress goes to its own call, before the reply", async (context) => {
  const client = start(context);
  const compare = async (trees, progress) => {
    const seen = [];
    const request = { table, target: "big", models: [{ kind: "forest", trees }], progress };
    const reply = await client.call("compare", request, (count) => seen.push(count));
    assert.equal(reply.chosen.name, "forest");
    return [...seen];
  };
  const calls = [compare(5, true), compare(7, false), compare(9, true)];
  const [five, unasked, nine] = await Promise.all(calls);
  const fits = five.at(-1).total / 5;
  assert.deepEqual(
    [five.at(-1), unasked, nine.at(-1)],
    [{ done: 5 * fits, total: 5 * fits }, [], { done: 9 * fits, total: 9 * fits }],
  );
});

test("a call is rejected if the process dies after some progress", async (context) => {
  const client = start(context);
  const seeds = Array.from({ length: 20 }, (_, seed) => seed);
  const request = { table, target: "big", model: { trees: 500 }, seeds, progress: true };
  await assert.rejects(
    client.call("stability", request, () => client.kill()),
    /ended \(SIGTERM\)/,
  );
});

test("output that is not JSON rejects the call", async (context) => {
  const client = start(context, fake("console.log('Welcome!')"));
  await assert.rejects(client.call("tree", {}), /Not a reply.*Welcome!/);
});
