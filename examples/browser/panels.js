// The panels that show a view and its chosen node, apart from the plane and the charts of error.

import { drawArithmetic, gainName } from "./arithmetic.js";
import { controls } from "./controls.js";
import { drawDiagram } from "./diagram.js";
import { byId, counted } from "./drawing.js";
import { bestOf, drawFeatures } from "./features.js";
import { drawGains, listCandidates } from "./gains.js";
import { conditionsOf, nodesOf } from "./nodes.js";
import { splitRequestFor } from "./requests.js";
import { drawRows } from "./rows.js";
import { call } from "./service.js";
import { drawStages } from "./stages.js";
import { isTable } from "./tables.js";

const TIED = 1e-12; // gains this close differ only by rounding

/** `path` leads to the chosen node, and is empty if there is no tree. */
export function drawPanels({ data, own }, view, path, change) {
  const node = path.at(-1);
  const stop = node?.split ? "" : ` · ${node?.reason}`;
  const notes = {
    "regions-note": view.note ?? view.obstacle,
    refusal: isTable(data) && view.obstacle,
    "tree-note": view.treeNote,
    "tree-hint": node && hintFor(view),
    "gains-note": node && `${gainName(view)} · ${counted(node.stats.n, "row")}${stop}`,
  };
  for (const [id, text] of Object.entries(notes)) byId(id).textContent = text || "";
  const empty = [
    ...(node ? [] : ["diagram", "gains", "features"]),
    ...(view.surface ? [] : ["by-depth", "by-size", "errors-note"]),
  ];
  for (const id of empty) byId(id).replaceChildren();
  byId("try").inert = !node;
  drawStages(byId("stage-list"), view);
  if (isTable(data)) {
    const shown = drawRows(byId("row-list"), data, view, node);
    const conditions = node?.depth
      ? ` · ${conditionsOf(path, view.naming.names).join(", and ")}`
      : "";
    byId("rows-note").textContent = `${shown} of ${data.columns[0].length}${conditions}`;
  }
  if (!node) return;

  drawDiagram(
    byId("diagram"),
    view,
    path,
    (nodeId) => change({ nodeId, own: null }),
    isTable(data),
  );
  const pick = (split) =>
    change({ own: split && { feature: split.feature, threshold: split.threshold } });
  if (isTable(data)) return drawFeatures(byId("features"), node, view, own, pick);
  byId("gains").classList.toggle("outdated", !node.candidates);
  if (!node.candidates) return;
  drawGains(byId("gains"), node, data, own, pick);
  listCandidates(controls.candidate, node, data, own, pick);
}

function hintFor({ tree, naming }) {
  const { counts, weight } = tree.stats;
  const hints = [
    nodesOf(tree).some(({ split }) => split && !split.levels) && "Yes goes left.",
    "Click a node to see its splits.",
    counts && `A leaf ${weight ? "weighs" : "counts"} ${naming.classes.join(" : ")}.`,
  ];
  return hints.filter(Boolean).join(" ");
}

/** The arithmetic of a node's split, and of the student's own. */
export async function drawWorking(state, view, node) {
  const isTried = node && state.own && !state.dragging;
  drawArithmetic(byId("arithmetic"), view, node, isTried && (await scored(state, view, node)));
}

/** The student's split, in the shape of a `split` reply. */
async function scored(state, view, node) {
  const { feature, threshold } = state.own;
  const judged = (split) =>
    split && { ...split, optimal: node.candidates.every(({ gain }) => gain <= split.gain + TIED) };
  if (isTable(state.data)) return judged(bestOf(node, feature));
  // `split` lets both sides take one class, so a stump is read from the candidate that parts alike.
  const isAlike = (split) =>
    split.feature === feature && split.lower <= threshold && threshold < split.upper;
  const stump = view.hasOppositeSides && node.candidates.find(isAlike);
  return stump
    ? judged({ ...stump, threshold })
    : call(splitRequestFor(state, view, node, state.own));
}
