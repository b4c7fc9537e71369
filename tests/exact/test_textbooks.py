"""The worked examples of common books and courses, to the digits that they print."""

import pytest

from tests.exact.student import Student
from tests.exact.tables import branches, textbook, trees_of, walk
from tests.support import serve
from trees_service import dispatch


def printed(figures, digits=4):
    return pytest.approx(figures, abs=0.5 * 10**-digits)


def outline(reply, node):
    """A leaf's class, or a split's feature and its branches by their levels."""
    if not (split := node["split"]):
        return reply["classNames"][node["stats"]["value"]]
    below = zip(map("|".join, split["levels"]), branches(node))
    return reply["featureNames"][split["feature"]], {k: outline(reply, n) for k, n in below}


def test_id3_on_tennis_through_the_loop():
    (reply,) = serve([textbook("tennis", criterion="entropy", splits="multiway")])
    assert reply["tree"]["gains"] == printed(
        {"Outlook": 0.2467, "Temperature": 0.0292, "Humidity": 0.1518, "Wind": 0.0481}
    )
    assert outline(reply, reply["tree"]) == (
        "Outlook",
        {
            "Overcast": "Yes",
            "Rain": ("Wind", {"Strong": "No", "Weak": "Yes"}),
            "Sunny": ("Humidity", {"High": "No", "Normal": "Yes"}),
        },
    )


def test_gain_ratios_on_tennis():
    root = dispatch(textbook("tennis", criterion="gainRatio", splits="multiway"))["tree"]
    assert list(root["gains"].values()) == printed([0.1564, 0.0188, 0.1518, 0.0488])
    assert root["split"]["feature"] == 0
    assert root["split"]["informationGain"] == printed(0.2467)
    assert root["split"]["splitInformation"] == printed(1.5774)


def test_cart_on_tennis():
    split = dispatch(textbook("tennis", criterion="gini"))["tree"]["split"]
    assert split["levels"] == [["Overcast"], ["Rain", "Sunny"]]
    assert (split["feature"], split["threshold"], split["gain"]) == (0, None, printed(0.1020))


def test_id3_on_the_restaurant():
    reply = dispatch(textbook("restaurant", criterion="entropy", splits="multiway"))
    gains, (feature, below) = reply["tree"]["gains"], outline(reply, reply["tree"])
    assert (gains["Pat"], gains["Type"]) == (printed(0.5409), 0)
    assert (feature, below["None"], below["Some"], below["Full"][0]) == ("Pat", "No", "Yes", "Hun")


def test_adaboost_on_ten_points():
    reply = dispatch(textbook("ten_points", "adaboost", stages=3))
    assert [tree["split"]["threshold"] for tree in trees_of(reply)] == [2.5, 8.5, 5.5]
    assert [stage["error"] for stage in reply["stages"]] == printed([0.3, 0.2143, 0.1818])
    assert [stage["alpha"] for stage in reply["stages"]] == printed([0.4236, 0.6496, 0.7520])
    assert (reply["classNames"], reply["trainingError"]) == (["-1", "1"], 0)


def test_adaboost_on_hearts():
    reply = dispatch(textbook("heart", "adaboost", criterion="gini", stages=1))
    (stage,), split = reply["stages"], reply["stages"][0]["tree"]["split"]
    assert (reply["featureNames"][split["feature"]], split["threshold"]) == ("weight", 176)
    assert (stage["alpha"], stage["wrongIds"]) == (printed(0.9730), ["4"])
    assert stage["nextWeights"] == pytest.approx([1 / 14] * 3 + [0.5] + [1 / 14] * 4)


def test_boosted_stumps_on_ten_values():
    reply = dispatch(textbook("ten_values", "boosting", start=0, rate=1, stages=6, maxDepth=1))
    summed = [2 * 10 * stage["lossAfter"] for stage in reply["stages"]]
    assert summed == printed([1.930, 0.801, 0.478, 0.306, 0.229, 0.172], 3)


def test_gradient_boosting_on_weights():
    reply = dispatch(textbook("weights", "boosting", rate=0.1, maxDepth=2))
    assert [reply["baseline"], reply["stages"][0]["after"][0]] == printed([71.17, 72.85], 2)


def test_log_loss_on_the_film():
    reply = dispatch(textbook("film", "boosting", loss="log", rate=0.8, maxDepth=2))
    leaves = [node["stats"]["value"] for node in walk(trees_of(reply)[0]) if not node["split"]]
    assert (reply["baseline"], sorted(leaves)) == (printed(0.6931), printed([-3, -0.75, 1.5]))


def test_newton_boosting_on_dosages():
    question = textbook("dosage", "boosting", method="newton", start=0.5, rate=0.3, maxDepth=2)
    stage = dispatch(question)["stages"][0]
    assert [cut["gain"] for cut in stage["tree"]["candidates"]] == printed([120.33, 4, 56.33], 2)
    assert stage["tree"]["right"]["split"]["gain"] == printed(140.17, 2)
    assert stage["after"][0] == pytest.approx(-2.65)


def test_the_student_gets_the_books_results_too():
    tennis = textbook("tennis", criterion="entropy", splits="multiway")
    root = Student(tennis).answer(working=True)["tree"]
    assert list(root["gains"].values()) == printed([0.2467, 0.0292, 0.1518, 0.0481])
    assert root["children"]["Overcast"] == {"value": "Yes", "impurity": 0}
    points = Student(textbook("ten_points", "adaboost")).answer()
    assert points["alphas"] == printed([0.4236, 0.6496, 0.7520])
    dosage = textbook("dosage", "boosting", method="newton", start=0.5, rate=0.3, stages=1)
    assert Student(dosage | {"maxDepth": 2}).answer()["predictions"][0] == -2.65
