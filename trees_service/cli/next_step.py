"""The commands that follow an experiment, written so that a shell takes names as text."""

import os
import shlex
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from trees_service.cli.flags import flag_for
from trees_service.protocol import codec
from trees_service.render.escaping import printable

# What `fit` shares with an experiment, beside the keys of `table`.
_SHARED = {
    *("/target", "/task", "/positive", "/features", "/ignore", "/missing"),
    *("/maxThresholds", "/binning", "/split/group", "/split/time", "/types", "encoding", "sheet"),
    *("/weights", "/exposure", "/monotone", "/metric"),
}


def next_steps(options: Namespace, reply: dict[str, Any]) -> list[str]:
    """Comparing again as a check did, if that changed the answer; and fitting the choice."""
    given, lines = dict(vars(options)), []
    if column := given.get("/split/column"):
        given["/ignore"] = [*(given["/ignore"] or ()), column]
    if _names_a_loss(given.get("/models") or ()):
        given["/task"] = reply["data"]["task"]  # which that loss settled, and the choice may not
    changes = [check for check in reply.get("checks", ()) if check["changesAnswer"]]
    if named := [check for check in changes if check["column"] is not None]:
        leaks = [check["column"] for check in named if check["kind"] == "leak"]
        again = given | {"/ignore": [*(given["/ignore"] or ()), *leaks] or None}
        if split := next((check for check in named if check["kind"] != "leak"), None):
            again |= {"/split/group": None, "/split/time": None}
            again[f"/split/{split['kind']}"] = split["column"]
        lines += ["To compare as the warning suggests:", _command("compare", again)]
    model = _model_text(reply["chosen"]["model"], options)
    fit = _command("fit", given, "--model", model, "-o", "model.json")
    return [*lines, f"To fit it on all rows{' as it is' * bool(changes)}:", fit]


def _names_a_loss(models: Iterable[Any]) -> bool:
    specs = [model for model in models if isinstance(model, dict)]
    return any(s.keys() & {"loss", "quantile"} or _names_a_loss(s.get("base") or ()) for s in specs)


def _command(command: str, flags: dict[str, Any], *more: str) -> str:
    name = str(flags["file"])
    words = ["trees-service", command, os.path.join(".", name) if name[:1] == "-" != name else name]
    for place, value in flags.items():
        if value is not None and (place in _SHARED or place.startswith("/table/")):
            flag = flag_for(place.rpartition("/")[2])
            if isinstance(value, bool):
                words.append(flag if value else flag.replace("--", "--no-"))
                continue
            values = [str(one) for one in (value if isinstance(value, list) else [value])]
            values = ["tab" if one == "\t" else one for one in values]
            is_plain = not any(one.startswith("-") for one in values)
            words += [flag, *values] if is_plain else [f"{flag}={one}" for one in values]
    return "  " + " ".join(map(_quoted, [*words, *more]))


def _model_text(model: dict[str, Any], options: Namespace) -> str:
    """What `values.model` reads. One of the default models goes by its kind alone."""
    if options.command == "compare" and not vars(options)["/models"]:
        return str(model["kind"])
    if "base" in model:
        return codec.encode(model).decode()
    settings = {key: value for key, value in model.items() if key not in ("kind", "name")}
    texts = [
        f"{key}={value if isinstance(value, str) else codec.encode(value).decode()}"
        for key, value in settings.items()
    ]
    return ":".join([model["kind"], ",".join(texts)]).rstrip(":")


def _quoted(word: str) -> str:
    """For a POSIX shell, or on Windows for PowerShell."""
    quoted = shlex.quote(word := printable(word))
    if os.name != "nt" or (quoted == word and not set(word) & set(",@")):
        return quoted
    return "'" + "".join(2 * c if c in "'‘’‚‛" else c for c in word) + "'"
