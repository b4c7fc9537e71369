"""A model's outputs as a reply gives them: in the target's labels, with probabilities."""

import gc
from typing import Any

import numpy as np

from trees_service.table.arrays import Outputs
from trees_service.table.core.model.models import likeliest_class


def predictions_of(
    outputs: Outputs, labels: list[Any], threshold: float = 0.5
) -> tuple[list[Any], list[Any] | None]:
    """The predictions, and for classes their probabilities."""
    numbers: list[Any] = _lists_by_row(outputs) if len(outputs) > 1 else outputs[0].tolist()
    if not labels:
        return numbers, None
    guesses = likeliest_class(outputs, threshold).astype(np.int64)
    return np.array(labels, object).take(guesses).tolist(), numbers


def class_keys(labels: list[Any]) -> Any:
    """The keys that say what `probabilities` are of."""
    return (
        {"positive": labels[1]} if len(labels) == 2 else {"classes": list(labels)} if labels else {}
    )


def _lists_by_row(outputs: Outputs) -> list[list[float]]:
    """The collector would go through these lists again and again while they are made."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        lists: list[list[float]] = outputs.T.tolist()
    finally:
        if collecting:
            gc.enable()
    return lists
