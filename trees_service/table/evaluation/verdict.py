"""A comparison in plain words, which claim no more than the paired tests support."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from trees_service.protocol.digits import digits_to_tell_apart, short
from trees_service.protocol.errors import quoted
from trees_service.table.evaluation.metrics import Metric, plain_metric
from trees_service.table.evaluation.significance import stands_out
from trees_service.table.evaluation.uncertainty import LEVEL

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Answers, Check, CompareReply

_PERCENTAGES = ("accuracy", "balancedAccuracy")
_CHANGED = {
    "group": "Rows that share a value of {0} are alike. For new values of it, expect {1}",
    "time": "The rows follow one another in {0}. On later rows, expect {1}",
    "leak": "The target is given away by {0} alone. If that is not known in time, expect {1}",
}
_WAYS = {
    "group": "keeping rows together by {}",
    "time": "testing on later rows by {}",
    "leak": "leaving out {}",
}


class Verdict:
    """`reply` is whole but for the verdict. `also_beating` are as in `Comparison`."""

    def __init__(
        self, reply: CompareReply, metric: Metric, also_beating: list[str], is_accurate: bool
    ) -> None:
        self._reply, self._metric = reply, metric
        self._also_beating, self._is_accurate = also_beating, is_accurate
        self._chosen: Any = reply["chosen"]
        self._baseline: Any = reply["baseline"]
        self._plain = plain_metric(reply["data"]["task"] == "classification")
        self._changes = [check for check in reply["checks"] if check["changesAnswer"]]

    def answers(self) -> Answers:
        return {
            "learnable": self._learnable(),
            "use": self._use(),
            "expect": self._expect(),
            "caveats": list(self._caveats()),
        }

    def _against_baseline(self, name: str, title: str) -> str:
        scores = self._chosen["metrics"][name], self._baseline["metrics"][name]
        ours, theirs = _written(name, scores)
        return f"{title} {ours} against {theirs}"

    def _learnable(self) -> str:
        data, test = self._reply["data"], self._chosen["versusBaseline"]
        figures = self._against_baseline(self._metric.name, self._metric.title)
        if "recent" in self._baseline:
            recent = _written(self._metric.name, [self._baseline["recent"]])[0]
            figures += f", or {recent} by the latest training rows, which must be beaten too"
        if (outliers := self._reply.get("outliers")) and self._metric.name != "mae":
            errors = self._against_baseline("mae", "MAE")
            figures = (
                f"{errors}, and {figures}" if outliers["byRanks"] else f"{figures}, and {errors}"
            )
        rows = data["rows"]["test"]
        where = f"{rows:,} test row" + "s" * (rows != 1)
        where = f"{rows:,} rows in {data['folds']} folds" if "folds" in data else where
        if weights := self._reply["settings"].get("weights"):
            where += f", weighted by {quoted(weights)}"
        figures = f"({figures}, on {where})"
        subject = "the model chosen in each fold"
        if "folds" not in data or len(set(self._chosen["byFold"])) == 1:
            subject = f"{quoted(self._chosen['name'])}, chosen on validation,"
        if test["better"]:
            claim = f"{subject} beats the baseline {figures}."
            if doubts := [check["column"] for check in self._changes if not check["beatsBaseline"]]:
                return f"There may be nothing to learn: only thanks to {_names(doubts)}, {claim}"
            return f"There is something to learn: {claim}"
        standing = "is no better beyond noise" if test["withinNoise"] else "is worse"
        if winners := self._also_beating:
            verb = "beats" if len(winners) == 1 else "beat"
            return (
                f"There may be something to learn: {_names(winners)} {verb} the baseline, but "
                f"{subject} {standing} {figures}."
            )
        return f"Nothing beats the baseline: {subject} {standing} {figures}."

    def _use(self) -> str:
        name, models = self._chosen["name"], self._reply["models"]
        if not self._reply["beatsBaseline"]:
            if self._is_accurate:
                return (
                    f"Use {quoted(name)} for its classes alone: its accuracy beats the baseline's, "
                    f"though its {self._metric.title} does not."
                )
            help_ = "more rows or other columns may help"
            help_ = "look at the rows named below" if "outliers" in self._reply else help_
            return f"No model has shown that it is worth using; {help_}."
        if not self._chosen["versusBaseline"]["better"]:
            return f"Try {_names(self._also_beating)} on new rows before relying on any model."
        tests = {model["name"]: model["versusChosen"] for model in models if model["name"] != name}
        ahead = [other for other, test in tests.items() if stands_out(test, len(tests))]
        behind = [other for other, test in tests.items() if test["p"] < LEVEL and test["gain"] < 0]
        close = [other for other in tests if other not in ahead + behind]
        clauses = [f"Use {quoted(name)}"]
        if ahead:
            clauses.append(f"on the test rows {_names(ahead)} did better still")
        if close:
            clauses.append(f"its difference from {_names(close)} is within noise")
        if tests and not (close or ahead):
            clauses.append("it beats every other model")
        sentences = ["; ".join(clauses) + "."]
        if self._is_linear_enough(as_good=[name, *close, *ahead], better=ahead):
            sentences.append("The trees have not shown that they add anything to a linear model.")
        return " ".join(sentences + ["But see the warning first."] * bool(self._changes))

    def _is_linear_enough(self, as_good: list[str], better: list[str]) -> bool:
        """Both lists name models, beside the chosen one."""
        kinds = {model["name"]: model["kind"] for model in self._reply["models"]}
        linear = {name for name, kind in kinds.items() if kind == "linear"}
        has_trees = bool({"tree", "forest", "boosting"} & set(kinds.values()))
        return has_trees and not linear.isdisjoint(as_good) and linear.issuperset(better)

    def _expect(self) -> str:
        # A median or a quantile is not meant to have a low RMSE, so numbers keep their own metric.
        metric = self._metric if self._reply["data"]["task"] == "regression" else self._plain
        metrics, name = self._chosen["metrics"], metric.name
        ends = metrics["intervals"].get(name, ())
        score, guess, *ends = _written(
            name, [metrics[name], self._baseline["metrics"][name], *ends]
        )
        level = "roughly" if name in metrics["rough"] else "95% interval"
        interval = f" ({level} {ends[0]} to {ends[1]})" if ends else ""
        auc = f", and AUC {metrics['auc']:.2f}" if metrics.get("auc") is not None else ""
        split = self._reply["settings"]["split"]
        rows = "On later rows" if "time" in split else "On new rows like these"
        rows = f"For new values of {quoted(split['group'])}" if "group" in split else rows
        return (
            f"{rows}, expect {metric.title} {score}{interval}{auc}; "
            f"the baseline's {metric.title} is {guess}."
        )

    def _caveats(self) -> Iterator[str]:
        groups = _by_kind(self._changes)
        for columns, check in groups:
            yield self._change(columns, check)
        if outliers := self._reply.get("outliers"):
            places, count = list(outliers["places"]), len(outliers["rows"])
            places += [f"{count - len(places):,} more"] * (count > len(places))
            whose = "the baseline's" if outliers["of"] == "baseline" else "the"
            ranks = "; the verdict rests on how well the predictions rank the targets"
            yield (
                f"Only {_joined(places)} {'carries' if count == 1 else 'carry'} "
                f"{outliers['share']:.0%} of {whose} squared error, so RMSE is unsteady"
                f"{ranks * outliers['byRanks']}."
            )
        rest = [check for check in self._reply["checks"] if not check["changesAnswer"]]
        if ways := [self._way(*one) for one in _by_kind(c for c in rest if not c["skipped"])]:
            yield f"Checked, and not clearly worse: {'; '.join(ways)}."
        for columns, _ in _by_kind(c for c in rest if c["skipped"] and c["kind"] == "leak"):
            yield f"The target is given away by {_names(columns)} alone, which may be a leak."
        if ways := [self._way(*one) for one in _by_kind(c for c in rest if c["skipped"])]:
            yield f"Not checked: {'; '.join(ways)}."
        if not self._reply["checks"]:
            other = " other" * bool({"group", "time"} & set(self._reply["settings"]["split"]))
            yield f"No{other} column stands out as a group, a time order or a leak."

    def _way(self, columns: list[str], check: Check) -> str:
        way = _WAYS[check["kind"]].format(_names(columns))
        if check["kind"] != "leak" and {"group", "time"} & set(self._reply["settings"]["split"]):
            way += " instead"
        if check["test"] is None:
            return way
        return f"{way} gives {self._plain.title} {_written(self._plain.name, [check['test']])[0]}"

    def _change(self, columns: list[str], check: Check) -> str:
        scores: Any = check["test"], self._chosen["test"]
        new, old = _written(self._plain.name, scores)
        figures = f"{self._plain.title} {new}, not {old}"
        if self._metric.name != self._plain.name:
            scores = check["metricTest"], self._chosen["metricScores"]["test"]
            new, old = _written(self._metric.name, scores)
            figures += f" ({self._metric.title} {new}, not {old})"
        end = "." if check["beatsBaseline"] else ", which does not beat the baseline."
        return _CHANGED[check["kind"]].format(_names(columns), figures) + end


def _by_kind(checks: Iterable[Check]) -> list[tuple[list[str], Check]]:
    """Leaks were measured together, so they are told together."""
    found: list[tuple[list[str], Check]] = []
    for check in checks:
        if found and found[-1][1]["kind"] == check["kind"] == "leak":
            found[-1][0].append(check["column"])
        else:
            found.append(([check["column"]], check))
    return found


def _written(metric: str, scores: Iterable[float]) -> list[str]:
    scores = list(scores)
    if metric in _PERCENTAGES:
        return [f"{score:.1%}" for score in scores]
    digits = min(digits_to_tell_apart(scores[:2]), 5)
    return [short(score, digits) for score in scores]


def _names(names: Iterable[str]) -> str:
    return _joined([quoted(name) for name in names])


def _joined(items: list[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last
