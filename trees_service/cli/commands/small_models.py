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
        command = flags.add_learner(commands, name, run, summary)
        group = command.add_argument_group("model")
        if name == "tree":
            flags.add_exposure_and_monotone(command.add_argument_group('for a tree grown by "fit"'))
        add_column_flags(groups.setdefault(name, group))
        add_method_flags(group, [name])
        flag(group, "--ties", "/ties", "default: exact", choices=["computed", "exact"])
        if name != "split":
            flag(group, "--explain", "/explain", "add rules, ties and importance", **ON)
            summary = "compact leaves out the candidate splits"
            flag(group, "--trace", "/trace", summary, choices=["full", "compact"])
    groups["tree"].description = 'These defaults hold unless a large table goes to "fit".'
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
    flags.add_weights(group)
    flag(group, "--seed", "/seed", "for the draws of rows and features (default: 7)", type=int)


def add_method_flags(group: Any, kinds: Collection[str], for_exercise: bool = False) -> None:
    """Those that any of these operations takes. An exercise has other defaults, and no draws."""

    def add(name: str, place: str, summary: str, usual: object = None, **how: Any) -> None:
        shows_default = usual is not None and not for_exercise
        flag(group, name, place, summary + f" (default: {usual})" * shows_default, **how)

    is_adaboost, number = list(kinds) == ["adaboost"], values.number
    depth = 1 if is_adaboost else "3, or no limit with multiway"
    add("--max-depth", "/maxDepth", "the most splits from root to leaf", depth, type=int)
    add("--min-leaf", "/minLeaf", "the fewest rows in a leaf", 1, type=int)
    add("--max-leaves", "/maxLeaves", "keep the splits that gain most", type=int)
    summary = "part a column's words in two sets, or give each a branch as ID3 does"
    add("--splits", "/splits", summary, "binary", choices=["binary", "multiway"])
    if set(kinds) != {"boosting"}:
        usual = "error" if is_adaboost else "gini, or sse for numbers"
        criteria = ["gini", "entropy", "gainRatio", "error", "sse"]
        add("--criterion", "/criterion", "what splits are chosen by", usual, choices=criteria)
    if ("tree" in kinds or "bagging" in kinds) and not for_exercise:
        add("--mtry", "/mtry", "features drawn at each node", "all", type=int)
    if "bagging" in kinds:
        add("--count", "/count", "the number of bagged trees", 5, type=int)
    if "boosting" in kinds or "adaboost" in kinds:
        add("--stages", "/stages", "the number of boosted trees", 3, type=int)
    if "boosting" in kinds:
        add("--rate", "/rate", "the share of each tree to add", 0.5, type=number)
        add("--loss", "/loss", "log is for two classes", "squared", choices=["squared", "log"])
        add("--start", "/start", "the first prediction", "the mean or the log-odds", type=number)
        methods = ["gradient", "newton"]
        add("--method", "/method", "newton splits by XGBoost's gain", "gradient", choices=methods)
        add("--l2", "/l2", "lambda: a leaf holds G / (H + l2)", 0, type=number)
        add("--min-gain", "/minGain", "gamma: remove splits that gain less", 0, type=number)
    if "adaboost" in kinds:
        summary = "whether alpha is half of ln((1 - error) / error) (default: it is)"
        either = BooleanOptionalAction
        group.add_argument("--half-alpha", dest="/halfAlpha", help=summary, action=either)


def run(options: Namespace) -> int:
    keys = flags.keys_from(options)
    from trees_service.small_table import request_for  # needs the tables extra

    return answer_and_show(options, *request_for(options.command, keys))
