"""The `exercise` operation: random questions are drawn until one has no tie and no close call.

Teachers make a question again in order to mark it. So what a request draws, and in what order,
must never change. `fixtures/exercises.jsonl` has released questions, to test that.
"""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import shake_256
from itertools import count, islice
from typing import TYPE_CHECKING

import orjson

from trees_service.exact import operations
from trees_service.exact.contract.exercise_request import ExerciseRequest
from trees_service.exact.contract.prompt import prompt
from trees_service.exact.contract.question import Question
from trees_service.exact.ensembles.sampling import bags_of
from trees_service.exact.grading.blemishes import USELESS, blemishes
from trees_service.exact.grading.drafts import drafted
from trees_service.exact.grading.grade import gradable
from trees_service.protocol.call import Call, Json
from trees_service.protocol.errors import InvalidRequest, ServiceError
from trees_service.protocol.validation import parse

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import ExerciseReply

# With a teacher's own settings there may be no flawless question, so the best of so many is taken.
_MOST_DRAFTS = 60


def exercise(call: Call) -> ExerciseReply:
    request = parse(ExerciseRequest, call.body)
    try:
        question = _best_draft(request) | ({} if request.ask is None else {"ask": request.ask})
        return with_prompt(question)
    except ServiceError as error:  # of a setting, which has the same name in a question
        error.path = error.path.removeprefix("/question")
        raise


def with_prompt(request: Json) -> ExerciseReply:
    """Any question as an exercise."""
    question = gradable(request, [])
    reply: ExerciseReply = {
        "question": request,
        "prompt": prompt(question, bags := bag_ids(question)),
    }
    if question.operation == "bagging":
        reply["bags"] = bags
    return reply


def bag_ids(question: Question) -> list[list[str]]:
    """The rows of each bag. Only bagging has any."""
    if question.operation != "bagging":
        return []
    return [[question.ids[row] for row in bag] for bag in bags_of(question)[0]]


def _best_draft(request: ExerciseRequest) -> Json:
    key = f"{request.kind} {request.seed}"
    stream = _bytes(orjson.dumps([key, request.secret]).decode() if request.secret else key)
    best, fewest, settings = {}, USELESS, request.settings()
    for _ in islice(count(), _MOST_DRAFTS if settings else None):
        draft = drafted(request.kind, settings, lambda bound: next(stream) * bound >> 8)
        body = {key: draft[key] for key in draft if key != "operation"}
        views = {"trace": "compact", "explain": True}
        worked = getattr(operations, draft["operation"])(Call(body | views))
        if (found := blemishes(request, draft, worked)) < fewest:
            best, fewest = draft, found
        if not fewest:
            break
    if not best:
        raise InvalidRequest(
            "With these settings the trees do not split. Give more rows, or looser limits."
        )
    return best


def _bytes(seed: str) -> Iterator[int]:
    """A hash, so that neighbouring seeds are unrelated and no Python version draws otherwise."""
    for block in count():
        yield from shake_256(f"{block} {seed}".encode()).digest(256)
