"""How rows are divided into train, validation and test."""

from trees_service import compare

TABLE = {"x": [n % 7 for n in range(200)], "y": [1] * 40 + [0] * 160}
STUMP = {"kind": "tree", "maxDepth": 1, "minLeaf": 1}


def negative_shares(**split):
    """In each part. The baseline always says 0, so they are its accuracies."""
    scores = compare(TABLE, "y", models=[STUMP], split=split)["baseline"]["scores"]
    return scores["train"], scores["validation"], scores["test"]


def test_each_part_keeps_the_shares_of_the_classes_whatever_the_seed():
    assert {negative_shares(seed=seed) for seed in range(10)} == {(0.8, 0.8, 0.8)}


def test_a_plain_shuffle_leaves_the_shares_to_the_seed():
    assert len({negative_shares(seed=seed, stratify=False) for seed in range(10)}) > 1


def test_each_part_gets_the_rows_asked_for():
    reply = compare(TABLE, "y", models=[STUMP], split={"validation": 0.1, "test": 0.3})
    assert reply["data"]["rows"] == {"train": 120, "validation": 20, "test": 60}
