"""The keys that a page adds to a request."""

import pytest

from tests.support import answer, request_for
from trees_service.render.asking import DRAWN_OPERATIONS, for_pictures
from trees_service.service import OPERATIONS


def test_a_tree_gains_the_keys_that_it_leaves_out():
    request = {"explain": False}
    fuller = for_pictures(request)
    assert request == {"explain": False}
    assert fuller["explain"] is False
    assert {"surface", "pruningPath"} <= answer(fuller).keys()


def test_the_surface_shows_the_features_that_the_tree_uses():
    points = [[5, 0, 7, 0], [5, 0, 7, 1], [5, 1, 7, 0], [5, 1, 7, 1]]
    surface = answer(for_pictures(request_for(points, [0, 0, 0, 1])))["surface"]
    assert (surface["features"], surface["at"]) == ([1, 3], [5, 1, 7, 1])
    asked = request_for(points, [0, 0, 0, 1], surface={"features": [1, 3], "at": [5, 1, 7, 1]})
    assert answer(asked)["surface"].items() <= surface.items()


@pytest.mark.parametrize(
    "request_",
    [
        [],
        None,
        {"operation": ["tree"]},
        {"operation": "split", "feature": 0, "threshold": 1},
        {"operation": "bootstrap", "seed": 1},
        {"rows": []},
    ],
)
def test_other_requests_stay_as_they_are(request_):
    assert for_pictures(request_) == request_


@pytest.mark.parametrize("request_", [{"options": 3}, {"surface": None}, {"alpha": 11}])
def test_an_invalid_request_keeps_its_error(request_):
    assert answer(for_pictures(request_)) == answer(request_)
    assert "error" in answer(request_)


def test_every_operation_with_views_is_drawn():
    assert set(DRAWN_OPERATIONS) == {
        name for name, entry in OPERATIONS.items() if entry.takes_probes
    }
