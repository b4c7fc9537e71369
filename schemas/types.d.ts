// Generated from the JSON Schemas in this folder. Do not edit; run `npm --prefix schemas run generate`.

/** Each operation's request and reply. */
export interface Operations {
  bagging: {request: BaggingRequest; reply: BaggingReply};
  boosting: {request: BoostingRequest; reply: BoostingReply};
  bootstrap: {request: BootstrapRequest; reply: BootstrapReply};
  describe: {request: DescribeRequest; reply: DescribeReply};
  shutdown: {request: ShutdownRequest; reply: ShutdownReply};
  split: {request: SplitRequest; reply: SplitReply};
  tree: {request: TreeRequest; reply: TreeReply};
}

/**
 * One member of the ensemble.
 */
export interface BaggedTree {
  /**
   * tree1, tree2, …
   */
  id: string;
  /**
   * The generator's state before its row draws.
   */
  bootstrapSeed: number;
  /**
   * The generator's state before its feature draws.
   */
  featureSeed: number;
  /**
   * Where in the stream its row draws start.
   */
  bootstrapStart: number;
  /**
   * Where in the stream its feature draws start.
   */
  featureStart: number;
  /**
   * The draws reserved for features, used or not.
   */
  featureBudget: number;
  /**
   * Its bag.
   */
  sample: BaggingBootstrapReply;
  /**
   * Its root.
   */
  tree: TreeNode;
}

/**
 * A sample drawn with replacement.
 */
export interface BaggingBootstrapReply {
  /**
   * The generator's state before the first draw.
   */
  seed: number;
  /**
   * The position of each drawn row.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  indices: number[];
  /**
   * One for each source row.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  counts: DrawCount[];
  /**
   * One for each draw.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  draws: Draw[];
  /**
   * The drawn rows with all their keys; `id` is draw1, draw2, … and `sourceId` the row's id.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rows: {
    [k: string]: unknown;
  }[];
  /**
   * The rows drawn at least once.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  uniqueIds: string[];
  /**
   * The rows never drawn.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  oobIds: string[];
}

/**
 * A bagged ensemble and its working.
 */
export interface BaggingReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * With `requestId`: JSON Pointers to the keys that had no effect, if any.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  ignored?: string[];
  /**
   * Present if the request has `probes`.
   */
  probes?: Probes;
  /**
   * Present if the request has `surface`.
   */
  surface?: Surface;
  /**
   * Present if `explain` is true.
   */
  explanation?: Explanation;
  /**
   * How the random stream is shared out.
   */
  streamPolicy: string;
  /**
   * The members.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  trees: BaggedTree[];
  /**
   * One for each training row.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  predictions: Vote[];
  /**
   * One for each training row.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  oob: OobVote[];
  /**
   * The rows that have an out-of-bag prediction.
   */
  eligible: number;
  /**
   * Accuracy or mean squared error over those rows.
   */
  oobMetric: Figure;
}

/**
 * Grow trees on bootstrap samples, and let them vote or average.
 */
export interface BaggingRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "bagging";
  /**
   * Defaults to Gini classification on 2 features, to depth 3.
   */
  options?: Options;
  /**
   * The training rows. Defaults to six labelled rows with 2 features.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rows?: Row[];
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  featureNames?: string[];
  /**
   * Points to predict.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  probes?: number[][];
  /**
   * Add the exact prediction over one or two features.
   */
  surface?: SurfaceOptions;
  /**
   * Starts the one stream of row and feature draws; `options.seed` is not used.
   */
  seed: number;
  /**
   * The number of trees.
   */
  count: number;
}

/**
 * A boosted model and its working.
 */
export interface BoostingReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * With `requestId`: JSON Pointers to the keys that had no effect, if any.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  ignored?: string[];
  /**
   * Present if the request has `probes`.
   */
  probes?: Probes;
  /**
   * Present if the request has `surface`.
   */
  surface?: Surface;
  /**
   * Present if `explain` is true.
   */
  explanation?: Explanation;
  /**
   * The mean target, where every prediction starts; null for no rows.
   */
  baseline: number | null;
  /**
   * The final prediction for each training row.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  predictions: number[];
  /**
   * The rounds, in order.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  stages: Stage[];
  /**
   * Half the mean squared error of the final predictions.
   */
  loss: Figure;
}

/**
 * Fit regression trees to residuals, stage by stage. Needs task regression and mtry 0.
 */
export interface BoostingRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "boosting";
  /**
   * Defaults to Gini classification on 2 features, to depth 3.
   */
  options?: Options;
  /**
   * The training rows. Defaults to six labelled rows with 2 features.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rows?: Row[];
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  featureNames?: string[];
  /**
   * Points to predict.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  probes?: number[][];
  /**
   * Add the exact prediction over one or two features.
   */
  surface?: SurfaceOptions;
  /**
   * The share of each tree's prediction that is added.
   */
  rate: number;
  /**
   * The number of trees.
   */
  stages: number;
}

/**
 * A sample drawn with replacement.
 */
export interface BootstrapReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * With `requestId`: JSON Pointers to the keys that had no effect, if any.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  ignored?: string[];
  /**
   * The generator's state before the first draw.
   */
  seed: number;
  /**
   * The position of each drawn row.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  indices: number[];
  /**
   * One for each source row.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  counts: DrawCount[];
  /**
   * One for each draw.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  draws: Draw[];
  /**
   * The drawn rows with all their keys; `id` is draw1, draw2, … and `sourceId` the row's id.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rows: {
    [k: string]: unknown;
  }[];
  /**
   * The rows drawn at least once.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  uniqueIds: string[];
  /**
   * The rows never drawn.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  oobIds: string[];
}

/**
 * Draw rows with replacement.
 */
export interface BootstrapRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "bootstrap";
  /**
   * Defaults to Gini classification on 2 features, to depth 3.
   */
  options?: Options;
  /**
   * The training rows. Defaults to six labelled rows with 2 features.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rows?: Row[];
  /**
   * The generator's state before the first draw.
   */
  seed: number;
  /**
   * How many rows to draw. Defaults to the number of rows.
   */
  draws?: number | null;
}

/**
 * Under native framing, one piece of a reply that is too long for a browser.
 */
export interface ChunkMessage {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * Which piece this is.
   */
  chunk: ChunkPosition;
  /**
   * The pieces' texts, joined, are the reply's JSON.
   */
  text: string;
}

/**
 * A place in a run of pieces.
 */
export interface ChunkPosition {
  /**
   * From 0.
   */
  index: number;
  /**
   * The number of pieces.
   */
  count: number;
}

/**
 * One test on the way to a leaf.
 */
export interface Condition {
  /**
   * The index of the feature.
   */
  feature: number;
  /**
   * How the feature compares with the threshold.
   */
  op: "<=" | ">";
  /**
   * The split's threshold, unrounded.
   */
  threshold: number;
}

/**
 * The split that a node took, and how close the call was.
 */
export interface Decision {
  /**
   * The index of the feature.
   */
  feature: number;
  /**
   * Rows at or below it go left.
   */
  threshold: number;
  /**
   * The gain as computed in floating point.
   */
  gain: number;
  /**
   * The node's id.
   */
  node: string;
  /**
   * The other candidates whose gain is exactly the same.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  ties: Place[];
  /**
   * Null if every candidate ties.
   */
  runnerUp: RunnerUp | null;
}

/**
 * What this build can do.
 */
export interface DescribeReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * The package version.
   */
  version: string;
  /**
   * The version of the wire contract.
   */
  protocol: number;
  /**
   * Every value that `operation` may take.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  operations: string[];
  /**
   * The largest value allowed for each limited quantity.
   */
  limits: {
    [k: string]: number;
  };
}

/**
 * Ask for the version, the operations and the limits.
 */
export interface DescribeRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "describe";
}

/**
 * One draw.
 */
export interface Draw {
  /**
   * Its number, from 1.
   */
  draw: number;
  /**
   * The drawn row's position, from 0.
   */
  index: number;
  /**
   * The drawn row's id.
   */
  sourceId: string;
}

/**
 * How often a row was drawn.
 */
export interface DrawCount {
  /**
   * The row's id.
   */
  id: string;
  /**
   * Its number of draws.
   */
  count: number;
}

/**
 * The reply to a request that could not be answered.
 */
export interface ErrorReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What is wrong, for a person.
   */
  error: string;
  /**
   * The kind of fault. Always present with `requestId`.
   */
  code?:
    | "invalid_json"
    | "invalid_request"
    | "unknown_operation"
    | "limit_exceeded"
    | "numeric_overflow"
    | "invalid_table"
    | "internal_error";
  /**
   * A JSON Pointer to the fault, empty for the whole request. Present with `code`.
   */
  path?: string;
}

/**
 * Why the model looks as it does.
 */
export interface Explanation {
  /**
   * Each tree or stage, in order.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  trees: TreeExplanation[];
  /**
   * Each feature, in order.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  importance: Importance[];
  /**
   * For bagging: the out-of-bag score after each tree.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  oobScores?: OobScore[];
}

/**
 * A number that may be undefined.
 */
export interface Figure {
  /**
   * The number, or null.
   */
  value: number | null;
  /**
   * Why the value is null.
   */
  reason: string | null;
}

/**
 * How much one feature's splits gained.
 */
export interface Importance {
  /**
   * The index of the feature.
   */
  feature: number;
  /**
   * From `featureNames`, or x0, x1, …
   */
  name: string;
  /**
   * Its splits' gains, each weighted by the node's share of the rows, averaged over the trees.
   */
  gain: number;
  /**
   * Its part of all features' gain; 0 if nothing was split.
   */
  share: number;
}

/**
 * The out-of-bag accuracy or mean squared error of the first few trees.
 */
export interface OobScore {
  /**
   * The number, or null.
   */
  value: number | null;
  /**
   * Why the value is null.
   */
  reason: string | null;
  /**
   * How many trees.
   */
  trees: number;
  /**
   * The rows that at least one of them did not draw.
   */
  eligible: number;
}

/**
 * One training row, predicted by the trees that did not draw it.
 */
export interface OobVote {
  /**
   * The number, or null.
   */
  value: number | null;
  /**
   * Why the value is null.
   */
  reason: string | null;
  /**
   * The row's id.
   */
  id: string;
  /**
   * Those trees.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  treeIds: string[];
  /**
   * Their predictions.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  values: number[];
}

/**
 * How a tree is grown. Given options are not merged with the defaults: all are required.
 */
export interface Options {
  /**
   * Labels 0 and 1, or any numbers.
   */
  task: "classification" | "regression";
  /**
   * The impurity: gini or entropy for classification, sse for regression.
   */
  criterion: "gini" | "entropy" | "sse";
  /**
   * The number of features in each row.
   */
  dimensions: number;
  /**
   * The most splits between the root and a leaf.
   */
  maxDepth: number;
  /**
   * The fewest rows on each side of a split.
   */
  minLeaf: number;
  /**
   * Seeds the feature draws of `tree`.
   */
  seed: number;
  /**
   * Features drawn at each node, at most `dimensions`; 0 means all.
   */
  mtry: number;
}

/**
 * A legal split in brief.
 */
export interface Place {
  /**
   * The index of the feature.
   */
  feature: number;
  /**
   * Rows at or below it go left.
   */
  threshold: number;
  /**
   * The gain as computed in floating point.
   */
  gain: number;
}

/**
 * What a tree says about one point.
 */
export interface Prediction {
  /**
   * The leaf's label or mean.
   */
  value: number | null;
  /**
   * The leaf's share of label 1; null for regression.
   */
  probability: number | null;
  /**
   * The leaf's id.
   */
  leaf: string;
  /**
   * Why there is no value.
   */
  reason: string | null;
}

/**
 * Predictions for `probes`, in their order. Entries are null if the model has no rows.
 */
export interface Probes {
  /**
   * The model's predictions.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  values: (number | null)[];
  /**
   * For a tree: each leaf's share of label 1; nulls for regression.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  probabilities?: (number | null)[];
  /**
   * For a tree: each leaf's id, which spells the path.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  leaves?: string[];
  /**
   * For bagged classification: the share of trees that say 1.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  voteFractions?: (number | null)[];
}

/**
 * A count of steps.
 */
export interface ProgressCount {
  /**
   * Steps finished.
   */
  done: number;
  /**
   * Steps in all.
   */
  total: number;
}

/**
 * Sent before the reply to a request whose `progress` is true.
 */
export interface ProgressMessage {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * How far the work has come.
   */
  progress: ProgressCount;
}

/**
 * The tree pruned at `alpha`. Its probes, surface and explanation describe the pruned tree.
 */
export interface PrunedTree {
  /**
   * Present if the request has `probes`.
   */
  probes?: Probes;
  /**
   * Present if the request has `surface`.
   */
  surface?: Surface;
  /**
   * Present if `explain` is true.
   */
  explanation?: Explanation;
  /**
   * The root of the pruned tree.
   */
  tree: TreeNode;
  /**
   * Its number of leaves.
   */
  leaves: number;
  /**
   * Its leaves' risk per training row.
   */
  risk: number | null;
  /**
   * `risk` plus alpha for each leaf.
   */
  objective: number | null;
  /**
   * Why risk and objective are null.
   */
  reason: string | null;
}

/**
 * The pruned tree from this alpha up to the next step's.
 */
export interface PruningStep {
  /**
   * Where this tree takes over.
   */
  alpha: number;
  /**
   * Its number of leaves.
   */
  leaves: number;
  /**
   * Its leaves' risk per training row; null for no rows.
   */
  risk: number | null;
  /**
   * The split nodes of the grown tree that are leaves in this one.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  collapsed: string[];
}

/**
 * One observation. Other keys are allowed, and are echoed in sampled rows.
 */
export interface Row {
  /**
   * Unique, and not blank.
   */
  id: string;
  /**
   * The row that this one is a copy of; reported in `sourceIds`.
   */
  sourceId?: string;
  /**
   * One value for each of `dimensions` features.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  x: number[];
  /**
   * The target; 0 or 1 for classification.
   */
  y: number;
}

/**
 * A leaf as an if/then rule.
 */
export interface Rule {
  /**
   * The leaf's id.
   */
  leaf: string;
  /**
   * All must hold. Only the tightest bound on each side of a feature is kept.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  conditions: Condition[];
  /**
   * The leaf's prediction.
   */
  value: number | null;
  /**
   * The leaf's number of rows.
   */
  n: number;
  /**
   * The rule in words, with `featureNames`.
   */
  text: string;
}

/**
 * The best split that does not tie exactly with the one taken.
 */
export interface RunnerUp {
  /**
   * The index of the feature.
   */
  feature: number;
  /**
   * Rows at or below it go left.
   */
  threshold: number;
  /**
   * The gain as computed in floating point.
   */
  gain: number;
  /**
   * The gain of the split taken, minus this one's.
   */
  margin: number;
}

/**
 * The last message of the process.
 */
export interface ShutdownReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * Always true.
   */
  shutdown: boolean;
}

/**
 * Ask the process to exit after its reply.
 */
export interface ShutdownRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "shutdown";
}

/**
 * The split `x[feature] <= threshold`, scored.
 */
export interface Split {
  /**
   * The index of the feature.
   */
  feature: number;
  /**
   * Rows at or below it go left.
   */
  threshold: number;
  /**
   * The largest value that goes left; null in a `split` reply.
   */
  lower: number | null;
  /**
   * The smallest value that goes right; null in a `split` reply.
   */
  upper: number | null;
  /**
   * All the rows.
   */
  parent: Stats;
  /**
   * The rows at or below the threshold.
   */
  left: Stats;
  /**
   * The rows above the threshold.
   */
  right: Stats;
  /**
   * The ids of the left rows, in row order.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  leftIds: string[];
  /**
   * The ids of the right rows, in row order.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rightIds: string[];
  /**
   * The two sides' impurity, weighted by their sizes; null for no rows.
   */
  weighted: number | null;
  /**
   * The parent's impurity minus `weighted`; null if not legal.
   */
  gain: number | null;
  /**
   * Whether each side has at least `minLeaf` rows.
   */
  legal: boolean;
  /**
   * Why the split is not legal.
   */
  reason: string | null;
}

/**
 * A split, scored and graded.
 */
export interface SplitReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * The index of the feature.
   */
  feature: number;
  /**
   * Rows at or below it go left.
   */
  threshold: number;
  /**
   * The largest value that goes left; null in a `split` reply.
   */
  lower: number | null;
  /**
   * The smallest value that goes right; null in a `split` reply.
   */
  upper: number | null;
  /**
   * All the rows.
   */
  parent: Stats;
  /**
   * The rows at or below the threshold.
   */
  left: Stats;
  /**
   * The rows above the threshold.
   */
  right: Stats;
  /**
   * The ids of the left rows, in row order.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  leftIds: string[];
  /**
   * The ids of the right rows, in row order.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rightIds: string[];
  /**
   * The two sides' impurity, weighted by their sizes; null for no rows.
   */
  weighted: number | null;
  /**
   * The parent's impurity minus `weighted`; null if not legal.
   */
  gain: number | null;
  /**
   * Whether each side has at least `minLeaf` rows.
   */
  legal: boolean;
  /**
   * Why the split is not legal.
   */
  reason: string | null;
  /**
   * Whether it is legal and ties exactly with the best legal split.
   */
  optimal: boolean;
  /**
   * All the exactly tied best splits, over all features.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  best: Place[];
}

/**
 * Score the split `x[feature] <= threshold` of these rows.
 */
export interface SplitRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "split";
  /**
   * Defaults to Gini classification on 2 features, to depth 3.
   */
  options?: Options;
  /**
   * The training rows. Defaults to six labelled rows with 2 features.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rows?: Row[];
  /**
   * The index of the feature.
   */
  feature: number;
  /**
   * Rows at or below it go left.
   */
  threshold: number;
}

/**
 * One round of boosting. Its lists have one entry for each training row.
 */
export interface Stage {
  /**
   * Its number, from 1.
   */
  stage: number;
  /**
   * The predictions so far.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  before: number[];
  /**
   * The targets minus `before`.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  residuals: number[];
  /**
   * The tree fitted to the residuals.
   */
  tree: TreeNode;
  /**
   * That tree's predictions.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  fitted: number[];
  /**
   * `before` plus the rate times `fitted`.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  after: number[];
  /**
   * Half the mean squared error of `before`.
   */
  lossBefore: number;
  /**
   * Half the mean squared error of `after`.
   */
  lossAfter: number;
}

/**
 * A set of rows in summary.
 */
export interface Stats {
  /**
   * The number of rows.
   */
  n: number;
  /**
   * Rows labelled 0 and rows labelled 1; null for regression.
   */
  counts: number[] | null;
  /**
   * The mean target; null for classification or no rows.
   */
  mean: number | null;
  /**
   * The prediction: the majority label (0 on a tie) or the mean; null for no rows.
   */
  value: number | null;
  /**
   * The share labelled 1; null for regression or no rows.
   */
  probability: number | null;
  /**
   * Gini, entropy in bits, or mean squared error.
   */
  impurity: number;
  /**
   * Impurity times the number of rows.
   */
  risk: number;
}

/**
 * The model's exact prediction over one or two features.
 */
export interface Surface {
  /**
   * For each feature, ascending. Cell i is `edges[i-1] < x <= edges[i]`.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  edges: number[][];
  /**
   * `values[i][j]` in the order of `features`; a flat list for one feature.
   */
  values: (number | null)[] | (number | null)[][];
  /**
   * For an ensemble: `values` after each tree or stage, on the same edges.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  steps?: ((number | null)[] | (number | null)[][])[];
}

/**
 * Which slice of feature space to map.
 */
export interface SurfaceOptions {
  /**
   * The one or two features that vary, by index.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  features: number[];
  /**
   * A full point that fixes the other features; needed only if there are others.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  at?: number[];
}

/**
 * One tree, explained.
 */
export interface TreeExplanation {
  /**
   * `tree`, a bagged tree's id, or `stage1`, `stage2`, …
   */
  id: string;
  /**
   * One for each leaf, left to right.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rules: Rule[];
  /**
   * One for each split node, parents first.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  splits: Decision[];
}

/**
 * A node and everything below it.
 */
export interface TreeNode {
  /**
   * `root`, then L or R for each step down.
   */
  id: string;
  /**
   * The number of features.
   */
  dimensions: number;
  /**
   * 0 at the root.
   */
  depth: number;
  /**
   * The rows that reach this node.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rowIds: string[];
  /**
   * For each of those rows, the row that it is a copy of, or its own id.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  sourceIds: string[];
  /**
   * Those rows in summary.
   */
  stats: Stats;
  /**
   * The features that were searched; empty if the node stopped before searching.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  features: number[];
  /**
   * Every legal split, by feature and then threshold. Absent from a compact trace.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  candidates?: Split[];
  /**
   * The split that was taken; null at a leaf.
   */
  split: Split | null;
  /**
   * The child at or below the threshold.
   */
  left: TreeNode | null;
  /**
   * The child above the threshold.
   */
  right: TreeNode | null;
  /**
   * Why the node split or stopped.
   */
  reason: string;
}

/**
 * One tree and its working. All but `pruned` describes the unpruned tree.
 */
export interface TreeReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * With `requestId`: JSON Pointers to the keys that had no effect, if any.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  ignored?: string[];
  /**
   * Present if the request has `probes`.
   */
  probes?: Probes;
  /**
   * Present if the request has `surface`.
   */
  surface?: Surface;
  /**
   * Present if `explain` is true.
   */
  explanation?: Explanation;
  /**
   * The root.
   */
  tree: TreeNode;
  /**
   * Every legal root split over all features, whatever `mtry`. Absent from a compact trace.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  candidates?: Split[];
  /**
   * The first of those with the highest gain, even if the root did not take it.
   */
  best: Split | null;
  /**
   * One for each training row.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  predictions: Prediction[];
  /**
   * Present if the request has `probe`.
   */
  probe?: Prediction;
  /**
   * Present if the request has `alpha`.
   */
  pruned?: PrunedTree;
  /**
   * Every distinct pruned tree, by rising alpha. Present if `pruningPath` is true.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  pruningPath?: PruningStep[];
}

/**
 * Grow one tree.
 */
export interface TreeRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation?: "tree";
  /**
   * Defaults to Gini classification on 2 features, to depth 3.
   */
  options?: Options;
  /**
   * The training rows. Defaults to six labelled rows with 2 features.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  rows?: Row[];
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  featureNames?: string[];
  /**
   * Points to predict.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  probes?: number[][];
  /**
   * Add the exact prediction over one or two features.
   */
  surface?: SurfaceOptions;
  /**
   * One point to predict with the unpruned tree.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  probe?: number[];
  /**
   * The cost of a leaf in cost-complexity pruning. Adds `pruned`.
   */
  alpha?: number;
  /**
   * Add every pruned tree, from alpha 0 upwards.
   */
  pruningPath?: boolean;
}

/**
 * The ensemble on one training row: the majority (0 on a tie) or the mean.
 */
export interface Vote {
  /**
   * The number, or null.
   */
  value: number | null;
  /**
   * Why the value is null.
   */
  reason: string | null;
  /**
   * The row's id.
   */
  id: string;
  /**
   * Each tree's prediction.
   *
   * @minItems undefined
   * @maxItems undefined
   */
  values: number[];
  /**
   * The share of trees that say 1; null for regression or no trees.
   */
  voteFraction: number | null;
}
