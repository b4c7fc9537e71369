// A node's candidate splits: for each feature, gain against threshold.

import { EXTENT, FEATURES } from "./datasets.js";
import { significant, splitText, svg } from "./drawing.js";

const WIDTH = 600;
const HEIGHT = 128;
const [LEFT, GAP, TOP, BASE] = [62, 30, 12, 104];
const SPAN = (WIDTH - LEFT - GAP - 10) / 2;

export function drawGains(root, { candidates, split }) {
  root.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  if (!candidates.length) {
    const middle = { class: "tick", x: WIDTH / 2, y: HEIGHT / 2 };
    root.replaceChildren(svg("text", middle, "This node has no candidate splits."));
    return;
  }
  const highest = Math.max(...candidates.map(({ gain }) => gain), 0) || 1;
  const xOf = (feature, value) => LEFT + feature * (SPAN + GAP) + (value / EXTENT) * SPAN;

  const axis = (name, feature) => [
    svg("path", { class: "rule", d: `M${xOf(feature, 0)} ${BASE} h${SPAN}` }),
    svg("path", { class: "rule top", d: `M${xOf(feature, 0)} ${TOP} h${SPAN}` }),
    svg("text", { class: "axis", x: xOf(feature, EXTENT / 2), y: BASE + 14 }, name),
    ...[0, 2, 4, 6, 8, 10].map((value) =>
      svg("text", { class: "tick", x: xOf(feature, value), y: BASE + 14 }, value),
    ),
  ];
  const stem = (candidate) => {
    const { feature, threshold, gain } = candidate;
    const taken = feature === split?.feature && threshold === split.threshold;
    const [x, y] = [xOf(feature, threshold), BASE - (gain / highest) * (BASE - TOP)];
    return svg(
      "g",
      { class: taken ? "candidate taken" : "candidate" },
      svg("title", {}, `${splitText(candidate)} gains ${significant(gain)}`),
      svg("path", { d: `M${x} ${BASE} V${y}` }),
      svg("circle", { cx: x, cy: y, r: taken ? 5 : 3 }),
    );
  };

  root.replaceChildren(
    svg("text", { class: "tick end", x: LEFT - 6, y: TOP }, significant(highest, 2)),
    svg("text", { class: "tick end", x: LEFT - 6, y: BASE }, 0),
    ...FEATURES.flatMap(axis),
    ...candidates.map(stem),
  );
}
