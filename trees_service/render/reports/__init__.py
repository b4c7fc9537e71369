"""What to show for each operation, whatever the format."""

from collections.abc import Iterator

from trees_service.exact.contract.ensemble_requests import BootstrapRequest
from trees_service.exact.contract.questions import QUESTION_REQUESTS, unwrapped
from trees_service.exact.contract.reading import is_by_columns
from trees_service.exact.contract.requests import RowsRequest, ignored_keys
from trees_service.protocol.call import Json
from trees_service.render.blocks import Block, Paragraph, Report
from trees_service.render.reports import (  # noqa: F401 (each adds its own to REPORTS)
    adaboost,
    bagging,
    boosting,
    comparison,
    evaluation,
    explanation,
    fit_predict,
    grading,
    service,
    split,
    stability,
    trees,
    tuning,
)
from trees_service.render.reports.registry import REPORTS
from trees_service.render.wording import listed

_WITH_ROWS: dict[str, type[RowsRequest]] = {**QUESTION_REQUESTS, "bootstrap": BootstrapRequest}


def report_for(request: Json, reply: Json) -> Report:
    if "error" in reply:
        report = service.error(request, reply)
    else:
        report = REPORTS[request.get("operation", "tree")](request, reply)
    envelope: list[Block] = []
    if "requestId" in reply:
        envelope.append(Paragraph(f"Request {reply['requestId']}", "note"))
    return report._replace(blocks=[*envelope, *_unsaid(request, reply), *report.blocks])


def _unsaid(request: Json, reply: Json) -> Iterator[Block]:
    """What a reply leaves out to match the reference's."""
    if "error" in reply:
        return
    asked = unwrapped(request)
    if (model := _WITH_ROWS.get(asked.get("operation", "tree"))) is None or is_by_columns(asked):
        return
    if "rows" not in asked:
        yield Paragraph('No "rows" were sent, so these are the six built-in ones.', "note")
    body = {key: asked[key] for key in asked if key not in ("operation", "requestId")}
    if ignored := ignored_keys(model, body):
        yield Paragraph(f"Ignored keys: {listed(ignored)}.", "warning")
