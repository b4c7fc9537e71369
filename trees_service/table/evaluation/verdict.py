"""A comparison in plain words, which claim no more than the paired tests support."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from trees_service.protocol.digits import digits_to_tell_apart, short
from trees_service.protocol.errors import quoted
from trees_service.table.evaluation.checks import MAY_BE_A_CATEGORY, time_columns
from trees_service.table.evaluation.comparison import Comparison
from trees_service.table.evaluation.significance import stands_out
from trees_service.table.evaluation.uncertainty import LEVEL

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Answers, Check, CompareReply

_PERCENTAGES = ("accuracy", "balancedAccuracy")
_CHANGED = {
    "group": "Rows that share a value of {0} are alike. For new values of it, expect {1}",
    "time": "The rows seem to follow one another in {0}. On later rows, expect {1}",
    "copies": "Many rows have a twin, and may be copies. For rows that have none, expect {1}",
    "leak": "The target is given away by {0}. If that is not known in time, expect {1}",
}
_WAYS = {
    "group": "keeping rows together by {}",
    "time": "testing on later rows by {}",
    "copies": "keeping twin rows together",
    "leak": "leaving out {}",
}
_UNNAMED = {"time": "the table's order", "copies": "rows that have twins"}
_MOST_NAMES = 8
_FAR_WORSE = 1.5
_NEARLY_ALL, _LITTLE_ERROR = 0.9, 0.1  # of a model's importance, and of the baseline's error


class Verdict:
    """`reply` is whole but for the verdict."""

    def __init__(self, reply: CompareReply, found: Comparison) -> None:
        self._reply, self._found, self._also_beating = reply, found, found.also_beating()
        self._metric, self._plain = found.metric, found.judge.plain
        self._chosen: Any = reply["chosen"]
        self._baseline: Any = reply["baseline"]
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
            if doubts := [
                suspect for suspect, one in _by_kind(self._changes) if not one["beatsBaseline"]
            ]:
                return f"There may be nothing to learn: only thanks to {_joined(doubts)}, {claim}"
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
            by_accuracy = self._found.judge.versus_baseline(self._found.chosen, self._plain)
            if self._found.data.classes and by_accuracy["better"]:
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
        # A few huge errors hide any difference from a test, but a large one is still no noise.
        unsure = [other for other in tests if other not in ahead + behind]
        ahead += [other for other in unsure if self._is_far_worse(name, other)]
        close = [one for one in unsure if one not in ahead and not self._is_far_worse(one, name)]
        clauses = [f"Use {quoted(name)}"]
        if ahead:
            clauses.append(f"on the test rows {_names(ahead)} did better still")
        if close:
            clauses.append(f"its difference from {_names(close)} is within noise")
        if tests and len(behind) == len(tests):
            clauses.append("it beats every other model")
        sentences = ["; ".join(clauses) + "."]
        if self._is_linear_enough(as_good=[name, *close, *ahead], better=ahead):
            sentences.append("The trees have not shown that they add anything to a linear model.")
        return " ".join(sentences + ["But see the warning first."] * bool(self._changes))

    def _is_far_worse(self, name: str, other: str) -> bool:
        """In its error on the test rows, and so much that the baseline's would be better."""
        ours, theirs = (self._found.judge.score(self._found.outputs[one]) for one in (name, other))
        guess = self._baseline["metrics"][self._metric.name]
        return not self._metric.higher_is_better and ours > _FAR_WORSE * max(theirs, guess)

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
        for suspect, check in _by_kind(self._changes):
            yield self._change(suspect, check)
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
        rest = _by_kind(check for check in self._reply["checks"] if not check["changesAnswer"])
        yield from (self._no_change(*entry) for entry in rest if not entry[1]["skipped"])
        ways = []
        for suspect, check in (entry for entry in rest if entry[1]["skipped"]):
            if check["kind"] == "leak":
                yield f"The target is given away by {suspect}, which may be a leak."
            elif check["skipped"] == MAY_BE_A_CATEGORY:
                yield (
                    f"The score is for rows whose value of {suspect} is in this table too. If new "
                    'rows will have new values, name it as the split\'s "group" (--group).'
                )
            else:
                ways.append(self._way(suspect, check))
        if ways:
            yield f"Not checked: {'; '.join(ways)}."
        if not self._changes:
            yield from self._last_word()

    def _last_word(self) -> Iterator[str]:
        """When no check has changed the answer."""
        found, checks = self._found, self._reply["checks"]
        leading = found.leading_columns(_NEARLY_ALL)
        may_leak = time_columns(found.data, checks).isdisjoint(leading)
        is_named = any(check["kind"] == "leak" for check in checks)
        if found.is_nearly_perfect and may_leak:
            yield (
                "The score is nearly perfect, and no check explains that. Make sure that every "
                "feature is known before the target is."
            )
        elif (
            len(leading) == 1 < len(found.data.columns)
            and may_leak
            and not is_named
            and found.error_left < _LITTLE_ERROR
        ):
            yield (
                f"Nearly all that was learned comes from {_names(leading)}. Make sure that it is "
                "known before the target is."
            )
        elif not checks:
            own = found.data.dependence
            sought = {
                None: "groups, a time order",
                "group": "other groups, times",
                "time": "groups",
            }
            yield (
                f"The rows were searched for {sought[own.kind if own else None]}, copies and "
                "leaks. No sign of those was found, but such a search can miss one."
            )

    def _way(self, suspect: str, check: Check) -> str:
        is_instead = check["kind"] != "leak" and self._found.data.dependence is not None
        return _WAYS[check["kind"]].format(suspect) + " instead" * is_instead

    def _figures(self, check: Check, between: str) -> str:
        """The check's, and then the first comparison's."""
        scores: Any = check["test"], self._chosen["test"]
        figures = f"{self._plain.title} {between.join(_written(self._plain.name, scores))}"
        if self._metric.name == self._plain.name:
            return figures
        scores = check["metricTest"], self._chosen["metricScores"]["test"]
        return (
            f"{figures} ({self._metric.title} {between.join(_written(self._metric.name, scores))})"
        )

    def _no_change(self, suspect: str, check: Check) -> str:
        scores: Any = check["metricTest"], self._chosen["metricScores"]["test"]
        is_worse = self._metric.gain(*scores) < 0
        how = "worse, but not by enough to change the answer" if is_worse else "no worse"
        figures = self._figures(check, " against ")
        return f"Checked: {self._way(suspect, check)} gives {figures}, which is {how}."

    def _change(self, suspect: str, check: Check) -> str:
        figures = self._figures(check, ", not ")
        end = "." if check["beatsBaseline"] else ", which does not beat the baseline."
        return _CHANGED[check["kind"]].format(suspect, figures) + end


def _by_kind(checks: Iterable[Check]) -> list[tuple[str, Check]]:
    """Each with its suspect in words. Leaks were measured together, so they are told together."""
    found, checks = [], list(checks)
    leaks = [check for check in checks if check["kind"] == "leak"]
    for check in checks:
        if check["kind"] != "leak":
            name = check["column"]
            found.append((_UNNAMED[check["kind"]] if name is None else quoted(name), check))
    if leaks:
        names = [quoted(check["column"]) for check in leaks[:_MOST_NAMES]]
        more = len(leaks) - len(names)
        found.append((_joined(names + [f"{more:,} more"] * (more > 0)), leaks[0]))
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
