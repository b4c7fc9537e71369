"""Reports on `tree` and `split`."""

from collections.abc import Iterator
from functools import partial
from math import inf

from trees_service.protocol.call import Json
from trees_service.protocol.digits import at_least
from trees_service.render.blocks import (
    Block,
    Cell,
    Diagram,
    Paragraph,
    Report,
    Row,
    Section,
    Table,
    picture,
)
from trees_service.render.given import Given
from trees_service.render.outline import SmallBranch, outline
from trees_service.render.pictures import curves, nodes
from trees_service.render.reports.by_name import reports
from trees_service.render.reports.views import views
from trees_service.render.wording import (
    class_titles,
    counted,
    distinctly,
    in_full,
    listed,
    number,
    percent,
)

_OPEN_CURVES = 3


@reports
def tree(request: Json, reply: Json) -> Report:
    given, probe = Given(request), reply.get("probe")
    root = outline(reply["tree"], given, given.points, probe["leaf"] if probe else "")
    task = "Classification" if given.classifies else "Regression"
    summary = f"{task} tree on {given.size()}, by {given.impurity.name}: {shape(root)}."
    blocks: list[Block] = [Paragraph(summary, "lead"), diagram(root)]
    if probe:
        blocks.append(_probe(request["probe"], probe, root))
    blocks += views(given, reply, between=candidates(root, _OPEN_CURVES))
    if "pruningPath" in reply:
        blocks.append(Section("Pruning path", list(_pruning_path(reply["pruningPath"]))))
    if "pruned" in reply:
        blocks.append(_pruned(given, reply))
    return Report("Decision tree", blocks)


def diagram(root: SmallBranch, target: str = "") -> Diagram:
    given, draw = root.given, partial(nodes.distribution, root)
    return Diagram(
        root, target or given.target, given.classes, given.impurity, draw, nodes.tree_legend(root)
    )


def shape(root: SmallBranch) -> str:
    return f"{counted(len(root.leaves()), 'leaf', 'leaves')}, depth {root.depth()}"


def candidates(root: SmallBranch, shown: int) -> list[Section]:
    """Each split's, from the top down, folded after the first `shown`.

    With none shown, as for an ensemble's many trees, only the root's are listed as well as drawn.
    """
    splits = sorted((b for b in root.walk() if b.children), key=lambda b: b.node["depth"])
    if not splits:
        return []
    if "candidates" not in root.node:
        note = Paragraph("A compact trace has no candidates to draw.", "note")
        return [Section("Candidate splits", [note], in_text=False)]
    explains = bool(root.given.request.get("explain"))
    blocks: list[Block] = [
        Section(
            "",
            [
                picture(nodes.gain_curves, branch),
                *([_candidates_table(branch)] if shown or branch is root else []),
            ],
            in_text=explains or (branch is root and shown > 0),
        )
        for branch in splits
    ]
    if shown and (rest := blocks[shown:]):
        blocks[shown:] = [Section(counted(len(rest), "more split"), rest, True, explains)]
    return [Section("Candidate splits", blocks, folded=not shown)]


def _candidates_table(branch: SmallBranch) -> Table:
    given, found, taken = branch.given, branch.node["candidates"], branch.node["split"]

    def side(stats: Json) -> list[str]:
        rows = " + ".join(map(str, stats["counts"] or [stats["n"]]))
        return [rows, number(stats["impurity"])]

    places = [(one["feature"], one["threshold"]) for one in found]
    best = places.index((taken["feature"], taken["threshold"]))
    rows: list[Row] = [
        [
            given.test(one),
            *side(one["left"]),
            *side(one["right"]),
            number(one["weighted"]),
            Cell(number(one["gain"]), "*" * (place == best)),
        ]
        for place, one in enumerate(found)
    ]
    short = given.impurity.short
    head = ["split", "left rows", short, "right rows", short, "weighted", "gain"]
    caption = (
        f"At {branch.id}, whose {given.impurity.name} is {number(branch.impurity)}; * is taken"
    )
    return Table(head, rows, strong=best, caption=caption, from_end=True)


def _probe(point: list[float], probe: Json, root: SmallBranch) -> Paragraph:
    where = ", ".join(f"{name} = {in_full(x)}" for name, x in zip(root.given.names, point))
    if probe["value"] is None:
        return Paragraph(f"Probe at {where}: {probe['reason']}")
    value = next(leaf.value for leaf in root.leaves() if leaf.probed)
    share = "".join(
        f", where {percent(probe['probability'])} of rows are {name}"
        for name in root.given.classes[1:]
    )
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
        [diagram(root), Paragraph(pruned["reason"] or costs), *own],
    )


@reports
def split(request: Json, reply: Json) -> Report:
    given, feature = Given(request), reply["feature"]
    threshold = in_full(reply["threshold"])
    left, right = (given.naming.condition(feature, above, threshold) for above in (False, True))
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
        return [label, *sizes, number(stats["impurity"]), given.label(value(stats["value"])), ids]

    head = ["", "rows", *class_titles(given.classes, 16), given.impurity.short, "predicts", "ids"]
    rows = [
        row("all rows", reply["parent"], ""),
        row(left, reply["left"], listed(reply["leftIds"])),
        row(right, reply["right"], listed(reply["rightIds"])),
    ]
    top = listed([given.test(place) for place in best])
    blocks: list[Block] = [
        picture(nodes.split, given, reply),
        Table(head, rows, words=(0, len(head) - 1)),
        Paragraph(f"Weighted {given.impurity.name} of the two sides: {number(reply['weighted'])}."),
        Paragraph(f"Best: {top}, gain {gain(best[0]['gain'])}." if best else "No split is legal."),
    ]
    lead = Paragraph(f"{left} {verdict}", "lead")
    return Report("One split", [lead, Section("", blocks)])
