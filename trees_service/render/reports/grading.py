"""Reports on `grade` and `exercise`."""

import json
from textwrap import fill
from typing import Any

from trees_service.exact.contract import prompt
from trees_service.exact.contract.answers import NODE_FIGURES, TOTALS, asked_figures, part_in_words
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.questions import question_in, unwrapped
from trees_service.protocol.call import Json
from trees_service.render.blocks import Block, Code, Paragraph, Report, Row, Section, Table
from trees_service.render.dataset import ExactDataset
from trees_service.render.reports.registry import register
from trees_service.render.wording import counted, listed, number


@register
def grade(request: Json, reply: Json) -> Report:
    faults = reply["faults"]
    verdict = f"{counted(len(faults), 'fault')}; score {reply['score']:.2f}."
    blocks: list[Block] = [Paragraph(verdict if faults else "Correct.", "lead")]
    if reply["unanswered"] and request.get("complete") is False:
        blocks.append(Paragraph(f"Not answered, and so not marked: {listed(reply['unanswered'])}."))
    if unknown := [path for path in reply["ignored"] if path.startswith("/answer")]:
        blocks.append(Paragraph(f"These keys are not known, and cost nothing: {listed(unknown)}."))
    if faults:
        blocks += [faults_table(request, faults), parts_table(reply["parts"])]
    return Report("Marks", blocks)


def faults_table(request: Json, faults: list[Json]) -> Table:
    """`request` is the question, or holds it."""
    rows: list[Row] = [[fault["where"], fault["message"]] for fault in faults]
    if "expected" not in faults[0]:
        return Table(["where", "hint"], rows, (0, 1))
    dataset = ExactDataset(unwrapped(request) | {"trace": "compact"})
    rows = [[*row, _expected(fault, dataset)] for row, fault in zip(rows, faults)]
    return Table(["where", "hint", "expected"], rows, (0, 1, 2))


def parts_table(parts: Json) -> Table:
    rows: list[Row] = [
        [
            part_in_words(name),
            f"{part['earned']:.3f}",
            f"{part['possible']:.3f}" if part["possible"] else "",
        ]
        for name, part in parts.items()
    ]
    return Table(["part", "marks", "out of"], rows)


def _expected(fault: Json, dataset: ExactDataset) -> str:
    question, value = dataset.question, fault["expected"]
    if isinstance(value, list) and not (value and isinstance(value[0], int | float)):
        return " or ".join(map(dataset.test, value)) or "a leaf"
    if isinstance(value, list):
        return listed(list(map(number, value)))
    is_class = isinstance(value, int) and fault["code"] in ("wrong_value", "unanswered")
    if is_class and question.operation != "boosting":
        return question.naming.label(str(value))
    return "" if value is None else number(value)


@register
def exercise(request: Json, reply: Json) -> Report:
    question = question_in(reply["question"])
    shape = Code(
        fill(json.dumps(_example(question), ensure_ascii=False), 96, subsequent_indent=" ")
    )
    blocks = [
        *question_blocks(question, reply.get("bags", [])),
        Section("An answer for `grade` has this shape", [shape], on_page=False),
        Paragraph(f"Seed: {request['seed']}", "note"),
    ]
    return Report("Exercise", blocks)


def question_blocks(question: Question, bags: list[list[str]]) -> list[Block]:
    """All that a student is told."""
    head, rows = prompt.table_of(question)
    words = [0, *(place for place, levels in enumerate(question.level_counts, 1) if levels)]
    words += [len(head) - 1] * bool(question.classes)
    blocks: list[Block] = [
        Paragraph(prompt.task(question), "lead"),
        Table(head, rows, words, text_rows=len(rows)),
    ]
    if bags:
        drawn = [[str(place), ", ".join(bag)] for place, bag in enumerate(bags, 1)]
        blocks.append(Table(["bag", "rows drawn"], drawn, (0, 1)))
    return [*blocks, Section("Conventions", list(map(Paragraph, prompt.conventions(question))))]


def _example(question: Question) -> Json:
    """Its figures are made up."""
    naming, asked, levels = question.naming, asked_figures(question), question.level_counts[0]
    classes: Any = (
        (naming.classes or [0, 1])
        if question.classes and question.operation != "boosting"
        else [1.5]
    )
    first, last = {"value": classes[0]}, {"value": classes[-1]}
    tree: Json = {"feature": naming.features[0]}
    if levels and question.settings.multiway:
        tree["children"] = dict.fromkeys(naming.level_names(0, range(levels)), first)
    else:
        tree |= {"levels": naming.level_names(0, [0])} if levels else {"threshold": 2.5}
        tree |= {"left": first, "right": last}
    figures: Json = {"gains": dict.fromkeys(naming.features, 0.5), "weights": [[0.1, "…"], "…"]}
    figures |= {name: [0.5, "…"] for name in ("predictions", "errors", "alphas")}
    tree |= {name: figures.get(name, 0.5) for name in NODE_FIGURES if name in asked}
    totals = {name: figures.get(name, 0.5) for name in TOTALS[question.operation] if name in asked}
    return {"tree": tree} if question.operation == "tree" else {"trees": [tree, "…"], **totals}
