// How a split's gain is worked out: the best one's, and beside it the student's.

import { amount, html, significant, splitText } from "./drawing.js";

const CRITERIA = { gini: "Gini", entropy: "entropy", sse: "mean squared error" };

export const criterionName = (criterion) => CRITERIA[criterion];

/** `best` is a node's split, and `own` a `split` reply. Either may be missing. */
export function drawArithmetic(root, { best, own }, data, criterion) {
  const cards = [
    best && card("Best", best, data, criterion, ""),
    own && card("Yours", own, data, criterion, standing(own)),
  ];
  root.replaceChildren(...cards.filter(Boolean));
}

function standing({ legal, optimal }) {
  if (!legal) return "One side is empty, so this is no split.";
  return optimal ? "No split gains more." : "Another split gains more.";
}

function card(title, split, data, criterion, verdict) {
  const { parent, left, right, weighted, gain } = split;
  const held = ({ counts, mean, n }) =>
    counts?.map((count, label) => `${count} ${data.classes[label]}`).join(", ") ??
    (n ? `${n}, mean ${amount(mean, data)}` : "0");
  const row = (tag, ...cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const side = (name, stats) => row("td", name, held(stats), significant(stats.impurity));
  const share = ({ n, impurity }) => `${n}/${parent.n} × ${significant(impurity)}`;
  const [p, q] = parent.counts?.map((count) => `${count}/${parent.n}`) ?? [];
  const formula = { gini: `2 × ${p} × ${q}`, entropy: `−${p} log₂ ${p} − ${q} log₂ ${q}` }[
    criterion
  ];
  const sums = [
    formula && `node ${formula} ≈ ${significant(parent.impurity)}`,
    `sides ${share(left)} + ${share(right)} ≈ ${significant(weighted)}`,
    `gain ${significant(parent.impurity)} − ${significant(weighted)} ≈ ${significant(gain ?? 0)}`,
  ];
  return html(
    "div",
    { className: title.toLowerCase() },
    html("h3", {}, `${title}: ${splitText(split, data.names)}`),
    html(
      "table",
      {},
      row("th", "", "rows", criterion === "sse" ? "error" : criterionName(criterion)),
      side("node", parent),
      side("yes", left),
      side("no", right),
    ),
    ...[...(split.legal ? sums : []), verdict].filter(Boolean).map((line) => html("p", {}, line)),
  );
}
