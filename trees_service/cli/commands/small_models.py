"""`tree`, `bagging` and `boosting` on a file."""

from argparse import Namespace
from typing import Any

from trees_service.cli import flags, values
from trees_service.cli.flags import ON, flag
from trees_service.cli.output import answer_and_show


def add(commands: flags.Commands) -> None:
    tree = _add_model(commands, "tree", "one tree")
    _add_search(tree)
    flag(tree, "--seed", "/options/seed", "for --mtry (default: 7)", type=int)
    flag(tree, "--alpha", "/alpha", "prune at this cost per leaf", type=values.number)
    flag(tree, "--prune-to", "/pruneTo", "or to at most this many leaves", type=int)
    flag(tree, "--pruning-path", "/pruningPath", "list every pruned tree", **ON)
    flag(tree, "--probe", "/probe", "predict this point", type=values.number, nargs="+")

    bagging = _add_model(commands, "bagging", "bagging")
    _add_search(bagging)
    flag(bagging, "--seed", "/seed", "default: 7", type=int, default=7)
    flag(bagging, "--count", "/count", "the number of trees (default: 5)", type=int, default=5)

    boosting = _add_model(commands, "boosting", "boosting")
    flag(boosting, "--rate", "/rate", "default: 0.5", type=values.number, default=0.5)
    flag(boosting, "--stages", "/stages", "default: 3", type=int, default=3)


def _add_model(commands: flags.Commands, name: str, model: str) -> Any:
    summary = f"{model} on a small numeric table, step by step"
    group = flags.add_learner(commands, name, run, summary).add_argument_group("model")
    group.add_argument("--id", metavar="COLUMN", help="names the rows (default: found, or numbers)")
    flag(group, "--max-depth", "/options/maxDepth", "default: 3", type=int)
    flag(group, "--min-leaf", "/options/minLeaf", "default: 1", type=int)
    flag(group, "--ties", "/ties", "how gains are compared", choices=["computed", "exact"])
    flag(group, "--explain", "/explain", "add rules, ties and importance", **ON)
    return group


def _add_search(group: Any) -> None:
    criteria = ["gini", "entropy", "sse"]
    flag(group, "--criterion", "/options/criterion", "the impurity", choices=criteria)
    flag(group, "--mtry", "/options/mtry", "features drawn at each node (default: all)", type=int)


def run(options: Namespace) -> int:
    keys = flags.keys_from(options)
    from trees_service.small_table import small_request  # needs the tables extra

    return answer_and_show(options, *small_request(options.command, keys, options.id))
