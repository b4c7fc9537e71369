"""Each operation's report is the function of its name that is marked with `@register`."""

from collections.abc import Callable

from trees_service.protocol.call import Json
from trees_service.render.blocks import Report

Reporter = Callable[[Json, Json], Report]  # from a request and its reply

REPORTS: dict[str, Reporter] = {}


def register(reporter: Reporter) -> Reporter:
    REPORTS[reporter.__name__] = reporter
    return reporter
