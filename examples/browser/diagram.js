// A tree as a diagram whose nodes can be chosen. If it is wider than its panel, it scrolls.

import { amount, classTint, clipped, filled, redraw, significant, svg, tint } from "./drawing.js";
import { branchNames, branchesOf, nodesOf, splitText } from "./nodes.js";

const LEAF = 54; // at least
const NODE_HEIGHT = 26;
const LETTER = 7;
const GAP = 6;
const LEVEL = 78; // from a node down to its children, where there is room

/** `path` leads to the chosen node. A diagram that `grows` is as tall as its tree needs. */
export function drawDiagram(root, { tree, naming }, path, choose, grows) {
  const [nodes, chosen, panel] = [nodesOf(tree), path.at(-1), root.parentElement];
  const faces = facesOf(nodes, naming, grows ? 16 : 9);
  const { width, places } = layOut(tree, faces, panel.clientWidth);
  const depth = Math.max(...nodes.map((node) => node.depth));
  root.style.height = grows ? `${56 + depth * LEVEL}px` : "";
  const level = Math.min(LEVEL, (root.clientHeight - 56) / (depth || 1));
  const xOf = (node) => places.get(node);
  const yOf = (node) => 18 + node.depth * level;

  const branch = (parent, child) => {
    const room = faces.get(child).levels ? 16 : 0;
    const [top, bottom] = [yOf(parent) + NODE_HEIGHT / 2, yOf(child) - NODE_HEIGHT / 2 - room];
    const [from, to, middle] = [xOf(parent), xOf(child), (top + bottom) / 2];
    return svg("path", {
      class: path.includes(child) ? "branch taken" : "branch",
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
    group.append(...shapesOf(faces.get(node)));
    group.addEventListener("click", () => choose(node.id));
    group.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose(node.id);
    });
    return group;
  };

  const isResized = root.style.width !== `${Math.round(width)}px`;
  root.style.width = `${Math.round(width)}px`;
  redraw(
    root,
    ...nodes.flatMap((node) => branchesOf(node).map((child) => branch(node, child))),
    ...nodes.map(button),
  );
  if (isResized) panel.scrollLeft = xOf(chosen) - panel.clientWidth / 2;
}

/** For each node: the `text` in its box, a leaf's `note`, and the `levels` that lead to it. */
function facesOf(nodes, naming, longestName) {
  const names = naming.names.map((name) => clipped(name, longestName));
  const faceOf = (node) => {
    if (!node.split) return leafFace(node.stats, naming);
    const text = splitText(node.split, names);
    return { text, width: LETTER * text.length + 18 };
  };
  const faces = new Map(nodes.map((node) => [node, faceOf(node)]));
  for (const node of nodes.filter(({ split }) => split?.levels)) {
    const levels = branchNames(node.split);
    branchesOf(node).forEach(
      (child, place) => (faces.get(child).levels = clipped(levels[place], 22)),
    );
  }
  return faces;
}

function leafFace({ counts, value, n, weight }, naming) {
  const text = counts ? clipped(naming.classes[value], 12) : amount(value, naming);
  const totals = weight ? counts.map((count) => significant(count, 2)) : counts;
  return {
    text,
    width: Math.max(LEAF, LETTER * text.length + 10),
    note: n ? (totals?.join(" : ") ?? `n = ${n}`) : "no rows",
    colour: counts ? classTint(value) : tint(naming.classes ? Math.tanh(value) : 0),
  };
}

/** Each node has a band wide enough for its words, which its children share out. */
function layOut(tree, faces, least) {
  const [needs, places] = [new Map(), new Map()];
  const total = (nodes) => nodes.reduce((sum, node) => sum + needs.get(node), 0);
  const widthOf = (node) => {
    const { width, note = "", levels = "" } = faces.get(node);
    return GAP + Math.max(width, (LETTER - 1) * note.length, LETTER * levels.length);
  };
  for (const node of nodesOf(tree).toReversed()) {
    needs.set(node, Math.max(widthOf(node), total(branchesOf(node))));
  }
  function place(node, start, span) {
    const children = branchesOf(node);
    let next = start;
    for (const child of children) {
      const share = (span * needs.get(child)) / total(children);
      place(child, next, share);
      next += share;
    }
    const [first, last] = [children[0], children.at(-1)].map((child) => places.get(child));
    const middle = children.length ? (first + last) / 2 : start + span / 2;
    const half = widthOf(node) / 2;
    places.set(node, Math.min(Math.max(middle, start + half), start + span - half));
  }
  const width = Math.max(least, needs.get(tree));
  place(tree, 0, width);
  return { width, places };
}

function shapesOf({ text, width, note, colour, levels }) {
  const rx = note ? 6 : NODE_HEIGHT / 2;
  const box = svg("rect", { x: -width / 2, y: -NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx });
  return [
    levels && svg("text", { class: "levels", y: -21 }, levels),
    filled(box, colour ?? ""),
    svg("text", {}, text),
    note && svg("text", { class: "tick", y: 23 }, note),
  ].filter(Boolean);
}
