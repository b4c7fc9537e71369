"""How a question by named columns is read, and how it is refused."""

from copy import deepcopy

import pytest

from tests.exact.tables import METHODS, question_for, walk
from tests.support import answer, bits, serve, validator
from trees_service import ServiceError, dispatch

OPERATIONS = [*METHODS, "split"]
COLUMNS = {"sky": ["sun", "rain", "sun", "fog"], "heat": [1, 2, 3, 4], "y": [0, 1, 1, 0]}


def ask(columns=COLUMNS, operation="tree", **keys):
    return dispatch(question_for(columns, operation, **keys))


def refusal(columns=COLUMNS, operation="tree", **keys):
    with pytest.raises(ServiceError) as caught:
        ask(columns, operation, **keys)
    return caught.value


def fault(*arguments, **keys):
    error = refusal(*arguments, **keys)
    return error.code, error.path


def cycle(values, size):
    return [values[row % len(values)] for row in range(size)]


def words(count):
    return [f"w{number:02}" for number in range(count)]


def classes(cells, **keys):
    return ask({"x": list(range(len(cells))), "y": cells}, **keys)["classNames"]


@pytest.mark.parametrize("gap", [None, "", "  ", float("nan")])
@pytest.mark.parametrize("name", ["sky", "heat", "w", "name", "y"])
def test_a_gap_names_its_cell(name, gap):
    columns = {"name": list("abcd"), "w": [1, 1, 2, 2], **deepcopy(COLUMNS)}
    columns[name][2] = gap
    error = refusal(columns, id="name", weights="w")
    assert (error.code, error.path) == ("invalid_table", f"/table/columns/{name}/2")
    assert f'"{name}", row 3' in error.message and "gap" in error.message


def test_a_path_escapes_a_column_name():
    assert fault({"km/h~": [1, None], "y": [0, 1]})[1] == "/table/columns/km~1h~0/1"


@pytest.mark.parametrize("keys", [{"ignore": ["notes"]}, {"features": ["sky", "heat"]}])
def test_a_column_that_is_not_used_may_hold_anything(keys):
    assert ask({"notes": [None, [], {}, 1], **COLUMNS}, **keys) == ask()


@pytest.mark.parametrize("cell", ["3", True, [3], {}, float("inf"), 10**400])
def test_a_stray_cell_among_numbers_is_named(cell):
    assert fault(COLUMNS | {"heat": [1, 2, cell, 4]}) == ("invalid_table", "/table/columns/heat/2")


def test_levels_are_exactly_as_written():
    levels = [" a", "1", "1.0", "?", "A", "a", "NA", "nan", "None", "null"]
    reply = ask({"x": levels[::-1] * 2, "y": cycle([0, 1], 20)}, splits="multiway")
    assert reply["levelNames"] == [levels]
    assert reply["tree"]["split"]["levels"] == [[level] for level in levels]


def test_booleans_are_levels_and_classes():
    reply = ask({"x": [True, False, True], "y": [False, True, False]}, probes=[[True], ["false"]])
    assert (reply["levelNames"], reply["classNames"]) == ([["false", "true"]], ["false", "true"])
    assert (reply["tree"]["split"]["threshold"], reply["probes"]["values"]) == (None, [0, 1])


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        (["dog", "Cat"], {}, ["Cat", "dog"]),
        (["Dog", "cat"], {}, ["cat", "Dog"]),
        (["Yes", "zero"], {}, ["zero", "Yes"]),
        (["true", "untrue"], {}, ["untrue", "true"]),
        ([10, 9], {}, ["9", "10"]),
        ([1.0, -1.0], {}, ["-1", "1"]),
        ([0.5, 0.25], {}, ["0.25", "0.5"]),
        (["yes", "zero", "no"], {}, ["no", "yes", "zero"]),
        (["No", "Yes"], {"positive": "No"}, ["Yes", "No"]),
        (["No", "Yes"], {"positive": "no"}, ["Yes", "No"]),
        ([True, False], {"positive": False}, ["true", "false"]),
        ([1, 2], {"positive": 1}, ["2", "1"]),
        ([1, 2], {"positive": "1.0"}, ["2", "1"]),
        (["a", "b", "c"], {"positive": "a"}, ["not a", "a"]),
        ([1, 2, 3] * 5, {}, ["1", "2", "3"]),
        (cycle([1, 2, 3], 14), {}, None),
        ([1, 2, 3.5] * 5, {}, None),
        (cycle(range(11), 110), {}, None),
        ([1, 2, 3], {"task": "classification"}, ["1", "2", "3"]),
        ([1, 2, 3], {"criterion": "entropy"}, ["1", "2", "3"]),
        ([0, 1], {"task": "regression"}, None),
        ([0, 1], {"criterion": "sse"}, None),
        ([0, 1], {"operation": "boosting"}, None),
        ([3, 7], {"operation": "boosting", "loss": "log"}, ["3", "7"]),
    ],
)
def test_the_classes_and_which_is_positive(cells, keys, expected):
    assert classes(cells, **keys) == expected


def test_the_positive_class_is_class_1():
    reply = ask({"x": [1, 2, 3], "y": ["a", "b", "c"]}, positive="a")
    assert [prediction["value"] for prediction in reply["predictions"]] == [1, 0, 0]


@pytest.mark.parametrize(
    ("extra", "keys", "id_name", "ids", "is_feature"),
    [
        ({}, {}, None, "1234", False),
        ({"who": list("pqrs")}, {}, "who", "pqrs", False),
        ({"who": list("pqrr")}, {}, None, "1234", True),
        ({"who": list("pqrs")}, {"features": ["who", "sky"]}, None, "1234", True),
        ({"who": list("pqrs")}, {"ignore": ["who"]}, None, "1234", False),
        ({"who": [5, 6, 7, 8.0]}, {}, None, "1234", True),
        ({"who": [5, 6, 7, 8.0]}, {"id": "who"}, "who", "5678", False),
        ({"ID": [5, 6, 7, 8]}, {}, "ID", "5678", False),
    ],
)
def test_which_column_names_the_rows(extra, keys, id_name, ids, is_feature):
    reply = ask(extra | COLUMNS, **keys)
    assert (reply["idName"], list(reply["tree"]["rowIds"])) == (id_name, list(ids))
    assert bool(extra.keys() & reply["featureNames"]) == is_feature


def test_a_tie_goes_to_the_first_feature_in_the_request():
    columns = {"b": [1, 2], "a": [1, 2], "y": [0, 1]}
    for keys, first in ({}, "b"), ({"features": ["a", "b"]}, "a"):
        reply = ask(columns, **keys)
        assert reply["featureNames"][reply["tree"]["split"]["feature"]] == first


def test_a_branch_with_no_rows_has_its_parents_value():
    columns = {"a": list("ppppqqqq"), "b": list("uvvvuuvw"), "y": list("nyyynnnn")}
    root = ask(columns, splits="multiway")["tree"]
    (empty,) = [node for node in walk(root) if not node["rowIds"]]
    assert (empty["id"], empty["stats"]["value"], root["stats"]["value"]) == ("root.1.3", 1, 0)


@pytest.mark.parametrize(
    ("columns", "keys", "path"),
    [
        ({"y": [0, 1]}, {}, "/table"),
        ({"x": [], "y": []}, {}, "/table"),
        ({"x": [1, 2], "y": [0]}, {}, "/table/columns/y"),
        ({"x": "ab", "y": [0, 1]}, {}, "/table/columns/x"),
        (COLUMNS, {"target": "z"}, "/target"),
        (COLUMNS, {"features": ["sky", "wind"]}, "/features/1"),
        (COLUMNS, {"features": ["y"]}, "/features/0"),
        (COLUMNS, {"ignore": ["wind"]}, "/ignore/0"),
        (COLUMNS, {"id": "sky"}, "/table/columns/sky/2"),
        (COLUMNS, {"weights": "sky"}, "/table/columns/sky/0"),
        (COLUMNS, {"weights": "y"}, "/weights"),
        (COLUMNS, {"positive": 2}, "/positive"),
        (COLUMNS, {"positive": 1, "criterion": "sse"}, "/positive"),
        (COLUMNS, {"task": "regression", "criterion": "gini"}, "/task"),
        (COLUMNS, {"target": "sky", "criterion": "sse"}, "/table/columns/sky/0"),
        (COLUMNS, {"mtry": 3}, "/mtry"),
        (COLUMNS, {"probes": [["snow", 1]]}, "/probes/0/0"),
        (COLUMNS, {"probe": ["sun", "hot"]}, "/probe/1"),
        (COLUMNS, {"operation": "adaboost", "target": "sky"}, "/target"),
        (COLUMNS, {"operation": "adaboost", "criterion": "sse"}, "/criterion"),
        (COLUMNS, {"operation": "adaboost", "mtry": 1}, "/mtry"),
        (COLUMNS, {"operation": "boosting", "criterion": "gini"}, "/criterion"),
        (COLUMNS, {"operation": "boosting", "loss": "log", "target": "sky"}, "/target"),
        (COLUMNS | {"y": [1] * 4}, {"operation": "boosting", "loss": "log"}, "/target"),
        (COLUMNS, {"operation": "split", "feature": "wind"}, "/feature"),
        (COLUMNS, {"operation": "split", "feature": "heat"}, "/threshold"),
        (COLUMNS, {"operation": "split", "feature": "sky"}, "/levels"),
        (COLUMNS, {"operation": "split", "feature": "sky", "levels": ["snow"]}, "/levels"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused_where_it_goes_wrong(columns, keys, path):
    code, where = fault(columns, **keys)
    assert code in ("invalid_request", "invalid_table") and where == path


SIZES = {
    "rows": (500, lambda n: ({"x": list(range(n)), "y": cycle([0, 1], n)}, {})),
    "features": (16, lambda n: ({name: [1, 2] for name in words(n)} | {"y": [0, 1]}, {})),
    "classes": (10, lambda n: ({"x": list(range(n)), "y": words(n)}, {})),
    "levels in sets": (12, lambda n: ({"x": words(n) * 2, "y": [0, 1] * n}, {})),
    "levels": (32, lambda n: ({"x": words(n) * 2, "y": [0, 1] * n}, {"splits": "multiway"})),
}


@pytest.mark.parametrize("name", SIZES)
def test_a_table_may_reach_each_limit_and_not_pass_it(name):
    most, make = SIZES[name]
    (inside, keys), (outside, _) = make(most), make(most + 1)
    assert ask(inside, **keys)["tree"]["split"]
    error = refusal(outside, **keys)
    assert error.code == "limit_exceeded" and str(most) in error.message


@pytest.mark.parametrize(
    ("operation", "key", "inside", "outside"),
    [
        ("tree", "maxDepth", 16, 17),
        ("tree", "maxDepth", 0, -1),
        ("tree", "maxDepth", 2.0, 2.5),
        ("tree", "minLeaf", 1, 0),
        ("tree", "maxLeaves", 1, 0),
        ("tree", "mtry", 0, -1),
        ("tree", "seed", 2**32 - 1, 2**32),
        ("bagging", "count", 20, 21),
        ("boosting", "stages", 20, 21),
        ("boosting", "rate", 1, 1.01),
        ("boosting", "rate", 1e-9, 0),
        ("boosting", "l2", 0, -1e-9),
        ("boosting", "minGain", 0, -1e-9),
        ("adaboost", "stages", 20, 21),
        ("adaboost", "stages", 0, -1),
    ],
)
def test_a_setting_may_reach_each_limit_and_not_pass_it(operation, key, inside, outside):
    ask(operation=operation, **{key: inside})
    assert refusal(operation=operation, **{key: outside}).path == f"/{key}"


@pytest.mark.parametrize(("inside", "outside"), [(1e12, 1.1e12), (1e-12, 9e-13), (1, 0), (1, -1)])
def test_a_weight_is_positive_and_within_reason(inside, outside):
    assert ask({"w": [1, inside, 1, 1], **COLUMNS}, weights="w")["tree"]["split"]
    assert fault({"w": [1, outside, 1, 1], **COLUMNS}, weights="w")[1] == "/table/columns/w/1"


def test_the_default_depth():
    def depth(**keys):
        root = ask({"x": list(range(24)), "y": [0, 1] * 12}, **keys)["tree"]
        return max(node["depth"] for node in walk(root))

    assert (depth(), depth(splits="multiway"), depth(maxLeaves=6)) == (3, 16, 5)


def own_keys(operation):
    return {"feature": "heat", "threshold": 2} if operation == "split" else {}


@pytest.mark.parametrize("operation", OPERATIONS)
def test_an_unknown_key_is_refused_with_a_suggestion(operation):
    error = refusal(operation=operation, max_depth=2, **own_keys(operation))
    assert (error.code, error.path) == ("invalid_request", "/max_depth")
    assert "maxDepth" in error.message


@pytest.mark.parametrize(
    ("operation", "key", "value"),
    [
        ("tree", "stages", 2),
        ("tree", "options", {}),
        ("bagging", "alpha", 0.1),
        ("boosting", "halfAlpha", False),
        ("adaboost", "rate", 0.5),
    ],
)
def test_a_key_of_another_method_or_form_is_refused(operation, key, value):
    assert fault(operation=operation, **{key: value}) == ("invalid_request", f"/{key}")


JUNK = [None, True, -1, 0, 1.5, 1e308, 10**30, 10**400, float("nan"), "", "junk", "sky", [], {}]
JUNK += [[None], [[]], [{}], ["sky"], [0, 0], [["sun", None]], {"columns": 1}, {"features": [[]]}]
KEYS = """table target features ignore id weights task positive criterion splits maxDepth minLeaf
    maxLeaves mtry seed trace ties explain featureNames targetName classNames levelNames probes
    surface probe alpha pruneTo pruningPath count stages rate loss start method l2 minGain halfAlpha
    feature threshold levels rows options"""


@pytest.mark.parametrize("operation", OPERATIONS)
def test_junk_in_any_key_gets_a_reply_or_a_clear_error(operation):
    question, crashes = question_for(COLUMNS, operation, **own_keys(operation)), []
    for key in KEYS.split():
        for junk in JUNK:
            try:
                bits(dispatch(question | {key: junk}))
            except ServiceError as error:
                if error.code == "internal_error" or not (error.path or error.bare):
                    crashes.append((key, junk, error.message))
            except Exception as error:
                crashes.append((key, junk, repr(error)))
    assert crashes == []


def test_the_loop_names_a_gap_and_goes_on():
    gap = question_for(COLUMNS | {"heat": [1, None, 3, 4]})
    error, reply = serve([gap, question_for(COLUMNS)])
    validator("error.reply").validate(error)
    assert (error["code"], error["path"]) == ("invalid_table", "/table/columns/heat/1")
    assert bits(reply) == bits(ask())


def test_yes_is_the_second_of_two_levels_and_a_probe_may_differ_in_case():
    request = question_for({"w": ["true", "unsure"] * 2, "y": [1, 0] * 2})
    for probe in 1, True, "TRUE":
        assert answer(request | {"probe": [probe]})["probe"]["value"] == 1


def test_a_mistyped_criterion_is_told_all_the_choices():
    refusal = answer(question_for({"x": [1, 2], "y": [0, 1]}, criterion="gain_ratio"))
    assert refusal["path"] == "/criterion" and "'error' or 'sse'" in refusal["error"]


def test_a_measurement_is_no_id_whatever_its_name():
    reply = answer(question_for({"humid": [0.5, 0.7], "x": [1, 1], "y": [0, 1]}))
    assert reply["featureNames"] == ["humid", "x"]
