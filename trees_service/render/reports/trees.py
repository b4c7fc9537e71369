"""The report on `tree`, and what the reports on other small models share with it."""

from collections.abc import Iterator
from functools import partial
from math import inf

from trees_service.protocol.call import Json
from trees_service.protocol.digits import at_least
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Diagram, Paragraph, Report, Section, Table, picture
from trees_service.render.branches import MOST_LEAVES, Branch, trimmed
from trees_service.render.dataset import ExactDataset
from trees_service.render.exact_tree import root_branch
from trees_service.render.pictures import curves, nodes, summaries
from trees_service.render.reports.optional_sections import optional_sections
from trees_service.render.reports.registry import register
from trees_service.render.reports.working import working
from trees_service.render.wording import counted, distinctly, in_full, listed, number, percent

_MOST_DOTS = 64  # a card has no room for more rows, and sums them up


@register
def tree(request: Json, reply: Json) -> Report:
    dataset, probe = ExactDataset(request), reply.get("probe")
    root = root_branch(reply["tree"], dataset, probe["leaf"] if probe else "")
    task = "Classification" if dataset.classes else "Regression"
    summary = f"{task} tree on {dataset.size()}, by {dataset.impurity.by}: {size_text(root)}."
    blocks: list[Block] = [*lead_paragraphs(dataset, summary), diagram(dataset, root)]
    if probe:
        blocks.append(_probe(dataset, probe, root))
    blocks += [*working(dataset, root), *optional_sections(dataset, reply, [("", root)])]
    if "pruningPath" in reply:
        blocks.append(Section("Pruning path", list(_pruning_path(reply["pruningPath"]))))
    if "pruned" in reply:
        blocks.append(_pruned(dataset, reply))
    return Report("Decision tree", blocks)


def lead_paragraphs(dataset: ExactDataset, summary: str) -> Iterator[Paragraph]:
    """The summary, and which column names the rows, unless its heading says so."""
    yield Paragraph(summary, "lead")
    if (name := dataset.question.id_column) and name.casefold() not in ("id", "name"):
        yield Paragraph(f"Column {quoted(name)} names the rows.", "note")


def diagram(dataset: ExactDataset, root: Branch, most_leaves: int = MOST_LEAVES) -> Diagram:
    root = trimmed(root, most_leaves)
    if root.rows > _MOST_DOTS:
        draw = partial(summaries.summary, root, dataset.classes)
        legend = summaries.legend(dataset.classes)
    else:
        draw, legend = partial(nodes.distribution, dataset), nodes.tree_legend(dataset, root)
    stats = (branch.node["stats"] for branch in root.walk() if branch.spread)
    value_name = "mean" if all(own["mean"] == own["value"] for own in stats) else "value"
    return Diagram(
        root, dataset.target, dataset.classes, dataset.impurity, draw, legend, value_name
    )


def size_text(root: Branch) -> str:
    return f"{counted(root.leaf_count(), 'leaf', 'leaves')}, depth {root.depth()}"


def _probe(dataset: ExactDataset, probe: Json, root: Branch) -> Paragraph:
    where = ", ".join(map("{} = {}".format, dataset.names, dataset.cells(dataset.request.probe)))
    if probe["value"] is None:
        return Paragraph(f"Probe at {where}: {probe['reason']}")
    leaf, share = next(leaf for leaf in root.leaves() if leaf.probed), ""
    if dataset.classes and leaf.rows:
        name = dataset.classes[1] if len(dataset.classes) == 2 else leaf.value
        whole = "the weight is" if dataset.has_weights else "rows are"
        share = f", where {percent(probe['probability'])} of {whole} {name}"
    return Paragraph(f"Probe at {where}: predicts {leaf.value} in leaf {leaf.id}{share}.")


def _pruning_path(path: list[Json]) -> Iterator[Block]:
    risk, alphas = distinctly(step["risk"] for step in path), [step["alpha"] for step in path]
    if len(path) > 1:
        yield picture(curves.pruning_path, path)
    rows = []
    before: list[str] = []
    # Rounded up, so that each alpha gives its own tree when it is passed back.
    for step, alpha in zip(path, map(at_least, alphas, [*alphas[1:], inf])):
        cut, before = [node for node in step["collapsed"] if node not in before], step["collapsed"]
        rows.append([alpha, str(step["leaves"]), risk(step["risk"]), listed(cut)])
    yield Table(["from alpha", "leaves", "risk per row", "newly collapsed"], rows, words=(3,))


def _pruned(dataset: ExactDataset, reply: Json) -> Section:
    pruned = reply["pruned"]
    alpha, root = pruned.get("alpha", dataset.request.alpha), root_branch(pruned["tree"], dataset)
    costs = f"Risk per row {number(pruned['risk'])}, objective {number(pruned['objective'])}."
    own = [
        v._replace(title=f"{v.title}, after pruning")
        for v in optional_sections(dataset, pruned, [("", root)])
    ]
    return Section(
        f"Pruned at alpha {in_full(alpha)}: {size_text(root)}",
        [diagram(dataset, root), Paragraph(pruned["reason"] or costs), *own],
    )
