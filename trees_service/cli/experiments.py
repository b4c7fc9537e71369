"""`compare`, `stability`, `tune` and `fit` on a file."""

import argparse

from trees_service.cli.flags import keys_from
from trees_service.cli.output import answer_and_show
from trees_service.files import read_text


def run(options: argparse.Namespace) -> int:
    table = {"csv": read_text(options.file)}
    request = keys_from(options, {"operation": options.command, "table": table})
    if "grid" in request:
        request["grid"] = dict(request["grid"])
    return answer_and_show(options, request)
