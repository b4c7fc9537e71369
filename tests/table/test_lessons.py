"""Every figure that the two lessons print, to its printed digits, through the real process."""

import pytest

from tests.support import serve, validator
from tests.table.samples import lesson

REQUESTS = {
    "compare": lesson("compare"),
    "stability": lesson("stability"),
    "tune": lesson("tune", revealTest=True),
    "outOfBag": lesson("tune", chooseBy="outOfBag"),
}


@pytest.fixture(scope="module")
def replies():
    return dict(zip(REQUESTS, serve(REQUESTS.values()), strict=True))


def printed(record, keys):
    return " ".join(f"{record[key]:.4f}" for key in keys.split())


def test_requests_and_replies_fit_their_schemas(replies):
    for name, request in REQUESTS.items():
        validator(f"{request['operation']}.request").validate(request)
        validator(f"{request['operation']}.reply").validate(replies[name])


def test_models(replies):
    reply = replies["compare"]
    assert reply["data"]["rows"] == {"train": 756, "validation": 252, "test": 252}
    assert printed(reply["baseline"]["scores"], "validation test") == "0.8135 0.7579"
    tree, bagging, boosting, stacking, leaky = models = reply["models"]
    assert [(printed(m["scores"], "validation test"), m["cost"]) for m in models] == [
        ("0.8056 0.7778", 43),
        ("0.8413 0.7897", 568),
        ("0.8373 0.7738", 30),
        ("0.8254 0.7778", 645),
        ("0.7937 0.7778", 645),
    ]
    train = [printed(model["scores"], "train") for model in (tree, stacking, leaky)]
    assert train == ["0.8426", "0.8333", "0.8532"]
    assert [f"{weight:+.2f}" for weight in stacking["weights"]] == ["+1.99", "+1.54", "+1.45"]
    assert [f"{weight:+.2f}" for weight in leaky["weights"]] == ["+5.04", "+2.38", "+0.54"]
    inflation = [printed(model, "inflation") for model in (bagging, boosting, stacking)]
    assert inflation == ["0.0516", "0.0635", "0.0476"]
    assert (reply["chosen"]["name"], printed(reply["chosen"], "inflation")) == ("bagging", "0.0516")
    assert printed(bagging["versusBaseline"], "difference") == "0.0317"
    assert (bagging["seen"]["validation"], stacking["seen"]["validation"]) == ("chosen", "fitted")
    assert boosting["rounds"][-1]["validation"] == boosting["scores"]["validation"]


def test_shared_errors(replies):
    errors = replies["compare"]["errors"]
    assert (errors["wrongCounts"], errors["patterns"]) == ([185, 13, 9, 45], 7)
    assert printed(errors, "ceiling") == "0.7897"
    assert errors["pairs"] == [
        {"models": ["single tree", "bagging"], "differ": 17, "bothWrong": 46},
        {"models": ["single tree", "boosting"], "differ": 21, "bothWrong": 46},
        {"models": ["bagging", "boosting"], "differ": 6, "bothWrong": 52},
    ]


def test_stability(replies):
    members, curve = replies["stability"]["members"], replies["stability"]["curve"]
    assert (members["distinctRoots"], members["commonestRoot"]) == (9, 16)
    figures = "mean spread lowest highest"
    assert printed(members["validation"], figures) == "0.7744 0.0218 0.7222 0.8135"
    assert printed(members["test"], figures) == "0.7489 0.0246 0.6905 0.7897"
    differ = members["disagreement"]
    assert (round(differ["mean"], 1), differ["lowest"], differ["highest"]) == (46.2, 24, 77)
    assert [
        (
            point["trees"],
            printed(point["validation"], "mean spread"),
            printed(point["test"], "mean spread"),
        )
        for point in curve
    ] == [
        (1, "0.7786 0.0193", "0.7627 0.0088"),
        (3, "0.7944 0.0136", "0.7762 0.0102"),
        (5, "0.8032 0.0096", "0.7778 0.0148"),
        (11, "0.7984 0.0095", "0.7722 0.0122"),
        (21, "0.8103 0.0105", "0.7762 0.0082"),
        (31, "0.8183 0.0119", "0.7754 0.0124"),
        (41, "0.8214 0.0075", "0.7778 0.0066"),
    ]


def test_grid(replies):
    reply = replies["tune"]
    cells = [printed(cell["scores"], "validation test") for cell in reply["candidates"]]
    assert reply["tried"] == 24
    assert [", ".join(cells[start : start + 4]) for start in range(0, 24, 4)] == [
        "0.8135 0.7579, 0.8135 0.7579, 0.8135 0.7579, 0.8135 0.7579",
        "0.8095 0.7540, 0.8135 0.7579, 0.8175 0.7619, 0.8095 0.7579",
        "0.8175 0.7698, 0.8214 0.7817, 0.8175 0.7817, 0.8254 0.7817",
        "0.8214 0.7778, 0.8413 0.7897, 0.8373 0.7937, 0.8413 0.7857",
        "0.8254 0.7857, 0.8214 0.7817, 0.8254 0.7698, 0.8294 0.7738",
        "0.8175 0.7857, 0.8214 0.7778, 0.8095 0.7698, 0.8016 0.7698",
    ]
    by_test = max(reply["candidates"], key=lambda cell: cell["scores"]["test"])
    choices = [reply["chosen"], by_test, replies["outOfBag"]["chosen"]]
    assert [(c["settings"], printed(c["scores"], "validation test outOfBag")) for c in choices] == [
        ({"features": 6, "maxDepth": 4}, "0.8413 0.7897 0.7884"),
        ({"features": 6, "maxDepth": 6}, "0.8373 0.7937 0.7950"),
        ({"features": 6, "maxDepth": 8}, "0.8413 0.7857 0.7989"),
    ]


def test_only_the_chosen_candidate_has_a_test_score(replies):
    reply = replies["outOfBag"]
    tested = [index for index, cell in enumerate(reply["candidates"]) if "test" in cell["scores"]]
    assert tested == [reply["chosen"]["index"]]
    assert reply["chosen"]["seen"] == {"train": "fitted", "outOfBag": "chosen"}
