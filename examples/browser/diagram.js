// A tree as a diagram whose nodes can be chosen.

import { CLASSES } from "./datasets.js";
import { rounded, splitText, svg, tint } from "./drawing.js";

const COLUMN = 54;
const LEVEL = 52;
const SMALLEST = { width: 600, height: 280 }; // so that a small tree is not blown up
const NODE_HEIGHT = 26;

/** A reply's nodes, left to right. */
export function nodesOf(node) {
  return node.split ? [...nodesOf(node.left), node, ...nodesOf(node.right)] : [node];
}

export function drawDiagram(root, tree, chosen, choose) {
  const nodes = nodesOf(tree);
  const leaves = nodes.filter((node) => !node.split);
  const depth = Math.max(...leaves.map((leaf) => leaf.depth));
  const width = Math.max(SMALLEST.width, (leaves.length + 0.5) * COLUMN);
  const height = Math.max(SMALLEST.height, (depth + 1) * LEVEL);
  const xOf = (node) =>
    node.split
      ? (xOf(node.left) + xOf(node.right)) / 2
      : ((leaves.indexOf(node) + 0.75) * width) / (leaves.length + 0.5);
  const yOf = (node) => 18 + node.depth * Math.min(1.5 * LEVEL, (height - LEVEL) / (depth || 1));

  const branch = (parent, child) => {
    const [top, bottom] = [yOf(parent) + NODE_HEIGHT / 2, yOf(child) - NODE_HEIGHT / 2];
    const [from, to, middle] = [xOf(parent), xOf(child), (top + bottom) / 2];
    return svg("path", {
      class: chosen.id.startsWith(child.id) ? "branch taken" : "branch",
      d: `M${from} ${top} C${from} ${middle} ${to} ${middle} ${to} ${bottom}`,
      "stroke-width": 1 + (4 * child.stats.n) / tree.stats.n,
    });
  };
  const button = (node) => {
    const group = svg("g", {
      class: node.split ? "node" : "node leaf",
      transform: `translate(${xOf(node)} ${yOf(node)})`,
      role: "button",
      tabindex: 0,
      "aria-pressed": node === chosen,
      "data-id": node.id,
    });
    group.append(...(node.split ? question(node) : answer(node)));
    group.addEventListener("click", () => choose(node.id));
    group.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose(node.id);
    });
    return group;
  };

  const hadFocus = root.contains(document.activeElement);
  root.setAttribute("viewBox", `0 0 ${width} ${height}`);
  root.replaceChildren(
    ...nodes.flatMap((node) =>
      node.split ? [branch(node, node.left), branch(node, node.right)] : [],
    ),
    ...nodes.map(button),
  );
  if (hadFocus) root.querySelector("[aria-pressed=true]").focus();
}

function box(width, rx) {
  return svg("rect", { x: -width / 2, y: -NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx });
}

function question({ split }) {
  return [box(74, NODE_HEIGHT / 2), svg("text", {}, splitText(split))];
}

function answer({ stats: { counts, value, n } }) {
  const [text, lean, note] = counts
    ? [
        CLASSES[value],
        2 * value - 1,
        counts.map((count, label) => count + CLASSES[label]).join(" "),
      ]
    : [rounded(value, 2), 2 * value, `n = ${n}`];
  return [
    tint(box(48, 6), lean),
    svg("text", {}, text),
    svg("text", { class: "tick", y: 24 }, note),
  ];
}
