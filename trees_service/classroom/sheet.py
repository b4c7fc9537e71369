"""A student's sheet: their question, and a script with which to answer it."""

from base64 import b64encode
from functools import cache
from hashlib import sha256

from markupsafe import Markup

from trees_service.classroom import pages
from trees_service.classroom.answer_text import heading_for
from trees_service.classroom.assignment import Assignment, file_stem
from trees_service.exact.contract.answers import NODE_FIGURES, asked_figures, trees_key
from trees_service.exact.contract.given import FIGURE
from trees_service.exact.contract.question import Question
from trees_service.exact.grading.grade import gradable
from trees_service.protocol.call import Json
from trees_service.render.blocks import Report

_SCRIPTS = ("fields.js", "tree.js", "handing.js", "sheet.js")


def sheet(assignment: Assignment, student: str) -> str:
    question = gradable(assignment.question_of(student), [])
    data = _form(question) | {
        "student": student,
        "assignment": assignment.title,
        "heading": heading_for(assignment.code, assignment.students[student].code),
        "file": f"{file_stem(assignment.title)}-{file_stem(student)}-answer.txt",
    }
    report = Report(f"{assignment.title}: {student}", pages.asked(question))
    script, digest = _script()
    return pages.page("sheet.html", [report], data=data, script=script, digest=digest)


def _form(question: Question) -> Json:
    """The shape of an answer. It says nothing that the question does not."""
    naming, classes = question.naming, 0 if question.operation == "boosting" else question.classes
    return {
        "features": [
            {"name": name, "levels": naming.level_names(feature, range(levels))}
            for feature, (name, levels) in enumerate(zip(naming.features, question.level_counts))
        ],
        "classes": [naming.label(str(place)) for place in range(classes)],
        "rows": question.ids,
        "multiway": question.settings.multiway,
        "maxDepth": question.settings.max_depth,
        "working": [name for name in NODE_FIGURES if name in asked_figures(question)],
        "treesKey": trees_key(question.operation),
        "trees": pages.tree_titles(question),
        "mayStop": question.operation == "adaboost",
        "totals": [total._asdict() for total in pages.totals_of(question)],
        "figure": FIGURE,
    }


@cache
def _script() -> tuple[Markup, str]:
    """And its hash, by which the page's policy lets it run, and no other."""
    text = "\n".join(map(pages.source_of, _SCRIPTS))
    return Markup(text), b64encode(sha256(text.encode()).digest()).decode()
