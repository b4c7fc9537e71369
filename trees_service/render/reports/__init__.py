"""What to show for each operation, whatever the format."""

from collections.abc import Callable

from trees_service.render.blocks import Block, Json, Paragraph, Report
from trees_service.render.reports import (
    boosting,
    comparison,
    models,
    sampling,
    service,
    stability,
    trees,
    tuning,
)
from trees_service.render.wording import listed

REPORTS: dict[str, Callable[[Json, Json], Report]] = {
    "tree": trees.tree,
    "bootstrap": sampling.bootstrap,
    "bagging": sampling.bagging,
    "boosting": boosting.boosting,
    "split": trees.split,
    "compare": comparison.compare,
    "stability": stability.stability,
    "tune": tuning.tune,
    "fit": models.fit,
    "predict": models.predict,
    "describe": service.describe,
    "shutdown": service.shutdown,
}


def report_for(request: Json, reply: Json) -> Report:
    if "error" in reply:
        report = service.error(reply)
    else:
        report = REPORTS[request.get("operation", "tree")](request, reply)
    envelope: list[Block] = []
    if "requestId" in reply:
        envelope.append(Paragraph(f"Request {reply['requestId']}", "note"))
    if "ignored" in reply:
        envelope.append(Paragraph(f"Ignored keys: {listed(reply['ignored'])}.", "warning"))
    return report._replace(blocks=[*envelope, *report.blocks])
