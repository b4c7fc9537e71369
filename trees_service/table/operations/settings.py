"""A reply's `settings`: the keys of a request that would repeat the one that it answers."""

from collections.abc import Sequence
from typing import Any

from trees_service.protocol.errors import InvalidRequest
from trees_service.table.contract.requests import ExperimentRequest, FitRequest, TrainingRequest
from trees_service.table.contract.specs import Spec, and_their_bases
from trees_service.table.evaluation.metrics import Metric, deciding_metric
from trees_service.table.ingest.dataset import Dataset

_METRICS: dict[str | None, str] = {
    "absolute": "mae",
    "poisson": "poissonDeviance",
    "quantile": "pinballLoss",
}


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
    return {spec.named_loss for spec in and_their_bases(specs) if spec.named_loss}


def metric_of(request: TrainingRequest, data: Dataset, specs: Sequence[Spec]) -> Metric:
    """By default, models that all name one loss are judged by it."""
    aims = {(spec.named_loss, spec.predicted_quantile) for spec in specs}
    if len(aims) > 1 and not request.metric and any(loss == "quantile" for loss, _ in aims):
        problem = (
            "These models do not all predict the same quantile, so no metric ranks them fairly."
        )
        raise InvalidRequest(
            problem, "/metric", advice="Try one quantile at a time, or set {metric}."
        )
    loss, quantile = aims.pop() if len(aims) == 1 else (None, None)
    usual = None if data.classes else _METRICS.get(loss) or _METRICS.get(data.usual_loss)
    return deciding_metric(request.metric or usual, data.classes, quantile)
