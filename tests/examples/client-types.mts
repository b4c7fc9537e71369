// What the compiler must accept and refuse. Checked by test_node.py, never run.

import { TreesClient } from "../../examples/node/client.mjs";

const client = new TreesClient();

const bagged = await client.call("bagging", { seed: 1, count: 3, trace: "compact" });
bagged.trees[0].tree.left?.split?.threshold satisfies number | undefined;
bagged.trees[0].sample.oobIds satisfies string[];

// @ts-expect-error: bagging has no stages
bagged.stages;
// @ts-expect-error: no such operation
client.call("forest", {});
// @ts-expect-error: count is required
client.call("bagging", { seed: 1 });
// @ts-expect-error: a misspelt key
client.call("tree", { alhpa: 1 });
// @ts-expect-error: not one of the choices
client.call("tree", { trace: "short" });
