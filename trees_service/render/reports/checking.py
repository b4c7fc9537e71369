"""The report of the `check` command."""

from collections.abc import Iterator

from trees_service.protocol import codec
from trees_service.protocol.call import Json
from trees_service.render.blocks import Block, Code, Paragraph, Report
from trees_service.render.wording import clipped


def check(outcome: Json) -> Report:
    failure = outcome["failure"]
    if failure is None:
        return Report("Check", [Paragraph(f"All {outcome['cases']} requests agree.", "lead")])
    return Report("Check", list(_failure(failure, outcome["agreed"])))


def _failure(failure: Json, agreed: int) -> Iterator[Block]:
    def shown(value: object) -> str:
        return clipped(codec.encode(value).decode(), 200)

    yield Paragraph(failure["message"], "lead")
    if failure["kind"] in ("difference", "status"):
        yield Code(f"expected  {shown(failure['expected'])}\ngot       {shown(failure['got'])}")
    if failure["output"].strip():
        yield Paragraph("Its output starts:" if failure["kind"] == "junk" else "Its stderr ends:")
        yield Code("\n".join(failure["output"].splitlines()[-12:]))
    yield Paragraph(f"The smallest such request that was found, after {agreed} had agreed:")
    yield Code(codec.encode(failure["request"]).decode())
