"""What a small model predicts over one or two features, as a picture and as a table."""

from collections.abc import Iterator
from math import tanh
from typing import Any

from trees_service.protocol.call import Json
from trees_service.render.blocks import MOST_ROWS, Block, Paragraph, Table, picture
from trees_service.render.branches import Edge
from trees_service.render.dataset import ExactDataset
from trees_service.render.pictures import maps
from trees_service.render.surfaces import Region, regions
from trees_service.render.wording import clipped, distinctly, listed, number

_MOST_REGIONS = 4_000  # that are drawn; more would be specks


def probability(log_odds: float) -> float:
    return (1 + tanh(log_odds / 2)) / 2


def is_log_odds(dataset: ExactDataset) -> bool:
    return getattr(dataset.request, "loss", "") == "log"


def surface_blocks(dataset: ExactDataset, model: Json) -> Iterator[Block]:
    (features, at), surface = dataset.slice(model), model["surface"]
    found = regions(surface["values"])
    yield _map(dataset, model, found, "")
    edges = [
        [] if dataset.levels(feature) else [dataset.threshold(feature, edge, cuts) for edge in cuts]
        for feature, cuts in zip(features, surface["edges"])
    ]
    listed_regions = found[:MOST_ROWS]
    columns = predicted(dataset, [region.value for region in listed_regions])
    levels = list(map(dataset.levels, features))
    rows = [
        [*map(_interval, region.spans, edges, levels), *answers]
        for region, *answers in zip(listed_regions, *columns.values())
    ]
    head = [*(dataset.names[feature] for feature in features), *columns]
    yield Table(head, rows, range(len(features)), total=len(found))
    fixed = [f"{dataset.names[own]} = {cell}" for own, cell in enumerate(at) if own not in features]
    if fixed:
        yield Paragraph(f"A slice at {listed(fixed)}; rows may lie off it.", "note")


def predicted(dataset: ExactDataset, values: list[Any]) -> dict[str, list[str]]:
    """A table's columns for these predictions, by their titles."""
    shown = distinctly(values)
    if not is_log_odds(dataset):
        return {"predicts": [dataset.label(value, shown) for value in values]}
    chances = [number(probability(value)) for value in values]
    return {"log-odds": list(map(shown, values)), _chance_title(dataset): chances}


def after_stage(dataset: ExactDataset, reply: Json, place: int, title: str) -> Iterator[Block]:
    """A picture of an ensemble up to this tree, if the reply has a surface."""
    if "surface" in reply:
        yield _map(dataset, reply, regions(reply["surface"]["steps"][place]), title)


def _map(dataset: ExactDataset, model: Json, found: list[Region], title: str) -> Block:
    if len(found) > _MOST_REGIONS:
        return Paragraph(f"The model has {len(found):,} regions, too many to draw.", "note")
    found = [region for region in found if region.value is not None]
    if is_log_odds(dataset):  # as probabilities, on the scale of the rows' own 0 and 1
        found = [region._replace(value=probability(region.value or 0)) for region in found]
        dataset = dataset.with_numbers(
            _chance_title(dataset), (point.y for point in dataset.points)
        )
    features = dataset.slice(model)[0]
    return picture(maps.prediction, dataset, features, model["surface"]["edges"], found, title)


def _chance_title(dataset: ExactDataset) -> str:
    return f"probability of {clipped(dataset.classes[1], 24)}"


def _interval(cells: range, edges: list[str], levels: list[str]) -> str:
    if levels:
        own = levels[cells.start : cells.stop]
        return "any" if own == levels else Edge("in", own).text()
    above = [f"> {edges[cells.start - 1]}"] if cells.start else []
    below = [f"<= {edges[cells.stop - 1]}"] if cells.stop <= len(edges) else []
    return " and ".join(above + below) or "any"
