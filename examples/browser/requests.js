// The page's state as requests. The service does the rest.

import { training } from "./datasets.js";
import { settingOf } from "./settings.js";
import { valuesOf } from "./tables.js";

export const rowId = (point) => `p${point.id}`;

export const featuresOf = (point, data) => (data.classes ? point.x : point.x.slice(0, 1));
export const targetOf = (point, data) => (data.classes ? point.label : point.x[1]);

export const rowsOf = (data) =>
  training(data).map((point) => ({
    id: rowId(point),
    x: featuresOf(point, data),
    y: targetOf(point, data),
  }));

/** Boosting's trees are fitted to residuals, which are numbers even where the points have classes. */
export const criterionOf = (state) =>
  state.data.classes && state.model !== "boosting" ? settingOf(state, "criterion") : "sse";

/** Why this model cannot be fitted to these points; or nothing. */
export function obstacleOf({ model, data }) {
  const labels = new Set(training(data).map(({ label }) => label));
  const method = { adaboost: "AdaBoost", boosting: data.classes && "Log loss" }[model];
  if (method && !data.classes) return `${method} needs two classes, and a curve has none`;
  if (!labels.size) return "no points to learn from";
  return method && labels.size < 2 ? `${method} needs points of both classes` : "";
}

/** AdaBoost asks by named columns, since only they take row weights and more than six stages. */
function formOf(state, rows) {
  const [criterion, maxDepth] = [criterionOf(state), settingOf(state, "depth")];
  if (state.model !== "adaboost") {
    const task = criterion === "sse" ? "regression" : "classification";
    const dimensions = state.data.classes ? 2 : 1;
    return {
      rows,
      options: { task, criterion, dimensions, maxDepth, minLeaf: 1, mtry: 0, seed: 7 },
    };
  }
  const columns = {
    id: rows.map(({ id }) => id),
    x0: rows.map(({ x }) => x[0]),
    x1: rows.map(({ x }) => x[1]),
    y: rows.map(({ y }) => y),
  };
  const roles = { id: "id", target: "y" };
  if (rows[0].weight) [columns.weight, roles.weights] = [rows.map((row) => row.weight), "weight"];
  return { table: { columns }, ...roles, criterion, maxDepth };
}

export function questionOf(state) {
  const { model, data, leaves, trees, rate } = state;
  const stages = settingOf(state, "stages");
  const ownKeys = {
    tree: { pruneTo: leaves },
    bagging: { seed: 7, count: trees },
    boosting: { rate, stages, ...(data.classes && { loss: "log" }) },
    adaboost: { stages },
  };
  return { operation: model, ...formOf(state, rowsOf(data)), ties: "exact", ...ownKeys[model] };
}

export function requestFor(state) {
  return {
    ...questionOf(state),
    surface: { features: state.data.classes ? [0, 1] : [0] },
    // Candidates are most of a reply, so a drag goes without them.
    trace: state.dragging ? "compact" : "full",
    ...(state.model === "tree" && { pruningPath: true }),
  };
}

/** For one split of the rows in a node. */
export function splitRequestFor(state, view, node, { feature, threshold }) {
  const rows = view.rows.filter(({ id }) => node.rowIds.includes(id));
  return { operation: "split", ...formOf(state, rows), feature, threshold };
}

export function tableRequestFor({ data: { names, columns, target }, splits }, keys) {
  const named = Object.fromEntries(names.map((name, place) => [name, valuesOf(columns[place])]));
  return { operation: "tree", table: { columns: named }, target, splits, ...keys };
}
