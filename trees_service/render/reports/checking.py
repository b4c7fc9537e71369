"""The report of the `check` command."""

from collections.abc import Iterator
from typing import Any

from trees_service.protocol import codec
from trees_service.protocol.call import Json
from trees_service.render.blocks import Block, Code, Paragraph, Report, Section, Table
from trees_service.render.wording import clipped, counted, in_full, number

_COLUMNS = {"byTieBreak": "of which by another tie-break", "notRun": "not run"}
_WITH_STDOUT = ("junk", "fault", "shape", "refusal")  # the other kinds come with stderr
_MOST_LINES = 12


def check(outcome: Json) -> Report:
    cases, agreed, tallies = outcome["cases"], outcome["agreed"], outcome["operations"]
    lead = f"All {cases}" if agreed == cases else f"{agreed} of {cases}"
    blocks: list[Block] = [Paragraph(f"{lead} requests agree.", "lead")]
    if outcome["notRun"]:
        note = "because the program had spent too long on others without replying."
        blocks.append(
            Paragraph(f"It was not run on {counted(outcome['notRun'], 'request')}, {note}")
        )
    blocks.append(_counts(outcome))
    for name, tally in tallies.items():
        if tally["failure"]:
            blocks.append(Section(f"{name}: the smallest failure", [*_failure(tally["failure"])]))
    return Report("Check", blocks)


def _counts(outcome: Json) -> Table:
    """The rarer columns are there only if they hold something."""
    titles = {"cases": "requests", "agreed": "agree"}
    titles |= {key: title for key, title in _COLUMNS.items() if outcome[key]}
    rows = [
        [name, *(str(own[key]) for key in titles)] for name, own in outcome["operations"].items()
    ]
    return Table(["operation", *titles.values()], rows)


def _failure(failure: Json) -> Iterator[Block]:
    kind, where, expected, got = (failure[key] for key in ("kind", "where", "expected", "got"))
    yield Paragraph(f"{where[:1].upper()}{where[1:]}: " * bool(where) + failure["message"])
    if kind in ("difference", "status"):
        yield Code(f"expected  {_as_json(expected)}\ngot       {_as_json(got)}")
    elif expected is not None:
        got = len(got) if failure["code"] == "wrong_count" and isinstance(got, list) else got
        yield Code(f"expected  {_right(expected)}\ngot       {_dataset(got)}")
    if failure["output"].strip():
        lines = failure["output"].splitlines()
        is_stdout = kind in _WITH_STDOUT
        shown = [*lines[:_MOST_LINES], *["…"] * bool(lines[_MOST_LINES:])]
        yield Paragraph("It printed:" if is_stdout else "Its stderr ends:")
        yield Code("\n".join(shown if is_stdout else lines[-_MOST_LINES:]))
    yield Paragraph("The request:")
    yield Code(codec.encode(failure["request"]).decode())
    if kind == "fault":
        yield _rows(failure["request"]["rows"])


def _rows(rows: list[Json]) -> Table:
    head = ["row", *(f"x{feature}" for feature in range(len(rows[0]["x"]))), "y"]
    return Table(head, [[row["id"], *map(in_full, [*row["x"], row["y"]])] for row in rows])


def _right(expected: Any) -> str:
    """What `grade` expected: a figure, a list of them, or each right split."""
    if not isinstance(expected, list):
        return number(expected, 6)
    if all(isinstance(one, dict) for one in expected):
        return " or ".join(map(_dataset, expected)) or "a leaf"
    return f"[{', '.join(number(one, 6) for one in expected)}]"


def _dataset(got: Any) -> str:
    """A part of the program's answer, which may be of any shape."""
    if isinstance(got, dict):
        test = got.get("split") or got
        if not isinstance(test, dict) or test.get("feature") is None:
            return "a leaf" if "value" in got or "stats" in got else _as_json(got)
        name = clipped(str(test["feature"]), 20).removeprefix("x")
        return f"x{name} <= {_dataset(test.get('threshold'))}"
    if isinstance(got, list) and all(isinstance(one, float) for one in got):
        return clipped(f"[{', '.join(map(_dataset, got))}]", 200)
    return f"{got:.6g}" if isinstance(got, float) else _as_json(got)


def _as_json(value: object) -> str:
    return clipped(codec.encode(value).decode(), 200)
