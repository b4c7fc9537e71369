"""A reply's `settings`: the keys of a request that would repeat the one that it answers."""

from collections.abc import Sequence
from typing import Any

from trees_service.table.contract.requests import ExperimentRequest, FitRequest
from trees_service.table.contract.specs import Spec, and_their_bases
from trees_service.table.ingest.dataset import Dataset


def settings_of(
    request: ExperimentRequest | FitRequest, data: Dataset, **own: Any
) -> dict[str, Any]:
    """`own` are the operation's, with their defaults filled in."""
    unrepeated = {"table", "progress", "threads", "model", "models", "positive"}
    settings = request.model_dump(by_alias=True, exclude_none=True, exclude=unrepeated)
    settings |= {"target": data.target.name, "task": data.task}
    if data.classes == 2:
        settings["positive"] = data.target.labels[1]
    if division := data.division:
        keys = None if division.column is None else {"column"}
        settings["split"] = division.model_dump(by_alias=True, exclude_none=True, include=keys)
    elif not settings["split"]:
        del settings["split"]
    return settings | own


def named_losses(specs: Sequence[Spec]) -> set[str]:
    """Those that these models ask for themselves."""
    every = and_their_bases(specs)
    losses = {
        getattr(spec, "loss", None) or "quantile" * bool(getattr(spec, "quantile", None))
        for spec in every
    }
    return losses - {""}
