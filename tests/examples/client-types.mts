// What the compiler must accept and refuse. Checked by test_node.py, never run.

import { TreesClient } from "../../examples/node/client.mjs";

const client = new TreesClient();

const bagged = await client.call("bagging", { seed: 1, count: 3, trace: "compact" });
bagged.trees[0].tree.left?.split?.threshold satisfies number | null | undefined;
bagged.trees[0].sample.oobIds satisfies string[];

const tennis = { table: { columns: { wind: ["weak", "strong"], play: [1, 0] } }, target: "play" };
const id3 = await client.call("tree", { ...tennis, splits: "multiway", criterion: "gainRatio" });
id3.tree.children?.[0].gains satisfies Record<string, number> | undefined;
const boosted = await client.call("adaboost", { ...tennis, halfAlpha: false });
boosted.stages[0].alpha satisfies number | null;

const data = { table: { csv: "" }, target: "y" };
const compared = await client.call("compare", { ...data, progress: true }, ({ done }) => done);
compared.chosen.test satisfies number;
const stable = await client.call("stability", { ...data, model: { trees: 5 } });
stable.curve[0].test.spread satisfies number | null;
const tuned = await client.call("tune", { ...data, grid: { maxDepth: [2, 3] } });
const { model } = await client.call("fit", { ...data, model: tuned.chosen.model });
const predicted = await client.call("predict", { model, table: { columns: { x: [1, null] } } });
predicted.probabilities satisfies number[] | number[][] | null;

// @ts-expect-error: a tree has no rounds
client.call("fit", { ...data, model: { kind: "tree", rounds: 3 } });
// @ts-expect-error: predict takes a fitted model, not its settings
client.call("predict", { table: data.table, model: { kind: "tree" } });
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
