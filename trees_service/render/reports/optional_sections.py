"""The opt-in parts of a small model's reply: probes, a surface and an explanation."""

from collections.abc import Iterator, Sequence

from trees_service.protocol.call import Json
from trees_service.render.blocks import MOST_ROWS, Block, Cell, Paragraph, Row, Section, Table
from trees_service.render.branches import Branch
from trees_service.render.dataset import ExactDataset
from trees_service.render.reports.regions import is_log_odds, predicted, surface_blocks
from trees_service.render.rules import rules_table
from trees_service.render.wording import UNDEFINED, listed, number, percent

Trees = Sequence[tuple[str, Branch]]  # each with its name, which a lone tree leaves empty


def optional_sections(
    dataset: ExactDataset,
    model: Json,
    trees: Trees,
    between: Sequence[Section] = (),
    leaves: str = "",
) -> Iterator[Section]:
    """The views of a reply, or of its pruned tree. `between` goes before the explanation.

    `leaves` says what the trees' leaves hold, if that is not the target.
    """
    if "probes" in model:
        yield Section("Probes", [_probes(dataset, model["probes"])])
    yield from between
    if "surface" in model:
        yield Section("Predictions by region", list(surface_blocks(dataset, model)))
    if "explanation" in model:
        yield from _explanation(dataset, model["explanation"], trees, leaves or dataset.target)


def _probes(dataset: ExactDataset, probes: Json) -> Block:
    if not (total := len(probes["values"])):
        return Paragraph("The list of probes is empty.")
    columns = predicted(dataset, probes["values"][:MOST_ROWS])
    whose = dataset.classes[1] if len(dataset.classes) == 2 else "that class"
    for key, title in ("probabilities", "share of"), ("voteFractions", "votes for"):
        if dataset.classes and key in probes and not is_log_odds(dataset):
            columns[f"{title} {whose}"] = list(map(percent, probes[key][:MOST_ROWS]))
    if "scores" in probes:
        columns["sum of alphas"] = list(map(number, probes["scores"][:MOST_ROWS]))
    if "leaves" in probes:
        columns["leaf"] = probes["leaves"]
    points = dataset.request.probes[:MOST_ROWS].tolist()
    rows = [[*dataset.cells(point), *answers] for point, *answers in zip(points, *columns.values())]
    return Table([*dataset.names, *columns], rows, range(len(dataset.names)), total=total)


def _explanation(
    dataset: ExactDataset, explanation: Json, trees: Trees, target: str
) -> Iterator[Section]:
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
    if calls := [[node, *_close_call(dataset, split)] for node, split in splits[:MOST_ROWS]]:
        head = ["node", "split", "ties with", "runner-up", "margin"]
        table = Table(head, calls, range(4), total=len(splits), text_rows=MOST_ROWS)
        yield Section("Close calls", [table], folded=True)


def _close_call(dataset: ExactDataset, split: Json) -> list[str]:
    second = split["runnerUp"]
    return [
        dataset.test(split),
        listed([dataset.test(tie) for tie in split["ties"]], 4),
        dataset.test(second) if second else "none",
        number(second["margin"]) if second else UNDEFINED,
    ]
