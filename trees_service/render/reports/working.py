"""The working of a tree: at each node that was searched, each feature's best split."""

from collections.abc import Iterator
from math import isclose

from trees_service.exact.contract import reasons
from trees_service.protocol.call import Json
from trees_service.render.blocks import Block, Paragraph, Section, Sum, Sums
from trees_service.render.branches import Branch
from trees_service.render.dataset import ExactDataset
from trees_service.render.exact_tree import points_at
from trees_service.render.reports.candidates import every_candidate
from trees_service.render.reports.gains import GainWriter
from trees_service.render.wording import counted, in_full, listed

# How many features' sums a report writes out. A page has room for any request with `rows`.
_IN_TEXT, _ON_PAGE = 200, 1200
_CANDIDATES_PER_SUM = 10  # so many lines of a table take about the room of one sum
_OPEN_NODES = 3


def working(
    dataset: ExactDataset, root: Branch, trees: int = 0, is_first: bool = True
) -> list[Section]:
    """From the top down. The room is shared, if it is one of an ensemble's `trees`."""
    searched = sorted((b for b in root.walk() if b.node["features"]), key=lambda b: b.node["depth"])
    blocks: list[Block] = []
    sums = room = in_text = on_page = 0
    for branch in searched:
        if on_page and room > _ON_PAGE / (trees or 1):
            break
        is_in_text = sums < _IN_TEXT / (trees or 1)
        tables = every_candidate(
            dataset,
            branch,
            in_text=dataset.request.explain or (is_first and branch is root),
            folded=bool(trees) or on_page >= _OPEN_NODES,
            has_curves=not trees or branch is root,
        )
        blocks.append(Section("", [*_node(dataset, branch), *tables], in_text=is_in_text))
        sums += len(branch.node["features"])
        room += len(branch.node["features"])
        room += len(branch.node.get("candidates", ())) // _CANDIDATES_PER_SUM
        in_text, on_page = in_text + is_in_text, on_page + 1
    if not searched:
        return []
    if "candidates" not in root.node:
        blocks.append(Paragraph("A compact trace has the sums of only the splits taken.", "note"))
    if in_text < len(searched):
        blocks.append(Section("", [_left_out(len(searched) - in_text)], on_page=False))
    if on_page < len(searched):
        blocks.append(Section("", [_left_out(len(searched) - on_page)], in_text=False))
    return [Section(f"Each feature's best split, by {dataset.impurity.by}; * is taken", blocks)]


def _left_out(nodes: int) -> Paragraph:
    text = f"The working of {counted(nodes, 'deeper node')} is left out; the JSON reply has it."
    return Paragraph(text, "note")


def _node(dataset: ExactDataset, branch: Branch) -> Iterator[Block]:
    node, best = branch.node, _best_by_feature(branch.node)
    writer = GainWriter(dataset, node["stats"], list(best.values()))
    lines = list(writer.impurity(points_at(branch, dataset)))
    for feature in node["features"]:
        name = dataset.names[feature]
        if split := best.get(feature):
            lines.append(
                writer.gain(dataset.test(split), split)._replace(taken=split is node["split"])
            )
        elif "candidates" in node:
            lines.append(Sum(name, [], "has no legal split here"))
        elif name in node.get("gains", ()):
            lines.append(
                Sum(name, [f"{dataset.impurity.gain} = {writer.shown(node['gains'][name])}"])
            )
    drew = f". It drew {listed(branch.drawn)}" * bool(branch.drawn)
    yield Sums(f"At {branch.id}: {writer.rows()}{drew}", lines)
    if not branch.fork:
        yield Paragraph(f"{branch.id} is a leaf: {_why_unsplit(dataset, branch)}.")


def _best_by_feature(node: Json) -> dict[int, Json]:
    """Of splits that differ by rounding alone, the first."""
    best: dict[int, Json] = {}
    for split in node.get("candidates", ()):
        lead = best.setdefault(split["feature"], split)["gain"]
        if split["gain"] > lead and not isclose(split["gain"], lead, rel_tol=1e-12):
            best[split["feature"]] = split
    return best | ({node["split"]["feature"]: node["split"]} if node["split"] else {})


def _why_unsplit(dataset: ExactDataset, leaf: Branch) -> str:
    settings = dataset.question.settings
    if leaf.node["reason"] == reasons.SMALL_GAIN:
        return (
            "its best split was removed, with any below it, because each gains less than minGain, "
            f"{in_full(settings.min_gain)}"
        )
    if leaf.node["reason"] == reasons.LEAF_LIMIT:
        return f"the tree may have only {counted(settings.max_leaves, 'leaf', 'leaves')}"
    return leaf.stop
