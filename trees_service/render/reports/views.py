"""The opt-in parts of a small model's reply: probes, a surface and an explanation."""

from collections.abc import Iterator, Sequence

from trees_service.protocol.call import Json
from trees_service.render.blocks import MOST_ROWS, Block, Cell, Paragraph, Row, Section, Table
from trees_service.render.branches import Branch
from trees_service.render.given import Given
from trees_service.render.reports.regions import is_log_odds, predicted, surface_blocks
from trees_service.render.rules import rules_table
from trees_service.render.wording import UNDEFINED, listed, number, percent

Trees = Sequence[tuple[str, Branch]]  # each with its name, which a lone tree leaves empty


def views(
    given: Given, model: Json, trees: Trees, between: Sequence[Section] = (), leaves: str = ""
) -> Iterator[Section]:
    """The views of a reply, or of its pruned tree. `between` goes before the explanation.

    `leaves` says what the trees' leaves hold, if that is not the target.
    """
    if "probes" in model:
        yield Section("Probes", [_probes(given, model["probes"])])
    yield from between
    if "surface" in model:
        yield Section("Predictions by region", list(surface_blocks(given, model)))
    if "explanation" in model:
        yield from _explanation(given, model["explanation"], trees, leaves or given.target)


def _probes(given: Given, probes: Json) -> Block:
    if not (total := len(probes["values"])):
        return Paragraph("The list of probes is empty.")
    columns = predicted(given, probes["values"][:MOST_ROWS])
    whose = given.classes[1] if len(given.classes) == 2 else "that class"
    for key, title in ("probabilities", "share of"), ("voteFractions", "votes for"):
        if given.classes and key in probes and not is_log_odds(given):
            columns[f"{title} {whose}"] = list(map(percent, probes[key][:MOST_ROWS]))
    if "scores" in probes:
        columns["sum of alphas"] = list(map(number, probes["scores"][:MOST_ROWS]))
    if "leaves" in probes:
        columns["leaf"] = probes["leaves"]
    points = given.request.probes[:MOST_ROWS].tolist()
    rows = [[*given.cells(point), *answers] for point, *answers in zip(points, *columns.values())]
    return Table([*given.names, *columns], rows, range(len(given.names)), total=total)


def _explanation(given: Given, explanation: Json, trees: Trees, target: str) -> Iterator[Section]:
    shares: list[Row] = [
        [entry["name"], number(entry["gain"]), Cell(percent(entry["share"]), bar=entry["share"])]
        for entry in explanation["importance"]
    ]
    yield Section("Importance", [Table(["feature", "gain, weighted by rows", "share"], shares)])
    if trees:
        yield Section("Rules", [rules_table(trees, target)], folded=True)
    splits = [
        (f"{name} {split['node']}".strip(), split)
        for (name, _), tree in zip(trees, explanation["trees"])
        for split in tree["splits"]
    ]
    if calls := [[node, *_close_call(given, split)] for node, split in splits[:MOST_ROWS]]:
        head = ["node", "split", "ties with", "runner-up", "margin"]
        table = Table(head, calls, range(4), total=len(splits), text_rows=MOST_ROWS)
        yield Section("Close calls", [table], folded=True)


def _close_call(given: Given, split: Json) -> list[str]:
    second = split["runnerUp"]
    return [
        given.test(split),
        listed([given.test(tie) for tie in split["ties"]], 4),
        given.test(second) if second else "none",
        number(second["margin"]) if second else UNDEFINED,
    ]
