"""What a sheet and a feedback page share: their frame, and the names of an answer's parts."""

from typing import Any, NamedTuple

from markupsafe import Markup

from trees_service.exact.contract.answers import TOTALS, asked_figures
from trees_service.exact.contract.question import Question
from trees_service.exact.grading.exercise import bag_ids
from trees_service.render.blocks import Block, Report
from trees_service.render.escaping import printable
from trees_service.render.html import page_of, templates_of
from trees_service.render.reports.grading import question_blocks

_MEMBERS = {"bagging": "bag", "boosting": "stage", "adaboost": "stage"}
_BY_ROW, _BY_STAGE = ("predictions", "weights"), ("errors", "alphas", "weights")


class Total(NamedTuple):
    """A figure that an answer has beside its trees."""

    key: str
    label: str
    by_row: bool
    by_stage: bool


def totals_of(question: Question) -> list[Total]:
    labels = {
        "oobMetric": f"out-of-bag {'accuracy' if question.classes else 'error'}",
        "errors": "error",
        "alphas": "alpha",
        "weights": "weights after this stage",
    }
    asked = [key for key in TOTALS[question.operation] if key in asked_figures(question)]
    return [Total(key, labels.get(key, key), key in _BY_ROW, key in _BY_STAGE) for key in asked]


def tree_titles(question: Question) -> list[str]:
    """As a fault's `where` names them. A single tree has none."""
    member = _MEMBERS.get(question.operation)
    return [f"{member} {n + 1}" for n in range(question.tree_count())] if member else [""]


def asked(question: Question) -> list[Block]:
    return question_blocks(question, bag_ids(question))


def page(template: str, reports: list[Report], **values: Any) -> str:
    """The reports, and below them what the template adds."""
    above = Markup(page_of(reports, embedded=True))
    title = printable(reports[0].title)
    return (
        templates_of("trees_service.classroom")
        .get_template(template)
        .render(title=title, reports=above, **values)
    )


def source_of(name: str) -> str:
    return templates_of("trees_service.classroom").get_template(name).render()
