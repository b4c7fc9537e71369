// A tree as a diagram whose nodes can be chosen. If it is wider than its panel, it scrolls.

import { amount, clipped, splitText, svg, tint } from "./drawing.js";

const LEAF = 54; // at least
const NODE_HEIGHT = 26;
const LETTER = 7;

/** A reply's nodes, left to right. */
export function nodesOf(node) {
  return node.split ? [...nodesOf(node.left), node, ...nodesOf(node.right)] : [node];
}

export function drawDiagram(root, tree, data, chosen, choose) {
  const nodes = nodesOf(tree);
  const leaves = nodes.filter((node) => !node.split);
  const names = data.names.map((name) => clipped(name, 9));
  const textOf = (node) => (node.split ? splitText(node.split, names) : "");
  const widest = Math.max(...nodes.map((node) => textOf(node).length));
  const labelOf = ({ stats: { counts, value } }) =>
    counts ? clipped(data.classes[value], 12) : amount(value, data);
  const leafWidth = Math.max(LEAF, ...leaves.map((leaf) => LETTER * labelOf(leaf).length + 10));
  const column = Math.max(leafWidth + 4, (LETTER * widest + 24) / 1.5);
  const panel = root.parentElement;
  const width = Math.max(panel.clientWidth, (leaves.length + 0.5) * column);
  const depth = Math.max(...leaves.map((leaf) => leaf.depth));
  const level = Math.min(78, (root.clientHeight - 56) / (depth || 1));
  const xOf = (node) =>
    node.split
      ? (xOf(node.left) + xOf(node.right)) / 2
      : ((leaves.indexOf(node) + 0.75) * width) / (leaves.length + 0.5);
  const yOf = (node) => 18 + node.depth * level;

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
    group.append(
      ...(node.split
        ? question(textOf(node))
        : answer(node, labelOf(node), leafWidth, data.classes)),
    );
    group.addEventListener("click", () => choose(node.id));
    group.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose(node.id);
    });
    return group;
  };

  const focused = root.contains(document.activeElement) && document.activeElement.dataset.id;
  const isResized = root.style.width !== `${Math.round(width)}px`;
  root.style.width = `${Math.round(width)}px`;
  root.replaceChildren(
    ...nodes.flatMap((node) =>
      node.split ? [branch(node, node.left), branch(node, node.right)] : [],
    ),
    ...nodes.map(button),
  );
  if (focused) root.querySelector(`[data-id=${focused}]`)?.focus();
  if (isResized) panel.scrollLeft = xOf(chosen) - panel.clientWidth / 2;
}

function box(width, rx) {
  return svg("rect", { x: -width / 2, y: -NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx });
}

function question(text) {
  return [box(LETTER * text.length + 18, NODE_HEIGHT / 2), svg("text", {}, text)];
}

function answer({ stats: { counts, value, n } }, text, width, classes) {
  const [lean, note] = counts
    ? [2 * value - 1, counts.join(" : ")]
    : [classes ? 2 * value : 0, `n = ${n}`];
  return [
    tint(box(width, 6), lean),
    svg("text", {}, text),
    svg("text", { class: "tick", y: 23 }, note),
  ];
}
