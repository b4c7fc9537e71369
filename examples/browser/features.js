// A table's features at one node: each one's best gain, with its sum.

import { gainSum } from "./arithmetic.js";
import { html, redraw, significant } from "./drawing.js";
import { branchNames, splitText } from "./nodes.js";

/** A feature's best split of a node, if it has any. */
export function bestOf({ split, candidates }, feature) {
  if (split?.feature === feature) return split;
  const own = candidates.filter((candidate) => candidate.feature === feature);
  return own.reduce((best, next) => (next.gain > best.gain ? next : best), own[0]);
}

/** `pick` is given the split of a feature that is clicked, or null if that was `own` already. */
export function drawFeatures(root, node, { naming: { names } }, own, pick) {
  const splits = node.features.map((feature) => bestOf(node, feature));
  const highest = Math.max(...splits.map((split) => split?.gain ?? 0)) || 1;
  const button = (split, place) => {
    const [feature, gain] = [node.features[place], split?.gain ?? 0];
    const isOwn = own?.feature === feature;
    const sets = split?.levels && !split.children ? `: ${branchNames(split).join(" | ")}` : "";
    const bar = html("i");
    bar.style.width = `${(100 * gain) / highest}%`;
    const element = html(
      "button",
      {
        type: "button",
        className: split && split === node.split ? "taken" : "",
        disabled: !split,
        ariaPressed: isOwn,
        onclick: () => pick(isOwn ? null : split),
      },
      html("b", {}, split ? splitText(split, names) + sets : names[feature]),
      bar,
      html("b", {}, significant(gain)),
      html("span", {}, split ? gainSum(split) : "These rows all have the same value."),
    );
    element.dataset.id = feature;
    return element;
  };
  redraw(root, ...splits.map(button));
}
