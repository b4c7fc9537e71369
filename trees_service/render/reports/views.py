"""The opt-in parts of a small model's reply: probes, a surface and an explanation."""

from collections.abc import Iterator, Sequence

from trees_service.protocol.call import Json
from trees_service.render.blocks import (
    MOST_ROWS,
    Block,
    Cell,
    Paragraph,
    Row,
    Section,
    Table,
    picture,
)
from trees_service.render.given import Given
from trees_service.render.pictures import maps
from trees_service.render.surfaces import regions
from trees_service.render.wording import UNDEFINED, distinctly, in_full, listed, number, percent


def views(
    given: Given, reply: Json, of: Json | None = None, between: Sequence[Section] = ()
) -> Iterator[Section]:
    """The views of `reply`, or `of` its pruned tree. `between` goes before the explanation."""
    model = of or reply
    if "probes" in model:
        yield Section("Probes", [_probes(given, model["probes"])])
    if "surface" in model:
        yield Section(
            "Predictions by region", _surface(given, given.slice(reply), model["surface"])
        )
    yield from between
    if "explanation" in model:
        yield from _explanation(given, model["explanation"])


def _probes(given: Given, probes: Json) -> Block:
    points = given.request["probes"]
    if not points:
        return Paragraph("The list of probes is empty.")
    values = probes["values"][:MOST_ROWS]
    columns = {"predicts": list(map(given.label, map(distinctly(values), values)))}
    for key, title in ("probabilities", "share of"), ("voteFractions", "votes for"):
        if given.classifies and key in probes:
            columns[f"{title} {given.classes[1]}"] = list(map(percent, probes[key][:MOST_ROWS]))
    if "leaves" in probes:
        columns["leaf"] = probes["leaves"]
    rows = [[*map(in_full, point), *answers] for point, *answers in zip(points, *columns.values())]
    return Table([*given.names, *columns], rows, range(len(given.names)), total=len(points))


def _surface(given: Given, where: Json, surface: Json) -> list[Block]:
    features = where["features"]
    edges = [
        [given.threshold(feature, edge, cuts) for edge in cuts]
        for feature, cuts in zip(features, surface["edges"])
    ]
    found = regions(surface["values"])
    value = distinctly(region.value for region in found[:MOST_ROWS])
    rows = [
        [*map(_interval, spans, edges), given.label(value(answer))]
        for spans, answer in found[:MOST_ROWS]
    ]
    head = [*(given.names[feature] for feature in features), "predicts"]
    blocks: list[Block] = [
        picture(maps.prediction, given, features, surface["edges"], surface["values"]),
        Table(head, rows, range(len(features)), total=len(found)),
    ]
    fixed = [
        f"{name} = {in_full(where['at'][feature])}"
        for feature, name in enumerate(given.names)
        if feature not in features
    ]
    if fixed:
        blocks.append(Paragraph(f"A slice at {listed(fixed)}; rows may lie off it.", "note"))
    return blocks


def _interval(cells: range, edges: list[str]) -> str:
    above = [f"> {edges[cells.start - 1]}"] if cells.start else []
    below = [f"<= {edges[cells.stop - 1]}"] if cells.stop <= len(edges) else []
    return " and ".join(above + below) or "any"


def _explanation(given: Given, explanation: Json) -> Iterator[Section]:
    shares: list[Row] = [
        [entry["name"], number(entry["gain"]), Cell(percent(entry["share"]), bar=entry["share"])]
        for entry in explanation["importance"]
    ]
    yield Section("Importance", [Table(["feature", "gain, weighted by rows", "share"], shares)])
    trees = explanation["trees"]

    def named(tree: Json, node: str) -> str:
        return node if tree["id"] == "tree" else f"{tree['id']} {node}"

    rules = [
        [named(tree, rule["leaf"]), str(rule["n"]), rule["text"]]
        for tree in trees
        for rule in tree["rules"]
    ]
    calls = [
        [named(tree, split["node"]), *_close_call(given, split)]
        for tree in trees
        for split in tree["splits"]
    ]
    for title, head, rows, words in (
        ("Rules", ["leaf", "rows", "rule"], rules, (0, 2)),
        ("Close calls", ["node", "split", "ties with", "runner-up", "margin"], calls, range(4)),
    ):
        if rows:
            yield Section(title, [Table(head, rows, words, text_rows=MOST_ROWS)], folded=True)


def _close_call(given: Given, split: Json) -> list[str]:
    second = split["runnerUp"]
    return [
        given.test(split),
        listed([given.test(tie) for tie in split["ties"]], 4),
        given.test(second) if second else "none",
        number(second["margin"]) if second else UNDEFINED,
    ]
