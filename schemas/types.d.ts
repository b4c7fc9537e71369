// Generated from the JSON Schemas in this folder. Do not edit; run `npm --prefix schemas run generate`.

/** Each operation's request and reply. */
export interface Operations {
  adaboost: {request: AnyAdaboostRequest; reply: AdaboostReply};
  bagging: {request: AnyBaggingRequest; reply: BaggingReply};
  boosting: {request: AnyBoostingRequest; reply: BoostingReply};
  bootstrap: {request: BootstrapRequest; reply: BootstrapReply};
  compare: {request: CompareRequest; reply: CompareReply};
  describe: {request: DescribeRequest; reply: DescribeReply};
  evaluate: {request: EvaluateRequest; reply: EvaluateReply};
  exercise: {request: ExerciseRequest; reply: ExerciseReply};
  explain: {request: ExplainRequest; reply: ExplainReply};
  fit: {request: FitRequest; reply: FitReply};
  grade: {request: GradeRequest; reply: GradeReply};
  predict: {request: PredictRequest; reply: PredictReply};
  shutdown: {request: ShutdownRequest; reply: ShutdownReply};
  split: {request: AnySplitRequest; reply: SplitReply};
  stability: {request: StabilityRequest; reply: StabilityReply};
  tree: {request: AnyTreeRequest; reply: TreeReply};
  tune: {request: TuneRequest; reply: TuneReply};
}

/**
 * How each stage's tree is grown. All seven keys are required.
 */
export interface AdaboostOptions {
  /**
   * Labels 0 and 1, or any numbers.
   */
  task: "classification" | "regression";
  /**
   * With error and a depth of 1, each tree is the stump with the least weighted error.
   */
  criterion: "gini" | "entropy" | "gainRatio" | "error";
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
 * An AdaBoost model and its working.
 */
export interface AdaboostReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * With `requestId`: JSON Pointers to the keys that had no effect, if any.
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
   * With named columns: the features, in the order of their indices.
   */
  featureNames?: string[];
  /**
   * With named columns: each feature's levels in order, or null for numbers.
   */
  levelNames?: (string[] | null)[];
  /**
   * With named columns: the classes in order, the positive of two last; null for regression.
   */
  classNames?: string[] | null;
  /**
   * With named columns: the target.
   */
  targetName?: string;
  /**
   * With named columns: the one that names the rows, or null if they are numbered from 1.
   */
  idName?: string | null;
  /**
   * The rounds, in order.
   */
  stages: AdaboostStageRecord[];
  /**
   * For each row, the alphas of the trees that say 1 minus those of the others. Null if an alpha
   * is infinite, when the last tree decides alone.
   */
  scores: number[] | null;
  /**
   * For each row, class 1 if its score is positive, and else class 0.
   */
  predictions: number[];
  /**
   * The share of rows that those get wrong, by the first weights.
   */
  trainingError: number;
  /**
   * Why no further stage can be fitted, if none can.
   */
  stopped: string | null;
}

/**
 * AdaBoost for two classes: each tree is fitted with more weight on the last one's mistakes.
 */
export interface AdaboostRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "adaboost";
  /**
   * Defaults to stumps with the least weighted error, on 2 features.
   */
  options?: AdaboostOptions;
  /**
   * The training rows. Defaults to six labelled rows with 2 features.
   */
  rows?: Row[];
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
  /**
   * alpha is ½ ln((1 − error) / error); false drops the half.
   */
  halfAlpha?: boolean;
  /**
   * The most trees.
   */
  stages?: number;
}

/**
 * One round of AdaBoost. Its lists of numbers have one entry for each training row.
 */
export interface AdaboostStageRecord {
  /**
   * Its number, from 1.
   */
  stage: number;
  /**
   * The weights that its tree is fitted with. They add up to 1.
   */
  weights: number[];
  /**
   * That tree.
   */
  tree: TreeNode;
  /**
   * The class that the tree gives each row, 0 or 1.
   */
  fitted: number[];
  /**
   * The rows that it gets wrong.
   */
  wrongIds: string[];
  /**
   * Their total weight.
   */
  error: number;
  /**
   * The tree's say: ½ ln((1 − error) / error). Null, for infinite, if the error is 0.
   */
  alpha: number | null;
  /**
   * The weights after it, which give the wrong rows half of the total.
   */
  nextWeights: number[];
  /**
   * The share of rows that the vote of the trees so far gets wrong, by the first weights.
   */
  trainingError: number;
}

/**
 * A split has `feature` and its branches, and a leaf has `value`. A reply's node serves too.
 */
export interface AnsweredNode {
  /**
   * Its index or name.
   */
  feature?: number | string;
  /**
   * Rows at or below it go left.
   */
  threshold?: number | string | null;
  /**
   * For a split into two sets: the levels that go left.
   */
  levels?: unknown[];
  /**
   * The node for those rows.
   */
  left?: AnsweredNode | null;
  /**
   * The node for the others.
   */
  right?: AnsweredNode | null;
  /**
   * For a multiway split: the node for each level. One that no row has may be left out.
   */
  children?:
    | {
        [k: string]: AnsweredNode;
      }
    | AnsweredNode[];
  /**
   * A number, or a class's name.
   */
  value?: number | string | boolean | null;
  /**
   * The node's, by the criterion.
   */
  impurity?: number | string | null;
  /**
   * The split's.
   */
  gain?: number | string | null;
  /**
   * Each feature's best gain at this node.
   */
  gains?: {
    [k: string]: number | string | null;
  };
  [k: string]: unknown;
}

/**
 * The verdict, question by question.
 */
export interface Answers {
  /**
   * Is there anything to learn?
   */
  learnable: string;
  /**
   * Which model should be used?
   */
  use: string;
  /**
   * What is to be expected on new rows?
   */
  expect: string;
  /**
   * What might make that untrue?
   */
  caveats: string[];
}

/**
 * AdaBoost for two classes: each tree is fitted with more weight on the last one's mistakes.
 */
export type AnyAdaboostRequest = AdaboostRequest | ColumnsAdaboostRequest;

/**
 * Grow trees on bootstrap samples, and let them vote or average.
 */
export type AnyBaggingRequest = BaggingRequest | ColumnsBaggingRequest;

/**
 * Fit trees to residuals, stage by stage. Needs mtry 0, and task regression or log loss.
 */
export type AnyBoostingRequest = BoostingRequest | ColumnsBoostingRequest;

/**
 * Score the split `x[feature] <= threshold` of these rows. It takes any question's keys.
 */
export type AnySplitRequest = SplitRequest | ColumnsSplitRequest;

/**
 * Grow one tree.
 */
export type AnyTreeRequest = TreeRequest | ColumnsTreeRequest;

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
   */
  indices: number[];
  /**
   * One for each source row.
   */
  counts: DrawCount[];
  /**
   * One for each draw.
   */
  draws: Draw[];
  /**
   * The drawn rows with all their keys; `id` is draw1, draw2, … and `sourceId` the row's id.
   */
  rows: {
    [k: string]: unknown;
  }[];
  /**
   * The rows drawn at least once.
   */
  uniqueIds: string[];
  /**
   * The rows never drawn.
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
   * With named columns: the features, in the order of their indices.
   */
  featureNames?: string[];
  /**
   * With named columns: each feature's levels in order, or null for numbers.
   */
  levelNames?: (string[] | null)[];
  /**
   * With named columns: the classes in order, the positive of two last; null for regression.
   */
  classNames?: string[] | null;
  /**
   * With named columns: the target.
   */
  targetName?: string;
  /**
   * With named columns: the one that names the rows, or null if they are numbered from 1.
   */
  idName?: string | null;
  /**
   * How the random stream is shared out.
   */
  streamPolicy: string;
  /**
   * The members.
   */
  trees: BaggedTree[];
  /**
   * One for each training row.
   */
  predictions: Vote[];
  /**
   * One for each training row.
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
   */
  rows?: Row[];
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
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
 * Predicting the training rows' class shares or their mean (for MAE, median) for every row.
 */
export interface Baseline {
  /**
   * The score on each part.
   */
  scores: Scores;
  /**
   * The scores that decide.
   */
  metricScores: MetricScores;
  /**
   * The scores that flatter, because the model was fitted or chosen on their rows.
   */
  seen: {
    [k: string]: "fitted" | "chosen";
  };
  /**
   * For a forest: which rows its out-of-bag score covers.
   */
  outOfBag?: Coverage;
  /**
   * The test score's entry in `metrics.intervals`.
   */
  interval: number[] | null;
  /**
   * What the test score hides.
   */
  metrics: Metrics;
  /**
   * The commonest class, or that number or rate; in the first fold, if there are several.
   */
  prediction: string | boolean | number;
  /**
   * In time order: the test `metric` of guessing from the latest tenth of the training rows.
   */
  recent?: number;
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
   * With named columns: the features, in the order of their indices.
   */
  featureNames?: string[];
  /**
   * With named columns: each feature's levels in order, or null for numbers.
   */
  levelNames?: (string[] | null)[];
  /**
   * With named columns: the classes in order, the positive of two last; null for regression.
   */
  classNames?: string[] | null;
  /**
   * With named columns: the target.
   */
  targetName?: string;
  /**
   * With named columns: the one that names the rows, or null if they are numbered from 1.
   */
  idName?: string | null;
  /**
   * Where every prediction starts: `start`, the mean or the log-odds; null for no rows.
   */
  baseline: number | null;
  /**
   * The final prediction for each training row, on the loss's scale.
   */
  predictions: number[];
  /**
   * The rounds, in order.
   */
  stages: Stage[];
  /**
   * Half the mean squared error of the final predictions, or their mean log loss.
   */
  loss: Figure;
  /**
   * For log loss: the final predictions as probabilities of class 1.
   */
  probabilities?: number[];
}

/**
 * Fit trees to residuals, stage by stage. Needs mtry 0, and task regression or log loss.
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
   */
  rows?: Row[];
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
  /**
   * log is for two classes, and predicts the log-odds of the second.
   */
  loss?: "squared" | "log";
  /**
   * The first prediction, on the loss's scale. By default the mean, or the log-odds.
   */
  start?: number;
  /**
   * gradient splits the residuals by squared error. newton splits by GL²/(HL+l2) + GR²/(HR+l2) − G²/(H+l2).
   */
  method?: "gradient" | "newton";
  /**
   * λ: a leaf holds G / (H + l2).
   */
  l2?: number;
  /**
   * γ: splits that gain less are removed from the bottom up.
   */
  minGain?: number;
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
 * Trees fitted one after another. Most defaults depend on whether `rounds` is given.
 */
export interface BoostingSpec {
  /**
   * For numbers: what training lowers. By default it follows `metric`.
   */
  loss?: "squared" | "absolute" | "poisson" | "quantile";
  /**
   * For the quantile loss: the share of targets that should lie below the prediction.
   */
  quantile?: number;
  /**
   * How replies and stacks refer to this model. Defaults to its kind.
   */
  name?: string;
  /**
   * The kind of model.
   */
  kind: "boosting";
  /**
   * The share of each tree's step that is taken.
   */
  rate?: number;
  /**
   * The number of trees in one plain booster. Left out, boosting finds its own length.
   */
  rounds?: number;
  /**
   * Without `rounds`: how many boosters are averaged, each holding out its own fold. One alone holds out a tenth.
   */
  folds?: number;
  /**
   * The most splits between the root and a leaf.
   */
  maxDepth?: number;
  /**
   * The fewest training rows in a leaf. The default grows with the table.
   */
  minLeaf?: number;
  /**
   * Added to each leaf's curvature, to shrink it.
   */
  l2?: number;
  /**
   * How many columns each node draws.
   */
  features?: number;
  /**
   * About how many of a number's thresholds a node tries, from a random start; 0 for all.
   */
  cuts?: number;
  /**
   * The share of the rows that each tree draws.
   */
  rowShare?: number;
  /**
   * Seeds the row and column draws.
   */
  seed?: number;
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
   */
  ignored?: string[];
  /**
   * The generator's state before the first draw.
   */
  seed: number;
  /**
   * The position of each drawn row.
   */
  indices: number[];
  /**
   * One for each source row.
   */
  counts: DrawCount[];
  /**
   * One for each draw.
   */
  draws: Draw[];
  /**
   * The drawn rows with all their keys; `id` is draw1, draw2, … and `sourceId` the row's id.
   */
  rows: {
    [k: string]: unknown;
  }[];
  /**
   * The rows drawn at least once.
   */
  uniqueIds: string[];
  /**
   * The rows never drawn.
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
 * Rows with like predictions.
 */
export interface CalibrationBin {
  /**
   * Their mean number, or probability: of the positive class, or with more of the predicted.
   */
  predicted: number;
  /**
   * Their mean target, or the share of them in that class.
   */
  observed: number;
  /**
   * Their number.
   */
  rows: number;
}

/**
 * One cell of the grid. It has a test score only if chosen, or with `revealTest`.
 */
export interface Candidate {
  /**
   * The score on each part.
   */
  scores: Scores;
  /**
   * The scores that decide.
   */
  metricScores: MetricScores;
  /**
   * The scores that flatter, because the model was fitted or chosen on their rows.
   */
  seen: {
    [k: string]: "fitted" | "chosen";
  };
  /**
   * For a forest: which rows its out-of-bag score covers.
   */
  outOfBag?: Coverage;
  /**
   * Its values of the grid's settings.
   */
  settings: {
    [k: string]: unknown;
  };
  /**
   * Its number of splits, or of coefficients.
   */
  cost: number;
}

/**
 * Something that may make the score lie, and the comparison run again to see.
 */
export interface Check {
  /**
   * A group or twins were kept together; later rows were tested; or leaks were left out.
   */
  kind: "group" | "time" | "copies" | "leak";
  /**
   * The suspect column; null for copies, and for time if only the table's order shows it.
   */
  column: string | null;
  /**
   * What `chosen.test` then is.
   */
  test: number | null;
  /**
   * The same in the request's `metric`.
   */
  metricTest: number | null;
  /**
   * What `beatsBaseline` then is.
   */
  beatsBaseline: boolean | null;
  /**
   * Whether the score is then worse beyond noise.
   */
  changesAnswer: boolean;
  /**
   * Why it was not measured.
   */
  skipped: string | null;
}

/**
 * The first best on validation, of the models that were not fitted on those rows.
 *
 * Under cross-validation its test figures are those of choosing so within each fold.
 */
export interface Choice {
  /**
   * The test score's entry in `metrics.intervals`.
   */
  interval: number[] | null;
  /**
   * What the test score hides.
   */
  metrics: Metrics;
  /**
   * By rising prediction.
   */
  calibration: CalibrationBin[];
  /**
   * With two classes, ascending.
   */
  thresholds?: ThresholdResult[];
  /**
   * Its name.
   */
  name: string;
  /**
   * All its settings, ready for `fit`.
   */
  model: {
    [k: string]: unknown;
  };
  /**
   * The choice in each split.
   */
  byFold: string[];
  /**
   * Its validation score.
   */
  validation: number;
  /**
   * The score to report.
   */
  test: number;
  /**
   * Validation minus test.
   */
  inflation: number;
  /**
   * The validation score that chose it, and the test score that the verdict rests on.
   */
  metricScores: MetricScores;
  /**
   * Against the baseline.
   */
  versusBaseline: PairedTest;
}

/**
 * The first best candidate. Its test scores are those of choosing so within each fold.
 */
export interface ChosenCandidate {
  /**
   * The score on each part.
   */
  scores: Scores;
  /**
   * The scores that decide.
   */
  metricScores: MetricScores;
  /**
   * The scores that flatter, because the model was fitted or chosen on their rows.
   */
  seen: {
    [k: string]: "fitted" | "chosen";
  };
  /**
   * For a forest: which rows its out-of-bag score covers.
   */
  outOfBag?: Coverage;
  /**
   * Its values of the grid's settings.
   */
  settings: {
    [k: string]: unknown;
  };
  /**
   * Its number of splits, or of coefficients.
   */
  cost: number;
  /**
   * Its place in `candidates`.
   */
  index: number;
  /**
   * The place of each split's own choice.
   */
  byFold: number[];
  /**
   * Its score on the rows that chose it, minus its test score.
   */
  inflation: number;
  /**
   * All its settings, ready for `fit` or `compare`.
   */
  model: {
    [k: string]: unknown;
  };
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
 * How a column was read.
 */
export interface ColumnAccount {
  /**
   * The column's name.
   */
  name: string;
  /**
   * What it is used for. `leftOut` says why one is not.
   */
  role: "target" | "feature" | "weights" | "exposure" | "unused";
  /**
   * Null if it was not read.
   */
  kind: ("number" | "date" | "text") | null;
  /**
   * The decimal mark, if its values depend on that.
   */
  decimal?: "." | ",";
  /**
   * Likewise.
   */
  dateOrder?: "dmy" | "mdy" | "ymd";
  /**
   * What follows its numbers.
   */
  unit?: string;
  /**
   * The commonest words that were taken as missing, and the rows that hold each.
   */
  missingWords?: {
    [k: string]: number;
  };
  /**
   * The commonest sets of spellings that count as one.
   */
  merged?: string[][];
}

/**
 * AdaBoost on named columns, for two classes.
 */
export interface ColumnsAdaboostRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "adaboost";
  /**
   * The data.
   */
  table: NamedColumns;
  /**
   * The column to predict.
   */
  target: string;
  /**
   * Use only these columns, in this order. Of splits that tie, the first feature's wins.
   */
  features?: string[];
  /**
   * Leave these columns out.
   */
  ignore?: string[];
  /**
   * The column that names the rows. By default the first whose cells all differ, if it holds text or has a heading like an id's.
   */
  id?: string;
  /**
   * A column of positive row weights.
   */
  weights?: string;
  /**
   * By default, as the criterion or the loss implies; or else by the target's cells.
   */
  task?: "classification" | "regression";
  /**
   * The class that counts as 1. Of more than two, it is told from the rest.
   */
  positive?: string | boolean | number;
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
  /**
   * What each stage's tree is grown by.
   */
  criterion?: "gini" | "entropy" | "gainRatio" | "error";
  /**
   * Part a feature's levels in two sets, or give each a branch.
   */
  splits?: "binary" | "multiway";
  /**
   * By default 3, or 1 for adaboost. With multiway or maxLeaves, the limit of 16.
   */
  maxDepth?: number;
  /**
   * The fewest rows in a branch that has any.
   */
  minLeaf?: number;
  /**
   * Split the leaf that gains most, until there are this many.
   */
  maxLeaves?: number;
  /**
   * Features drawn at each node of a tree or of bagging; 0 means all.
   */
  mtry?: number;
  /**
   * Starts the draws of rows and features.
   */
  seed?: number;
  /**
   * alpha is ½ ln((1 − error) / error); false drops the half.
   */
  halfAlpha?: boolean;
  /**
   * The most trees.
   */
  stages?: number;
}

/**
 * Grow trees on bootstrap samples of named columns, and let them vote or average.
 */
export interface ColumnsBaggingRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "bagging";
  /**
   * The data.
   */
  table: NamedColumns;
  /**
   * The column to predict.
   */
  target: string;
  /**
   * Use only these columns, in this order. Of splits that tie, the first feature's wins.
   */
  features?: string[];
  /**
   * Leave these columns out.
   */
  ignore?: string[];
  /**
   * The column that names the rows. By default the first whose cells all differ, if it holds text or has a heading like an id's.
   */
  id?: string;
  /**
   * A column of positive row weights.
   */
  weights?: string;
  /**
   * By default, as the criterion or the loss implies; or else by the target's cells.
   */
  task?: "classification" | "regression";
  /**
   * The class that counts as 1. Of more than two, it is told from the rest.
   */
  positive?: string | boolean | number;
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
  /**
   * For classes gini (the default), entropy, gainRatio or error; for numbers sse.
   */
  criterion?: "gini" | "entropy" | "gainRatio" | "error" | "sse";
  /**
   * Part a feature's levels in two sets, or give each a branch.
   */
  splits?: "binary" | "multiway";
  /**
   * By default 3, or 1 for adaboost. With multiway or maxLeaves, the limit of 16.
   */
  maxDepth?: number;
  /**
   * The fewest rows in a branch that has any.
   */
  minLeaf?: number;
  /**
   * Split the leaf that gains most, until there are this many.
   */
  maxLeaves?: number;
  /**
   * Features drawn at each node of a tree or of bagging; 0 means all.
   */
  mtry?: number;
  /**
   * Starts the draws of rows and features.
   */
  seed?: number;
  /**
   * The number of trees.
   */
  count?: number;
}

/**
 * Fit trees to residuals, stage by stage, on named columns.
 */
export interface ColumnsBoostingRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "boosting";
  /**
   * The data.
   */
  table: NamedColumns;
  /**
   * The column to predict.
   */
  target: string;
  /**
   * Use only these columns, in this order. Of splits that tie, the first feature's wins.
   */
  features?: string[];
  /**
   * Leave these columns out.
   */
  ignore?: string[];
  /**
   * The column that names the rows. By default the first whose cells all differ, if it holds text or has a heading like an id's.
   */
  id?: string;
  /**
   * A column of positive row weights.
   */
  weights?: string;
  /**
   * By default, as the criterion or the loss implies; or else by the target's cells.
   */
  task?: "classification" | "regression";
  /**
   * The class that counts as 1. Of more than two, it is told from the rest.
   */
  positive?: string | boolean | number;
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
  /**
   * For classes gini (the default), entropy, gainRatio or error; for numbers sse.
   */
  criterion?: "gini" | "entropy" | "gainRatio" | "error" | "sse";
  /**
   * Part a feature's levels in two sets, or give each a branch.
   */
  splits?: "binary" | "multiway";
  /**
   * By default 3, or 1 for adaboost. With multiway or maxLeaves, the limit of 16.
   */
  maxDepth?: number;
  /**
   * The fewest rows in a branch that has any.
   */
  minLeaf?: number;
  /**
   * Split the leaf that gains most, until there are this many.
   */
  maxLeaves?: number;
  /**
   * Features drawn at each node of a tree or of bagging; 0 means all.
   */
  mtry?: number;
  /**
   * Starts the draws of rows and features.
   */
  seed?: number;
  /**
   * log is for two classes, and predicts the log-odds of the second.
   */
  loss?: "squared" | "log";
  /**
   * The first prediction, on the loss's scale. By default the mean, or the log-odds.
   */
  start?: number;
  /**
   * gradient splits the residuals by squared error. newton splits by GL²/(HL+l2) + GR²/(HR+l2) − G²/(H+l2).
   */
  method?: "gradient" | "newton";
  /**
   * λ: a leaf holds G / (H + l2).
   */
  l2?: number;
  /**
   * γ: splits that gain less are removed from the bottom up.
   */
  minGain?: number;
  /**
   * The share of each tree that is added.
   */
  rate?: number;
  /**
   * The number of trees.
   */
  stages?: number;
}

/**
 * Score one split of named columns. It takes any question's keys.
 */
export interface ColumnsSplitRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "split";
  /**
   * The data.
   */
  table: NamedColumns;
  /**
   * The column to predict.
   */
  target: string;
  /**
   * Use only these columns, in this order. Of splits that tie, the first feature's wins.
   */
  features?: string[];
  /**
   * Leave these columns out.
   */
  ignore?: string[];
  /**
   * The column that names the rows. By default the first whose cells all differ, if it holds text or has a heading like an id's.
   */
  id?: string;
  /**
   * A column of positive row weights.
   */
  weights?: string;
  /**
   * By default, as the criterion or the loss implies; or else by the target's cells.
   */
  task?: "classification" | "regression";
  /**
   * The class that counts as 1. Of more than two, it is told from the rest.
   */
  positive?: string | boolean | number;
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
  /**
   * For classes gini (the default), entropy, gainRatio or error; for numbers sse.
   */
  criterion?: "gini" | "entropy" | "gainRatio" | "error" | "sse";
  /**
   * Part a feature's levels in two sets, or give each a branch.
   */
  splits?: "binary" | "multiway";
  /**
   * By default 3, or 1 for adaboost. With multiway or maxLeaves, the limit of 16.
   */
  maxDepth?: number;
  /**
   * The fewest rows in a branch that has any.
   */
  minLeaf?: number;
  /**
   * Split the leaf that gains most, until there are this many.
   */
  maxLeaves?: number;
  /**
   * Features drawn at each node of a tree or of bagging; 0 means all.
   */
  mtry?: number;
  /**
   * Starts the draws of rows and features.
   */
  seed?: number;
  /**
   * The cost of a leaf in cost-complexity pruning. Adds `pruned`.
   */
  alpha?: number;
  /**
   * In place of `alpha`: the largest tree on the pruning path with at most this many leaves.
   */
  pruneTo?: number;
  /**
   * Add every pruned tree, from alpha 0 upwards.
   */
  pruningPath?: boolean;
  /**
   * One point to predict with the unpruned tree: a cell for each feature.
   */
  probe?: (number | string | boolean)[];
  /**
   * log is for two classes, and predicts the log-odds of the second.
   */
  loss?: "squared" | "log";
  /**
   * The first prediction, on the loss's scale. By default the mean, or the log-odds.
   */
  start?: number;
  /**
   * gradient splits the residuals by squared error. newton splits by GL²/(HL+l2) + GR²/(HR+l2) − G²/(H+l2).
   */
  method?: "gradient" | "newton";
  /**
   * λ: a leaf holds G / (H + l2).
   */
  l2?: number;
  /**
   * γ: splits that gain less are removed from the bottom up.
   */
  minGain?: number;
  /**
   * alpha is ½ ln((1 − error) / error); false drops the half.
   */
  halfAlpha?: boolean;
  /**
   * Its name or index.
   */
  feature: number | string;
  /**
   * For numbers: rows at or below it go left.
   */
  threshold?: number;
  /**
   * For levels: those that go left. A multiway split needs neither key.
   */
  levels?: (number | string | boolean)[];
  /**
   * A question's own key, which changes nothing here.
   */
  count?: number;
  /**
   * A question's own key, which changes nothing here.
   */
  rate?: number;
  /**
   * A question's own key, which changes nothing here.
   */
  stages?: number;
}

/**
 * Grow one tree on named columns.
 */
export interface ColumnsTreeRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation?: "tree";
  /**
   * The data.
   */
  table: NamedColumns;
  /**
   * The column to predict.
   */
  target: string;
  /**
   * Use only these columns, in this order. Of splits that tie, the first feature's wins.
   */
  features?: string[];
  /**
   * Leave these columns out.
   */
  ignore?: string[];
  /**
   * The column that names the rows. By default the first whose cells all differ, if it holds text or has a heading like an id's.
   */
  id?: string;
  /**
   * A column of positive row weights.
   */
  weights?: string;
  /**
   * By default, as the criterion or the loss implies; or else by the target's cells.
   */
  task?: "classification" | "regression";
  /**
   * The class that counts as 1. Of more than two, it is told from the rest.
   */
  positive?: string | boolean | number;
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
  /**
   * For classes gini (the default), entropy, gainRatio or error; for numbers sse.
   */
  criterion?: "gini" | "entropy" | "gainRatio" | "error" | "sse";
  /**
   * Part a feature's levels in two sets, or give each a branch.
   */
  splits?: "binary" | "multiway";
  /**
   * By default 3, or 1 for adaboost. With multiway or maxLeaves, the limit of 16.
   */
  maxDepth?: number;
  /**
   * The fewest rows in a branch that has any.
   */
  minLeaf?: number;
  /**
   * Split the leaf that gains most, until there are this many.
   */
  maxLeaves?: number;
  /**
   * Features drawn at each node of a tree or of bagging; 0 means all.
   */
  mtry?: number;
  /**
   * Starts the draws of rows and features.
   */
  seed?: number;
  /**
   * The cost of a leaf in cost-complexity pruning. Adds `pruned`.
   */
  alpha?: number;
  /**
   * In place of `alpha`: the largest tree on the pruning path with at most this many leaves.
   */
  pruneTo?: number;
  /**
   * Add every pruned tree, from alpha 0 upwards.
   */
  pruningPath?: boolean;
  /**
   * One point to predict with the unpruned tree: a cell for each feature.
   */
  probe?: (number | string | boolean)[];
}

/**
 * Several models on the same splits.
 */
export interface CompareReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What was made of the table.
   */
  data: DataSummary;
  /**
   * The request's keys but the table, with defaults filled in.
   */
  settings: {
    [k: string]: unknown;
  };
  /**
   * The `answers` as one text.
   */
  verdict: string;
  /**
   * The result in plain words.
   */
  answers: Answers;
  /**
   * Whether any model beats the baseline by more than noise, in the request's `metric`.
   */
  beatsBaseline: boolean;
  /**
   * The model to use.
   */
  chosen: Choice;
  /**
   * One for each suspect column.
   */
  checks: Check[];
  /**
   * If there are any.
   */
  outliers?: Outliers;
  /**
   * What no model at all would score.
   */
  baseline: Baseline;
  /**
   * In the request's order.
   */
  models: ComparedModel[];
  /**
   * What combining the models could gain.
   */
  errors: SharedErrors;
  /**
   * If it was asked for.
   */
  outOfFold?: TestedPredictions;
}

/**
 * Fit several models, choose one without the test rows, and judge all on those.
 */
export interface CompareRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "compare";
  /**
   * The data.
   */
  table: TableSource;
  /**
   * More words for a missing cell: a list, or one by column, with "*" for all.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The most threads to use; all usable cores by default. No reply depends on it.
   */
  threads?: number;
  /**
   * The column to predict, in any letter case.
   */
  target: string;
  /**
   * Use only these columns, even if they look like ids.
   */
  features?: string[];
  /**
   * Leave these columns out.
   */
  ignore?: string[];
  /**
   * What these columns are. The levels of `text` are exactly as written.
   */
  types?: {
    [k: string]: "text" | "number" | "date";
  };
  /**
   * By default, classes are text, two numbers, or up to ten whole numbers that repeat.
   */
  task?: "classification" | "regression";
  /**
   * The class to detect, against all the others.
   */
  positive?: string | boolean | number;
  /**
   * The most thresholds on a numeric column.
   */
  maxThresholds?: number;
  /**
   * Thresholds lie midway between values, placed by rows; or on values, at even steps through the distinct ones.
   */
  binning?: "rows" | "steps";
  /**
   * Send progress messages before the reply.
   */
  progress?: boolean;
  /**
   * A column of row weights, which is then no feature.
   */
  weights?: string;
  /**
   * A column that says how long each row was observed. The model then learns a rate.
   */
  exposure?: string;
  /**
   * For these columns, 1 if the prediction may only rise with it, or -1 if it may only fall.
   */
  monotone?: {
    [k: string]: number;
  };
  /**
   * What decides any choice, and the default loss. It is `logLoss` for classes. For numbers it is `rmse`, unless there is an exposure or all the models name one other loss.
   */
  metric?:
    | "logLoss"
    | "accuracy"
    | "balancedAccuracy"
    | "auc"
    | "averagePrecision"
    | "rmse"
    | "mae"
    | "poissonDeviance"
    | "pinballLoss";
  /**
   * Defaults to cross-validation, or on a large table to one shuffle.
   */
  split?: SplitSettings;
  /**
   * Measure suspected groups, times and leaks.
   */
  checks?: boolean;
  /**
   * Defaults to a tree, a forest, boosting, a linear model, and a stack of the four.
   */
  models?: (TreeSpec | ForestSpec | BoostingSpec | LinearSpec | StackSpec)[];
  /**
   * Also return each tested row's prediction by the chosen model.
   */
  outOfFold?: boolean;
}

/**
 * One model's results. Its `cost`, `rounds`, `weights` and `bias` are the first fold's.
 */
export interface ComparedModel {
  /**
   * The score on each part.
   */
  scores: Scores;
  /**
   * The scores that decide.
   */
  metricScores: MetricScores;
  /**
   * The scores that flatter, because the model was fitted or chosen on their rows.
   */
  seen: {
    [k: string]: "fitted" | "chosen";
  };
  /**
   * For a forest: which rows its out-of-bag score covers.
   */
  outOfBag?: Coverage;
  /**
   * The test score's entry in `metrics.intervals`.
   */
  interval: number[] | null;
  /**
   * What the test score hides.
   */
  metrics: Metrics;
  /**
   * As in the request.
   */
  name: string;
  /**
   * The kind of model.
   */
  kind: "tree" | "forest" | "boosting" | "linear" | "stack";
  /**
   * Its validation score minus its test score.
   */
  inflation: number;
  /**
   * Its splits or coefficients, plus a stack's weights and bias.
   */
  cost: number;
  /**
   * Against the baseline.
   */
  versusBaseline: PairedTest;
  /**
   * Against the chosen model.
   */
  versusChosen: PairedTest;
  /**
   * Most important first.
   */
  importance: Share[];
  /**
   * For boosting: the train and validation scores after each round.
   */
  rounds?: Scores[];
  /**
   * For a stack: its base models' names.
   */
  base?: string[];
  /**
   * For a stack: one for each base model.
   */
  weights?: number[];
  /**
   * For a stack: the layer's constant; with over two classes, one for each.
   */
  bias?: number | number[];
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
   * How the feature compares with the threshold, or with the levels.
   */
  op: "<=" | ">" | "in";
  /**
   * The split's threshold, unrounded; null for levels.
   */
  threshold: number | null;
  /**
   * The levels that pass.
   */
  levels?: string[];
}

/**
 * Test rows by prediction and truth. With weights, the mean row counts as 1.
 */
export interface Confusion {
  /**
   * Predicted positive, and rightly.
   */
  truePositive: number;
  /**
   * Predicted positive, but negative.
   */
  falsePositive: number;
  /**
   * Predicted negative, but positive.
   */
  falseNegative: number;
  /**
   * Predicted negative, and rightly.
   */
  trueNegative: number;
}

/**
 * Why one row got its answer.
 */
export interface Contribution {
  /**
   * Its place in the table, from 0.
   */
  row: number;
  /**
   * As `predict` gives it.
   */
  prediction: string | boolean | number;
  /**
   * Of the positive class, or among more than two of the predicted one; null for regression.
   */
  probability: number | null;
  /**
   * The output for a row of which nothing is known, except any exposure.
   */
  base: number;
  /**
   * The model's own for this row, on `scale`: `base` plus all the amounts.
   */
  output: number;
  /**
   * Each column's amount. A date's includes its parts'.
   */
  features: {
    [k: string]: number;
  };
  /**
   * The row's cells, as text.
   */
  cells: {
    [k: string]: string | null;
  };
}

/**
 * The training rows behind an out-of-bag score.
 */
export interface Coverage {
  /**
   * The rows that at least one tree did not draw.
   */
  rows: number;
  /**
   * Their share of the training rows.
   */
  coverage: number;
  /**
   * Why the score is null.
   */
  reason: string | null;
}

/**
 * One size of forest, over all the seeds, in the request's `metric`.
 */
export interface CurvePoint {
  /**
   * The number of trees.
   */
  trees: number;
  /**
   * The validation scores.
   */
  validation: Spread;
  /**
   * The test scores.
   */
  test: Spread;
}

/**
 * How the table was read.
 */
export interface DataSummary {
  /**
   * What the target asks for.
   */
  task: "classification" | "regression";
  /**
   * What `scores` measure. `settings.metric` is the one that decides.
   */
  metric: "accuracy" | "rmse";
  /**
   * The target column's own name.
   */
  target: string;
  /**
   * With two classes: the one that probabilities, precision and recall refer to.
   */
  positive?: string | boolean | number;
  /**
   * With two classes: the other one.
   */
  negative?: string | boolean | number;
  /**
   * With more than two: all of them, in the order that other fields follow.
   */
  classes?: (string | boolean | number)[];
  /**
   * With more than two: whether they are numbers, which `task` could have regressed.
   */
  coded?: boolean;
  /**
   * If the target's whole numbers could be classes or a quantity: which they were taken as.
   */
  taskGuess?: string;
  /**
   * The rows in train, validation and test. With `folds`, the first two are the first fold's.
   */
  rows: {
    [k: string]: number;
  };
  /**
   * Under cross-validation: their number.
   */
  folds?: number;
  /**
   * Whether the validation rows are the training rows, each scored by trees that never saw it.
   */
  outOfFold?: boolean;
  /**
   * The rows that had no target.
   */
  droppedRows: number;
  /**
   * The rows that were dropped for a weight or an exposure of zero.
   */
  weightlessRows?: number;
  /**
   * With unequal weights: how many rows of equal weight would give as steady a mean.
   */
  effectiveRows?: number;
  /**
   * What was guessed of where the table lies in its file.
   */
  notes: string[];
  /**
   * All the table's columns, in its order.
   */
  columns: ColumnAccount[];
  /**
   * The columns in use.
   */
  features: FeatureSummary[];
  /**
   * The columns not in use.
   */
  leftOut: LeftOut[];
  /**
   * Guesses to check, and reasons to distrust the scores.
   */
  warnings: string[];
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
   * Rows at or below it go left. Null for a split on levels.
   */
  threshold: number | null;
  /**
   * The gain as computed in floating point.
   */
  gain: number;
  /**
   * For a split on levels: those of each branch.
   */
  levels?: string[][];
  /**
   * The node's id.
   */
  node: string;
  /**
   * The other candidates whose gain is exactly the same. Past 32 rows, the candidates are each
   * feature's best.
   */
  ties: Place[];
  /**
   * Null if no candidate gains less.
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
 * A feature's partial dependence, over a sample of the table's rows.
 */
export interface Effect {
  /**
   * The column's name.
   */
  feature: string;
  /**
   * Within `parts`: which part of the column's dates this is.
   */
  part?: "weekday" | "hour" | "dayOfMonth" | "month" | "dayOfYear";
  /**
   * How it was read.
   */
  kind: "number" | "date" | "text";
  /**
   * Spread over its training range, with dates as days since 1970; or up to twelve levels:
   * the commonest, the lowest, the highest, and others that matter most.
   */
  values: number[] | string[];
  /**
   * For text: all that the model knows.
   */
  levelCount?: number;
  /**
   * For dates: `values`, written out.
   */
  dates?: string[];
  /**
   * The mean if all rows had that value: a number, the positive class's probability, or a list
   * in the order of `classes`.
   */
  predictions: number[] | number[][];
  /**
   * The same for a missing cell, if training had any.
   */
  missing?: number | number[];
  /**
   * The mean size of its amounts, on `scale`, by which the features are ranked. A date's
   * includes its parts'.
   */
  size: number;
  /**
   * For dates: the effects of the weekday, the hour and so on, the largest first. The date's own
   * `predictions` then show the long run alone, since each row keeps those parts.
   */
  parts?: Effect[];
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
    | "not_installed"
    | "internal_error";
  /**
   * A JSON Pointer to the fault, empty for the whole request. Present with `code`.
   */
  path?: string;
  /**
   * With `code`: the cause, where the reference's message hides it.
   */
  hint?: string;
}

/**
 * A fitted model's scores on a labelled table, whose rows are taken to be independent.
 */
export interface EvaluateReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * By rising prediction.
   */
  calibration: CalibrationBin[];
  /**
   * With two classes, ascending.
   */
  thresholds?: ThresholdResult[];
  /**
   * The name of what is predicted.
   */
  target: string;
  /**
   * The model's task.
   */
  task: "classification" | "regression";
  /**
   * The rows that were scored.
   */
  rows: number;
  /**
   * The rows that had no target.
   */
  droppedRows: number;
  /**
   * The rows that were dropped for a weight or an exposure of zero.
   */
  weightlessRows?: number;
  /**
   * The column that weighted the rows, if any did.
   */
  weights?: string;
  /**
   * The column by which the model's rate was multiplied, if it has one.
   */
  exposure?: string;
  /**
   * If the model predicts one: the share of targets that should lie below a prediction.
   */
  quantile?: number;
  /**
   * With `quantile`: the share that do. A target that equals its prediction counts as half.
   */
  shareBelow?: number;
  /**
   * If the model was fitted with one.
   */
  interval?: IntervalCoverage;
  /**
   * The model's figures.
   */
  metrics: Metrics;
  /**
   * Those of predicting this table's own class shares, mean or `quantile` for every row.
   */
  baseline: Metrics;
  /**
   * With two classes: the positive one.
   */
  positive?: string | boolean | number;
  /**
   * With two classes: the other one.
   */
  negative?: string | boolean | number;
  /**
   * With two classes: the one that `metrics` use.
   */
  threshold?: number;
  /**
   * With more than two: all of them.
   */
  classes?: (string | boolean | number)[];
  /**
   * One entry for each column that has any.
   */
  unseenLevels: UnseenLevels[];
  /**
   * Of columns that are far emptier than in training, or far outside their range.
   */
  warnings: string[];
}

/**
 * Score a fitted model on a table that has its target.
 */
export interface EvaluateRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "evaluate";
  /**
   * The data.
   */
  table: TableSource;
  /**
   * More words for a missing cell: a list, or one by column, with "*" for all.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The most threads to use; all usable cores by default. No reply depends on it.
   */
  threads?: number;
  /**
   * The `model` of a `fit` reply.
   */
  model: FittedModel | Format2Model | Format1Model;
  /**
   * With two classes: predict the positive one above this probability; 0.5 by default.
   */
  threshold?: number;
  /**
   * A column of row weights. By default the one that the model was fitted with.
   */
  weights?: string;
}

/**
 * A question to do by hand.
 */
export interface ExerciseReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * A request, for its own operation, `split` and `grade`.
   */
  question: {
    [k: string]: unknown;
  };
  /**
   * The task, the table and every convention that the marking expects, as plain text.
   */
  prompt: string;
  /**
   * For bagging: the ids of the rows that each tree draws.
   */
  bags?: string[][];
}

/**
 * Make a question that can be done by hand. Its settings mean what they do in a question.
 */
export interface ExerciseRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "exercise";
  /**
   * log is for two classes, and predicts the log-odds of the second.
   */
  loss?: "squared" | "log";
  /**
   * The first prediction, on the loss's scale. By default the mean, or the log-odds.
   */
  start?: number;
  /**
   * gradient splits the residuals by squared error. newton splits by GL²/(HL+l2) + GR²/(HR+l2) − G²/(H+l2).
   */
  method?: "gradient" | "newton";
  /**
   * λ: a leaf holds G / (H + l2).
   */
  l2?: number;
  /**
   * γ: splits that gain less are removed from the bottom up.
   */
  minGain?: number;
  /**
   * alpha is ½ ln((1 − error) / error); false drops the half.
   */
  halfAlpha?: boolean;
  /**
   * The method. id3 is a multiway tree on words.
   */
  kind?: "tree" | "id3" | "bagging" | "boosting" | "adaboost";
  /**
   * Such as a student's id. The same request always gives the same question.
   */
  seed: string | number;
  /**
   * Any text. With it, the seed alone does not give the question.
   */
  secret?: string;
  /**
   * The figures that the student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * How many rows the table has: by default 6 to 12, by the kind.
   */
  rows?: number;
  /**
   * sse makes the target a number.
   */
  criterion?: "gini" | "entropy" | "gainRatio" | "error" | "sse";
  /**
   * For id3; multiway by default.
   */
  splits?: "binary" | "multiway";
  /**
   * By default 2 for a tree, no limit for id3, and 1 for an ensemble.
   */
  maxDepth?: number;
  /**
   * The fewest rows in a leaf.
   */
  minLeaf?: number;
  /**
   * The most leaves in a tree.
   */
  maxLeaves?: number;
  /**
   * The number of bags; 3 by default.
   */
  count?: number;
  /**
   * By default 2 for boosting, and 3 for adaboost.
   */
  stages?: number;
  /**
   * For boosting; 0.5 by default.
   */
  rate?: number;
}

/**
 * What each leading feature does to the prediction, and why some rows got theirs.
 */
export interface ExplainReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * The name of what is predicted.
   */
  target: string;
  /**
   * The model's task.
   */
  task: "classification" | "regression";
  /**
   * With two classes: the one that is explained.
   */
  positive?: string | boolean | number;
  /**
   * With more than two: all of them. Each row's predicted one is explained.
   */
  classes?: (string | boolean | number)[];
  /**
   * On which the amounts add up.
   */
  scale: "target" | "log" | "probability" | "logOdds" | "softmaxScore";
  /**
   * The model's exposure column, if any. `effects` are then for one unit of it.
   */
  exposure?: string;
  /**
   * Whether they are Shapley values. A stack with a link has its members', rescaled.
   */
  exact: boolean;
  /**
   * The rows over which the effects are averaged: up to 300.
   */
  sampledRows: number;
  /**
   * The weightiest first.
   */
  effects: Effect[];
  /**
   * For each row that was asked for.
   */
  contributions: Contribution[];
  /**
   * As for `predict`.
   */
  unseenLevels: UnseenLevels[];
  /**
   * As for `predict`.
   */
  warnings: string[];
}

/**
 * Say what each feature does to a fitted model's prediction, and why rows got theirs.
 */
export interface ExplainRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "explain";
  /**
   * The data.
   */
  table: TableSource;
  /**
   * More words for a missing cell: a list, or one by column, with "*" for all.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The most threads to use; all usable cores by default. No reply depends on it.
   */
  threads?: number;
  /**
   * The `model` of a `fit` reply.
   */
  model: FittedModel | Format2Model | Format1Model;
  /**
   * With two classes: predict the positive one above this probability; 0.5 by default.
   */
  threshold?: number;
  /**
   * The rows to explain, from 0. By default the first ten.
   */
  rows?: number[];
  /**
   * How many of the leading features get their partial dependence.
   */
  effects?: number;
}

/**
 * Why the model looks as it does.
 */
export interface Explanation {
  /**
   * Each tree or stage, in order.
   */
  trees: TreeExplanation[];
  /**
   * Each feature, in order.
   */
  importance: Importance[];
  /**
   * For bagging: the out-of-bag score after each tree.
   */
  oobScores?: OobScore[];
}

/**
 * One slip.
 */
export interface Fault {
  /**
   * A JSON Pointer into `answer`.
   */
  path: string;
  /**
   * The same place in the question's own words, such as "bag 2, first split" or "row r4".
   */
  where: string;
  /**
   * Its kind.
   */
  code:
    | "not_best"
    | "no_gain"
    | "illegal_split"
    | "too_deep"
    | "feature_not_drawn"
    | "stopped_early"
    | "wrong_value"
    | "wrong_impurity"
    | "wrong_gain"
    | "wrong_count"
    | "wrong_oob"
    | "wrong_prediction"
    | "wrong_loss"
    | "sides_swapped"
    | "rate_left_out"
    | "too_many_leaves"
    | "small_gain"
    | "wrong_error"
    | "wrong_alpha"
    | "wrong_weight"
    | "leaves_scaled"
    | "impurity_as_gain"
    | "error_as_accuracy"
    | "accuracy_as_error"
    | "probabilities_given"
    | "miscopied_threshold"
    | "other_alpha"
    | "weights_not_scaled"
    | "unanswered";
  /**
   * A hint that does not give the answer away.
   */
  message: string;
  /**
   * With `reveal`: the figures; or each right split, and none for a leaf.
   */
  expected?:
    | number
    | number[]
    | {
        [k: string]: unknown;
      }[]
    | null;
}

/**
 * A column that the models use.
 */
export interface FeatureSummary {
  /**
   * The column's name.
   */
  name: string;
  /**
   * How it was read.
   */
  kind: "number" | "date" | "text";
  /**
   * Its missing cells.
   */
  missing: number;
  /**
   * For text: the levels that are told apart.
   */
  levels?: number;
  /**
   * For text: the rare levels that count as one.
   */
  pooled?: number;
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
 * A model trained on all the rows.
 */
export interface FitReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What was made of the table.
   */
  data: DataSummary;
  /**
   * The request's keys but the table, with defaults filled in.
   */
  settings: {
    [k: string]: unknown;
  };
  /**
   * The model itself, or a stack's base models.
   */
  members: MemberSummary[];
  /**
   * Store it, and give it to `predict`.
   */
  model: FittedModel;
  /**
   * For a single tree: its root.
   */
  tree?: ShownNode;
  /**
   * With `tree`: the sizes that cross-validation tried, the largest first; none if unpruned.
   */
  pruning?: PruningRow[];
  /**
   * For a linear model: each text feature's `levels`, as the table spells them.
   */
  levels?: {
    [k: string]: string[];
  };
}

/**
 * Train one model on all the rows, and return it as plain JSON.
 */
export interface FitRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "fit";
  /**
   * The data.
   */
  table: TableSource;
  /**
   * More words for a missing cell: a list, or one by column, with "*" for all.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The most threads to use; all usable cores by default. No reply depends on it.
   */
  threads?: number;
  /**
   * The column to predict, in any letter case.
   */
  target: string;
  /**
   * Use only these columns, even if they look like ids.
   */
  features?: string[];
  /**
   * Leave these columns out.
   */
  ignore?: string[];
  /**
   * What these columns are. The levels of `text` are exactly as written.
   */
  types?: {
    [k: string]: "text" | "number" | "date";
  };
  /**
   * By default, classes are text, two numbers, or up to ten whole numbers that repeat.
   */
  task?: "classification" | "regression";
  /**
   * The class to detect, against all the others.
   */
  positive?: string | boolean | number;
  /**
   * The most thresholds on a numeric column.
   */
  maxThresholds?: number;
  /**
   * Thresholds lie midway between values, placed by rows; or on values, at even steps through the distinct ones.
   */
  binning?: "rows" | "steps";
  /**
   * Send progress messages before the reply.
   */
  progress?: boolean;
  /**
   * A column of row weights, which is then no feature.
   */
  weights?: string;
  /**
   * A column that says how long each row was observed. The model then learns a rate.
   */
  exposure?: string;
  /**
   * For these columns, 1 if the prediction may only rise with it, or -1 if it may only fall.
   */
  monotone?: {
    [k: string]: number;
  };
  /**
   * What decides any choice, and the default loss. It is `logLoss` for classes. For numbers it is `rmse`, unless there is an exposure or all the models name one other loss.
   */
  metric?:
    | "logLoss"
    | "accuracy"
    | "balancedAccuracy"
    | "auc"
    | "averagePrecision"
    | "rmse"
    | "mae"
    | "poissonDeviance"
    | "pinballLoss";
  /**
   * Boosting, unless it names a `kind` or has a setting that only a forest has.
   */
  model?: TreeSpec | ForestSpec | BoostingSpec | LinearSpec | StackSpec;
  /**
   * For the folds by which a model finds its size or its weights.
   */
  split?: FitSplit;
  /**
   * For regression: `predict` also gives a range that should hold this share of targets.
   */
  interval?: number;
}

/**
 * How rows depend on one another, which every fold and split respects.
 */
export interface FitSplit {
  /**
   * Keep rows together by this column, which is then no feature.
   */
  group?: string;
  /**
   * Train on earlier rows by this column, and score on later ones.
   */
  time?: string;
}

/**
 * Everything that prediction needs.
 */
export interface FittedModel {
  /**
   * What was fitted.
   */
  kind: "tree" | "forest" | "boosting" | "linear" | "stack";
  /**
   * What it predicts.
   */
  task: "classification" | "regression";
  /**
   * The name of the column that it predicts.
   */
  target: string;
  /**
   * How that column was read.
   */
  targetReading?: StoredTarget;
  /**
   * The classes. Of two, the negative is first.
   */
  labels?: (string | boolean | number)[];
  /**
   * As in the request that fitted it.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The columns that it reads, and then any parts of their dates.
   */
  features: StoredFeature[];
  /**
   * The version of this layout.
   */
  format: 3;
  /**
   * The model itself, or a stack's base models.
   */
  members: StoredMember[];
  /**
   * For a stack only.
   */
  layer?: StoredLayer;
  /**
   * The column that weighted the training rows, as it does in `evaluate`.
   */
  weights?: string;
  /**
   * If the model predicts a rate.
   */
  exposure?: StoredExposure;
  /**
   * If it predicts this quantile of the target, and not the mean.
   */
  quantile?: number;
  /**
   * If one was asked for.
   */
  interval?: StoredInterval;
  /**
   * The columns of time with which the target kept moving; for a warning.
   */
  trending?: string[];
}

/**
 * Trees on bootstrap samples, which are averaged or vote.
 */
export interface ForestSpec {
  /**
   * How replies and stacks refer to this model. Defaults to its kind.
   */
  name?: string;
  /**
   * The kind of model.
   */
  kind?: "forest";
  /**
   * The number of trees.
   */
  trees?: number;
  /**
   * How many columns each node or tree draws. The default depends on the table and task.
   */
  features?: number;
  /**
   * What draws the columns.
   */
  featuresPer?: "node" | "tree";
  /**
   * The most splits between the root and a leaf.
   */
  maxDepth?: number;
  /**
   * The fewest training rows in a leaf. The default grows with the table.
   */
  minLeaf?: number;
  /**
   * For classes: average the leaves' class shares, or count votes.
   */
  vote?: "mean" | "majority";
  /**
   * Seeds the row and column draws.
   */
  seed?: number;
}

/**
 * A stack's second layer: logistic for classification, linear for regression.
 */
export interface Format1Layer {
  /**
   * One for each member.
   */
  weights: number[];
  /**
   * Added to the weighted sum.
   */
  bias: number;
}

/**
 * A tree, a forest or a boosted model.
 */
export interface Format1Member {
  /**
   * How the trees combine.
   */
  kind: "tree" | "forest" | "boosting";
  /**
   * For boosting: what the trees' values are added to.
   */
  start?: number;
  /**
   * Averaged, or for boosting summed.
   */
  trees: Format1Tree[];
}

/**
 * A model that release 0.1 fitted.
 */
export interface Format1Model {
  /**
   * What was fitted.
   */
  kind: "tree" | "forest" | "boosting" | "linear" | "stack";
  /**
   * What it predicts.
   */
  task: "classification" | "regression";
  /**
   * The name of the column that it predicts.
   */
  target: string;
  /**
   * How that column was read.
   */
  targetReading?: StoredTarget;
  /**
   * The classes. Of two, the negative is first.
   */
  labels?: (string | boolean | number)[];
  /**
   * As in the request that fitted it.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The columns that it reads, and then any parts of their dates.
   */
  features: StoredFeature[];
  /**
   * The version of this layout.
   */
  format: 1;
  /**
   * The model itself, or a stack's base models.
   */
  members: Format1Member[];
  /**
   * For a stack only.
   */
  layer?: Format1Layer;
}

/**
 * A tree as parallel lists with one entry for each node. Node 0 is the root.
 */
export interface Format1Tree {
  /**
   * The left child; the right one follows it. -1 at a leaf.
   */
  left: number[];
  /**
   * An index into `features`. 0 at a leaf.
   */
  feature: number[];
  /**
   * Left go numbers below `thresholds[cut]`, or the text `levels[cut]`. -1: no value; one past the end: every number, or every other level.
   */
  cut: number[];
  /**
   * 1 if a missing cell goes left, else 0.
   */
  missingLeft: number[];
  /**
   * A leaf's output. 0 at other nodes.
   */
  value: number[];
}

/**
 * A stack's second layer.
 */
export interface Format2Layer {
  /**
   * One for each member.
   */
  weights: number[];
  /**
   * Added to the weighted sum, by output.
   */
  bias: number[];
  /**
   * What of the members is weighted.
   */
  inputs: "outputs" | "logOdds";
}

/**
 * A tree, a forest or a boosted model.
 */
export interface Format2Member {
  /**
   * How the trees combine.
   */
  kind: "tree" | "forest" | "boosting";
  /**
   * What the trees' values are added to, by output.
   */
  start: number[];
  /**
   * The number of nodes in each tree.
   */
  trees: number[];
  /**
   * The trees themselves.
   */
  nodes: StoredNodes;
}

/**
 * A model that release 0.2 fitted.
 */
export interface Format2Model {
  /**
   * What was fitted.
   */
  kind: "tree" | "forest" | "boosting" | "linear" | "stack";
  /**
   * What it predicts.
   */
  task: "classification" | "regression";
  /**
   * The name of the column that it predicts.
   */
  target: string;
  /**
   * How that column was read.
   */
  targetReading?: StoredTarget;
  /**
   * The classes. Of two, the negative is first.
   */
  labels?: (string | boolean | number)[];
  /**
   * As in the request that fitted it.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The columns that it reads, and then any parts of their dates.
   */
  features: StoredFeature[];
  /**
   * The version of this layout.
   */
  format: 2;
  /**
   * The model itself, or a stack's base models.
   */
  members: Format2Member[];
  /**
   * For a stack only.
   */
  layer?: Format2Layer;
}

/**
 * Whatever is given is marked. The service's own reply to the question serves too.
 */
export interface GivenAnswer {
  /**
   * For `tree`: its root, unpruned.
   */
  tree?: AnsweredNode;
  /**
   * For an ensemble: one for each bag or stage.
   */
  trees?: AnsweredNode[];
  /**
   * For `bagging`: the out-of-bag accuracy from 0 to 1, or mean squared error.
   */
  oobMetric?:
    | number
    | string
    | {
        [k: string]: unknown;
      }
    | null;
  /**
   * For `boosting`: a number for each row, after the last stage.
   */
  predictions?: unknown[];
  /**
   * For `boosting`: half their mean squared error, or their mean log loss.
   */
  loss?:
    | number
    | string
    | {
        [k: string]: unknown;
      }
    | null;
  /**
   * For `adaboost`: each stage's weighted error.
   */
  errors?: (number | string | null)[];
  /**
   * For `adaboost`: each stage's alpha.
   */
  alphas?: (number | string | null)[];
  /**
   * For `adaboost`: the rows' weights after each stage.
   */
  weights?: (number | string | null)[][];
  [k: string]: unknown;
}

/**
 * An answer's marks.
 */
export interface GradeReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * Whether there is no fault.
   */
  correct: boolean;
  /**
   * From 0 to 1: the sum of what the parts earned.
   */
  score: number;
  /**
   * The marks by part, such as `firstSplit`, `leaves` or `working`.
   */
  parts: {
    [k: string]: PartMarks;
  };
  /**
   * Misread conventions first; then tree by tree, and parents first.
   */
  faults: Fault[];
  /**
   * The parts of an answer that were left out. Each is a fault, unless `complete` is false.
   */
  unanswered: string[];
  /**
   * JSON Pointers to the keys of the request that are not known. They cost nothing.
   */
  ignored: string[];
}

/**
 * Mark a whole answer. Every valid tie-break is right, and one slip costs one fault.
 */
export interface GradeRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "grade";
  /**
   * A `tree`, `bagging`, `boosting` or `adaboost` request, or an exercise's reply.
   */
  question: {
    [k: string]: unknown;
  };
  /**
   * The student's.
   */
  answer: GivenAnswer;
  /**
   * How far a number may be from the right one.
   */
  tolerance?: number;
  /**
   * Count each part that is left out as a fault.
   */
  complete?: boolean;
  /**
   * Add `expected` to each fault.
   */
  reveal?: boolean;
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
   * Its part of all features' gain; 0 if that is 0.
   */
  share: number;
}

/**
 * How often a model's prediction interval held the target.
 */
export interface IntervalCoverage {
  /**
   * What was asked of it.
   */
  share: number;
  /**
   * The rows whose target it held.
   */
  rows: number;
  /**
   * Their share of the rows, or of the weight.
   */
  coverage: number;
  /**
   * The mean distance between its ends.
   */
  meanWidth: number;
}

/**
 * A column that the models do not use.
 */
export interface LeftOut {
  /**
   * The column's name.
   */
  name: string;
  /**
   * Why: constant, empty, an id, a row counter, free text, ignored, …
   */
  reason: string;
}

/**
 * A penalised linear, logistic or Poisson model.
 */
export interface LinearSpec {
  /**
   * For numbers: what training lowers. By default it follows `metric`.
   */
  loss?: "squared" | "absolute" | "poisson" | "quantile";
  /**
   * For the quantile loss: the share of targets that should lie below the prediction.
   */
  quantile?: number;
  /**
   * How replies and stacks refer to this model. Defaults to its kind.
   */
  name?: string;
  /**
   * The kind of model.
   */
  kind: "linear";
  /**
   * The penalty on the squared coefficients. Left out, cross-validation finds it.
   */
  l2?: number;
}

/**
 * The size of a tree, a forest or a boosted model. A linear model has no trees.
 */
export interface MemberSummary {
  /**
   * The kind of model.
   */
  kind: "tree" | "forest" | "boosting" | "linear";
  /**
   * Its trees.
   */
  trees: number;
  /**
   * Its splits on each of `data.features`. A date's include those on its parts.
   */
  splits: number[];
  /**
   * For boosting: its length, given or found. Each fold adds a tree a round.
   */
  rounds?: number;
  /**
   * For a linear model: its penalty, given or found.
   */
  l2?: number;
}

/**
 * The first seed's trees, one by one, by accuracy or RMSE. With folds, the first fold's.
 */
export interface Members {
  /**
   * Their number.
   */
  trees: number;
  /**
   * How many different first splits they have.
   */
  distinctRoots: number;
  /**
   * How many of them share the commonest first split.
   */
  commonestRoot: number;
  /**
   * Their validation scores.
   */
  validation: Range;
  /**
   * Their test scores.
   */
  test: Range;
  /**
   * Over pairs: the validation rows classified differently, or the RMS difference.
   */
  disagreement: Range | null;
  /**
   * Why the disagreement is null.
   */
  reason: string | null;
}

/**
 * In the request's `metric`. Null where the rows hold too few classes for it.
 */
export interface MetricScores {
  /**
   * On the validation rows.
   */
  validation?: number | null;
  /**
   * On the test rows.
   */
  test?: number | null;
  /**
   * For a forest.
   */
  outOfBag?: number | null;
}

/**
 * More figures from the test rows. With over two classes, each is the classes' mean.
 */
export interface Metrics {
  /**
   * In nats. No probability counts as less than a thousandth of its class's share.
   */
  logLoss?: number;
  /**
   * The share of rows that are classified rightly.
   */
  accuracy?: number;
  /**
   * The mean of the classes' recalls.
   */
  balancedAccuracy?: number;
  /**
   * The area under the precision–recall curve.
   */
  averagePrecision?: number | null;
  /**
   * With two classes: the four counts.
   */
  confusion?: Confusion;
  /**
   * The rows by true class and then by predicted class. Of two, the negative is first.
   */
  confusionMatrix?: number[][];
  /**
   * The share of predicted positives that are positive.
   */
  precision?: number | null;
  /**
   * The share of positives that are found.
   */
  recall?: number | null;
  /**
   * The area under the ROC curve.
   */
  auc?: number | null;
  /**
   * The root of the mean squared error.
   */
  rmse?: number;
  /**
   * The mean absolute error.
   */
  mae?: number;
  /**
   * If it is the `metric`, or the model is a Poisson one: the mean deviance.
   */
  poissonDeviance?: number;
  /**
   * If it is the `metric`, or the model predicts a quantile: the mean loss at that quantile.
   */
  pinballLoss?: number;
  /**
   * The share of the targets' variance that is explained.
   */
  r2?: number | null;
  /**
   * For each figure that can be a `metric`: its 95% interval, unless it is in `rough`.
   */
  intervals: {
    [k: string]: number[];
  };
  /**
   * Intervals that may cover less: errors are heavy-tailed, rows too few, or time may tell.
   */
  rough: string[];
  /**
   * For each figure that is null, why.
   */
  undefined: {
    [k: string]: string;
  };
}

/**
 * Two models' errors on the test rows.
 */
export interface ModelPair {
  /**
   * Their names.
   */
  models: string[];
  /**
   * The rows that they classify differently.
   */
  differ?: number;
  /**
   * The rows that both classify wrongly.
   */
  bothWrong?: number;
  /**
   * For regression: the correlation of their residuals.
   */
  correlation?: number | null;
  /**
   * Why the correlation is null.
   */
  reason?: string | null;
}

/**
 * A table of at most 500 rows, with no gaps.
 */
export interface NamedColumns {
  /**
   * Each column's name, and its cells: all numbers, or strings and booleans.
   */
  columns: {
    [k: string]: (number | string | boolean)[];
  };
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
   */
  treeIds: string[];
  /**
   * Their predictions.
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
 * A few test rows that carry most of the squared error.
 */
export interface Outliers {
  /**
   * Whose error.
   */
  of: "chosen" | "baseline";
  /**
   * Their numbers in the table, from 1; the worst first.
   */
  rows: number[];
  /**
   * The first three in words, with their lines in a file.
   */
  places: string[];
  /**
   * Whether the choice was tested by how it ranks the targets.
   */
  byRanks: boolean;
  /**
   * Of that error.
   */
  share: number;
}

/**
 * Two models on the same test rows.
 */
export interface PairedTest {
  /**
   * This model's test score minus the other's.
   */
  difference: number;
  /**
   * By how much it is ahead in the request's `metric`, which the rest follows too.
   */
  gain: number;
  /**
   * Two-sided.
   */
  p: number;
  /**
   * Whether p is 0.05 or more.
   */
  withinNoise: boolean;
  /**
   * Whether this model is ahead beyond noise.
   */
  better: boolean;
}

/**
 * The marks for one part of an answer.
 */
export interface PartMarks {
  /**
   * Its share of the score. For `unasked` and `conventions` it is a deduction.
   */
  earned: number;
  /**
   * The most that it could earn.
   */
  possible: number;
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
   * Rows at or below it go left. Null for a split on levels.
   */
  threshold: number | null;
  /**
   * The gain as computed in floating point.
   */
  gain: number;
  /**
   * For a split on levels: those of each branch.
   */
  levels?: string[][];
}

/**
 * A fitted model's answers, one for each row.
 */
export interface PredictReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * The name of what is predicted.
   */
  target: string;
  /**
   * The model's task.
   */
  task: "classification" | "regression";
  /**
   * The target's own labels, or numbers.
   */
  predictions: (string | boolean | number)[];
  /**
   * Of the positive class, or a list in the order of `classes`; null for regression.
   */
  probabilities: number[] | number[][] | null;
  /**
   * If the model predicts one: the share of targets that should lie below a prediction.
   */
  quantile?: number;
  /**
   * If the model was fitted with one: the share of targets that should lie within its ends.
   */
  interval?: number;
  /**
   * With `interval`: each row's lower end.
   */
  lower?: number[];
  /**
   * With `interval`: each row's upper end.
   */
  upper?: number[];
  /**
   * The places, from 0, of a CSV's empty rows among all its rows. They get no prediction.
   */
  emptyRows?: number[];
  /**
   * With two classes: the positive one.
   */
  positive?: string | boolean | number;
  /**
   * With more than two: all of them.
   */
  classes?: (string | boolean | number)[];
  /**
   * One entry for each column that has any.
   */
  unseenLevels: UnseenLevels[];
  /**
   * Of columns that are far emptier than in training, or far outside their range.
   */
  warnings: string[];
}

/**
 * Apply a fitted model to a table. Columns are matched by name.
 */
export interface PredictRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "predict";
  /**
   * The data.
   */
  table: TableSource;
  /**
   * More words for a missing cell: a list, or one by column, with "*" for all.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The most threads to use; all usable cores by default. No reply depends on it.
   */
  threads?: number;
  /**
   * The `model` of a `fit` reply.
   */
  model: FittedModel | Format2Model | Format1Model;
  /**
   * With two classes: predict the positive one above this probability; 0.5 by default.
   */
  threshold?: number;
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
   * As in the leaf's `stats`.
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
   */
  values: (number | null)[];
  /**
   * For a tree: each leaf's `probability`. For log loss: the probability of class 1.
   */
  probabilities?: (number | null)[];
  /**
   * For a tree: each leaf's id, which spells the path.
   */
  leaves?: string[];
  /**
   * For bagged classes: the share of trees that say 1; of more than two, the winner's.
   */
  voteFractions?: (number | null)[];
  /**
   * For adaboost: the weighted vote, unless an alpha is infinite.
   */
  scores?: number[];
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
   * With `pruneTo`: the least alpha that gives this tree.
   */
  alpha?: number;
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
 * One size to which the grown tree could be cut back.
 */
export interface PruningRow {
  /**
   * The cost of a leaf, in impurity per training row, from which this size is best.
   */
  alpha: number;
  /**
   * Its size.
   */
  leaves: number;
  /**
   * The mean squared error of its numbers or class shares, on the training rows.
   */
  trainError: number;
  /**
   * The same, cross-validated.
   */
  error: number;
  /**
   * Whether this is the fitted tree.
   */
  chosen: boolean;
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
   */
  collapsed: string[];
}

/**
 * Several figures in summary, with their extremes.
 */
export interface Range {
  /**
   * Their mean.
   */
  mean: number;
  /**
   * Their standard deviation, dividing by their number.
   */
  spread: number;
  /**
   * The smallest.
   */
  lowest: number;
  /**
   * The largest.
   */
  highest: number;
}

/**
 * A way to part a node's rows.
 */
export interface RivalSplit {
  /**
   * The column's name.
   */
  feature: string;
  /**
   * If the split is on this part of the column's dates.
   */
  part?: "weekday" | "hour" | "dayOfMonth" | "month" | "dayOfYear";
  /**
   * For numbers, and dates as days since 1970: those below it go left. Null if the split only
   * parts missing cells from the others.
   */
  threshold?: number | null;
  /**
   * With a threshold: the node's nearest value below it.
   */
  lower?: number;
  /**
   * With a threshold: the nearest at or above it.
   */
  upper?: number;
  /**
   * For dates: those before it go left.
   */
  date?: string;
  /**
   * For text: the node's levels that go left. One that it lacks follows most of its rows.
   */
  levels?: string[];
  /**
   * For text: those that go right.
   */
  rightLevels?: string[];
  /**
   * Where the pooled levels go, if the node has any.
   */
  rareLevels?: "left" | "right";
  /**
   * The node's impurity less its children's, in proportion to their rows or weight.
   */
  gain: number;
  /**
   * Where missing cells go.
   */
  missing: "left" | "right";
  /**
   * The node's rows that lack this cell.
   */
  missingRows: number;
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
   * Rows at or below it go left. Null for a split on levels.
   */
  threshold: number | null;
  /**
   * The gain as computed in floating point.
   */
  gain: number;
  /**
   * For a split on levels: those of each branch.
   */
  levels?: string[][];
  /**
   * The gain of the split taken, minus this one's.
   */
  margin: number;
}

/**
 * Accuracy, or RMSE for regression, on each part; over all folds, if there are several.
 */
export interface Scores {
  /**
   * On the training rows.
   */
  train?: number;
  /**
   * On the validation rows.
   */
  validation?: number;
  /**
   * On the test rows.
   */
  test?: number;
  /**
   * For a forest: on training rows, each judged by the trees that did not draw it.
   */
  outOfBag?: number | null;
}

/**
 * What a model loses on the test rows when a column, or a set of them, is shuffled.
 */
export interface Share {
  /**
   * The column's name; for a set, the names joined by ` + `.
   */
  feature: string;
  /**
   * The column, or several that can stand in for one another and were shuffled together.
   */
  columns: string[];
  /**
   * Of all features' losses; 0 if the loss is within its spread.
   */
  share: number;
  /**
   * In the request's `metric`.
   */
  loss: number;
  /**
   * The loss's standard error.
   */
  spread: number;
}

/**
 * How the errors of the models that are not stacks overlap on the test rows.
 */
export interface SharedErrors {
  /**
   * Their names.
   */
  models: string[];
  /**
   * The rows on which none, one, two, … of them are wrong.
   */
  wrongCounts?: number[];
  /**
   * The distinct combinations of their answers.
   */
  patterns?: number;
  /**
   * The best accuracy of any table from their predicted classes to a class, in hindsight.
   */
  ceiling?: number;
  /**
   * Each pair of them.
   */
  pairs: ModelPair[];
}

/**
 * A node of a fitted tree.
 */
export interface ShownNode {
  /**
   * Its place among the stored model's nodes.
   */
  id: number;
  /**
   * The training rows that reach it.
   */
  rows: number;
  /**
   * With weights or an exposure: theirs together, where the mean row has 1.
   */
  weight?: number;
  /**
   * What it predicts: their commonest class or their mean, unless `monotone` forbids that.
   */
  value: string | boolean | number;
  /**
   * The rows, or weight, of each of the model's `labels`; null for regression.
   */
  counts: number[] | null;
  /**
   * Gini, entropy in bits, or the mean squared error.
   */
  impurity: number;
  /**
   * At or below it. Above 1 with no `split`, the tree was too large to be given whole.
   */
  leaves: number;
  /**
   * Null at a leaf.
   */
  split: ShownSplit | null;
  /**
   * Null at a leaf.
   */
  left: ShownNode | null;
  /**
   * Null at a leaf.
   */
  right: ShownNode | null;
}

/**
 * The split that a node took.
 */
export interface ShownSplit {
  /**
   * The column's name.
   */
  feature: string;
  /**
   * If the split is on this part of the column's dates.
   */
  part?: "weekday" | "hour" | "dayOfMonth" | "month" | "dayOfYear";
  /**
   * For numbers, and dates as days since 1970: those below it go left. Null if the split only
   * parts missing cells from the others.
   */
  threshold?: number | null;
  /**
   * With a threshold: the node's nearest value below it.
   */
  lower?: number;
  /**
   * With a threshold: the nearest at or above it.
   */
  upper?: number;
  /**
   * For dates: those before it go left.
   */
  date?: string;
  /**
   * For text: the node's levels that go left. One that it lacks follows most of its rows.
   */
  levels?: string[];
  /**
   * For text: those that go right.
   */
  rightLevels?: string[];
  /**
   * Where the pooled levels go, if the node has any.
   */
  rareLevels?: "left" | "right";
  /**
   * The node's impurity less its children's, in proportion to their rows or weight.
   */
  gain: number;
  /**
   * Where missing cells go.
   */
  missing: "left" | "right";
  /**
   * The node's rows that lack this cell.
   */
  missingRows: number;
  /**
   * In the top six levels: the best split on each of the next three features.
   */
  rivals: RivalSplit[];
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
 * A split, scored: `x[feature] <= threshold`, or one by `levels`.
 */
export interface Split {
  /**
   * The index of the feature.
   */
  feature: number;
  /**
   * Rows at or below it go left. Null for a split on levels.
   */
  threshold: number | null;
  /**
   * The largest value that goes left; null for levels, and in a `split` reply.
   */
  lower: number | null;
  /**
   * The smallest value that goes right; null for levels, and in a `split` reply.
   */
  upper: number | null;
  /**
   * All the rows.
   */
  parent: Stats;
  /**
   * The rows that go left; null for a multiway split.
   */
  left: Stats | null;
  /**
   * The rows that go right; null for a multiway split.
   */
  right: Stats | null;
  /**
   * The ids of the left rows, in row order.
   */
  leftIds: string[] | null;
  /**
   * The ids of the right rows, in row order.
   */
  rightIds: string[] | null;
  /**
   * The sides' impurity, weighted by their sizes; null for no rows.
   */
  weighted: number | null;
  /**
   * The parent's impurity minus `weighted`; for gainRatio, the ratio; for Newton's gain, the
   * sides' `similarity` minus the parent's. Null if not legal.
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
   * For a split on levels: those of each branch. Of two sets, a level that could reach the node,
   * but that none of its rows has, is in the set with more rows.
   */
  levels?: string[][];
  /**
   * For a multiway split: the rows of each branch.
   */
  children?: Stats[];
  /**
   * For a multiway split: the ids of each branch's rows.
   */
  childIds?: string[][];
  /**
   * For gainRatio: the parent's entropy minus `weighted`.
   */
  informationGain?: number;
  /**
   * For gainRatio: the entropy of the branches' sizes, by which that is divided.
   */
  splitInformation?: number;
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
   * Rows at or below it go left. Null for a split on levels.
   */
  threshold: number | null;
  /**
   * The largest value that goes left; null for levels, and in a `split` reply.
   */
  lower: number | null;
  /**
   * The smallest value that goes right; null for levels, and in a `split` reply.
   */
  upper: number | null;
  /**
   * All the rows.
   */
  parent: Stats;
  /**
   * The rows that go left; null for a multiway split.
   */
  left: Stats | null;
  /**
   * The rows that go right; null for a multiway split.
   */
  right: Stats | null;
  /**
   * The ids of the left rows, in row order.
   */
  leftIds: string[] | null;
  /**
   * The ids of the right rows, in row order.
   */
  rightIds: string[] | null;
  /**
   * The sides' impurity, weighted by their sizes; null for no rows.
   */
  weighted: number | null;
  /**
   * The parent's impurity minus `weighted`; for gainRatio, the ratio; for Newton's gain, the
   * sides' `similarity` minus the parent's. Null if not legal.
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
   * For a split on levels: those of each branch. Of two sets, a level that could reach the node,
   * but that none of its rows has, is in the set with more rows.
   */
  levels?: string[][];
  /**
   * For a multiway split: the rows of each branch.
   */
  children?: Stats[];
  /**
   * For a multiway split: the ids of each branch's rows.
   */
  childIds?: string[][];
  /**
   * For gainRatio: the parent's entropy minus `weighted`.
   */
  informationGain?: number;
  /**
   * For gainRatio: the entropy of the branches' sizes, by which that is divided.
   */
  splitInformation?: number;
  /**
   * With named columns: the features, in the order of their indices.
   */
  featureNames?: string[];
  /**
   * With named columns: each feature's levels in order, or null for numbers.
   */
  levelNames?: (string[] | null)[];
  /**
   * With named columns: the classes in order, the positive of two last; null for regression.
   */
  classNames?: string[] | null;
  /**
   * With named columns: the target.
   */
  targetName?: string;
  /**
   * With named columns: the one that names the rows, or null if they are numbered from 1.
   */
  idName?: string | null;
  /**
   * Whether it is legal and ties with the best legal split, within the targets' rounding.
   */
  optimal: boolean;
  /**
   * All the best splits, by that measure, over all features.
   */
  best: Place[];
}

/**
 * Score the split `x[feature] <= threshold` of these rows. It takes any question's keys.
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
   */
  rows?: Row[];
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
  /**
   * One point to predict with the unpruned tree.
   */
  probe?: number[];
  /**
   * The cost of a leaf in cost-complexity pruning. Adds `pruned`.
   */
  alpha?: number;
  /**
   * In place of `alpha`: the largest tree on the pruning path with at most this many leaves.
   */
  pruneTo?: number;
  /**
   * Add every pruned tree, from alpha 0 upwards.
   */
  pruningPath?: boolean;
  /**
   * log is for two classes, and predicts the log-odds of the second.
   */
  loss?: "squared" | "log";
  /**
   * The first prediction, on the loss's scale. By default the mean, or the log-odds.
   */
  start?: number;
  /**
   * gradient splits the residuals by squared error. newton splits by GL²/(HL+l2) + GR²/(HR+l2) − G²/(H+l2).
   */
  method?: "gradient" | "newton";
  /**
   * λ: a leaf holds G / (H + l2).
   */
  l2?: number;
  /**
   * γ: splits that gain less are removed from the bottom up.
   */
  minGain?: number;
  /**
   * alpha is ½ ln((1 − error) / error); false drops the half.
   */
  halfAlpha?: boolean;
  /**
   * The feature's index or name.
   */
  feature: number | string;
  /**
   * Rows at or below it go left.
   */
  threshold: number;
  /**
   * A question's own key, which changes nothing here.
   */
  seed?: number;
  /**
   * A question's own key, which changes nothing here.
   */
  count?: number;
  /**
   * A question's own key, which changes nothing here.
   */
  rate?: number;
  /**
   * A question's own key, which changes nothing here.
   */
  stages?: number;
}

/**
 * How rows are divided. By default they are cross-validated, or if many, held out once.
 */
export interface SplitSettings {
  /**
   * Keep rows together by this column, which is then no feature.
   */
  group?: string;
  /**
   * Train on earlier rows by this column, and score on later ones.
   */
  time?: string;
  /**
   * Cross-validate with this many folds.
   */
  folds?: number;
  /**
   * Hold out once, with this share of the rows to choose with; 0.2 if only `test` is given.
   */
  validation?: number;
  /**
   * Hold out once, with this share of the rows to judge with; 0.2 if only `validation` is.
   */
  test?: number;
  /**
   * Seeds the shuffle.
   */
  seed?: number;
  /**
   * Keep the classes' shares in each part. True for classification.
   */
  stratify?: boolean;
  /**
   * A column of train, validation and test, in place of the shuffle.
   */
  column?: string;
}

/**
 * Several figures in summary.
 */
export interface Spread {
  /**
   * Their mean.
   */
  mean: number;
  /**
   * Their standard deviation, dividing by their number.
   */
  spread: number;
}

/**
 * How much a forest owes to chance.
 */
export interface StabilityReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What was made of the table.
   */
  data: DataSummary;
  /**
   * The request's keys but the table, with defaults filled in.
   */
  settings: {
    [k: string]: unknown;
  };
  /**
   * By rising number of trees.
   */
  curve: CurvePoint[];
  /**
   * How the trees differ. With folds, it covers only the first, while `curve` covers all.
   */
  members: Members;
}

/**
 * Measure how a forest's score moves with its seed, and how its trees differ.
 */
export interface StabilityRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "stability";
  /**
   * The data.
   */
  table: TableSource;
  /**
   * More words for a missing cell: a list, or one by column, with "*" for all.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The most threads to use; all usable cores by default. No reply depends on it.
   */
  threads?: number;
  /**
   * The column to predict, in any letter case.
   */
  target: string;
  /**
   * Use only these columns, even if they look like ids.
   */
  features?: string[];
  /**
   * Leave these columns out.
   */
  ignore?: string[];
  /**
   * What these columns are. The levels of `text` are exactly as written.
   */
  types?: {
    [k: string]: "text" | "number" | "date";
  };
  /**
   * By default, classes are text, two numbers, or up to ten whole numbers that repeat.
   */
  task?: "classification" | "regression";
  /**
   * The class to detect, against all the others.
   */
  positive?: string | boolean | number;
  /**
   * The most thresholds on a numeric column.
   */
  maxThresholds?: number;
  /**
   * Thresholds lie midway between values, placed by rows; or on values, at even steps through the distinct ones.
   */
  binning?: "rows" | "steps";
  /**
   * Send progress messages before the reply.
   */
  progress?: boolean;
  /**
   * A column of row weights, which is then no feature.
   */
  weights?: string;
  /**
   * A column that says how long each row was observed. The model then learns a rate.
   */
  exposure?: string;
  /**
   * For these columns, 1 if the prediction may only rise with it, or -1 if it may only fall.
   */
  monotone?: {
    [k: string]: number;
  };
  /**
   * What decides any choice, and the default loss. It is `logLoss` for classes. For numbers it is `rmse`, unless there is an exposure or all the models name one other loss.
   */
  metric?:
    | "logLoss"
    | "accuracy"
    | "balancedAccuracy"
    | "auc"
    | "averagePrecision"
    | "rmse"
    | "mae"
    | "poissonDeviance"
    | "pinballLoss";
  /**
   * Defaults to cross-validation, or on a large table to one shuffle.
   */
  split?: SplitSettings;
  /**
   * The forest.
   */
  model?: ForestSpec;
  /**
   * Defaults to five seeds, counting up from the model's.
   */
  seeds?: number[];
  /**
   * The forest sizes to score. Defaults to 1, 3, 5, 11, … up to the model's trees.
   */
  counts?: number[];
}

/**
 * A linear, logistic or softmax layer over other models' outputs.
 */
export interface StackSpec {
  /**
   * For numbers: what training lowers. By default it follows `metric`.
   */
  loss?: "squared" | "absolute" | "poisson" | "quantile";
  /**
   * For the quantile loss: the share of targets that should lie below the prediction.
   */
  quantile?: number;
  /**
   * How replies and stacks refer to this model. Defaults to its kind.
   */
  name?: string;
  /**
   * The kind of model.
   */
  kind: "stack";
  /**
   * Models, by name or inline. Defaults to the other models, or one of each kind.
   */
  base?: (string | TreeSpec | ForestSpec | BoostingSpec | LinearSpec)[];
  /**
   * Which outputs the layer learns from. `train` leaks.
   */
  fitOn?: "outOfFold" | "validation" | "train";
  /**
   * For `outOfFold`: the folds of a base that holds out no rows of its own.
   */
  folds?: number;
  /**
   * Take this many steps of gradient descent, with no penalty, as the lessons do.
   */
  layerSteps?: number;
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
   * The predictions so far, on the loss's scale.
   */
  before: number[];
  /**
   * The targets minus `before`; for log loss, minus its probabilities.
   */
  residuals: number[];
  /**
   * The tree fitted to the residuals.
   */
  tree: TreeNode;
  /**
   * That tree's predictions.
   */
  fitted: number[];
  /**
   * `before` plus the rate times `fitted`.
   */
  after: number[];
  /**
   * Half the mean squared error of `before`, or its mean log loss.
   */
  lossBefore: number;
  /**
   * The same of `after`.
   */
  lossAfter: number;
  /**
   * For log loss: `after` as probabilities of class 1.
   */
  probabilities?: number[];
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
   * Each class's rows, or their total weight where rows have weights; null for regression.
   */
  counts: number[] | null;
  /**
   * The mean target; null for classification or no rows.
   */
  mean: number | null;
  /**
   * The prediction: the commonest class by its place (the first on a tie), or the mean. An empty
   * branch has its parent's, and an empty tree has null.
   */
  value: number | null;
  /**
   * The share of class 1 of two, or of the commonest of more; null for regression or no rows.
   */
  probability: number | null;
  /**
   * Gini, entropy in bits, the share not of the class `value`, or the mean squared error.
   */
  impurity: number;
  /**
   * Impurity times the number of rows, or times their weight.
   */
  risk: number;
  /**
   * Where rows have weights: their total.
   */
  weight?: number;
  /**
   * In boosting: G, the sum of the weighted residuals. `value` is then G / (H + l2).
   */
  residualSum?: number;
  /**
   * In boosting: H, the weighted sum of 1 for squared loss, or of p(1 − p) for log loss.
   */
  hessianSum?: number;
  /**
   * With Newton's gain: G² / (H + l2).
   */
  similarity?: number;
}

/**
 * The column by which a model's rate is multiplied, and how it was read.
 */
export interface StoredExposure {
  /**
   * As for a feature.
   */
  decimal?: "." | ",";
  /**
   * As for a feature.
   */
  unit?: string;
  /**
   * Whether labels are as written.
   */
  exact?: boolean;
  /**
   * Of numbers.
   */
  range?: number[];
  /**
   * The column's name.
   */
  name: string;
}

/**
 * A column that the model reads, or a part of a column of dates.
 */
export interface StoredFeature {
  /**
   * The column's name.
   */
  name: string;
  /**
   * Dates count days since 1970.
   */
  kind: "number" | "date" | "text";
  /**
   * For numbers and dates; ascending.
   */
  thresholds?: number[];
  /**
   * For text: the common levels, case-folded.
   */
  levels?: string[];
  /**
   * Seen in training; they act as unseen levels do.
   */
  rareLevels?: string[];
  /**
   * How the training table wrote 1.234.
   */
  decimal?: "." | ",";
  /**
   * How the training table wrote 01/02/2024.
   */
  dateOrder?: "dmy" | "mdy" | "ymd";
  /**
   * For numbers and dates: the least and greatest in training, if known.
   */
  range?: number[];
  /**
   * The share of training cells that were missing, if known.
   */
  missingShare?: number;
  /**
   * What followed its numbers, such as min.
   */
  unit?: string;
  /**
   * Whether levels are as written.
   */
  exact?: boolean;
  /**
   * Whether the prediction only rises or only falls with it.
   */
  monotone?: -1 | 1;
  /**
   * If it is this part of the date feature that has the same `name`.
   */
  part?: "weekday" | "hour" | "dayOfMonth" | "month" | "dayOfYear";
  /**
   * For dates: the zones of the training rows, in minutes ahead of UTC; empty if they had none. With this key, times are read on their own clock. Without it, they are read in UTC.
   */
  offsets?: number[];
}

/**
 * How far below and above its prediction a row's target may lie.
 */
export interface StoredInterval {
  /**
   * Of the rows, to be covered.
   */
  share: number;
  /**
   * Predicts the size of a row's error.
   */
  spread: StoredMember;
  /**
   * Ascending. The factors hold at these, and are interpolated between them.
   */
  predictions: number[];
  /**
   * Factors of the spread, which give the lower end.
   */
  lower: number[];
  /**
   * And those that give the upper end.
   */
  upper: number[];
  /**
   * The lower end stops here, unless the prediction is lower still.
   */
  floor?: number;
}

/**
 * A stack's second layer.
 */
export interface StoredLayer {
  /**
   * One for each member.
   */
  weights: number[];
  /**
   * Added to the weighted sum, by output.
   */
  bias: number[];
  /**
   * From that sum to the stack's outputs.
   */
  link: "identity" | "nonNegative" | "log" | "logistic" | "softmax";
  /**
   * What of the members' outputs is weighted.
   */
  inputs: "outputs" | "logOdds" | "logs";
  /**
   * Added to an output before its logarithm is taken.
   */
  floor?: number;
}

/**
 * A tree, a forest, a boosted model or a linear one.
 */
export interface StoredMember {
  /**
   * How its parts combine.
   */
  kind: "tree" | "forest" | "boosting" | "linear";
  /**
   * From its margins to its outputs.
   */
  link: "identity" | "nonNegative" | "log" | "logistic" | "softmax";
  /**
   * What its trees or terms are added to, by output.
   */
  start: number[];
  /**
   * Unless it is linear: the number of nodes in each tree.
   */
  trees?: number[];
  /**
   * With `trees`: the trees themselves.
   */
  nodes?: StoredNodes;
  /**
   * If it is linear; or if it is boosted, and carries on a trend.
   */
  terms?: StoredTerm[];
}

/**
 * The nodes of all the trees, end to end. Each field is a little-endian array in base64.
 */
export interface StoredNodes {
  /**
   * int32: the left child, counted from the root; the right follows. -1 at a leaf.
   */
  left: string;
  /**
   * uint16: an index into `features`. 0 at a leaf.
   */
  feature: string;
  /**
   * int32: left go numbers below `thresholds[cut]`; none for -1, and all for one past the end. For text, the bit of `levelSets` at which the node's set starts.
   */
  cut: string;
  /**
   * uint8: 1 if a missing number goes left, else 0.
   */
  missingLeft: string;
  /**
   * uint32: the training rows that reached the node, if they counted alike.
   */
  rows?: string;
  /**
   * float32: or else their weight, in units of the lightest row.
   */
  weights?: string;
  /**
   * float64: how far the split lowered their loss. 0 at a leaf.
   */
  gain: string;
  /**
   * float64: the node's output. With over two classes, a float32 for each class.
   */
  value: string;
  /**
   * Bits, lowest first, that send text right: one for a missing cell, one for each of `levels`, and one for all other text.
   */
  levelSets: string;
}

/**
 * How the target was read, so that a labelled table is read alike.
 */
export interface StoredTarget {
  /**
   * As for a feature.
   */
  decimal?: "." | ",";
  /**
   * As for a feature.
   */
  unit?: string;
  /**
   * Whether labels are as written.
   */
  exact?: boolean;
  /**
   * Of numbers.
   */
  range?: number[];
}

/**
 * What one feature adds to a member's margins.
 */
export interface StoredTerm {
  /**
   * An index into `features`.
   */
  feature: number;
  /**
   * For a number or date: what is taken off it.
   */
  centre?: number;
  /**
   * What it is then divided by.
   */
  scale?: number;
  /**
   * First of all, a number outside these two is moved to the nearer.
   */
  bounds?: number[];
  /**
   * And multiplied by, for each output.
   */
  slope?: number[];
  /**
   * Added too, each by output. The first is for a missing cell. Then comes one for any number; or one for each of `levels`, and one for all other text.
   */
  effects: number[][];
}

/**
 * The model's exact prediction over one or two features.
 */
export interface Surface {
  /**
   * For each feature, ascending. Cell i is `edges[i-1] < x <= edges[i]`; or of a feature that
   * has levels, its level i.
   */
  edges: number[][];
  /**
   * `values[i][j]` in the order of `features`; a flat list for one feature.
   */
  values: (number | null)[] | (number | null)[][];
  /**
   * For an ensemble: `values` after each tree or stage, on the same edges.
   */
  steps?: ((number | null)[] | (number | null)[][])[];
  /**
   * For bagged classes: the share of the trees that vote 1 in each cell.
   */
  voteFractions?: (number | null)[] | (number | null)[][];
  /**
   * For log loss: the probability of class 1 in each cell.
   */
  probabilities?: (number | null)[] | (number | null)[][];
  /**
   * For adaboost: the weighted vote in each cell, unless an alpha is infinite.
   */
  scores?: (number | null)[] | (number | null)[][];
  /**
   * For `"surface": "auto"`: the features that were taken.
   */
  features?: number[];
  /**
   * For `"surface": "auto"`: the point that fixes the others.
   */
  at?: (number | string)[];
}

/**
 * Which slice of feature space to map.
 */
export interface SurfaceOptions {
  /**
   * The one or two features that vary, by index.
   */
  features: number[];
  /**
   * A full point that fixes the other features; needed only if there are others.
   */
  at?: (number | string | boolean)[];
}

/**
 * The table itself, as `csv` or as `columns`, and how to read what could be read two ways.
 */
export interface TableSource {
  /**
   * The text of a CSV file.
   */
  csv?: string;
  /**
   * Each column's name, and the list of its cells.
   */
  columns?: {
    [k: string]: (string | number | boolean | null)[];
  };
  /**
   * Between cells. Found if left out.
   */
  delimiter?: "," | ";" | "\t" | "|";
  /**
   * The decimal mark. Found if left out.
   */
  decimal?: "." | ",";
  /**
   * For dates like 01/02/2024. Found if left out.
   */
  dateOrder?: "dmy" | "mdy" | "ymd";
  /**
   * Whether the first row names the columns; else they are 1, 2, …
   */
  header?: boolean;
  /**
   * Lines to pass over at the top. Left out, a title is found.
   */
  skipLines?: number;
  /**
   * Whether quotes enclose cells; else they are plain characters.
   */
  quotes?: boolean;
}

/**
 * What each split's choice said of its test rows: one entry for each row of the table.
 */
export interface TestedPredictions {
  /**
   * As `predict` gives them; null for a row that was never tested.
   */
  predictions: (string | boolean | number | null)[];
  /**
   * Likewise; null for regression.
   */
  probabilities: (number | number[] | null)[] | null;
  /**
   * The split that tested the row, as a place in `chosen.byFold`.
   */
  folds: (number | null)[];
  /**
   * As for `predict`.
   */
  emptyRows?: number[];
}

/**
 * Predicting the positive class wherever its probability is above a threshold.
 */
export interface ThresholdResult {
  /**
   * Predicted positive, and rightly.
   */
  truePositive: number;
  /**
   * Predicted positive, but negative.
   */
  falsePositive: number;
  /**
   * Predicted negative, but positive.
   */
  falseNegative: number;
  /**
   * Predicted negative, and rightly.
   */
  trueNegative: number;
  /**
   * That probability.
   */
  threshold: number;
  /**
   * Null if no row is predicted positive.
   */
  precision: number | null;
  /**
   * Null if no row is positive.
   */
  recall: number | null;
  /**
   * The share of rows that are classified rightly.
   */
  accuracy: number;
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
   */
  rules: Rule[];
  /**
   * One for each split node, parents first.
   */
  splits: Decision[];
}

/**
 * A node and everything below it.
 */
export interface TreeNode {
  /**
   * `root`, then for each step down L or R, or a dot and the branch's number from 1.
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
   */
  rowIds: string[];
  /**
   * For each of those rows, the row that it is a copy of, or its own id.
   */
  sourceIds: string[];
  /**
   * Those rows in summary.
   */
  stats: Stats;
  /**
   * The features that were searched; empty if the node stopped before searching.
   */
  features: number[];
  /**
   * Every legal split, by feature and then threshold; past 32 rows, each feature's best. Absent
   * from a compact trace.
   */
  candidates?: Split[];
  /**
   * The split that was taken; null at a leaf.
   */
  split: Split | null;
  /**
   * The first child of a split in two.
   */
  left: TreeNode | null;
  /**
   * The second.
   */
  right: TreeNode | null;
  /**
   * Why the node split or stopped.
   */
  reason: string;
  /**
   * For a multiway split: a child for each of its `levels`, in place of `left` and `right`.
   */
  children?: TreeNode[];
  /**
   * With named columns: each searched feature's best gain, or 0 if it has no split.
   */
  gains?: {
    [k: string]: number;
  };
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
   * With named columns: the features, in the order of their indices.
   */
  featureNames?: string[];
  /**
   * With named columns: each feature's levels in order, or null for numbers.
   */
  levelNames?: (string[] | null)[];
  /**
   * With named columns: the classes in order, the positive of two last; null for regression.
   */
  classNames?: string[] | null;
  /**
   * With named columns: the target.
   */
  targetName?: string;
  /**
   * With named columns: the one that names the rows, or null if they are numbered from 1.
   */
  idName?: string | null;
  /**
   * The root.
   */
  tree: TreeNode;
  /**
   * Every legal root split over all features, whatever `mtry`. Absent from a compact trace.
   */
  candidates?: Split[];
  /**
   * The first of those with the highest gain, even if the root did not take it.
   */
  best: Split | null;
  /**
   * One for each training row.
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
   */
  rows?: Row[];
  /**
   * compact leaves out every `candidates` key.
   */
  trace?: "full" | "compact";
  /**
   * Compare gains as computed in floating point, or exactly. The reference's requests default to computed, and all others to exact. Past 32 rows ties are always exact.
   */
  ties?: "computed" | "exact";
  /**
   * Add rules, ties, runners-up and importance.
   */
  explain?: boolean;
  /**
   * One name for each feature, used in rules and pictures.
   */
  featureNames?: string[];
  /**
   * The target's name, likewise.
   */
  targetName?: string;
  /**
   * The names of the classes 0 and 1.
   */
  classNames?: string[];
  /**
   * For each feature: null, or if it holds only 0 and 1, the names of those.
   */
  levelNames?: (string[] | null)[];
  /**
   * For `grade` alone: the figures that a student must give. By default an ensemble's totals.
   */
  ask?: ("impurity" | "gain" | "gains" | "oobMetric" | "predictions" | "loss" | "errors" | "alphas" | "weights")[];
  /**
   * Points to predict. A feature that has levels takes one of them.
   */
  probes?: (number | string | boolean)[][];
  /**
   * Add the exact prediction over one or two features. auto takes the two that sort most rows, with the others at their medians.
   */
  surface?: SurfaceOptions | "auto";
  /**
   * One point to predict with the unpruned tree.
   */
  probe?: number[];
  /**
   * The cost of a leaf in cost-complexity pruning. Adds `pruned`.
   */
  alpha?: number;
  /**
   * In place of `alpha`: the largest tree on the pruning path with at most this many leaves.
   */
  pruneTo?: number;
  /**
   * Add every pruned tree, from alpha 0 upwards.
   */
  pruningPath?: boolean;
}

/**
 * One decision tree.
 */
export interface TreeSpec {
  /**
   * How replies and stacks refer to this model. Defaults to its kind.
   */
  name?: string;
  /**
   * The kind of model.
   */
  kind: "tree";
  /**
   * For classes; Gini by default.
   */
  criterion?: "gini" | "entropy";
  /**
   * The most splits between the root and a leaf. Defaults to the limit.
   */
  maxDepth?: number;
  /**
   * Keep the splits that gain most, up to this many leaves.
   */
  maxLeaves?: number;
  /**
   * The fewest training rows in a leaf. The default grows with the table.
   */
  minLeaf?: number;
  /**
   * Prune by cross-validated cost-complexity. True unless `maxDepth` or `maxLeaves` is given.
   */
  prune?: boolean;
}

/**
 * A grid search.
 */
export interface TuneReply {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What was made of the table.
   */
  data: DataSummary;
  /**
   * The request's keys but the table, with defaults filled in.
   */
  settings: {
    [k: string]: unknown;
  };
  /**
   * The number of candidates.
   */
  tried: number;
  /**
   * In grid order, the first key slowest.
   */
  candidates: Candidate[];
  /**
   * The winner.
   */
  chosen: ChosenCandidate;
}

/**
 * Try every combination of some settings, and choose the first best.
 */
export interface TuneRequest {
  /**
   * Chosen by the caller, and echoed in every message that answers the request.
   */
  requestId?: string | number;
  /**
   * What to do.
   */
  operation: "tune";
  /**
   * The data.
   */
  table: TableSource;
  /**
   * More words for a missing cell: a list, or one by column, with "*" for all.
   */
  missing?:
    | string[]
    | {
        [k: string]: string[];
      };
  /**
   * The most threads to use; all usable cores by default. No reply depends on it.
   */
  threads?: number;
  /**
   * The column to predict, in any letter case.
   */
  target: string;
  /**
   * Use only these columns, even if they look like ids.
   */
  features?: string[];
  /**
   * Leave these columns out.
   */
  ignore?: string[];
  /**
   * What these columns are. The levels of `text` are exactly as written.
   */
  types?: {
    [k: string]: "text" | "number" | "date";
  };
  /**
   * By default, classes are text, two numbers, or up to ten whole numbers that repeat.
   */
  task?: "classification" | "regression";
  /**
   * The class to detect, against all the others.
   */
  positive?: string | boolean | number;
  /**
   * The most thresholds on a numeric column.
   */
  maxThresholds?: number;
  /**
   * Thresholds lie midway between values, placed by rows; or on values, at even steps through the distinct ones.
   */
  binning?: "rows" | "steps";
  /**
   * Send progress messages before the reply.
   */
  progress?: boolean;
  /**
   * A column of row weights, which is then no feature.
   */
  weights?: string;
  /**
   * A column that says how long each row was observed. The model then learns a rate.
   */
  exposure?: string;
  /**
   * For these columns, 1 if the prediction may only rise with it, or -1 if it may only fall.
   */
  monotone?: {
    [k: string]: number;
  };
  /**
   * What decides any choice, and the default loss. It is `logLoss` for classes. For numbers it is `rmse`, unless there is an exposure or all the models name one other loss.
   */
  metric?:
    | "logLoss"
    | "accuracy"
    | "balancedAccuracy"
    | "auc"
    | "averagePrecision"
    | "rmse"
    | "mae"
    | "poissonDeviance"
    | "pinballLoss";
  /**
   * Defaults to cross-validation, or on a large table to one shuffle.
   */
  split?: SplitSettings;
  /**
   * The settings that do not vary.
   */
  model?: TreeSpec | ForestSpec | BoostingSpec | LinearSpec;
  /**
   * Each setting and its values; the first key varies slowest. Defaults to a small grid.
   */
  grid?: {
    [k: string]: unknown[];
  };
  /**
   * The score that decides; `outOfBag` is for forests.
   */
  chooseBy?: "validation" | "outOfBag";
  /**
   * Give every candidate's test score.
   */
  revealTest?: boolean;
}

/**
 * Text that training never saw. It goes where the pooled levels go.
 */
export interface UnseenLevels {
  /**
   * The column's name.
   */
  column: string;
  /**
   * The rows that hold such text.
   */
  rows: number;
  /**
   * The first few.
   */
  examples: string[];
}

/**
 * The ensemble on one training row: the commonest vote (the first on a tie) or the mean.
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
   */
  values: number[];
  /**
   * The share of trees that say 1; of more than two classes, the winner's. Else null.
   */
  voteFraction: number | null;
}
