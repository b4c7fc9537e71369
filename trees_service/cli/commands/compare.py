"""`compare` on a file."""

from argparse import Namespace

from trees_service.cli import flags, values
from trees_service.cli.output import answer_and_show
from trees_service.protocol.shorthand import with_inline_bases


def add(commands: flags.Commands) -> None:
    summary = "compare a tree, a forest, boosting and stacking"
    command = flags.add_learner(commands, "compare", run, summary)
    flags.flag(
        flags.add_models_group(command),
        "--models",
        "/models",
        f"each is {flags.MODEL_HELP}",
        type=values.model,
        metavar="MODEL",
        **flags.SEVERAL,
    )
    flags.add_split(command)
    summary = "do not measure suspected groups, times and leaks"
    flags.flag(command, "--no-checks", "/checks", summary, **flags.ON | {"const": False})


def run(options: Namespace) -> int:
    keys = flags.keys_from(options)
    if models := keys.get("models"):
        keys["models"] = [with_inline_bases(model, models) for model in models]
    return answer_and_show(options, {"operation": "compare"} | keys)
