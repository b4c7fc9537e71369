"""`tree`, `bagging`, `boosting`, `adaboost` and `split` on a file."""

from argparse import BooleanOptionalAction, Namespace
from collections.abc import Collection
from typing import Any

from trees_service.cli import flags, values
from trees_service.cli.flags import ON, SEVERAL, flag
from trees_service.cli.output import answer_and_show

_SUMMARIES = {
    "tree": "one tree on any table, with its working",
    "bagging": "bagging on a small table, step by step",
    "boosting": "gradient or Newton boosting on a small table, step by step",
    "adaboost": "AdaBoost on a small table, step by step",
    "split": "score one split of a small table",
}


def add(commands: flags.Commands) -> None:
    groups = dict[str, Any]()
    for name, summary in _SUMMARIES.items():
        group = flags.add_learner(commands, name, run, summary).add_argument_group("model")
        add_column_flags(groups.setdefault(name, group))
        add_method_flags(group, [name])
        flag(group, "--ties", "/ties", "default: exact", choices=["computed", "exact"])
        if name != "split":
            flag(group, "--explain", "/explain", "add rules, ties and importance", **ON)
            summary = "compact leaves out the candidate splits"
            flag(group, "--trace", "/trace", summary, choices=["full", "compact"])
    tree, split = groups["tree"], groups["split"]
    flag(tree, "--alpha", "/alpha", "prune at this cost per leaf", type=values.number)
    flag(tree, "--prune-to", "/pruneTo", "or to at most this many leaves", type=int)
    summary = "by cross-validation (default: past 32 rows, unless a size is given)"
    tree.add_argument("--prune", dest="/prune", help=summary, action=BooleanOptionalAction)
    flag(tree, "--pruning-path", "/pruningPath", "list every pruned tree", **ON)
    flag(tree, "--probe", "/probe", "predict this point: a cell for each feature", nargs="+")
    flag(split, "--feature", "/feature", "the column to split on", required=True, metavar="COLUMN")
    summary = "for numbers: rows at or below it go left"
    flag(split, "--threshold", "/threshold", summary, type=values.number)
    flag(split, "--levels", "/levels", "for words: those that go left", metavar="LEVEL", **SEVERAL)


def add_column_flags(group: Any) -> None:
    flag(group, "--id", "/id", "names the rows (default: found, or numbers)", metavar="COLUMN")
    flag(group, "--weights", "/weights", "holds each row's weight", metavar="COLUMN")
    add_seed(group)


def add_seed(group: Any) -> None:
    flag(group, "--seed", "/seed", "for the draws of rows and features (default: 7)", type=int)


def add_method_flags(group: Any, kinds: Collection[str]) -> None:
    """Those that any of these operations takes."""
    number: dict[str, Any] = {"type": values.number}
    usual = "1" if list(kinds) == ["adaboost"] else "3, or no limit with multiway"
    flag(group, "--max-depth", "/maxDepth", f"default: {usual}", type=int)
    flag(group, "--min-leaf", "/minLeaf", "the fewest rows in a leaf (default: 1)", type=int)
    flag(group, "--max-leaves", "/maxLeaves", "keep the splits that gain most", type=int)
    summary = "part a column's words in two sets (default), or give each a branch, as ID3 does"
    flag(group, "--splits", "/splits", summary, choices=["binary", "multiway"])
    if set(kinds) != {"boosting"}:
        criteria = ["gini", "entropy", "gainRatio", "error", "sse"]
        usual = "error" if list(kinds) == ["adaboost"] else "gini, or sse for numbers"
        flag(group, "--criterion", "/criterion", f"default: {usual}", choices=criteria)
    if "tree" in kinds or "bagging" in kinds:
        flag(group, "--mtry", "/mtry", "features drawn at each node (default: all)", type=int)
    if "bagging" in kinds:
        flag(group, "--count", "/count", "the number of bagged trees (default: 5)", type=int)
    if "boosting" in kinds or "adaboost" in kinds:
        flag(group, "--stages", "/stages", "default: 3", type=int)
    if "boosting" in kinds:
        flag(group, "--rate", "/rate", "the share of each tree to add (default: 0.5)", **number)
        flag(group, "--loss", "/loss", "log is for two classes", choices=["squared", "log"])
        flag(group, "--start", "/start", "default: the mean, or the log-odds", **number)
        summary = "newton splits by XGBoost's gain"
        flag(group, "--method", "/method", summary, choices=["gradient", "newton"])
        flag(group, "--l2", "/l2", "lambda: a leaf holds G / (H + l2) (default: 0)", **number)
        flag(group, "--min-gain", "/minGain", "gamma: remove splits that gain less", **number)
    if "adaboost" in kinds:
        summary = "whether alpha is half of ln((1 - error) / error) (default: it is)"
        either = BooleanOptionalAction
        group.add_argument("--half-alpha", dest="/halfAlpha", help=summary, action=either)


def run(options: Namespace) -> int:
    keys = flags.keys_from(options)
    from trees_service.small_table import request_for  # needs the tables extra

    return answer_and_show(options, *request_for(options.command, keys))
