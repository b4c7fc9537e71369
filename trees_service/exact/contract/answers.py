"""A student's answer, in the short form or as the service's own reply, read into one shape."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from trees_service.exact.contract.fields import spelled
from trees_service.exact.contract.given import feature_index, figure_of, place_of_name, split_of
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.split import SplitRule
from trees_service.protocol.errors import InvalidRequest, pointer, quoted, suggestion

NODE_FIGURES = ("impurity", "gain", "gains")
# What an answer to each operation has beside its trees.
TOTALS = {
    "tree": (),
    "bagging": ("oobMetric",),
    "boosting": ("predictions", "loss"),
    "adaboost": ("errors", "alphas", "weights"),
}
_SPLIT_KEYS = ("feature", "threshold", "levels", "left", "right", "children")
_NODE_KEYS = {*_SPLIT_KEYS, "value", *NODE_FIGURES}
# The rest of a reply, which is not marked.
_REPLY_KEYS = {
    *("requestId", "ignored", "probes", "surface", "explanation", "predictions", "stages"),
    *("candidates", "best", "probe", "pruned", "pruningPath", "streamPolicy", "oob", "eligible"),
    *("baseline", "probabilities", "scores", "trainingError", "stopped"),
    *("featureNames", "levelNames", "classNames", "targetName", "idName"),
}
_IN_A_STAGE = {"errors": "error", "alphas": "alpha", "weights": "nextWeights"}
_PARTS_IN_WORDS = {
    "firstSplit": "the first split",
    "laterSplits": "the later splits",
    "oobMetric": "the out-of-bag score",
    "unasked": "figures not asked for",
    "conventions": "misread conventions",
}
_INFINITY = ("inf", "infinity", "∞")  # the alpha of a tree with no error, which is not marked
_DEEPEST = 40


class AnswerNumber(NamedTuple):
    """A number that the student gave, and where. A blank has no value."""

    value: float | None
    path: str


class AnswerNode(NamedTuple):
    """A split, a leaf with a `value`, or neither if it was left blank."""

    path: str
    split: SplitRule | None = None
    children: tuple["AnswerNode", ...] = ()
    value: AnswerNumber | None = None
    impurity: AnswerNumber | None = None
    gain: AnswerNumber | None = None
    gains: dict[int, AnswerNumber] | None = None

    def walk(self) -> Iterator["AnswerNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Answer(NamedTuple):
    trees: list[AnswerNode] | None
    trees_path: str
    totals: dict[str, Any]  # of those given: a figure, a list of them, or a list of such lists
    ignored: list[str]  # the paths of keys that are not known


def part_in_words(part: str) -> str:
    return _PARTS_IN_WORDS.get(part, f"the {part}")


def trees_key(operation: str) -> str:
    return "tree" if operation == "tree" else "trees"


def asked_figures(question: Question) -> list[str]:
    """Those that a student must give."""
    totals, asked = TOTALS[question.operation], question.request.ask
    for name in asked or ():
        if name not in (known := (*NODE_FIGURES, *totals)):
            problem = (
                f"{question.operation} has no figure {quoted(name)}. It has {', '.join(known)}."
            )
            raise InvalidRequest(problem, "/question/ask")
    return list(totals if asked is None else asked)


class AnswerReader:
    def __init__(self, question: Question) -> None:
        self._question, self._ignored = question, list[str]()

    def read(self, answer: dict[str, Any]) -> Answer:
        operation = self._question.operation
        key, names = trees_key(operation), TOTALS[operation]
        unknown = [name for name in answer if name not in (key, *names, *_REPLY_KEYS)]
        self._ignored += map(pointer, unknown)
        # Only an out-of-bag score can rightly be null.
        answer = {k: v for k, v in answer.items() if v is not None or k == "oobMetric"}
        if key == "trees" and key not in answer and "stages" in answer:
            key = "stages"
        trees, path = None, pointer(key)
        if key == "tree" and key in answer:
            trees = [self._node(answer[key], path, 0)]
        elif key in answer:
            entries = _listed(answer[key], path, "a list of trees")
            trees = [self._member(entry, f"{path}/{n}") for n, entry in enumerate(entries)]
        totals = {name: self._total(name, answer[name]) for name in names if name in answer}
        if key == "stages":
            totals = self._in_stages(answer[key], names) | totals
        if trees is None and not totals:
            wanted = (trees_key(operation), *names)
            hint = "".join(suggestion(str(name), wanted) for name in unknown[:1])
            problem = f"An answer to {operation} needs {' or '.join(map(quoted, wanted))}.{hint}"
            raise InvalidRequest(problem, "/answer" + (self._ignored[0] if hint else ""))
        return Answer(trees, path, totals, self._ignored)

    def _total(self, name: str, value: Any) -> Any:
        path = pointer(name)
        if name == "predictions":
            return self._by_row(value, path)
        if name in _IN_A_STAGE:
            entries = enumerate(_listed(value, path, "a list with an entry for each stage"))
            return [self._of_stage(name, entry, f"{path}/{n}") for n, entry in entries]
        if isinstance(value, dict) and "value" in value:
            value, path = value["value"], path + "/value"
        return _figure(value, path)

    def _in_stages(self, stages: list[Any], names: tuple[str, ...]) -> dict[str, Any]:
        """AdaBoost's figures, as its reply has them."""
        return {
            name: [
                self._of_stage(name, stage[key], f"/stages/{n}/{key}")
                for n, stage in enumerate(stages)
            ]
            for name, key in _IN_A_STAGE.items()
            if name in names and all(isinstance(stage, dict) and key in stage for stage in stages)
        }

    def _of_stage(self, name: str, entry: Any, path: str) -> Any:
        if name == "alphas" and str(entry).strip(" +").lower() in _INFINITY:
            entry = None
        if name != "weights":
            return _figure(entry, path)
        return self._by_row([None] * len(self._question.ids) if entry is None else entry, path)

    def _by_row(self, values: Any, path: str) -> list[AnswerNumber]:
        rows = len(self._question.ids)
        if len(_listed(values, path, "a list of numbers")) != rows:
            raise malformed(f"There must be {rows} numbers here, one for each row", path)
        return [_figure(value, f"{path}/{row}") for row, value in enumerate(values)]

    def _member(self, entry: Any, path: str) -> AnswerNode:
        if isinstance(entry, dict) and "tree" in entry:
            return self._node(entry["tree"], path + "/tree", 0)
        return self._node(entry, path, 0)

    def _node(self, node: Any, path: str, depth: int) -> AnswerNode:
        if depth > _DEEPEST:
            raise malformed(f"A tree can be {_DEEPEST} deep at most", path)
        if node is None or isinstance(node, str | int | float):  # a leaf's value may stand for it
            return AnswerNode(path, value=self._value(node, path, False))
        if not isinstance(node, dict):
            raise malformed('A node should be an object, such as {"value": 0}', path)
        test, test_path, stats, stats_path = node, path, node, path
        if is_reply := "stats" in node:
            test, test_path = node.get("split") or {}, path + "/split"
            stats, stats_path = node["stats"], path + "/stats"
            if not (isinstance(test, dict) and isinstance(stats, dict)):
                raise malformed('"stats" and "split" should be objects', path)
        else:
            self._ignored += [path + pointer(key) for key in node if key not in _NODE_KEYS]
        impurity = _optional(stats, "impurity", stats_path)
        gains = self._gains(node.get("gains"), path + "/gains")
        if test.get("feature") is None:
            if any(node.get(key) is not None for key in _SPLIT_KEYS):
                raise malformed('A split needs "feature"', test_path + "/feature")
            value = self._value(stats.get("value"), stats_path + "/value", is_reply)
            return AnswerNode(path, value=value, impurity=impurity, gains=gains)
        split, branches = self._branches(node, path, test, test_path)
        children = tuple([self._node(child, own, depth + 1) for child, own in branches])
        gain = _optional(test, "gain", test_path)
        return AnswerNode(path, split, children, None, impurity, gain, gains)

    def _branches(
        self, node: dict[str, Any], path: str, test: dict[str, Any], test_path: str
    ) -> tuple[SplitRule, list[tuple[Any, str]]]:
        """A node's split, and each of its children with its path."""
        question, children = self._question, node.get("children")
        if children is None:
            split = split_of(question, test, "/answer" + test_path)
            if split.is_multiway:
                raise malformed(
                    'This split needs "children", one for each level', path + "/children"
                )
            for side in ("left", "right"):
                if side not in node:
                    raise malformed(f'A split needs "{side}"', f"{path}/{side}")
            return split, [(node[side], f"{path}/{side}") for side in ("left", "right")]
        names, path = question.naming.features, path + "/children"
        feature = feature_index(test["feature"], names, f"/answer{test_path}/feature")
        levels = question.naming.level_names(feature, range(question.level_counts[feature]))
        if not levels:
            problem = (
                f'{quoted(names[feature])} holds numbers, so give "threshold", "left" and "right"'
            )
            raise malformed(problem, path)
        branches: list[tuple[Any, str]] = [(None, path + pointer(level)) for level in levels]
        if isinstance(children, list) and len(children) == len(levels):
            branches = [(child, f"{path}/{place}") for place, child in enumerate(children)]
        elif isinstance(children, dict):
            for level, child in children.items():
                own = path + pointer(level)
                branches[place_of_name(spelled(level), levels, "level", "/answer" + own)] = (
                    child,
                    own,
                )
        else:
            raise malformed('"children" should be an object with a node for each level', path)
        return SplitRule.multiway(feature, len(levels)), branches

    def _gains(self, gains: Any, path: str) -> dict[int, AnswerNumber] | None:
        if gains is None:
            return None
        if not isinstance(gains, dict):
            raise malformed('"gains" should be an object with a number for each feature', path)
        names, found = self._question.naming.features, {}
        for name, value in gains.items():
            own = path + pointer(name)
            if (figure := _figure(value, own)).value is not None:
                found[feature_index(str(name), names, "/answer" + own)] = figure
        return found

    def _value(self, value: Any, path: str, is_reply: bool) -> AnswerNumber | None:
        """A reply gives a class by its place, and a person by its name."""
        question = self._question
        if _is_blank(value):
            return None
        if is_reply or not question.classes or question.operation == "boosting":
            return _figure(value, path)
        return AnswerNumber(self._class_of(value, "/answer" + path), path)

    def _class_of(self, value: Any, path: str) -> float:
        """Its place. A number that names no class gives one that is no class's."""
        question, names = self._question, self._question.naming.classes or []
        if isinstance(value, str | bool) and spelled(value) in names:
            return names.index(spelled(value))
        if (number := _number_in(value)) is None:
            return (
                place_of_name(spelled(value), names, "class", path)
                if names
                else figure_of(value, path)
            )
        numbers = list(map(_number_in, names)) if question.by_columns else []
        if number in numbers:
            return numbers.index(number)
        if (
            number == -1
            and question.operation == "adaboost"
            and numbers in ([], [0, 1], [None] * 2)
        ):
            return 0  # as the books write the first class
        return number if all(one is None for one in numbers) else -1


def malformed(problem: str, path: str) -> InvalidRequest:
    return InvalidRequest(f"{problem}.", "/answer" + path)


def _listed(value: Any, path: str, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise malformed(f"This should be {what}", path)
    return value


def _figure(value: Any, path: str) -> AnswerNumber:
    return AnswerNumber(None if _is_blank(value) else figure_of(value, "/answer" + path), path)


def _optional(holder: dict[str, Any], key: str, path: str) -> AnswerNumber | None:
    return None if _is_blank(holder.get(key)) else _figure(holder[key], f"{path}/{key}")


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _number_in(value: Any) -> float | None:
    try:
        return figure_of(value, "")
    except InvalidRequest:
        return None
