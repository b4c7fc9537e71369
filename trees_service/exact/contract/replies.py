"""The shapes of the small operations' replies: one source for mypy and the schemas.

Nothing imports this module at run time, and no reply is validated against it.
"""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict


class Stats(TypedDict):
    """A set of rows in summary."""

    n: int
    """The number of rows."""
    counts: list[int] | None
    """Rows labelled 0 and rows labelled 1; null for regression."""
    mean: float | None
    """The mean target; null for classification or no rows."""
    value: float | None
    """The prediction: the majority label (0 on a tie) or the mean; null for no rows."""
    probability: float | None
    """The share labelled 1; null for regression or no rows."""
    impurity: float
    """Gini, entropy in bits, or mean squared error."""
    risk: float
    """Impurity times the number of rows, or times their weight."""
    weight: NotRequired[float]
    """Where rows have weights: their total."""
    residualSum: NotRequired[float]
    """In boosting: G, the sum of the weighted residuals. `value` is then G / (H + l2)."""
    hessianSum: NotRequired[float]
    """In boosting: H, the weighted sum of 1 for squared loss, or of p(1 − p) for log loss."""
    similarity: NotRequired[float]
    """With Newton's gain: G² / (H + l2)."""


class Split(TypedDict):
    """The split `x[feature] <= threshold`, scored."""

    feature: int
    """The index of the feature."""
    threshold: float
    """Rows at or below it go left."""
    lower: float | None
    """The largest value that goes left; null in a `split` reply."""
    upper: float | None
    """The smallest value that goes right; null in a `split` reply."""
    parent: Stats
    """All the rows."""
    left: Stats
    """The rows at or below the threshold."""
    right: Stats
    """The rows above the threshold."""
    leftIds: tuple[str, ...]
    """The ids of the left rows, in row order."""
    rightIds: tuple[str, ...]
    """The ids of the right rows, in row order."""
    weighted: float | None
    """The two sides' impurity, weighted by their sizes; null for no rows."""
    gain: float | None
    """The parent's impurity minus `weighted`; null if not legal."""
    legal: bool
    """Whether each side has at least `minLeaf` rows."""
    reason: str | None
    """Why the split is not legal."""


class TreeNode(TypedDict):
    """A node and everything below it."""

    id: str
    """`root`, then L or R for each step down."""
    dimensions: int
    """The number of features."""
    depth: int
    """0 at the root."""
    rowIds: tuple[str, ...]
    """The rows that reach this node."""
    sourceIds: list[str]
    """For each of those rows, the row that it is a copy of, or its own id."""
    stats: Stats
    """Those rows in summary."""
    features: list[int]
    """The features that were searched; empty if the node stopped before searching."""
    candidates: NotRequired[list[Split]]
    """Every legal split, by feature and then threshold. Absent from a compact trace."""
    split: Split | None
    """The split that was taken; null at a leaf."""
    left: "TreeNode | None"
    """The child at or below the threshold."""
    right: "TreeNode | None"
    """The child above the threshold."""
    reason: str
    """Why the node split or stopped."""


class Prediction(TypedDict):
    """What a tree says about one point."""

    value: float | None
    """The leaf's label or mean."""
    probability: float | None
    """The leaf's share of label 1; null for regression."""
    leaf: str
    """The leaf's id."""
    reason: str | None
    """Why there is no value."""


class Figure(TypedDict):
    """A number that may be undefined."""

    value: float | None
    """The number, or null."""
    reason: str | None
    """Why the value is null."""


class Probes(TypedDict):
    """Predictions for `probes`, in their order. Entries are null if the model has no rows."""

    values: list[float | None]
    """The model's predictions."""
    probabilities: NotRequired[list[float | None]]
    """For a tree: each leaf's share of label 1; nulls for regression."""
    leaves: NotRequired[list[str]]
    """For a tree: each leaf's id, which spells the path."""
    voteFractions: NotRequired[list[float | None]]
    """For bagged classification: the share of trees that say 1."""


SurfaceValues = list[float | None] | list[list[float | None]]


class Surface(TypedDict):
    """The model's exact prediction over one or two features."""

    edges: list[list[float]]
    """For each feature, ascending. Cell i is `edges[i-1] < x <= edges[i]`."""
    values: SurfaceValues
    """`values[i][j]` in the order of `features`; a flat list for one feature."""
    steps: NotRequired[list[SurfaceValues]]
    """For an ensemble: `values` after each tree or stage, on the same edges."""
    voteFractions: NotRequired[SurfaceValues]
    """For bagged classes: the share of the trees that vote 1 in each cell."""
    features: NotRequired[list[int]]
    """For `"surface": "auto"`: the features that were taken."""
    at: NotRequired[list[float]]
    """For `"surface": "auto"`: the point that fixes the others."""


class Condition(TypedDict):
    """One test on the way to a leaf."""

    feature: int
    """The index of the feature."""
    op: Literal["<=", ">"]
    """How the feature compares with the threshold."""
    threshold: float
    """The split's threshold, unrounded."""


class Rule(TypedDict):
    """A leaf as an if/then rule."""

    leaf: str
    """The leaf's id."""
    conditions: list[Condition]
    """All must hold. Only the tightest bound on each side of a feature is kept."""
    value: float | None
    """The leaf's prediction."""
    n: int
    """The leaf's number of rows."""
    text: str
    """The rule in words, with `featureNames`."""


class Place(TypedDict):
    """A legal split in brief."""

    feature: int
    """The index of the feature."""
    threshold: float
    """Rows at or below it go left."""
    gain: float
    """The gain as computed in floating point."""


class RunnerUp(Place):
    """The best split that does not tie exactly with the one taken."""

    margin: float
    """The gain of the split taken, minus this one's."""


class Decision(Place):
    """The split that a node took, and how close the call was."""

    node: str
    """The node's id."""
    ties: list[Place]
    """The other candidates whose gain is exactly the same."""
    runnerUp: RunnerUp | None
    """Null if every candidate ties."""


class TreeExplanation(TypedDict):
    """One tree, explained."""

    id: str
    """`tree`, a bagged tree's id, or `stage1`, `stage2`, …"""
    rules: list[Rule]
    """One for each leaf, left to right."""
    splits: list[Decision]
    """One for each split node, parents first."""


class Importance(TypedDict):
    """How much one feature's splits gained."""

    feature: int
    """The index of the feature."""
    name: str
    """From `featureNames`, or x0, x1, …"""
    gain: float
    """Its splits' gains, each weighted by the node's share of the rows, averaged over the trees."""
    share: float
    """Its part of all features' gain; 0 if that is 0."""


class OobScore(Figure):
    """The out-of-bag accuracy or mean squared error of the first few trees."""

    trees: int
    """How many trees."""
    eligible: int
    """The rows that at least one of them did not draw."""


class Explanation(TypedDict):
    """Why the model looks as it does."""

    trees: list[TreeExplanation]
    """Each tree or stage, in order."""
    importance: list[Importance]
    """Each feature, in order."""
    oobScores: NotRequired[list[OobScore]]
    """For bagging: the out-of-bag score after each tree."""


class Views(TypedDict):
    probes: NotRequired[Probes]
    """Present if the request has `probes`."""
    surface: NotRequired[Surface]
    """Present if the request has `surface`."""
    explanation: NotRequired[Explanation]
    """Present if `explain` is true."""


class PrunedTree(Views):
    """The tree pruned at `alpha`. Its probes, surface and explanation describe the pruned tree."""

    tree: TreeNode
    """The root of the pruned tree."""
    alpha: NotRequired[float]
    """With `pruneTo`: the least alpha that gives this tree."""
    leaves: int
    """Its number of leaves."""
    risk: float | None
    """Its leaves' risk per training row."""
    objective: float | None
    """`risk` plus alpha for each leaf."""
    reason: str | None
    """Why risk and objective are null."""


class PruningStep(TypedDict):
    """The pruned tree from this alpha up to the next step's."""

    alpha: float
    """Where this tree takes over."""
    leaves: int
    """Its number of leaves."""
    risk: float | None
    """Its leaves' risk per training row; null for no rows."""
    collapsed: list[str]
    """The split nodes of the grown tree that are leaves in this one."""


class TreeReply(Views):
    """One tree and its working. All but `pruned` describes the unpruned tree."""

    tree: TreeNode
    """The root."""
    candidates: NotRequired[list[Split]]
    """Every legal root split over all features, whatever `mtry`. Absent from a compact trace."""
    best: Split | None
    """The first of those with the highest gain, even if the root did not take it."""
    predictions: list[Prediction]
    """One for each training row."""
    probe: NotRequired[Prediction]
    """Present if the request has `probe`."""
    pruned: NotRequired[PrunedTree]
    """Present if the request has `alpha`."""
    pruningPath: NotRequired[list[PruningStep]]
    """Every distinct pruned tree, by rising alpha. Present if `pruningPath` is true."""


class SplitReply(Split):
    """A split, scored and graded."""

    optimal: bool
    """Whether it is legal and ties with the best legal split, within the targets' rounding."""
    best: list[Place]
    """All the best splits, by that measure, over all features."""


class DrawCount(TypedDict):
    """How often a row was drawn."""

    id: str
    """The row's id."""
    count: int
    """Its number of draws."""


class Draw(TypedDict):
    """One draw."""

    draw: int
    """Its number, from 1."""
    index: int
    """The drawn row's position, from 0."""
    sourceId: str
    """The drawn row's id."""


class BootstrapReply(TypedDict):
    """A sample drawn with replacement."""

    seed: int
    """The generator's state before the first draw."""
    indices: list[int]
    """The position of each drawn row."""
    counts: list[DrawCount]
    """One for each source row."""
    draws: list[Draw]
    """One for each draw."""
    rows: list[dict[str, Any]]
    """The drawn rows with all their keys; `id` is draw1, draw2, … and `sourceId` the row's id."""
    uniqueIds: list[str]
    """The rows drawn at least once."""
    oobIds: list[str]
    """The rows never drawn."""


class BaggedTree(TypedDict):
    """One member of the ensemble."""

    id: str
    """tree1, tree2, …"""
    bootstrapSeed: int
    """The generator's state before its row draws."""
    featureSeed: int
    """The generator's state before its feature draws."""
    bootstrapStart: int
    """Where in the stream its row draws start."""
    featureStart: int
    """Where in the stream its feature draws start."""
    featureBudget: int
    """The draws reserved for features, used or not."""
    sample: BootstrapReply
    """Its bag."""
    tree: TreeNode
    """Its root."""


class Vote(Figure):
    """The ensemble on one training row: the majority (0 on a tie) or the mean."""

    id: str
    """The row's id."""
    values: list[float]
    """Each tree's prediction."""
    voteFraction: float | None
    """The share of trees that say 1; null for regression or no trees."""


class OobVote(Figure):
    """One training row, predicted by the trees that did not draw it."""

    id: str
    """The row's id."""
    treeIds: list[str]
    """Those trees."""
    values: list[float]
    """Their predictions."""


class BaggingReply(Views):
    """A bagged ensemble and its working."""

    streamPolicy: str
    """How the random stream is shared out."""
    trees: list[BaggedTree]
    """The members."""
    predictions: list[Vote]
    """One for each training row."""
    oob: list[OobVote]
    """One for each training row."""
    eligible: int
    """The rows that have an out-of-bag prediction."""
    oobMetric: Figure
    """Accuracy or mean squared error over those rows."""


class Stage(TypedDict):
    """One round of boosting. Its lists have one entry for each training row."""

    stage: int
    """Its number, from 1."""
    before: list[float]
    """The predictions so far."""
    residuals: list[float]
    """The targets minus `before`."""
    tree: TreeNode
    """The tree fitted to the residuals."""
    fitted: list[float]
    """That tree's predictions."""
    after: list[float]
    """`before` plus the rate times `fitted`."""
    lossBefore: float
    """Half the mean squared error of `before`."""
    lossAfter: float
    """Half the mean squared error of `after`."""


class BoostingReply(Views):
    """A boosted model and its working."""

    baseline: float | None
    """The mean target, where every prediction starts; null for no rows."""
    predictions: list[float]
    """The final prediction for each training row."""
    stages: list[Stage]
    """The rounds, in order."""
    loss: Figure
    """Half the mean squared error of the final predictions."""


FaultCode = Literal[
    "not_best",
    "no_gain",
    "illegal_split",
    "too_deep",
    "feature_not_drawn",
    "stopped_early",
    "wrong_value",
    "wrong_impurity",
    "wrong_gain",
    "wrong_count",
    "wrong_oob",
    "wrong_prediction",
    "wrong_loss",
    "sides_swapped",
    "rate_left_out",
    "unanswered",
]


class Fault(TypedDict):
    """One slip."""

    path: str
    """A JSON Pointer into `answer`."""
    code: FaultCode
    """Its kind."""
    message: str
    """A hint that does not give the answer away."""
    expected: NotRequired[float | list[float] | list[dict[str, float]] | None]
    """With `reveal`: the figures; or each right feature and threshold, none for a leaf."""


class GradeReply(TypedDict):
    """An answer's marks."""

    correct: bool
    """Whether there is no fault in what was given."""
    score: float
    """The share of nodes and totals that are right. Optional and surplus work earns nothing."""
    faults: list[Fault]
    """Parents first, and tree by tree."""
    unanswered: list[str]
    """The parts of an answer that were left out. Each is a fault only with `complete`."""


class ExerciseReply(TypedDict):
    """A question to do by hand."""

    question: dict[str, Any]
    """A request, for its own operation, `split` and `grade`."""
    bags: NotRequired[list[list[str]]]
    """For bagging: the ids of the rows that each tree draws."""
