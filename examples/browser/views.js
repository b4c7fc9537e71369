// The service's replies as what to show.
//
// A view has the `tree` on show, its `criterion`, and notes in words. Its `naming` has the features'
// `names`, the `classes`, and the `span` of the target. On the plane, `rows` are what that tree was
// fitted to, `surface` is the whole model, and `marks` say more of each training point, by its id.

import { amount, counted, significant, squared } from "./drawing.js";
import { nodesOf } from "./nodes.js";
import { attempt } from "./refusals.js";
import { criterionOf, obstacleOf, requestFor, rowsOf, tableRequestFor } from "./requests.js";
import { call } from "./service.js";
import { isTable, valuesOf } from "./tables.js";

/** Where there is no model, the view has only an `obstacle`, which says why. */
export async function viewOf(state) {
  if (isTable(state.data)) return attempt((ask) => viewOfTable(state, ask));
  const obstacle = obstacleOf(state);
  if (obstacle) return { obstacle };
  const { names, classes, extents } = state.data;
  const naming = { names, classes, span: classes ? 1 : extents[1][1] - extents[1][0] };
  const read = {
    tree: viewOfTree,
    bagging: viewOfBagging,
    boosting: viewOfBoosting,
    adaboost: viewOfAdaboost,
  }[state.model];
  const own = read({ ...state, naming }, await call(requestFor(state)), rowsOf(state.data));
  return { naming, criterion: criterionOf(state), ...own };
}

async function viewOfTable(state, ask) {
  // A criterion would decide for the service whether a target of numbers holds classes.
  const { classNames } = await ask(tableRequestFor(state, { maxDepth: 0, trace: "compact" }));
  const criterion = classNames ? state.tableCriterion : "sse";
  const reply = await ask(tableRequestFor(state, { criterion, maxDepth: state.tableDepth }));
  const { names, columns, target } = state.data;
  const targets = classNames ? [0, 1] : valuesOf(columns[names.indexOf(target)]);
  const span = Math.max(...targets) - Math.min(...targets) || 1;
  const leaves = nodesOf(reply.tree).filter((node) => !node.split);
  return {
    tree: reply.tree,
    criterion,
    naming: { names: reply.featureNames, classes: classNames, span },
    idName: reply.idName,
    treeNote: counted(leaves.length, "leaf", "leaves"),
  };
}

function viewOfTree(state, { pruned: { tree, surface, leaves, alpha }, pruningPath }, rows) {
  const grown = pruningPath[0].leaves;
  const pruned = leaves < grown ? `, pruned from ${grown}` : "";
  const treeNote = counted(leaves, "leaf", "leaves") + pruned;
  const note = counted(rows.length, "point");
  return { tree, rows, surface, alpha, pruningPath, marks: new Map(), treeNote, note };
}

function viewOfBagging({ naming }, { trees, surface, predictions, oob, eligible, oobMetric }) {
  const { tree, sample } = trees.at(-1);
  const score = naming.classes
    ? `${Math.round(oobMetric.value * eligible)} of ${eligible} right out of bag`
    : `out-of-bag squared error ${squared(oobMetric.value ?? 0, naming)}`;
  const votesOf = (values) =>
    naming.classes
      ? naming.classes.map((name, label) => `${values.filter((v) => v === label).length} ${name}`)
      : values.map((value) => amount(value, naming));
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

function viewOfBoosting(
  { naming, rate },
  { baseline, stages, surface, loss, probabilities },
  rows,
) {
  const [stage, { classes }] = [stages.at(-1), naming];
  const shown = (number) => amount(number, naming);
  const residuals =
    stage?.residuals ?? rows.map(({ y }, row) => y - (probabilities?.[row] ?? baseline));
  const marks = rows.map(({ id, y }, row) => {
    const residual = residuals[row];
    const sum = classes ? `${y} − ${shown(y - residual)} ≈ ` : "";
    const step = stage ? `; this tree adds ${rate} × ${shown(stage.fitted[row])}` : "";
    const now = classes && stage ? `, which makes p ${shown(probabilities[row])}` : "";
    return [id, { residual, text: `residual ${sum}${shown(residual)}${step}${now}` }];
  });
  const count = (label) => rows.filter(({ y }) => y === label).length;
  const start = classes
    ? `log-odds ln(${count(1)}/${count(0)}) ≈ ${shown(baseline)}`
    : `the mean, ${shown(baseline)}`;
  const lossName = classes ? "mean log loss" : "loss (½ mean squared error)";
  return {
    tree: stage?.tree,
    rows: rows.map((row, index) => ({ ...row, y: residuals[index] })),
    surface: { edges: surface.edges, values: surface.probabilities ?? surface.values },
    baseline,
    before: surface.steps.at(-2),
    marks: new Map(marks),
    treeNote: stage
      ? `stage ${stage.stage} fits the residuals; ${rate} of it is added. Start: ${start}`
      : `none yet: boosting starts from ${start}`,
    note: `${counted(stages.length, "stage")} · ${lossName} ${squared(loss.value, naming)}`,
  };
}

function viewOfAdaboost({ adaCriterion, stageDepth }, { stages, surface, scores, stopped }, rows) {
  const { stage, tree, weights, nextWeights, wrongIds } = stages.at(-1);
  const marks = rows.map(({ id }, row) => {
    const isWrong = wrongIds.includes(id);
    const [now, next] = [weights[row], nextWeights[row]].map((weight) => significant(weight));
    const vote = scores ? `; vote ${significant(scores[row])}` : "";
    const text = `weight ${now}, ${isWrong ? "wrong" : "right"}, so next ${next}${vote}`;
    return [id, { weight: weights[row] * rows.length, isWrong, text }];
  });
  // A vote estimates half the log-odds, so this shades it as boosting's probability is shaded.
  const shares = surface.scores?.map((own) => own.map((vote) => 1 / (1 + Math.exp(-2 * vote))));
  return {
    tree,
    rows: rows.map((row, index) => ({ ...row, weight: weights[index] })),
    surface: { edges: surface.edges, values: shares ?? surface.values },
    marks: new Map(marks),
    stages,
    stopped,
    hasOppositeSides: adaCriterion === "error" && stageDepth === 1,
    treeNote: `stage ${stage} gets ${counted(wrongIds.length, "point")} wrong`,
    note: counted(stages.length, "stage") + (stopped ? ", and then it stopped" : ""),
  };
}
