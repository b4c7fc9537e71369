"""The question in any small request, for those who come to it after its operation."""

from trees_service.exact.contract.adaboost_request import AdaboostRequest
from trees_service.exact.contract.boosting_request import BoostingRequest
from trees_service.exact.contract.ensemble_requests import BaggingRequest
from trees_service.exact.contract.grading_requests import SplitRequest
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.reading import read_question
from trees_service.exact.contract.requests import RowsRequest, TreeRequest
from trees_service.protocol.call import Call, Json

QUESTION_REQUESTS: dict[str, type[RowsRequest]] = {
    "tree": TreeRequest,
    "bagging": BaggingRequest,
    "boosting": BoostingRequest,
    "adaboost": AdaboostRequest,
    "split": SplitRequest,
}


def unwrapped(request: Json) -> Json:
    """The request itself; or the question inside a `grade` request or an exercise's reply."""
    while not {"rows", "table"} & request.keys() and isinstance(request.get("question"), dict):
        request = request["question"]
    return request


def question_in(request: Json, ignored: list[str] | None = None) -> Question:
    """The paths of keys that have no effect are added to `ignored`."""
    call = Call({key: request[key] for key in request if key not in ("operation", "requestId")})
    question = read_question(QUESTION_REQUESTS[request.get("operation", "tree")], call)
    if ignored is not None:
        ignored += call.ignored
    return question
