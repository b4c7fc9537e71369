"""Reports on `tree` and `split`."""

from collections.abc import Iterator
from math import inf

from trees_service.protocol.call import Json
from trees_service.protocol.digits import at_least
from trees_service.render.blocks import (
    Block,
    Diagram,
    Paragraph,
    Report,
    Row,
    Section,
    Table,
    picture,
)
from trees_service.render.given import Given
from trees_service.render.outline import Branch, outline
from trees_service.render.pictures import curves, nodes
from trees_service.render.reports.by_name import reports
from trees_service.render.reports.views import views
from trees_service.render.wording import counted, distinctly, in_full, listed, number, percent

_OPEN_CURVES = 3


@reports
def tree(request: Json, reply: Json) -> Report:
    given, probe = Given(request), reply.get("probe")
    root = outline(reply["tree"], given, given.points, probe["leaf"] if probe else "")
    task = "Classification" if given.classifies else "Regression"
    summary = f"{task} tree on {given.size()}, by {given.impurity}: {shape(root)}."
    blocks: list[Block] = [Paragraph(summary, "lead"), Diagram(root)]
    if probe:
        blocks.append(_probe(request["probe"], probe, root))
    blocks += views(given, reply, between=gain_curves(root, _OPEN_CURVES))
    if "pruningPath" in reply:
        blocks.append(Section("Pruning path", list(_pruning_path(reply["pruningPath"]))))
    if "pruned" in reply:
        blocks.append(_pruned(given, reply))
    return Report("Decision tree", blocks)


def shape(root: Branch) -> str:
    leaves = root.leaves()
    depth = max(leaf.node["depth"] for leaf in leaves)
    return f"{counted(len(leaves), 'leaf', 'leaves')}, depth {depth}"


def gain_curves(root: Branch, shown: int) -> list[Section]:
    """A curve for each split, from the top down, folded after the first `shown`."""
    splits = sorted((b for b in root.walk() if b.children), key=lambda b: b.node["depth"])
    blocks: list[Block] = [picture(nodes.gain_curves, branch) for branch in splits]
    if not splits:
        return []
    if "candidates" not in root.node:
        blocks = [Paragraph("A compact trace has no candidates to draw.", "note")]
    elif shown and (rest := blocks[shown:]):
        blocks[shown:] = [Section(counted(len(rest), "more split"), rest, folded=True)]
    return [Section("Gain of each candidate split", blocks, folded=not shown, in_text=False)]


def _probe(point: list[float], probe: Json, root: Branch) -> Paragraph:
    where = ", ".join(f"{name} = {in_full(x)}" for name, x in zip(root.given.names, point))
    if probe["value"] is None:
        return Paragraph(f"Probe at {where}: {probe['reason']}")
    value = next(leaf.value for leaf in root.leaves() if leaf.probed)
    share = f", where {percent(probe['probability'])} of rows are 1" * root.given.classifies
    return Paragraph(f"Probe at {where}: predicts {value} in leaf {probe['leaf']}{share}.")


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
    alpha = pruned.get("alpha", given.request.get("alpha"))
    root = outline(pruned["tree"], given, given.points)
    costs = f"Risk per row {number(pruned['risk'])}, objective {number(pruned['objective'])}."
    own = [v._replace(title=f"{v.title}, after pruning") for v in views(given, reply, of=pruned)]
    return Section(
        f"Pruned at alpha {in_full(alpha)}: {shape(root)}",
        [Diagram(root), Paragraph(pruned["reason"] or costs), *own],
    )


@reports
def split(request: Json, reply: Json) -> Report:
    given, feature = Given(request), reply["feature"]
    name, threshold = given.names[feature], in_full(reply["threshold"])
    best = reply["best"]
    gain = distinctly([reply["gain"], *(place["gain"] for place in best)])
    if not reply["legal"]:
        verdict = f"is not legal. {reply['reason']}"
    else:
        standing = "no split is better" if reply["optimal"] else "another split is better"
        verdict = f"gains {gain(reply['gain'])}: {standing}."
    value = distinctly(reply[side]["value"] for side in ("parent", "left", "right"))

    def row(label: str, stats: Json, ids: str) -> Row:
        sizes = [str(count) for count in (stats["n"], *(stats["counts"] or ()))]
        return [label, *sizes, number(stats["impurity"]), value(stats["value"]), ids]

    classes = ["y=0", "y=1"] if given.classifies else []
    head = ["", "rows", *classes, given.impurity, "predicts", "ids"]
    rows = [
        row("all rows", reply["parent"], ""),
        row(f"{name} <= {threshold}", reply["left"], listed(reply["leftIds"])),
        row(f"{name} > {threshold}", reply["right"], listed(reply["rightIds"])),
    ]
    top = listed([given.test(place) for place in best])
    blocks: list[Block] = [
        picture(nodes.split, given, reply),
        Table(head, rows, words=(0, len(head) - 1)),
        Paragraph(f"Weighted {given.impurity} of the two sides: {number(reply['weighted'])}."),
        Paragraph(f"Best: {top}, gain {gain(best[0]['gain'])}." if best else "No split is legal."),
    ]
    lead = Paragraph(f"{name} <= {threshold} {verdict}", "lead")
    return Report("One split", [lead, Section("", blocks)])
