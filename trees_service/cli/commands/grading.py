"""`exercise` and `grade`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from trees_service.cli import flags, values
from trees_service.cli.commands import small_models
from trees_service.cli.output import answer_and_show
from trees_service.protocol import codec, limits
from trees_service.protocol.errors import InvalidJson, InvalidRequest

_KINDS = ["tree", "bagging", "boosting"]


def add(commands: flags.Commands) -> None:
    command = flags.add_command(commands, "exercise", _exercise, "make a question to do by hand")
    command.add_argument("kind", choices=_KINDS)
    command.add_argument("seed", metavar="SEED", help="any text, such as a student's name")
    flags.add_output(command)

    summary = "mark an answer; FILE is a question in JSON, or with --target a small table"
    command = flags.add_learner(commands, "grade", _grade, summary, needs_target=False)
    command.add_argument("answer", type=Path, metavar="ANSWER", help="a JSON file")
    command.add_argument("--tolerance", type=values.number, metavar="X", help="default: 0.005")
    command.add_argument("--complete", action="store_true", help="a part left out is a fault")
    command.add_argument("--reveal", action="store_true", help="also say what was expected")
    group = command.add_argument_group("the question, for a table")
    group.add_argument("--kind", choices=_KINDS, default="tree", help="default: tree")
    small_models.add_column_flags(group)
    small_models.add_method_flags(group, _KINDS)


def _exercise(options: Namespace) -> int:
    request = {"operation": "exercise", "kind": options.kind, "seed": options.seed}
    return answer_and_show(options, request)


def _grade(options: Namespace) -> int:
    notes: list[str] = []
    if vars(options)["/target"] is not None:
        keys = flags.keys_from(options)
        from trees_service.small_table import request_for  # needs the tables extra

        question, notes, _ = request_for(options.kind, keys, may_fit=False)
    elif any(place.startswith("/") and value is not None for place, value in vars(options).items()):
        raise InvalidRequest("A question in JSON has its own settings. For a table, give --target.")
    else:
        question = _document(options.file, " For a table, give --target.")
    request = {"operation": "grade", "question": question, "answer": _document(options.answer)}
    given = {"tolerance": options.tolerance, "reveal": options.reveal or None}
    given["complete"] = options.complete or None
    request |= {key: value for key, value in given.items() if value is not None}
    return answer_and_show(options, request, notes)


def _document(path: Path, advice: str = "") -> Any:
    with open(0 if str(path) == "-" else path, "rb") as stream:
        frame = stream.read(limits.FRAME_BYTES)
    try:
        return codec.decode(frame)
    except InvalidJson as error:
        raise InvalidJson(f"{path}: {error.message}{advice}") from None
