"""What to show for each operation, whatever the format."""

from trees_service.protocol.call import Json
from trees_service.render.blocks import Block, Paragraph, Report
from trees_service.render.reports import (  # noqa: F401 (each adds its own to REPORTS)
    about,
    boosting,
    comparison,
    evaluation,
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
        report = about.error(reply)
    else:
        report = REPORTS[request.get("operation", "tree")](request, reply)
    envelope: list[Block] = []
    if "requestId" in reply:
        envelope.append(Paragraph(f"Request {reply['requestId']}", "note"))
    if "ignored" in reply:
        envelope.append(Paragraph(f"Ignored keys: {listed(reply['ignored'])}.", "warning"))
    return report._replace(blocks=[*envelope, *report.blocks])
