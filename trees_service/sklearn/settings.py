"""An estimator's settings, checked and put in the engine's terms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from trees_service.protocol import limits
from trees_service.protocol.errors import ServiceError, quoted, suggestion
from trees_service.protocol.validation import camel_case, parse
from trees_service.table.contract.specs import BoostingSpec, ForestSpec, TreeSpec, TreesSpec
from trees_service.table.core.encoder import Feature
from trees_service.table.workers import usable_cores

_SPECS: dict[str, type[TreesSpec]] = {
    "tree": TreeSpec,
    "forest": ForestSpec,
    "boosting": BoostingSpec,
}


def spec_of(kind: str, settings: Mapping[str, Any]) -> TreesSpec:
    """A setting of None is left to the spec's default."""
    fields = _SPECS[kind].model_fields
    keys = {
        camel_case(name): value.item() if isinstance(value, np.generic) else value
        for name, value in settings.items()
        if name in fields and value is not None
    }
    if isinstance(keys.get("features"), float):  # scikit-learn's own 1.0 means all of them
        raise ValueError("features is a number of columns, and not a share, so it takes an int.")
    if "seed" in fields:
        keys["seed"] = _seed(settings["random_state"])
    try:
        return parse(_SPECS[kind], keys | {"kind": kind})
    except ServiceError as error:
        key = error.path.rpartition("/")[2]
        name = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), key)
        problem = error.problem.replace(quoted(key), quoted(name))
        raise ValueError(f"{name}={settings.get(name)!r} is not valid: {problem}") from None


def _seed(random_state: Any) -> int:
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    if not (isinstance(random_state, Integral) and 0 <= int(random_state) <= limits.SEED):
        raise ValueError(
            f"random_state={random_state!r} is not valid: it should be a whole number from 0 to "
            f"{limits.SEED}, a NumPy RandomState or None."
        )
    return int(random_state)


def threads_for(n_jobs: Any) -> int:
    """None is one thread, -1 is one for each core, and -2 leaves a core free."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or not (count := int(n_jobs)):
        raise ValueError(
            f"n_jobs={n_jobs!r} is not valid: it should be None, or a whole number other than 0."
        )
    return count if count > 0 else max(usable_cores() + 1 + count, 1)


def with_directions(features: Sequence[Feature], monotone: Any, classes: int) -> list[Feature]:
    """`monotone` has a direction for some names or positions, or lists one for every column."""
    if monotone is None:
        return list(features)
    if hasattr(monotone, "items"):
        given = list(monotone.items())
    elif np.shape(monotone) == (len(features),):
        given = list(enumerate(monotone))
    else:
        raise ValueError(
            f"monotone should be a dict, or list a direction for all {len(features)} columns."
        )
    places = {feature.name: place for place, feature in enumerate(features)}
    directed: dict[int, Feature] = {}
    for key, direction in given:
        place = _place(key, places)
        name = quoted(features[place].name)
        if place in directed:
            raise ValueError(f"monotone names {name} twice.")
        if not isinstance(direction, Real) or direction not in (-1, 0, 1):
            raise ValueError(f"monotone should be 1, -1 or 0 for {name}, not {direction!r}.")
        if direction and features[place].kind == "text":
            raise ValueError(f"{name} holds categories, which have no order to be monotone in.")
        if direction and classes > 2:
            raise ValueError(f"monotone is for numbers or two classes, and y has {classes}.")
        directed[place] = replace(features[place], direction=int(float(direction)))
    return [directed.get(place, feature) for place, feature in enumerate(features)]


def _place(key: Any, places: Mapping[str, int]) -> int:
    if isinstance(key, Integral) and 0 <= int(key) < len(places):
        return int(key)
    if not isinstance(key, str):
        raise ValueError(f"monotone names {key!r}, but positions run from 0 to {len(places) - 1}.")
    if key not in places:
        problem = f"monotone names {quoted(key)}, and X has no such column."
        raise ValueError(problem + suggestion(key, places))
    return places[key]
