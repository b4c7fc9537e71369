// Prints a tree's rules: node demo.mjs [the command that starts the service]

import { TreesClient } from "./client.mjs";

const command = process.argv.slice(2);
const trees = new TreesClient(command.length ? command : undefined);
try {
  const reply = await trees.call("tree", {
    rows: [
      { id: "a", x: [1], y: 0 },
      { id: "b", x: [2], y: 0 },
      { id: "c", x: [4], y: 1 },
    ],
    options: {
      task: "classification",
      criterion: "gini",
      dimensions: 1,
      maxDepth: 3,
      minLeaf: 1,
      mtry: 0,
      seed: 7,
    },
    featureNames: ["hours"],
    trace: "compact",
    explain: true,
  });
  for (const rule of reply.explanation?.trees[0].rules ?? []) console.log(rule.text);
} finally {
  await trees.close();
}
