"""Every method, against the independent student and against itself, on tables heavy in ties."""

from bisect import bisect_left
from collections import Counter
from fractions import Fraction
from itertools import product
from math import isclose
from random import Random

import pytest

from tests.exact.student import Student, average, decimal, logistic, weight_of
from tests.exact.tables import (
    CLASS_CRITERIA,
    METHODS,
    branches,
    question_for,
    random_question,
    trees_of,
    walk,
)
from tests.support import request_for, validator
from trees_service import dispatch

every_method = pytest.mark.parametrize("method", METHODS)


def questions(method, count, sizes=(2, 14), **kind):
    """With each, the chance that made it. A failure prints the question last."""
    for seed in range(count):
        chance = Random(f"{method} {sizes} {seed}")
        question = random_question(method, chance, chance.randint(*sizes), **kind)
        print(question)
        yield question, chance


def near(got, expected, scale=1):
    if isinstance(expected, list):
        return len(got) == len(expected) and all(near(*pair, scale) for pair in zip(got, expected))
    if got is None or expected is None:
        return got is expected
    return isclose(got, expected, rel_tol=1e-9, abs_tol=1e-11 * scale)


def check_stats(student, stats, rows, impurity, scale=1):
    assert stats["n"] == len(rows)
    assert near(stats.get("weight", len(rows)), weight_of(rows), 0)
    if student.classifies:
        assert near(stats["counts"], student.counts(rows), 0)
    if not rows:
        return
    assert near(stats["impurity"], impurity, scale**2)
    assert near(stats["risk"], impurity * weight_of(rows), scale**2 * weight_of(rows))
    if student.classifies:
        counts = student.counts(rows)
        share = (counts[1] if len(counts) == 2 else max(counts)) / sum(counts)
        assert near(stats["probability"], share)
    else:
        assert near(stats["mean"], average(rows, [row.y for row in rows]), scale)
    if "residualSum" in stats:
        sums = [stats["residualSum"], stats["hessianSum"]]
        assert near(sums, list(student.sums(rows)), scale * weight_of(rows))
    if student.criterion == "newton":
        assert near(stats["similarity"], student.similarity(rows), scale**2 * weight_of(rows))


def check_cut(student, split, cut, scale):
    assert (split["feature"], split.get("levels")) == (cut.feature, cut.levels)
    assert (split["lower"], split["upper"]) == (cut.gap or (None, None))
    assert near(split["threshold"], cut.gap and sum(cut.gap) / 2)
    assert near(split["gain"], cut.gain, scale)
    sides = split.get("children") or [split["left"], split["right"]]
    assert [side["n"] for side in sides] == list(map(len, cut.sides))


def check_node(student, got, node, ids, scale):
    assert got["sourceIds"] == [ids[row.place] for row in node.rows]
    check_stats(student, got["stats"], node.rows, node.impurity, scale)
    assert near(got["stats"]["value"], node.value, scale), got["id"]
    gain_scale = scale**2 * (weight_of(node.rows) if student.criterion == "newton" else 1)
    assert sorted(got["features"]) == node.features, got["id"]
    if student.is_named and node.features:
        names = [student.names[feature] for feature in node.features]
        assert sorted(got["gains"]) == sorted(names)
        gains = list(map(node.best_gain, node.features))
        assert near([got["gains"][name] for name in names], gains, gain_scale)
    cuts = node.cuts
    if len(ids) > 32:
        own = ([cut for cut in node.cuts if cut.feature == feature] for feature in node.features)
        size = student.scale(node) if node.rows else 0
        cuts = [student.highest(some, lambda cut: cut.gain, size)[0] for some in own if some]
    assert len(got["candidates"]) == len(cuts)
    for split, cut in zip(got["candidates"], cuts):
        check_cut(student, split, cut, gain_scale)
    assert bool(got["split"]) == bool(node.cut), got["id"]
    if node.cut:
        check_cut(student, got["split"], node.cut, gain_scale)
    for pair in zip(branches(got), node.children, strict=True):
        check_node(student, *pair, ids, scale)


def check_tree(student, reply, answer, scale):
    expected = [student.predict(answer["tree"], row.x) for row in student.rows]
    assert near([prediction["value"] for prediction in reply["predictions"]], expected, scale)


def check_bagging(student, reply, answer, scale):
    votes = student.notes["votes"]
    assert [tree["sample"]["indices"] for tree in reply["trees"]] == student.notes["bags"]
    assert near([vote["values"] for vote in reply["predictions"]], votes, scale)
    winners = [student.vote(values) if values else None for values in votes]
    assert near([vote["value"] for vote in reply["predictions"]], winners, scale)
    assert near([vote["value"] for vote in reply["oob"]], student.notes["oob"], scale)
    assert near(reply["oobMetric"]["value"], answer["oobMetric"], scale**2)


def check_boosting(student, reply, answer, scale):
    scores = student.notes["scores"]
    assert near(reply["baseline"], scores[0][0], scale)
    for stage, before, after in zip(reply["stages"], scores, scores[1:]):
        residuals = [student.residual(*pair).y for pair in zip(student.rows, before)]
        assert near([stage["before"], stage["after"]], [before, after], scale)
        assert near(stage["residuals"], residuals, scale)
        losses = [student.loss(before), student.loss(after)]
        assert near([stage["lossBefore"], stage["lossAfter"]], losses, scale**2)
        if student.question.get("loss") == "log":
            assert near(stage["probabilities"], list(map(logistic, after)))
    assert near(reply["predictions"], answer["predictions"], scale)
    assert near(reply["loss"]["value"], answer["loss"], scale**2)


def check_adaboost(student, reply, answer, scale):
    stages, notes = reply["stages"], student.notes
    assert near([stage["error"] for stage in stages], answer["errors"], 0)
    assert near([stage["alpha"] for stage in stages], answer["alphas"])
    assert near([stage["nextWeights"] for stage in stages], answer["weights"], 0)
    assert near([stage["weights"] for stage in stages[1:]], answer["weights"][:-1], 0)
    assert [stage["fitted"] for stage in stages] == notes["fitted"]
    assert bool(reply["stopped"]) == (bool(stages) and not answer["alphas"][-1])
    assert near(reply["scores"], notes["scores"][-1])
    for state, scores, said in zip([*stages, reply], notes["scores"][1:], notes["fitted"]):
        votes = said if scores is None else [int(score > student.noise) for score in scores]
        wrong = [vote != row.y for vote, row in zip(votes, student.rows)]
        assert near(state["trainingError"], average(student.rows, wrong))
        assert state is not stages[-1] or reply["predictions"] == votes


def check_against_student(question):
    reply, student = dispatch(question), Student(question)
    answer, scale = student.answer(), max(1, *(abs(row.y) for row in student.rows))
    ids = [row["id"] for row in question.get("rows", [])]
    if student.is_named:
        assert (reply["featureNames"], reply["levelNames"]) == (student.names, student.levels)
        assert reply["classNames"] == student.classes
        ids = [str(row.place + 1) for row in student.rows]
        ids = question["table"]["columns"].get(reply["idName"], ids)
    for pair in zip(trees_of(reply), student.roots, strict=True):
        check_node(student, *pair, ids, scale)
    check = dict(zip(METHODS, (check_tree, check_bagging, check_boosting, check_adaboost)))
    check[student.operation](student, reply, answer, scale)


@every_method
def test_the_student_agrees_on_short_tables(method):
    for question, _ in questions(method, 120):
        check_against_student(question)


@every_method
def test_the_student_agrees_on_either_side_of_32_rows(method):
    for question, _ in questions(method, 12, (31, 44)):
        check_against_student(question)


@pytest.mark.parametrize(
    ("columns", "keys"),
    [
        (
            {"x": [1, 2], "y": [1e9 + 1.5, 1e9]},
            {"operation": "boosting", "method": "newton", "start": 0, "minGain": 0.5},
        ),
        (
            {"x": [1, 2, 2], "w": [1e6, 1e-6, 1e6], "y": [0, 0, -1]},
            {"operation": "boosting", "weights": "w", "minGain": 0.25},
        ),
        (
            {"x": [1, 2, 2], "w": [1e-12, 1e12, 1e12], "y": ["b", "a", "b"]},
            {"weights": "w", "criterion": "gainRatio"},
        ),
    ],
    ids=["newton far from the start", "just under minGain", "ratio of tiny entropies"],
)
def test_the_student_agrees_where_floats_cancel(columns, keys):
    check_against_student(question_for(columns, **keys))


def by_rows(question):
    """A question on numbers alone, in the other form; or None if that cannot put it."""
    student = Student(question)
    options, is_boosting = student.options, student.operation == "boosting"
    is_new = options["criterion"] in ("gainRatio", "error") and student.operation != "adaboost"
    if is_new or "maxLeaves" in question or len(student.classes or ()) > 2:
        return None
    own = ["operation", "loss", "method", "start", "l2", "minGain", "halfAlpha"]
    usual = {
        "bagging": {"seed": options["seed"], "count": 5},
        "boosting": {"rate": 0.5, "stages": 3},
        "adaboost": {"stages": 3},
    }.get(student.operation, {})
    request = request_for(
        [row.x for row in student.rows],
        [float(row.y) for row in student.rows],
        "sse" if is_boosting else options["criterion"],
        depth=options["maxDepth"],
        min_leaf=options["minLeaf"],
        mtry=options["mtry"],
        ties="exact",
        **usual | {key: question[key] for key in [*own, *usual] if key in question},
    )
    request["options"]["seed"] = options["seed"]
    return request


def shapes(reply):
    """Where each node splits, and then all their values."""
    nodes = [node for tree in trees_of(reply) for node in walk(tree)]
    keys = ("feature", "threshold")
    splits = [(n["id"], n["split"] and [n["split"][key] for key in keys]) for n in nodes]
    return splits, [node["stats"]["value"] for node in nodes]


def check_same_trees(*requests):
    (splits, values), (other_splits, other_values) = map(shapes, map(dispatch, requests))
    assert splits == other_splits and near(values, other_values)


@every_method
def test_the_rows_form_agrees_with_the_columns_form_and_the_student(method):
    for question, _ in questions(method, 40, words=False, weighted=False):
        if request := by_rows(question):
            check_against_student(request)
            check_same_trees(question, request)


@pytest.mark.parametrize("method", ["tree", "boosting", "adaboost"])
def test_whole_weights_are_repeated_rows(method):
    for question, chance in questions(method, 40, weighted=True):
        columns = question["table"]["columns"]
        times = columns["w"] = [chance.randint(1, 4) for _ in columns["w"]]
        question |= {"minLeaf": 1, "features": [name for name in columns if name in "abcd"]}
        repeated = {
            name: [cell for cell, count in zip(cells, times) for _ in range(count)]
            for name, cells in columns.items()
        }
        plain = {key: question[key] for key in question if key != "weights"}
        check_same_trees(question, plain | {"table": {"columns": repeated}})


def without_candidates(value):
    if isinstance(value, dict):
        return {key: without_candidates(value[key]) for key in value if key != "candidates"}
    return list(map(without_candidates, value)) if isinstance(value, list) else value


@every_method
def test_a_compact_trace_only_leaves_out_the_candidates(method):
    for question, chance in questions(method, 25, (2, 40)):
        question["explain"] = chance.random() < 0.5
        assert dispatch(question | {"trace": "compact"}) == without_candidates(dispatch(question))


def leaf_for(node, point):
    while split := node["split"]:
        cell = point[split["feature"]]
        if "levels" in split:
            (way,) = [way for way, levels in enumerate(split["levels"]) if cell in levels]
        else:
            way = cell > split["threshold"]
        node = branches(node)[way]
    return node


def model_says(question, reply, point):
    """By routing through the reply's own trees."""
    values = [leaf_for(tree, point)["stats"]["value"] for tree in trees_of(reply)]
    if question["operation"] == "boosting":
        return reply["baseline"] + question.get("rate", 0.5) * sum(values)
    if question["operation"] == "adaboost":
        alphas = [stage["alpha"] for stage in reply["stages"]]
        if None in alphas:
            return values[-1]
        return int(sum(alpha if one else -alpha for alpha, one in zip(alphas, values)) > 1e-12)
    if values and reply["classNames"]:
        return min(Counter(values).items(), key=lambda pair: (-pair[1], pair[0]))[0]
    return sum(values) / len(values) if values else None


def passes(condition, point):
    cell = point[condition["feature"]]
    if condition["op"] == "in":
        return cell in condition["levels"]
    return (cell <= condition["threshold"]) == (condition["op"] == "<=")


def check_views(question, chance):
    numbers = [-2, 0, 0.1, 0.15, 0.25, 0.4, 0.5, 0.6, 1, 1.5, 2, 3.5, 9]
    cells = [levels or numbers for levels in Student(question).levels]
    points = [list(map(chance.choice, cells)) for _ in range(12)]
    axes = chance.sample(range(len(cells)), min(len(cells), chance.randint(1, 2)))
    views = {"probes": points, "surface": {"features": axes, "at": points[0]}, "explain": True}
    reply = dispatch(question | views)
    assert near(reply["probes"]["values"], [model_says(question, reply, x) for x in points])
    for crossing in product(*(cells[axis] for axis in axes)):
        value, point = reply["surface"]["values"], points[0].copy()
        for axis, cell, edges in zip(axes, crossing, reply["surface"]["edges"]):
            point[axis] = cell
            is_level = isinstance(cell, str)
            value = value[cells[axis].index(cell) if is_level else bisect_left(edges, cell)]
        assert near(value, model_says(question, reply, point))
    for tree, explained in zip(trees_of(reply), reply["explanation"]["trees"], strict=True):
        for point in points:
            leaf = leaf_for(tree, point)
            (rule,) = [
                rule
                for rule in explained["rules"]
                if all(passes(condition, point) for condition in rule["conditions"])
            ]
            assert (rule["leaf"], rule["value"]) == (leaf["id"], leaf["stats"]["value"])


@every_method
def test_probes_surfaces_and_rules_follow_the_trees(method):
    for question, chance in questions(method, 40, (2, 40)):
        check_views(question, chance)


def check_ties(question):
    student = Student(question)
    student.answer()
    explained = dispatch(question | {"explain": True})["explanation"]["trees"]
    for root, tree in zip(student.roots, explained, strict=True):
        nodes = [node for node in root.below() if node.cut]
        for node, decision in zip(nodes, tree["splits"], strict=True):
            tied = [(cut.feature, cut.levels) for cut in student.best_cuts(node)[1:]]
            assert [(tie["feature"], tie.get("levels")) for tie in decision["ties"]] == tied
            gains = sorted((cut.gain for cut in node.cuts), reverse=True)[len(tied) + 1 :]
            assert near((decision["runnerUp"] or {}).get("gain"), gains[0] if gains else None)


@every_method
def test_an_explanation_has_every_tie_and_the_runner_up(method):
    for question, _ in questions(method, 30):
        check_ties(question)


def cheapest(node, alpha, total):
    """The least cost of the tree below a node, and the fewest leaves that have it."""
    closed = node.impurity * weight_of(node.rows) / total + alpha
    below = [cheapest(child, alpha, total) for child in node.children]
    if not below or closed <= sum(cost for cost, _ in below) + Fraction(1, 10**80):
        return closed, 1
    return tuple(map(sum, zip(*below)))


def check_pruning(question, chance):
    student, alpha = Student(question), chance.choice([0, 0.001, 0.01, 0.05, 0.1, 0.125, 0.25])
    student.answer()
    root, total = student.roots[0], weight_of(student.rows)
    reply = dispatch(question | {"alpha": alpha, "pruningPath": True})
    cost, leaves = cheapest(root, decimal(alpha), total)
    pruned, path = reply["pruned"], reply["pruningPath"]
    assert pruned["leaves"] == leaves == sum(not node["split"] for node in walk(pruned["tree"]))
    assert near([pruned["objective"], pruned["risk"]], [cost, cost - decimal(alpha) * leaves])
    assert (path[0]["alpha"], path[-1]["leaves"]) == (0, 1)
    for step, end in zip(path, [*(step["alpha"] for step in path[1:]), path[-1]["alpha"] + 1]):
        for share in 0.001, 0.999:
            within = Fraction(step["alpha"] + share * (end - step["alpha"]))
            cost, leaves = cheapest(root, within, total)
            assert step["leaves"] == leaves and near(step["risk"], cost - within * leaves)
    most = chance.randint(1, 6)
    fitting = next(step["leaves"] for step in path if step["leaves"] <= most)
    assert dispatch(question | {"pruneTo": most})["pruned"]["leaves"] == fitting


def test_pruning_finds_the_cheapest_tree():
    for question, chance in questions("tree", 80, (4, 36)):
        check_pruning(question, chance)


def check_splits(question, chance):
    question = {key: question[key] for key in question if key not in ("mtry", "maxLeaves")}
    student = Student(question | {"maxDepth": 1})
    student.answer()
    root = student.roots[0]
    best = student.best_cuts(root)
    for cut in [*best[:1], *chance.sample(root.cuts, min(len(root.cuts), 3))]:
        where = {"threshold": cut.gap[0]} if cut.gap else {"levels": cut.levels[0]}
        where = {} if student.multiway and cut.levels else where
        feature = chance.choice([cut.feature, student.names[cut.feature]])
        reply = dispatch(question | {"operation": "split", "feature": feature} | where)
        assert reply["legal"] and near(reply["gain"], cut.gain)
        assert reply["optimal"] == (cut in best)
        places = [(place["feature"], place.get("levels")) for place in reply["best"]]
        assert places == [(cut.feature, cut.levels) for cut in best]
        sides = reply.get("children") or [reply["left"], reply["right"]]
        for stats, rows in zip(sides, cut.sides, strict=True):
            check_stats(student, stats, rows, rows and student.impurity(rows))


def test_split_scores_a_cut_as_the_student_does():
    for question, chance in questions("tree", 60, (2, 40)):
        check_splits(question, chance)


@every_method
def test_requests_and_replies_fit_their_schemas(method):
    for question, _ in questions(method, 6, (3, 8)):
        question |= {"explain": True, "surface": "auto"}
        question |= {"alpha": 0.01, "pruningPath": True} if method == "tree" else {}
        validator(f"{method}.request").validate(question)
        validator(f"{method}.reply").validate(dispatch(question))


@pytest.mark.parametrize("where", [{"levels": ["p"]}, {"splits": "multiway"}])
@pytest.mark.parametrize("criterion", CLASS_CRITERIA)
def test_a_split_fits_its_schemas(criterion, where):
    columns = {"a": list("ppqr"), "y": list("xyzz")}
    question = question_for(columns, "split", feature="a", criterion=criterion, **where)
    validator("split.request").validate(question)
    validator("split.reply").validate(dispatch(question))
