"""The report on `split`."""

from trees_service.protocol.call import Json
from trees_service.render.blocks import (
    Block,
    Paragraph,
    Report,
    Row,
    Section,
    Sums,
    Table,
    picture,
)
from trees_service.render.given import Given
from trees_service.render.outline import branches_of
from trees_service.render.pictures import nodes
from trees_service.render.reports.by_name import reports
from trees_service.render.reports.gains import Pencil
from trees_service.render.reports.trees import lead
from trees_service.render.wording import amount, class_titles, distinctly, in_full, listed, number


@reports
def split(request: Json, reply: Json) -> Report:
    given, best = Given(request), reply["best"]
    at = "" if reply["threshold"] is None else in_full(reply["threshold"])
    gain = distinctly([reply["gain"], *(place["gain"] for place in best)])
    if not reply["legal"]:
        verdict = f"is not legal. {reply['reason']}"
    else:
        standing = "no split is better" if reply["optimal"] else "another split is better"
        verb = "has a gain ratio of" if given.criterion == "gainRatio" else "gains"
        verdict = f"{verb} {gain(reply['gain'])}: {standing}."
    blocks: list[Block] = [picture(nodes.split, given, reply), _branches(given, reply, at)]
    if reply["legal"]:
        pencil = Pencil(given, reply["parent"], [reply])
        sums = [*pencil.impurity(given.points), pencil.gain(given.test(reply, at), reply)]
        blocks.append(Sums(f"The working, on {pencil.rows()}", sums))
    weighted = f"Weighted {given.impurity.name} of the branches: {number(reply['weighted'])}."
    top = f"Best: {listed([given.test(place) for place in best])}, {given.impurity.gain}"
    blocks += [
        Paragraph(weighted),
        Paragraph(f"{top} {gain(best[0]['gain'])}." if best else "No split is legal."),
    ]
    summary = f"{given.test(reply, at)} {verdict}"
    return Report("One split", [*lead(given, summary), Section("", blocks)])


def _branches(given: Given, reply: Json, at: str) -> Table:
    name, sides = given.names[reply["feature"]], [reply["parent"], *branches_of(reply)]
    labels = ["all rows", *(f"{name} {edge.text()}" for edge in given.edges(reply, at))]
    ids = reply.get("childIds") or [reply["leftIds"], reply["rightIds"]]
    value = distinctly(side["value"] for side in sides)
    rows: list[Row] = [
        [
            label,
            *map(amount, (side["n"], *(side["counts"] or ()))),
            number(side["impurity"]),
            given.label(side["value"], value),
            own,
        ]
        for label, side, own in zip(labels, sides, ["", *map(listed, ids)])
    ]
    head = ["", "rows", *class_titles(given.classes, 16), given.impurity.short, "predicts", "ids"]
    return Table(head, rows, words=(0, len(head) - 1))
