// The page's state as requests, and their replies as what to show. The service does the rest.

import { heldOut, training } from "./datasets.js";
import { amount, counted, significant, squared } from "./drawing.js";

const DEPTHS = [0, 1, 2, 3, 4, 5];
const MEMBERS = [1, 2, 3, 4, 5, 6]; // trees or stages: the service's limit

export const depthKey = (model) => (model === "boosting" ? "stageDepth" : "depth");
export const rowId = (point) => `p${point.id}`;

const featuresOf = (point, data) => (data.classes ? point.x : point.x.slice(0, 1));
const targetOf = (point, data) => (data.classes ? point.label : point.x[1]);

// Boosting is always regression: with classes, on the labels 0 and 1.
export const classifies = ({ data, model }) => Boolean(data.classes) && model !== "boosting";

function questionOf(state) {
  const { model, data, leaves, trees, stages, rate } = state;
  const ownKeys = {
    tree: { pruneTo: leaves },
    bagging: { seed: 7, count: trees },
    boosting: { rate, stages },
  };
  return {
    operation: model,
    rows: training(data).map((point) => ({
      id: rowId(point),
      x: featuresOf(point, data),
      y: targetOf(point, data),
    })),
    options: {
      task: classifies(state) ? "classification" : "regression",
      criterion: classifies(state) ? state.criterion : "sse",
      dimensions: data.classes ? 2 : 1,
      maxDepth: state[depthKey(model)],
      minLeaf: 1,
      mtry: 0,
      seed: 7,
    },
    ties: "exact",
    ...ownKeys[model],
  };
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

/**
 * `tree` is the one on show, and `rows` are what it was fitted to. `surface` is the whole model.
 * `marks` say more of each training point, by its id.
 */
export function viewOf(state, reply) {
  const { rows } = questionOf(state);
  return { tree: viewOfTree, bagging: viewOfBagging, boosting: viewOfBoosting }[state.model](
    state,
    reply,
    rows,
  );
}

function viewOfTree(state, { pruned: { tree, surface, leaves, alpha }, pruningPath }, rows) {
  const grown = pruningPath[0].leaves;
  const pruned = leaves < grown ? `, pruned from ${grown}` : "";
  const treeNote = counted(leaves, "leaf", "leaves") + pruned;
  const note = counted(rows.length, "point");
  return { tree, rows, surface, alpha, pruningPath, marks: new Map(), treeNote, note };
}

function viewOfBagging({ data }, { trees, surface, predictions, oob, eligible, oobMetric }) {
  const { tree, sample } = trees.at(-1);
  const score = data.classes
    ? `${Math.round(oobMetric.value * eligible)} of ${eligible} right out of bag`
    : `out-of-bag squared error ${squared(oobMetric.value ?? 0, data)}`;
  const votesOf = (values) =>
    data.classes
      ? data.classes.map((name, label) => `${values.filter((v) => v === label).length} ${name}`)
      : values.map((value) => amount(value, data));
  const marks = sample.counts.map(({ id, count }, row) => {
    const unseen = oob[row].values.length ? votesOf(oob[row].values).join(", ") : "none";
    const text = `votes ${votesOf(predictions[row].values).join(", ")}; out of bag ${unseen}`;
    return [id, { draws: count, text }];
  });
  return {
    tree,
    rows: sample.rows,
    surface: { edges: surface.edges, values: surface.voteFractions ?? surface.values },
    marks: new Map(marks),
    treeNote: `number ${trees.length} · ${counted(sample.oobIds.length, "point")} out of its bag`,
    note: counted(trees.length, "tree") + (eligible ? ` · ${score}` : ""),
  };
}

function viewOfBoosting({ data, rate }, { baseline, stages, surface, loss }, rows) {
  const stage = stages.at(-1);
  const residuals = stage?.residuals ?? rows.map(({ y }) => y - baseline);
  const marks = rows.map(({ id }, row) => {
    const step = stage ? `; this tree adds ${rate} × ${amount(stage.fitted[row], data)}` : "";
    return [
      id,
      { residual: residuals[row], text: `residual ${amount(residuals[row], data)}${step}` },
    ];
  });
  const coding = data.classes ? ` (${data.classes[0]} is 0, ${data.classes[1]} is 1)` : "";
  const start = `the mean, ${amount(baseline, data)}${coding}`;
  return {
    tree: stage?.tree,
    rows: rows.map((row, index) => ({ ...row, y: residuals[index] })),
    surface,
    baseline,
    before: surface.steps.at(-2),
    marks: new Map(marks),
    treeNote: stage
      ? `stage ${stage.stage} fits the residuals; ${rate} of it is added. The start is ${start}`
      : `none yet: boosting starts from ${start}`,
    note: `${counted(stages.length, "stage")} · loss (½ mean squared error) ${squared(loss.value, data)}`,
  };
}

/** For one split of the rows in a node. */
export function splitRequestFor(state, view, node, { feature, threshold }) {
  const rows = view.rows.filter(({ id }) => node.rowIds.includes(id));
  return { operation: "split", rows, options: questionOf(state).options, feature, threshold };
}

/** What the error is charted against: for each, the settings to try and the one in use. */
export function sweepsOf(state, view) {
  const over = (title, key, values, also = {}) => ({
    title,
    steps: values.map((value) => ({
      label: String(value),
      settings: { ...also, [key]: value },
      isCurrent: state[key] === value,
    })),
  });
  const sweeps = {
    tree: () => ({
      title: "alpha",
      steps: view.pruningPath.map(({ alpha, leaves }) => ({
        label: significant(alpha, 2),
        settings: { leaves },
        isCurrent: alpha === view.alpha,
      })),
    }),
    bagging: () => over("trees", "trees", MEMBERS),
    boosting: () => over("stages", "stages", [0, ...MEMBERS]),
  };
  const unpruned = { leaves: training(state.data).length };
  const title = state.model === "tree" ? "depth, unpruned" : "depth";
  return [over(title, depthKey(state.model), DEPTHS, unpruned), sweeps[state.model]()];
}

/** The share wrong, or the mean squared error, on the training points and on the held-out ones. */
export async function errorsOf(state, call) {
  const { data } = state;
  const probes = data.points.map((point) => featuresOf(point, data));
  const reply = await call({ ...questionOf(state), trace: "compact", probes });
  const { values } = (reply.pruned ?? reply).probes;
  const errorOf = (point) => {
    const [value, target] = [values[data.points.indexOf(point)], targetOf(point, data)];
    return data.classes ? Number(Number(value > 0.5) !== target) : (value - target) ** 2;
  };
  return [training(data), heldOut(data)].map((points) =>
    points.length ? points.reduce((sum, point) => sum + errorOf(point), 0) / points.length : null,
  );
}
