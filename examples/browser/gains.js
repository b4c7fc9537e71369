// A node's candidate splits: for each feature, gain against threshold.

import { clipped, fillMenu, marginFor, scale, significant, svg, ticks } from "./drawing.js";
import { splitText } from "./nodes.js";

const [GAP, TOP, BASE, LINE] = [22, 12, 92, 11];

const isSame = (one, other) => one.feature === other?.feature && one.threshold === other.threshold;

/** `own` is the student's split, if any; `pick` is given the candidate nearest to a click. */
export function drawGains(root, { candidates, split }, data, own, pick) {
  const { width, left } = root.getBoundingClientRect();
  root.onclick = null;
  if (!candidates.length) {
    const middle = { class: "tick", x: width / 2, y: BASE / 2 };
    root.replaceChildren(svg("text", middle, "No split of this node was tried."));
    return;
  }
  // A stump whose sides must take opposite classes can do worse than no split.
  const gains = candidates.map(({ gain }) => gain);
  const lowest = Math.min(...gains, 0);
  const highest = Math.max(...gains, 0) || Number(!lowest);
  const margin = Math.max(marginFor([lowest, highest].map((gain) => significant(gain, 2))), 50);
  const features = data.classes ? [0, 1] : [0];
  const span = (width - margin + GAP - 12) / features.length;
  const across = features.map((feature) =>
    scale(data.extents[feature], [margin + feature * span, margin + (feature + 1) * span - GAP]),
  );
  const up = scale([lowest, highest], [BASE, TOP]);
  const levels = [0, ...[lowest, highest].filter((gain) => Math.abs(up(gain) - up(0)) > LINE)];
  const xOf = ({ feature, threshold }) => across[feature](threshold);

  const axis = (feature) => {
    const [start, end] = data.extents[feature].map(across[feature]);
    const name = clipped(data.names[feature], 16);
    return [
      svg("path", { class: "rule", d: `M${start} ${up(0)}H${end}` }),
      svg("path", { class: "rule top", d: `M${start} ${TOP}H${end}` }),
      svg("text", { class: "axis", x: (start + end) / 2, y: BASE + 27 }, name),
      ...ticks(data.extents[feature], span / 60).map((value) =>
        svg("text", { class: "tick", x: across[feature](value), y: BASE + 12 }, value),
      ),
    ];
  };
  const stem = (candidate) => {
    const kind = isSame(candidate, own) ? "picked" : isSame(candidate, split) ? "taken" : "";
    const [x, y] = [xOf(candidate), up(candidate.gain)];
    return svg(
      "g",
      { class: `candidate ${kind}` },
      svg("title", {}, candidateText(candidate, data)),
      svg("path", { d: `M${x} ${up(0)} V${y}` }),
      svg("circle", { cx: x, cy: y, r: kind ? 5 : 3 }),
    );
  };

  root.replaceChildren(
    ...levels.map((gain) =>
      svg("text", { class: "tick end", x: margin - 6, y: up(gain) }, significant(gain, 2)),
    ),
    ...features.flatMap(axis),
    ...candidates.map(stem),
  );
  root.onclick = ({ clientX }) => {
    const gap = (candidate) => Math.abs(left + xOf(candidate) - clientX);
    pick(candidates.toSorted((one, other) => gap(one) - gap(other))[0]);
  };
}

/** The same candidates as a menu, for the keyboard. */
export function listCandidates(menu, { candidates }, data, own, pick) {
  const texts = candidates.map((candidate) => candidateText(candidate, data));
  fillMenu(menu, ["Pick a candidate…", ...texts]);
  menu.selectedIndex = 1 + candidates.findIndex((candidate) => isSame(candidate, own));
  menu.disabled = !candidates.length;
  menu.onchange = () => pick(candidates[menu.selectedIndex - 1]);
}

function candidateText(candidate, data) {
  return `${splitText(candidate, data.names)} gains ${significant(candidate.gain)}`;
}
