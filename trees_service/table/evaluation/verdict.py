"""A comparison in one sentence, which claims no more than the paired tests support."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from trees_service.protocol.digits import digits_to_tell_apart, short
from trees_service.table.evaluation.metrics import Metric
from trees_service.table.evaluation.uncertainty import LEVEL

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Baseline, ComparedModel


def verdict(
    models: list[ComparedModel],
    chosen: ComparedModel,
    baseline: Baseline,
    metric: Metric,
    rows: int,
) -> tuple[bool, str]:
    """Whether any model beats the baseline, and the sentence."""
    others = [model for model in models if model is not chosen]

    def better(test: Any, level: float) -> bool:
        return bool(test["p"] < level and (test["difference"] > 0) == metric.higher_is_better)

    def names(group: list[ComparedModel]) -> str:
        *most, last = (f'"{model["name"]}"' for model in group)
        return f"{', '.join(most)} and {last}" if most else last

    scores: list[Any] = [chosen["scores"]["test"], baseline["scores"]["test"]]
    digits = digits_to_tell_apart(scores)
    ours, theirs = (f"{score:.1%}" if metric.is_share else short(score, digits) for score in scores)
    figures = f"{metric.title} {ours} against {theirs} on {rows:,} test rows"
    subject = f"{names([chosen])}, chosen on validation,"

    # Only the chosen model's test was planned; the others share one level between them.
    shared_level = LEVEL / max(len(others), 1)
    if not better(chosen["versusBaseline"], LEVEL):
        if winners := [model for model in others if better(model["versusBaseline"], shared_level)]:
            does = "does" if len(winners) == 1 else "do"
            return True, (
                f"{subject} does not beat the baseline beyond noise ({figures}), "
                f"but {names(winners)} {does}."
            )
        standing = (
            "is within noise of it" if chosen["versusBaseline"]["withinNoise"] else "is worse"
        )
        return False, f"Nothing beats the baseline: {subject} {standing} ({figures})."

    close = [model for model in others if model["versusChosen"]["withinNoise"]]
    ahead = [model for model in others if better(model["versusChosen"], LEVEL)]
    clauses = [f"{subject} beats the baseline ({figures})"]
    if ahead:
        clauses.append(f"{names(ahead)} did better still")
    if close:
        clauses.append(f"its difference from {names(close)} is within noise")
    if others and not (close or ahead):
        clauses.append("it also beats every other model")
    return True, "; ".join(clauses) + "."
