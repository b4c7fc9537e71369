"""The Python functions' keyword arguments as a request's keys."""

from collections.abc import Mapping
from typing import Any

from trees_service.protocol import shorthand
from trees_service.protocol.errors import InvalidRequest, quoted
from trees_service.protocol.validation import camel_case

# Keys that lie inside another, and may be given on their own as their flags are.
_INSIDE = {
    "table": "delimiter decimal dateOrder header skipLines quotes",
    "split": "seed folds validation test stratify group time",
    "model": "maxDepth minLeaf trees vote rounds rate loss quantile criterion maxLeaves prune "
    "layerSteps",
}
_PLACES = {key: (holder, key) for holder, keys in _INSIDE.items() for key in keys.split()}
_PLACES["splitColumn"] = "split", "column"
_BY_COLUMN = {"missing", "types", "monotone"}  # whose own keys are columns' names


def request_keys(operation: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    request = {
        camel_case(key): _plain(value) for key, value in settings.items() if value is not None
    }
    for key in request.keys() - _BY_COLUMN:
        request[key] = _camel_cased(request[key])
    for key in request.keys() & {"features", "ignore", "missing"}:
        given = request[key]
        is_by_column = key == "missing" and isinstance(given, dict)
        request[key] = {k: _words(v) for k, v in given.items()} if is_by_column else _words(given)
    if isinstance(request.get("model"), str):
        request["model"] = shorthand.lone_model(request["model"])
    if isinstance(given := request.get("models"), str | list):
        request["models"] = _models([given] if isinstance(given, str) else given)

    places = _PLACES | ({"seed": ("model", "seed")} if operation == "fit" else {})
    if operation in (
        "tree",
        "bagging",
        "boosting",
        "adaboost",
    ):  # whose own keys all stand at the top
        places = {key: place for key, place in places.items() if place[0] == "table"}
    for key in request.keys() & places.keys():
        holder, inner = places[key]
        if holder == "model" and operation not in ("fit", "tune", "stability"):
            continue  # so that it is refused by its own name
        if not isinstance(within := request.setdefault(holder, {}), dict) or inner in within:
            raise InvalidRequest(f"{quoted(key)} is given twice, or clashes with {quoted(holder)}.")
        within[inner] = request.pop(key)
    return request


def _models(given: list[Any]) -> list[Any]:
    models = [shorthand.model(one) if isinstance(one, str) else one for one in given]
    others = [model for model in models if isinstance(model, dict)]
    return [
        shorthand.with_inline_bases(model, others) if isinstance(one, str) else model
        for one, model in zip(given, models)
    ]


def _plain(value: Any) -> Any:
    """With lists, text for keys, and Python's own numbers."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def _camel_cased(value: Any) -> Any:
    if isinstance(value, dict):
        return {camel_case(key): _camel_cased(item) for key, item in value.items()}
    return [_camel_cased(item) for item in value] if isinstance(value, list) else value


def _words(given: Any) -> list[str]:
    """One may stand for a list. Columns are known by their names as text."""
    return [str(word) for word in (given if isinstance(given, list) else [given])]
