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
from trees_service.render.dataset import ExactDataset
from trees_service.render.exact_tree import branches_of
from trees_service.render.pictures import nodes
from trees_service.render.reports.gains import GainWriter
from trees_service.render.reports.registry import register
from trees_service.render.reports.trees import lead_paragraphs
from trees_service.render.wording import amount, class_titles, distinctly, in_full, listed, number


@register
def split(request: Json, reply: Json) -> Report:
    dataset, best = ExactDataset(request), reply["best"]
    at = "" if reply["threshold"] is None else in_full(reply["threshold"])
    gain = distinctly([reply["gain"], *(place["gain"] for place in best)])
    if not reply["legal"]:
        verdict = f"is not legal. {reply['reason']}"
    else:
        standing = "no split is better" if reply["optimal"] else "another split is better"
        verb = "has a gain ratio of" if dataset.criterion == "gainRatio" else "gains"
        verdict = f"{verb} {gain(reply['gain'])}: {standing}."
    blocks: list[Block] = [picture(nodes.split, dataset, reply), _branches(dataset, reply, at)]
    if reply["legal"]:
        writer = GainWriter(dataset, reply["parent"], [reply])
        sums = [*writer.impurity(dataset.points), writer.gain(dataset.test(reply, at), reply)]
        blocks.append(Sums(f"The working, on {writer.rows()}", sums))
    weighted = f"Weighted {dataset.impurity.name} of the branches: {number(reply['weighted'])}."
    top = f"Best: {listed([dataset.test(place) for place in best])}, {dataset.impurity.gain}"
    blocks += [
        Paragraph(weighted),
        Paragraph(f"{top} {gain(best[0]['gain'])}." if best else "No split is legal."),
    ]
    summary = f"{dataset.test(reply, at)} {verdict}"
    return Report("One split", [*lead_paragraphs(dataset, summary), Section("", blocks)])


def _branches(dataset: ExactDataset, reply: Json, at: str) -> Table:
    name, sides = dataset.names[reply["feature"]], [reply["parent"], *branches_of(reply)]
    labels = ["all rows", *(f"{name} {edge.text()}" for edge in dataset.edges(reply, at))]
    ids = reply.get("childIds") or [reply["leftIds"], reply["rightIds"]]
    value = distinctly(side["value"] for side in sides)
    rows: list[Row] = [
        [
            label,
            *map(amount, (side["n"], *(side["counts"] or ()))),
            number(side["impurity"]),
            dataset.label(side["value"], value),
            own,
        ]
        for label, side, own in zip(labels, sides, ["", *map(listed, ids)])
    ]
    head = [
        "",
        "rows",
        *class_titles(dataset.classes, 16),
        dataset.impurity.short,
        "predicts",
        "ids",
    ]
    return Table(head, rows, words=(0, len(head) - 1))
