"""The `fit` command that follows an experiment, written so that a shell takes names as text."""

import os
import shlex
from argparse import Namespace
from typing import Any

from trees_service.cli.flags import flag_for
from trees_service.protocol import codec
from trees_service.render.escaping import printable

# What `fit` shares with an experiment, beside the keys of `table`.
_SHARED = {
    *("/target", "/task", "/positive", "/features", "/ignore", "/missing"),
    *("/maxThresholds", "/binning", "/split/group", "/split/time"),
}


def fit_command(options: Namespace, model: dict[str, Any]) -> str:
    name = str(options.file)
    words = ["trees-service", "fit", os.path.join(".", name) if name.startswith("-") else name]
    for place, value in vars(options).items():
        if value is not None and (place in _SHARED or place.startswith("/table/")):
            flag = flag_for(place.rpartition("/")[2])
            values = [str(one) for one in (value if isinstance(value, list) else [value])]
            values = ["tab" if one == "\t" else one for one in values]
            is_plain = not any(one.startswith("-") for one in values)
            words += [flag, *values] if is_plain else [f"{flag}={one}" for one in values]
    return " ".join(
        map(_quoted, [*words, "--model", _model_text(model, options), "-o", "model.json"])
    )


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
