"""`tree`, `bagging`, `boosting` and `split` on a file."""

from argparse import BooleanOptionalAction, Namespace
from collections.abc import Collection
from typing import Any

from trees_service.cli import flags, values
from trees_service.cli.flags import ON, flag
from trees_service.cli.output import answer_and_show

_SUMMARIES = {
    "tree": "one tree on any table, with its working",
    "bagging": "bagging on a small table, step by step",
    "boosting": "boosting on a small table, step by step",
    "split": "score one split of a small table",
}


def add(commands: flags.Commands) -> None:
    groups = {}
    for name, summary in _SUMMARIES.items():
        groups[name] = flags.add_learner(commands, name, run, summary).add_argument_group("model")
        add_question_flags(groups[name], [name])
        flag(groups[name], "--ties", "/ties", "default: exact", choices=["computed", "exact"])
        if name != "split":
            flag(groups[name], "--explain", "/explain", "add rules, ties and importance", **ON)
    tree, split = groups["tree"], groups["split"]
    flag(tree, "--alpha", "/alpha", "prune at this cost per leaf", type=values.number)
    flag(tree, "--prune-to", "/pruneTo", "or to at most this many leaves", type=int)
    flag(tree, "--max-leaves", "/maxLeaves", "keep the splits that gain most", type=int)
    summary = "by cross-validation (default: a large table's, unless its size is given)"
    tree.add_argument("--prune", dest="/prune", help=summary, action=BooleanOptionalAction)
    flag(tree, "--pruning-path", "/pruningPath", "list every pruned tree", **ON)
    flag(tree, "--probe", "/probe", "predict this point", type=values.number, nargs="+")
    flag(split, "--feature", "/feature", "the column to split on", required=True, metavar="COLUMN")
    summary = "rows at or below it go left"
    flag(split, "--threshold", "/threshold", summary, type=values.number, required=True)


def add_question_flags(group: Any, kinds: Collection[str]) -> None:
    flag(group, "--id", "/id", "names the rows (default: found, or numbers)", metavar="COLUMN")
    flag(group, "--max-depth", "/maxDepth", "on a small table, 3 by default", type=int)
    flag(group, "--min-leaf", "/minLeaf", "on a small table, 1 by default", type=int)
    if set(kinds) != {"boosting"}:
        flag(group, "--criterion", "/criterion", "the impurity", choices=["gini", "entropy", "sse"])
    if "tree" in kinds or "bagging" in kinds:
        flag(group, "--mtry", "/mtry", "features drawn at each node (default: all)", type=int)
        flag(group, "--seed", "/seed", "for the draws (default: 7)", type=int)
    if "bagging" in kinds:
        flag(group, "--count", "/count", "the number of trees (default: 5)", type=int)
    if "boosting" in kinds:
        flag(group, "--rate", "/rate", "default: 0.5", type=values.number)
        flag(group, "--stages", "/stages", "default: 3", type=int)


def run(options: Namespace) -> int:
    keys = flags.keys_from(options)
    from trees_service.small_table import request_for  # needs the tables extra

    return answer_and_show(options, *request_for(options.command, keys))
