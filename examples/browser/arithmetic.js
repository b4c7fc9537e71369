// How a split's gain is worked out: the best one's, and beside it the student's.

import { amount, html, significant, tableRow } from "./drawing.js";
import { branchNames, branchesOf, splitText } from "./nodes.js";

const entropyOf = (shares) => `−${shares.map((p) => `${p} log₂ ${p}`).join(" − ")}`;

// Each criterion's impurity: its name, and its formula from the classes' shares, largest first.
const ENTROPY = { name: "entropy", formula: entropyOf };
const IMPURITIES = {
  gini: {
    name: "Gini",
    formula: (shares) =>
      shares.length === 2 ? `2 × ${shares.join(" × ")}` : `1 − (${shares.join(")² − (")})²`,
  },
  entropy: ENTROPY,
  gainRatio: ENTROPY,
  error: { name: "error", formula: (shares) => `1 − ${shares[0]}` },
  sse: { name: "mean squared error", heading: "error" },
};

export function gainName({ criterion, tree }) {
  const fall = `the fall in ${tree.stats.weight ? "weighted " : ""}${IMPURITIES[criterion].name}`;
  return criterion === "gainRatio" ? `${fall}, over the split information` : fall;
}

const sizeOf = ({ weight, n }) => weight ?? n;
const shareOf = (part, stats) => `${significant(part)}/${significant(sizeOf(stats))}`;
const filledSides = (split) => branchesOf(split).filter(({ n }) => n);

const sidesSum = (split) =>
  filledSides(split)
    .map((side) => `${shareOf(sizeOf(side), split.parent)} × ${significant(side.impurity)}`)
    .join(" + ");

/** A split's gain in one line. */
export function gainSum(split) {
  const fall = `${significant(split.parent.impurity)} − (${sidesSum(split)})`;
  return split.splitInformation ? `(${fall}) / ${significant(split.splitInformation)}` : fall;
}

/** `own` is in the shape of a `split` reply. It may be missing, and so may `node`. */
export function drawArithmetic(root, view, node, own) {
  const cards = [
    node?.split && card("Best", node.split, view, ""),
    own && card("Yours", own, view, standing(own)),
    node?.stats.hessianSum !== undefined && leavesCard(node, view.naming),
  ];
  root.replaceChildren(...cards.filter(Boolean));
}

function standing({ legal, optimal }) {
  if (!legal) return "One side is empty, so this is no split.";
  return optimal ? "No split gains more." : "Another split gains more.";
}

function card(title, split, view, verdict) {
  const { naming, criterion } = view;
  // A reply by named columns counts only the classes that its rows have, and names them 0 and 1.
  const classes = split.classNames?.map((label) => naming.classes[label]) ?? naming.classes;
  const held = ({ counts, mean, n }) => {
    if (!n) return "0";
    if (!counts) return `${n}, mean ${amount(mean, naming)}`;
    const texts = counts.map((count, label) => `${significant(count)} ${classes[label]}`);
    return texts.filter((_, label) => counts[label] || counts.length < 3).join(", ");
  };
  const isStump = view.hasOppositeSides && split.legal && !split.classNames;
  const names = branchNames(split);
  const line = (name, stats) => tableRow("td", name, held(stats), significant(stats.impurity));
  const side = (stats, place) =>
    line(names[place] + (isStump ? `: ${classes[stats.value]}` : ""), stats);
  const { name, heading = name } = IMPURITIES[criterion];
  const sums = split.legal ? sumsOf(split, criterion, isStump) : [];
  return html(
    "div",
    { className: title.toLowerCase() },
    html("h3", {}, `${title}: ${splitText(split, naming.names)}`),
    html(
      "table",
      {},
      tableRow("th", "", split.parent.weight ? "weight" : "rows", heading),
      line("node", split.parent),
      ...branchesOf(split).map(side),
    ),
    ...[...sums, verdict].filter(Boolean).map((text) => html("p", {}, text)),
  );
}

function sumsOf(split, criterion, isStump) {
  const { parent, weighted, gain, informationGain, splitInformation } = split;
  const equation = (name, sum, result) => `${name} ${sum} ≈ ${significant(result)}`;
  const counts = parent.counts?.filter(Boolean).sort((one, other) => other - one);
  const formula = IMPURITIES[criterion].formula?.(counts.map((count) => shareOf(count, parent)));
  const sides = filledSides(split);
  const sizes = sides.map((side) => shareOf(sizeOf(side), parent));
  return [
    formula && equation("node", formula, parent.impurity),
    isStump
      ? equation("wrong weight", sides.map(({ risk }) => significant(risk)).join(" + "), weighted)
      : equation("sides", sidesSum(split), weighted),
    equation(
      "gain",
      `${significant(parent.impurity)} − ${significant(weighted)}`,
      informationGain ?? gain,
    ),
    splitInformation && equation("split information", entropyOf(sizes), splitInformation),
    splitInformation &&
      equation("ratio", `${significant(informationGain)} / ${significant(splitInformation)}`, gain),
  ];
}

/** With log loss: the value of this leaf, or of the leaves just under this node. */
function leavesCard(node, naming) {
  const named = node.split
    ? branchesOf(node).map((child, place) => [branchNames(node.split)[place], child])
    : [["this leaf", node]];
  const sums = named
    .filter(([, { split }]) => !split)
    .map(([name, { stats }]) => {
      const value = amount(stats.value, naming);
      const isNoise = value === "0" && amount(stats.residualSum, naming) === "0";
      const ratio = `${isNoise ? 0 : significant(stats.residualSum)} / ${significant(stats.hessianSum)}`;
      return html("p", {}, `${name} ${ratio} ≈ ${value}`);
    });
  const title = html("h3", {}, "A leaf's log-odds: Σ(y − p) / Σ p(1 − p)");
  return sums.length && html("div", { className: "leaves" }, title, ...sums);
}
