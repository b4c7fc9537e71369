"""Reports on errors and on the service itself."""

from trees_service.exact.contract.hints import hint_for
from trees_service.protocol.call import Json
from trees_service.render.blocks import Paragraph, Report, Table
from trees_service.render.reports.registry import REPORTS, register
from trees_service.render.wording import listed


def error(request: Json, reply: Json) -> Report:
    blocks = [Paragraph(f"Error: {reply['error']}", "lead")]
    if hint := reply.get("hint") or hint_for(request, reply["error"], list(REPORTS)):
        blocks.append(Paragraph(hint))
    if "code" in reply:
        place = f" at {reply['path']}" if reply.get("path") else ""
        blocks.append(Paragraph(f"({reply['code']}{place})", "note"))
    return Report("The request failed", blocks)


@register
def describe(request: Json, reply: Json) -> Report:
    limits = [[name, f"{most:,}"] for name, most in reply["limits"].items()]
    return Report(
        "About the service",
        [
            Paragraph(f"trees-service {reply['version']}, protocol {reply['protocol']}", "lead"),
            Paragraph(f"Operations: {listed(reply['operations'])}."),
            Table(["limit", "at most"], limits),
        ],
    )


@register
def shutdown(request: Json, reply: Json) -> Report:
    return Report("Shutdown", [Paragraph("The service has shut down.", "lead")])
