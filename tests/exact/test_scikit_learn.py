"""An oracle that shares nothing with the reference. It is valid only where no gains tie."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.support import nodes, request_for
from trees_service import dispatch


@pytest.mark.parametrize("criterion", ["gini", "entropy", "sse"])
def test_trees_and_pruned_leaves_agree(criterion):
    random, compared = np.random.default_rng(0), 0
    for _ in range(150):
        x = random.normal(size=(32, 3)).astype(np.float32).astype(float)  # what scikit-learn sees
        y = x[:, 0] + random.normal(size=32)
        y = y if criterion == "sse" else (y > 0).astype(int)
        alpha = random.uniform(0, 0.15)
        request = request_for(x.tolist(), y.tolist(), criterion, depth=3, min_leaf=4)
        reply = dispatch(request | {"alpha": alpha, "explain": True})
        ours = nodes(reply["tree"])
        # scikit-learn breaks ties at random, and takes splits that gain nothing.
        tied = any(split["ties"] for split in reply["explanation"]["trees"][0]["splits"])
        if tied or any(node["candidates"] and not node["split"] for node in ours):
            continue
        settings = {"max_depth": 3, "min_samples_leaf": 4}
        if criterion == "sse":
            peer = DecisionTreeRegressor(**settings)
        else:
            peer = DecisionTreeClassifier(criterion=criterion, **settings)
        theirs = peer.fit(x, y).tree_
        splits = [node["split"] or {"feature": -2, "threshold": -2} for node in ours]
        assert [split["feature"] for split in splits] == theirs.feature.tolist()
        assert [split["threshold"] for split in splits] == pytest.approx(theirs.threshold)
        assert [row["value"] for row in reply["predictions"]] == pytest.approx(peer.predict(x))
        assert (
            reply["pruned"]["leaves"] == peer.set_params(ccp_alpha=alpha).fit(x, y).get_n_leaves()
        )
        compared += 1
    assert compared >= 40
