"""The report on `tree`, and what the reports on other small models share with it."""

from collections.abc import Iterator
from functools import partial
from math import inf

from trees_service.protocol.call import Json
from trees_service.protocol.digits import at_least
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Diagram, Paragraph, Report, Section, Table, picture
from trees_service.render.branches import MOST_LEAVES, Branch, trimmed
from trees_service.render.given import Given
from trees_service.render.outline import outline
from trees_service.render.pictures import curves, nodes, summaries
from trees_service.render.reports.by_name import reports
from trees_service.render.reports.views import views
from trees_service.render.reports.working import working
from trees_service.render.wording import counted, distinctly, in_full, listed, number, percent

_MOST_DOTS = 64  # a card has no room for more rows, and sums them up


@reports
def tree(request: Json, reply: Json) -> Report:
    given, probe = Given(request), reply.get("probe")
    root = outline(reply["tree"], given, probe["leaf"] if probe else "")
    task = "Classification" if given.classes else "Regression"
    summary = f"{task} tree on {given.size()}, by {given.impurity.by}: {shape(root)}."
    blocks: list[Block] = [*lead(given, summary), diagram(given, root)]
    if probe:
        blocks.append(_probe(given, probe, root))
    blocks += [*working(given, root), *views(given, reply, [("", root)])]
    if "pruningPath" in reply:
        blocks.append(Section("Pruning path", list(_pruning_path(reply["pruningPath"]))))
    if "pruned" in reply:
        blocks.append(_pruned(given, reply))
    return Report("Decision tree", blocks)


def lead(given: Given, summary: str) -> Iterator[Paragraph]:
    """The summary, and which column names the rows, unless its heading says so."""
    yield Paragraph(summary, "lead")
    if (name := given.question.id_column) and name.casefold() not in ("id", "name"):
        yield Paragraph(f"Column {quoted(name)} names the rows.", "note")


def diagram(given: Given, root: Branch, most_leaves: int = MOST_LEAVES) -> Diagram:
    root = trimmed(root, most_leaves)
    if root.rows > _MOST_DOTS:
        draw = partial(summaries.summary, root, given.classes)
        legend = summaries.legend(given.classes)
    else:
        draw, legend = partial(nodes.distribution, given), nodes.tree_legend(given, root)
    stats = (branch.node["stats"] for branch in root.walk() if branch.spread)
    value_name = "mean" if all(own["mean"] == own["value"] for own in stats) else "value"
    return Diagram(root, given.target, given.classes, given.impurity, draw, legend, value_name)


def shape(root: Branch) -> str:
    return f"{counted(root.leaf_count(), 'leaf', 'leaves')}, depth {root.depth()}"


def _probe(given: Given, probe: Json, root: Branch) -> Paragraph:
    where = ", ".join(map("{} = {}".format, given.names, given.cells(given.request.probe)))
    if probe["value"] is None:
        return Paragraph(f"Probe at {where}: {probe['reason']}")
    leaf, share = next(leaf for leaf in root.leaves() if leaf.probed), ""
    if given.classes and leaf.rows:
        name = given.classes[1] if len(given.classes) == 2 else leaf.value
        whole = "the weight is" if given.has_weights else "rows are"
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


def _pruned(given: Given, reply: Json) -> Section:
    pruned = reply["pruned"]
    alpha, root = pruned.get("alpha", given.request.alpha), outline(pruned["tree"], given)
    costs = f"Risk per row {number(pruned['risk'])}, objective {number(pruned['objective'])}."
    own = [
        v._replace(title=f"{v.title}, after pruning") for v in views(given, pruned, [("", root)])
    ]
    return Section(
        f"Pruned at alpha {in_full(alpha)}: {shape(root)}",
        [diagram(given, root), Paragraph(pruned["reason"] or costs), *own],
    )
