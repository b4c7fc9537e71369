"""The shapes of the small operations' replies: one source for mypy and the schemas.

Nothing imports this module at run time, and no reply is validated against it.
"""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict


class Stats(TypedDict):
    """A set of rows in summary."""

    n: int
    """The number of rows."""
    counts: list[float] | None
    """Each class's rows, or their total weight where rows have weights; null for regression."""
    mean: float | None
    """The mean target; null for classification or no rows."""
    value: float | None
    """The prediction: the commonest class by its place (the first on a tie), or the mean. An empty
    branch has its parent's, and an empty tree has null."""
    probability: float | None
    """The share of class 1 of two, or of the commonest of more; null for regression or no rows."""
    impurity: float
    """Gini, entropy in bits, the share not of the class `value`, or the mean squared error."""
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
    """A split, scored: `x[feature] <= threshold`, or one by `levels`."""

    feature: int
    """The index of the feature."""
    threshold: float | None
    """Rows at or below it go left. Null for a split on levels."""
    lower: float | None
    """The largest value that goes left; null for levels, and in a `split` reply."""
    upper: float | None
    """The smallest value that goes right; null for levels, and in a `split` reply."""
    parent: Stats
    """All the rows."""
    left: Stats | None
    """The rows that go left; null for a multiway split."""
    right: Stats | None
    """The rows that go right; null for a multiway split."""
    leftIds: tuple[str, ...] | None
    """The ids of the left rows, in row order."""
    rightIds: tuple[str, ...] | None
    """The ids of the right rows, in row order."""
    weighted: float | None
    """The sides' impurity, weighted by their sizes; null for no rows."""
    gain: float | None
    """The parent's impurity minus `weighted`; for gainRatio, the ratio; for Newton's gain, the
    sides' `similarity` minus the parent's. Null if not legal."""
    legal: bool
    """Whether each side has at least `minLeaf` rows."""
    reason: str | None
    """Why the split is not legal."""
    levels: NotRequired[list[list[str]]]
    """For a split on levels: those of each branch. Of two sets, a level that could reach the node,
    but that none of its rows has, is in the set with more rows."""
    children: NotRequired[list[Stats]]
    """For a multiway split: the rows of each branch."""
    childIds: NotRequired[list[tuple[str, ...]]]
    """For a multiway split: the ids of each branch's rows."""
    informationGain: NotRequired[float]
    """For gainRatio: the parent's entropy minus `weighted`."""
    splitInformation: NotRequired[float]
    """For gainRatio: the entropy of the branches' sizes, by which that is divided."""


class TreeNode(TypedDict):
    """A node and everything below it."""

    id: str
    """`root`, then for each step down L or R, or a dot and the branch's number from 1."""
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
    """Every legal split, by feature and then threshold; past 32 rows, each feature's best. Absent
    from a compact trace."""
    split: Split | None
    """The split that was taken; null at a leaf."""
    left: "TreeNode | None"
    """The first child of a split in two."""
    right: "TreeNode | None"
    """The second."""
    reason: str
    """Why the node split or stopped."""
    children: NotRequired["list[TreeNode]"]
    """For a multiway split: a child for each of its `levels`, in place of `left` and `right`."""
    gains: NotRequired[dict[str, float]]
    """With named columns: each searched feature's best gain, or 0 if it has no split."""


class Prediction(TypedDict):
    """What a tree says about one point."""

    value: float | None
    """The leaf's label or mean."""
    probability: float | None
    """As in the leaf's `stats`."""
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
    """For a tree: each leaf's `probability`. For log loss: the probability of class 1."""
    leaves: NotRequired[list[str]]
    """For a tree: each leaf's id, which spells the path."""
    voteFractions: NotRequired[list[float | None]]
    """For bagged classes: the share of trees that say 1; of more than two, the winner's."""
    scores: NotRequired[list[float]]
    """For adaboost: the weighted vote, unless an alpha is infinite."""


SurfaceValues = list[float | None] | list[list[float | None]]


class Surface(TypedDict):
    """The model's exact prediction over one or two features."""

    edges: list[list[float]]
    """For each feature, ascending. Cell i is `edges[i-1] < x <= edges[i]`; or of a feature that
    has levels, its level i."""
    values: SurfaceValues
    """`values[i][j]` in the order of `features`; a flat list for one feature."""
    steps: NotRequired[list[SurfaceValues]]
    """For an ensemble: `values` after each tree or stage, on the same edges."""
    voteFractions: NotRequired[SurfaceValues]
    """For bagged classes: the share of the trees that vote 1 in each cell."""
    probabilities: NotRequired[SurfaceValues]
    """For log loss: the probability of class 1 in each cell."""
    scores: NotRequired[SurfaceValues]
    """For adaboost: the weighted vote in each cell, unless an alpha is infinite."""
    features: NotRequired[list[int]]
    """For `"surface": "auto"`: the features that were taken."""
    at: NotRequired[list[float | str]]
    """For `"surface": "auto"`: the point that fixes the others."""


class Condition(TypedDict):
    """One test on the way to a leaf."""

    feature: int
    """The index of the feature."""
    op: Literal["<=", ">", "in"]
    """How the feature compares with the threshold, or with the levels."""
    threshold: float | None
    """The split's threshold, unrounded; null for levels."""
    levels: NotRequired[list[str]]
    """The levels that pass."""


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
    threshold: float | None
    """Rows at or below it go left. Null for a split on levels."""
    gain: float
    """The gain as computed in floating point."""
    levels: NotRequired[list[list[str]]]
    """For a split on levels: those of each branch."""


class RunnerUp(Place):
    """The best split that does not tie exactly with the one taken."""

    margin: float
    """The gain of the split taken, minus this one's."""


class Decision(Place):
    """The split that a node took, and how close the call was."""

    node: str
    """The node's id."""
    ties: list[Place]
    """The other candidates whose gain is exactly the same. Past 32 rows, the candidates are each
    feature's best."""
    runnerUp: RunnerUp | None
    """Null if no candidate gains less."""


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


class Names(TypedDict):
    featureNames: NotRequired[list[str]]
    """With named columns: the features, in the order of their indices."""
    levelNames: NotRequired[list[list[str] | None]]
    """With named columns: each feature's levels in order, or null for numbers."""
    classNames: NotRequired[list[str] | None]
    """With named columns: the classes in order, the positive of two last; null for regression."""
    targetName: NotRequired[str]
    """With named columns: the target."""
    idName: NotRequired[str | None]
    """With named columns: the one that names the rows, or null if they are numbered from 1."""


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


class TreeReply(Views, Names):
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


class SplitReply(Split, Names):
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
    """The ensemble on one training row: the commonest vote (the first on a tie) or the mean."""

    id: str
    """The row's id."""
    values: list[float]
    """Each tree's prediction."""
    voteFraction: float | None
    """The share of trees that say 1; of more than two classes, the winner's. Else null."""


class OobVote(Figure):
    """One training row, predicted by the trees that did not draw it."""

    id: str
    """The row's id."""
    treeIds: list[str]
    """Those trees."""
    values: list[float]
    """Their predictions."""


class BaggingReply(Views, Names):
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
    """The predictions so far, on the loss's scale."""
    residuals: list[float]
    """The targets minus `before`; for log loss, minus its probabilities."""
    tree: TreeNode
    """The tree fitted to the residuals."""
    fitted: list[float]
    """That tree's predictions."""
    after: list[float]
    """`before` plus the rate times `fitted`."""
    lossBefore: float
    """Half the mean squared error of `before`, or its mean log loss."""
    lossAfter: float
    """The same of `after`."""
    probabilities: NotRequired[list[float]]
    """For log loss: `after` as probabilities of class 1."""


class BoostingReply(Views, Names):
    """A boosted model and its working."""

    baseline: float | None
    """Where every prediction starts: `start`, the mean or the log-odds; null for no rows."""
    predictions: list[float]
    """The final prediction for each training row, on the loss's scale."""
    stages: list[Stage]
    """The rounds, in order."""
    loss: Figure
    """Half the mean squared error of the final predictions, or their mean log loss."""
    probabilities: NotRequired[list[float]]
    """For log loss: the final predictions as probabilities of class 1."""


class AdaboostStageRecord(TypedDict):
    """One round of AdaBoost. Its lists of numbers have one entry for each training row."""

    stage: int
    """Its number, from 1."""
    weights: list[float]
    """The weights that its tree is fitted with. They add up to 1."""
    tree: TreeNode
    """That tree."""
    fitted: list[int]
    """The class that the tree gives each row, 0 or 1."""
    wrongIds: list[str]
    """The rows that it gets wrong."""
    error: float
    """Their total weight."""
    alpha: float | None
    """The tree's say: ½ ln((1 − error) / error). Null, for infinite, if the error is 0."""
    nextWeights: list[float]
    """The weights after it, which give the wrong rows half of the total."""
    trainingError: float
    """The share of rows that the vote of the trees so far gets wrong, by the first weights."""


class AdaboostReply(Views, Names):
    """An AdaBoost model and its working."""

    stages: list[AdaboostStageRecord]
    """The rounds, in order."""
    scores: list[float] | None
    """For each row, the alphas of the trees that say 1 minus those of the others. Null if an alpha
    is infinite, when the last tree decides alone."""
    predictions: list[int]
    """For each row, class 1 if its score is positive, and else class 0."""
    trainingError: float
    """The share of rows that those get wrong, by the first weights."""
    stopped: str | None
    """Why no further stage can be fitted, if none can."""
