"""`exercise` and `grade`."""

from argparse import BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from trees_service.cli import flags, values
from trees_service.cli.commands import small_models
from trees_service.cli.flags import SEVERAL, flag
from trees_service.cli.output import answer_and_show
from trees_service.protocol import codec, limits
from trees_service.protocol.errors import InvalidJson, InvalidRequest

_OPERATIONS = ["tree", "bagging", "boosting", "adaboost"]
KINDS = ["tree", "id3", "bagging", "boosting", "adaboost"]


def add(commands: flags.Commands) -> None:
    command = flags.add_command(commands, "exercise", _exercise, "make a question to do by hand")
    command.add_argument("kind", choices=KINDS)
    command.add_argument("seed", metavar="SEED", help="any text, such as a student's id")
    group = add_exercise_flags(command)
    summary = "any text; with it, the seed alone does not give the question"
    flag(group, "--secret", "/secret", summary, metavar="TEXT")
    flags.add_output(command)

    summary = "mark an answer; FILE is a question in JSON, or with --target a small table"
    command = flags.add_learner(commands, "grade", _grade, summary, needs_target=False)
    command.add_argument("answer", type=Path, metavar="ANSWER", help="a JSON file")
    command.add_argument("--tolerance", type=values.number, metavar="X", help="default: 0.005")
    summary = "whether a part that is left out is a fault (default: it is)"
    command.add_argument("--complete", action=BooleanOptionalAction, help=summary)
    command.add_argument("--reveal", action="store_true", help="also say what was expected")
    group = command.add_argument_group("the question, for a table")
    group.add_argument("--kind", choices=_OPERATIONS, default="tree", help="default: tree")
    small_models.add_column_flags(group)
    small_models.add_method_flags(group, _OPERATIONS)
    _add_ask(group)


def add_exercise_flags(command: Any) -> Any:
    """Each fills its place in an `exercise` request: see `flags.given_keys`."""
    group = command.add_argument_group("the question (defaults depend on its kind)")
    flag(group, "--rows", "/rows", "the number of rows in its table", type=int)
    small_models.add_method_flags(group, _OPERATIONS, for_exercise=True)
    _add_ask(group)
    return group


def _add_ask(group: Any) -> None:
    summary = (
        "the figures to give: impurity, gain, gains; oobMetric; predictions, loss; "
        "errors, alphas, weights (default: an ensemble's totals)"
    )
    flag(group, "--ask", "/ask", summary, metavar="FIGURE", **SEVERAL)


def _exercise(options: Namespace) -> int:
    request = {"operation": "exercise", "kind": options.kind, "seed": options.seed}
    return answer_and_show(options, request | flags.given_keys(options))


def _grade(options: Namespace) -> int:
    notes: list[str] = []
    if vars(options)["/target"] is not None:
        keys = flags.keys_from(options)
        from trees_service.small_table import request_for  # needs the tables extra

        question, notes, _ = request_for(options.kind, keys, may_fit=False)
    elif flags.given_keys(options):
        raise InvalidRequest("A question in JSON has its own settings. For a table, give --target.")
    else:
        question = read_document(options.file, " For a table, give --target.")
    request = {"operation": "grade", "question": question, "answer": read_document(options.answer)}
    given = {"tolerance": options.tolerance, "reveal": options.reveal or None}
    given["complete"] = options.complete
    request |= {key: value for key, value in given.items() if value is not None}
    return answer_and_show(options, request, notes)


def read_document(path: Path, advice: str = "") -> Any:
    with open(0 if str(path) == "-" else path, "rb") as stream:
        frame = stream.read(limits.FRAME_BYTES)
    try:
        return codec.decode(frame)
    except InvalidJson as error:
        raise InvalidJson(f"{path}: {error.message}{advice}") from None
