// AdaBoost's stages: each one's error and alpha, the last one's new weights, and the vote.

import { clipped, counted, html, significant, tableRow } from "./drawing.js";
import { branchesOf, nodesOf, splitText } from "./nodes.js";

export function drawStages(root, { stages, stopped, rows, naming }) {
  if (!stages) return root.replaceChildren();
  const line = (stage) =>
    tableRow(
      "td",
      stage.stage,
      treeText(stage.tree, naming),
      significant(stage.error),
      alphaSum(stage),
    );
  const last = stages.at(-1);
  const sums = [errorSum(last, rows), weightsSum(last), voteSum(stages, naming.classes)];
  root.replaceChildren(
    html("table", {}, tableRow("th", "", "tree", "error", "alpha"), ...stages.map(line)),
    ...sums.filter(Boolean).map((text) => html("p", {}, text)),
    ...(stopped ? [html("p", { id: "stopped" }, `It stopped. ${stopped}`)] : []),
  );
}

function treeText(tree, { names, classes }) {
  const leaves = nodesOf(tree).filter(({ split }) => !split);
  const said = ({ stats }) => clipped(classes[stats.value], 9);
  if (leaves.length > 2) return counted(leaves.length, "leaf", "leaves");
  if (!tree.split) return `all ${said(tree)}`;
  const [yes, no] = branchesOf(tree).map(said);
  return `${splitText(
    tree.split,
    names.map((name) => clipped(name, 9)),
  )}: ${yes}, else ${no}`;
}

function alphaSum({ error, alpha }) {
  const result = alpha === null ? "= ∞" : `≈ ${significant(alpha)}`;
  return `½ ln(${significant(1 - error)} / ${significant(error)}) ${result}`;
}

/** Points of one weight are taken together. */
function errorSum({ stage, weights, wrongIds, error }, rows) {
  const wrong = weights
    .filter((_, row) => wrongIds.includes(rows[row].id))
    .map((weight) => significant(weight));
  const terms = [...new Set(wrong)].map((weight) => {
    const count = wrong.filter((other) => other === weight).length;
    return count > 1 ? `${count} × ${weight}` : weight;
  });
  const sum = `${terms.join(" + ")} ≈ ${significant(error)}`;
  return wrong.length && `Stage ${stage}'s error is the weight of its wrong points: ${sum}.`;
}

function weightsSum({ error, alpha }) {
  if (!alpha) return "";
  const [wrong, right] = [error, 1 - error].map(
    (share) => `½ / ${significant(share)} ≈ ${significant(0.5 / share)}`,
  );
  return `Next, their weights are multiplied by ${wrong}, and the others' by ${right}.`;
}

function voteSum(stages, classes) {
  if (stages.at(-1).alpha === null) return "";
  const sum = stages.map(({ stage, alpha }) => `${significant(alpha)}\u00a0h${subscript(stage)}`);
  return `The vote is ${sum.join(" + ")}, where a tree's h is +1 for ${classes[1]} and −1 for ${classes[0]}.`;
}

const subscript = (number) => String(number).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[digit]);
