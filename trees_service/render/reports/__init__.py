"""What to show for each operation, whatever the format."""

from collections.abc import Iterator

from trees_service.exact.contract.grading_requests import ROWS_REQUESTS
from trees_service.exact.contract.requests import ignored_keys
from trees_service.protocol.call import Json
from trees_service.render.blocks import Block, Paragraph, Report
from trees_service.render.given import asked_in
from trees_service.render.reports import (  # noqa: F401 (each adds its own to REPORTS)
    about,
    boosting,
    comparison,
    evaluation,
    explanation,
    grading,
    models,
    sampling,
    stability,
    trees,
    tuning,
)
from trees_service.render.reports.by_name import REPORTS
from trees_service.render.wording import listed


def report_for(request: Json, reply: Json) -> Report:
    if "error" in reply:
        report = about.error(request, reply)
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
    asked = asked_in(request)
    if (model := ROWS_REQUESTS.get(asked.get("operation", "tree"))) is None:
        return
    if "rows" not in asked:
        yield Paragraph('No "rows" were sent, so these are the six built-in ones.', "note")
    body = {key: asked[key] for key in asked if key not in ("operation", "requestId")}
    if ignored := ignored_keys(model, body):
        yield Paragraph(f"Ignored keys: {listed(ignored)}.", "warning")
