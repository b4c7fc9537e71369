// Reading a reply's tree, whose splits go by a threshold, by two sets of levels, or many ways.

import { tidy } from "./drawing.js";

/** Of a node, its children; of a split, its branches' stats. A leaf has none. */
export const branchesOf = ({ children, left, right }) => children ?? (left ? [left, right] : []);

/** Parents first, and leaves from left to right. */
export const nodesOf = (node) => [node, ...branchesOf(node).flatMap(nodesOf)];

/** The nodes from `node` down to the one with this id; or none. */
export function pathTo(id, node) {
  if (node.id === id) return [node];
  const below = branchesOf(node).flatMap((child) => pathTo(id, child));
  return below.length ? [node, ...below] : [];
}

export const splitText = ({ feature, threshold, levels }, names) =>
  levels ? names[feature] : `${names[feature]} ≤ ${tidy(threshold)}`;

export const branchNames = ({ levels }) => levels?.map((own) => own.join(", ")) ?? ["yes", "no"];

/** What the rows at the end of a path have in common, step by step. */
export function conditionsOf(path, names) {
  return path.slice(1).map((node, step) => {
    const { feature, threshold, levels } = path[step].split;
    const branch = branchesOf(path[step]).indexOf(node);
    const test = levels
      ? `is ${levels[branch].join(" or ")}`
      : `${"≤>"[branch]} ${tidy(threshold)}`;
    return `${names[feature]} ${test}`;
  });
}
