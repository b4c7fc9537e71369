"""Reports on `grade` and `exercise`, and on the `check` command."""

from collections.abc import Iterator

from trees_service.protocol import codec
from trees_service.protocol.call import Json
from trees_service.render.blocks import Block, Code, Paragraph, Report, Row, Table
from trees_service.render.given import Given, asked_in
from trees_service.render.reports.by_name import reports
from trees_service.render.wording import clipped, counted, in_full, listed, number

_LEAF, _SPLIT = '{"value": 0}', '{"feature": "a", "threshold": 2.5, "left": %s, "right": %s}'


@reports
def grade(request: Json, reply: Json) -> Report:
    faults, given = reply["faults"], Given(asked_in(request))
    verdict = (
        f"{counted(len(faults), 'fault')}; score {reply['score']:.2f}." if faults else "Correct."
    )
    blocks: list[Block] = [Paragraph(verdict, "lead")]
    if reply["unanswered"] and not request.get("complete"):
        blocks.append(Paragraph(f"Not answered, and so not marked: {listed(reply['unanswered'])}."))
    if faults:
        head = ["where", "hint", *["expected"] * ("expected" in faults[0])]
        rows: list[Row] = [
            [fault["path"], fault["message"], _expected(fault.get("expected"), given)][: len(head)]
            for fault in faults
        ]
        blocks.append(Table(head, rows, range(len(head))))
    return Report("Marks", blocks)


def _expected(value: object, given: Given) -> str:
    if not isinstance(value, list):
        return number(value) if isinstance(value, int | float) else "none"
    if value and not isinstance(value[0], dict):
        return listed(list(map(number, value)))
    return " or ".join(map(given.test, value)) or "a leaf"


@reports
def exercise(request: Json, reply: Json) -> Report:
    question = reply["question"]
    given, tree = Given(question), _SPLIT % (_LEAF, '{"value": 1}')
    depth = question["options"]["maxDepth"]
    tasks = {
        "tree": (
            f"Grow a tree of depth {depth} at most that predicts y, by Gini impurity.",
            f'{{"tree": {tree}}}',
        ),
        "bagging": (
            "Grow a tree of one split on each bag, by Gini impurity. Then find the out-of-bag "
            "accuracy: each row is judged by the vote of the trees whose bags lack it.",
            f'{{"trees": [{tree}, …],\n "oobMetric": 0.5}}',
        ),
        "boosting": (
            f"Start from the mean of y. In each of {question.get('stages')} stages, fit a tree of "
            f"one split to the residuals by squared error, and add {question.get('rate')} of it. "
            "Then give each row's prediction, and the loss: half the mean squared error.",
            f'{{"trees": [{tree}, …],\n "predictions": [1.5, …], "loss": 0.5}}',
        ),
    }
    task, shape = tasks[question["operation"]]
    rows = [[point.id, *map(in_full, point.x), in_full(point.y)] for point in given.points]
    blocks: list[Block] = [Paragraph(task, "lead"), Table(["row", *given.names, "y"], rows)]
    if "bags" in reply:
        bags = [[str(number), listed(bag)] for number, bag in enumerate(reply["bags"], 1)]
        blocks.append(Table(["bag", "rows drawn"], bags, (0, 1)))
    rule = "Rows at or below a threshold go left. Give numbers to three decimals, in this shape:"
    blocks += [Paragraph(rule), Code(shape), Paragraph(f"Seed: {request['seed']}", "note")]
    return Report("Exercise", blocks)


def check(outcome: Json) -> Report:
    failure = outcome["failure"]
    if failure is None:
        return Report("Check", [Paragraph(f"All {outcome['cases']} requests agree.", "lead")])
    return Report("Check", list(_failure(failure, outcome["agreed"])))


def _failure(failure: Json, agreed: int) -> Iterator[Block]:
    def shown(value: object) -> str:
        return clipped(codec.encode(value).decode(), 200)

    yield Paragraph(failure["message"], "lead")
    if failure["kind"] in ("difference", "status"):
        yield Code(f"expected  {shown(failure['expected'])}\ngot       {shown(failure['got'])}")
    if failure["output"].strip():
        yield Paragraph("Its output starts:" if failure["kind"] == "junk" else "Its stderr ends:")
        yield Code("\n".join(failure["output"].splitlines()[-12:]))
    yield Paragraph(f"The smallest such request that was found, after {agreed} had agreed:")
    yield Code(codec.encode(failure["request"]).decode())
