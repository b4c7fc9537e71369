"""Reports as one HTML page that needs no network and no script."""

from collections.abc import Iterable, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from trees_service.protocol.call import Json
from trees_service.render.blocks import Paragraph, Report
from trees_service.render.branches import subtrees
from trees_service.render.escaping import in_order, printable
from trees_service.render.pictures.svg import colour
from trees_service.render.reports import report_for
from trees_service.render.wording import counted, number


def as_html(
    pairs: Iterable[tuple[Json, Json]], notes: Sequence[str] = (), embedded: bool = False
) -> str:
    """A page with a report for each request and its reply. `notes` follow a report's lead."""
    return page_of([_noted(report_for(*pair), notes) for pair in pairs], embedded)


def page_of(reports: Sequence[Report], embedded: bool = False) -> str:
    """If `embedded`, one element for another page, such as a notebook."""
    return _page().render(reports=reports, embedded=embedded)


def _typeset(test: str) -> str:
    return {"<=": "≤", ">=": "≥"}.get(test[:2], test[:2]) + test[2:]


def _noted(report: Report, notes: Sequence[str]) -> Report:
    blocks = [*report.blocks[:1], *map(Paragraph, notes), *report.blocks[1:]]
    return report._replace(blocks=blocks)


@cache
def templates_of(package: str) -> Environment:
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


@cache
def _page() -> Template:
    # A bidirectional override would reorder a page as it does a terminal. Markup is our own.
    environment = templates_of("trees_service.render").overlay(
        finalize=lambda value: in_order(printable(value)) if type(value) is str else value
    )
    environment.globals.update(
        kind=lambda block: type(block).__name__,
        subtrees=subtrees,
        colour=colour,
        typeset=_typeset,
        counted=counted,
        number=number,
    )
    return environment.get_template("page.html")
