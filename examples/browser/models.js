// The playground's settings as a request, and the reply as what to show. The service does the rest.

import { counted, rounded, significant } from "./drawing.js";

export const MEMBERS = 6; // trees or stages in an ensemble: the service's limit

export function requestFor({ model, rows, depth, alpha, rate, dragging }) {
  const ownKeys = {
    tree: { alpha, pruningPath: true },
    bagging: { seed: 7, count: MEMBERS, explain: true },
    boosting: { rate, stages: MEMBERS },
  };
  // Boosting is regression on the labels 0 and 1.
  const [task, criterion] =
    model === "boosting" ? ["regression", "sse"] : ["classification", "gini"];
  return {
    operation: model,
    rows,
    options: { task, criterion, dimensions: 2, maxDepth: depth, minLeaf: 1, mtry: 0, seed: 7 },
    ties: "exact",
    surface: { features: [0, 1] },
    // Candidates are most of a reply, so a drag goes without them.
    trace: dragging ? "compact" : "full",
    ...ownKeys[model],
  };
}

/** The tree and the regions after `step` trees or stages, counted from 1. */
export function viewOf(model, reply, step) {
  if (model === "tree") {
    const { tree, surface, leaves } = reply.pruned;
    const grown = reply.pruningPath[0].leaves;
    const pruned = leaves < grown ? `, pruned from ${grown}` : "";
    return { tree, surface, treeNote: counted(leaves, "leaf", "leaves") + pruned, regionsNote: "" };
  }
  const surface = { edges: reply.surface.edges, values: reply.surface.steps[step - 1] };
  if (model === "bagging") {
    const { tree, sample } = reply.trees[step - 1];
    const score = reply.explanation.oobScores[step - 1].value;
    const accuracy = score === null ? "" : ` · ${rounded(100 * score, 0)}% right out of bag`;
    return {
      tree,
      surface,
      treeNote: `number ${step} · ${counted(sample.oobIds.length, "point")} out of its bag`,
      regionsNote: counted(step, "tree") + accuracy,
    };
  }
  const { tree, lossAfter } = reply.stages[step - 1];
  return {
    tree,
    surface,
    treeNote: `stage ${step}, fitted to the residuals (A is 0, B is 1)`,
    regionsNote: `after ${counted(step, "stage")} · loss ${significant(lossAfter, 2)}`,
  };
}
