"""A student's answer, in the short form or as the service's own reply, read into one shape."""

from typing import Any, NamedTuple

from trees_service.exact.contract.fields import is_finite_number, spelled
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.split import Split
from trees_service.protocol.errors import InvalidRequest, pointer, quoted, suggestion

_NODE_KEYS = ("feature", "threshold", "left", "right", "value", "impurity", "gain")
PARTS = {
    "tree": ("tree",),
    "bagging": ("trees", "oobMetric"),
    "boosting": ("trees", "predictions", "loss"),
}
# The rest of a reply, which is not marked.
_REPLY_KEYS = {
    *("requestId", "ignored", "probes", "surface", "explanation", "predictions", "stages"),
    *("candidates", "best", "probe", "pruned", "pruningPath"),
    *("streamPolicy", "oob", "eligible", "baseline"),
}
_DEEPEST = 40


class Figure(NamedTuple):
    """A number that the student gave, and where."""

    value: float | None
    path: str


class AnswerNode(NamedTuple):
    path: str
    feature: int = 0
    threshold: float = 0.0
    children: tuple["AnswerNode", ...] = ()
    value: Figure | None = None
    impurity: Figure | None = None
    gain: Figure | None = None

    def leaf_for(self, point: list[float]) -> "AnswerNode":
        node = self
        while node.children:
            node = node.children[point[node.feature] > node.threshold]
        return node


class Answer(NamedTuple):
    trees: list[AnswerNode] | None
    trees_path: str
    predictions: list[float] | None
    total: Figure | None  # the out-of-bag metric, or the loss
    given: list[str]  # of the operation's parts


class AnswerReader:
    def __init__(self, operation: str, features: list[str], classes: list[str], rows: int) -> None:
        self._operation, self._features, self._classes, self._rows = (
            operation,
            features,
            classes,
            rows,
        )

    def read(self, answer: dict[str, Any]) -> Answer:
        parts = PARTS[self._operation]
        _refuse_unknown(answer, (*parts, *_REPLY_KEYS), parts, "")
        # Only an out-of-bag score can rightly be null.
        answer = {k: v for k, v in answer.items() if v is not None or k == "oobMetric"}
        key = "stages" if "stages" in answer and "trees" not in answer else parts[0]
        given = [part for part in parts if (key if part == parts[0] else part) in answer]
        if not given:
            raise malformed(
                f"An answer to {self._operation} needs {' or '.join(map(quoted, parts))}", ""
            )
        trees, path, predictions, total = None, pointer(key), None, None
        if key == "tree":
            trees = [self._node(answer[key], path, 0)]
        elif key in answer:
            entries = _listed(answer[key], path, "a list of trees")
            trees = [self._member(entry, f"{path}/{n}") for n, entry in enumerate(entries)]
        if "predictions" in given:
            values = _listed(answer["predictions"], "/predictions", "a list of numbers")
            if len(values) != self._rows:
                raise malformed(
                    f"There must be {self._rows} predictions, one for each row", "/predictions"
                )
            predictions = [_number(value, f"/predictions/{n}") for n, value in enumerate(values)]
        if len(parts) > 1 and parts[-1] in given:
            value, place = answer[parts[-1]], pointer(parts[-1])
            if isinstance(value, dict) and "value" in value:
                value, place = value["value"], place + "/value"
            total = Figure(None if value is None else _number(value, place), place)
        return Answer(trees, path, predictions, total, given)

    def _member(self, entry: Any, path: str) -> AnswerNode:
        is_record = isinstance(entry, dict) and "tree" in entry
        return (
            self._node(entry["tree"], path + "/tree", 0)
            if is_record
            else self._node(entry, path, 0)
        )

    def _node(self, node: Any, path: str, depth: int) -> AnswerNode:
        if not isinstance(node, dict):
            raise malformed('A node should be an object, such as {"value": 0}', path)
        if depth > _DEEPEST:
            raise malformed(f"A tree can be {_DEEPEST} deep at most", path)
        split, split_path, stats, stats_path = node, path, node, path
        if "stats" in node:  # as a reply has it
            split, split_path = node.get("split") or {}, path + "/split"
            stats, stats_path = node["stats"], path + "/stats"
            if not (isinstance(split, dict) and isinstance(stats, dict)):
                raise malformed('"stats" and "split" should be objects', path)
        else:
            _refuse_unknown(node, _NODE_KEYS, _NODE_KEYS, path)
        impurity, gain = _figure(stats, "impurity", stats_path), _figure(split, "gain", split_path)
        needed = [(split, "feature", split_path), (split, "threshold", split_path)]
        needed += [(node, "left", path), (node, "right", path)]
        absent = [(key, at) for holder, key, at in needed if holder.get(key) is None]
        if len(absent) == len(needed):
            if "value" not in stats:
                raise malformed(
                    'A leaf needs "value"; a split, "feature", "threshold", "left" and "right"',
                    path,
                )
            return AnswerNode(
                path, value=self._value(stats["value"], stats_path), impurity=impurity
            )
        if absent:
            raise malformed(f'A split needs "{absent[0][0]}"', f"{absent[0][1]}/{absent[0][0]}")
        return AnswerNode(
            path,
            feature_index(split["feature"], self._features, f"/answer{split_path}/feature"),
            _number(split["threshold"], split_path + "/threshold"),
            tuple(
                [self._node(node[side], f"{path}/{side}", depth + 1) for side in ("left", "right")]
            ),
            None,
            impurity,
            gain,
        )

    def _value(self, value: Any, path: str) -> Figure:
        path += "/value"
        if isinstance(value, str) and self._classes:
            return Figure(_place(value, self._classes, "class", "/answer" + path), path)
        return Figure(None if value is None and not self._rows else _number(value, path), path)


def split_of(question: Question, given: dict[str, Any], path: str) -> Split:
    """From its `feature`, with a `threshold`, the `levels` that go left, or neither."""
    feature = feature_index(given["feature"], question.naming.features, path + "/feature")
    count, name = question.level_counts[feature], quoted(question.naming.features[feature])
    threshold, levels = given.get("threshold"), given.get("levels")
    if not count:
        if threshold is None:
            raise InvalidRequest(
                f'{name} holds numbers, so give a "threshold".', path + "/threshold"
            )
        return Split(feature, float(threshold))
    if threshold is not None and count == 2:  # whose levels count as 0 and 1
        left = {level for level in (0, 1) if level <= threshold}
    elif levels is not None:
        if not isinstance(levels, list):
            raise InvalidRequest('"levels" should be a list.', path + "/levels")
        names = question.naming.level_names(feature, range(count))
        left = {_place(spelled(level), names, "level", path + "/levels") for level in levels}
    elif question.settings.multiway:
        return Split(feature, None, tuple((level,) for level in range(count)), True)
    elif count == 2:
        left = {0}
    else:
        problem = f'{name} has levels, so give the "levels" that go left.'
        raise InvalidRequest(problem, path + "/levels")
    return Split(feature, None, (tuple(sorted(left)), tuple(sorted(set(range(count)) - left))))


def feature_index(feature: Any, names: list[str], path: str) -> int:
    if isinstance(feature, str):
        return _place(feature, names, "feature", path)
    if not is_finite_number(feature) or feature not in range(len(names)):
        raise InvalidRequest(f"A feature is a name, or an integer in [0,{len(names) - 1}].", path)
    return int(feature)


def _place(name: str, names: list[str], what: str, path: str) -> int:
    alike = [n for n, known in enumerate(names) if known.casefold() == name.strip().casefold()]
    if name in names or len(alike) == 1:
        return names.index(name) if name in names else alike[0]
    known = ", ".join(map(quoted, names))
    raise InvalidRequest(f"No {what} is named {quoted(name)}. There are {known}.", path)


def malformed(problem: str, path: str) -> InvalidRequest:
    return InvalidRequest(f"{problem}.", "/answer" + path)


def _refuse_unknown(
    given: dict[Any, Any], known: tuple[str, ...], offered: tuple[str, ...], path: str
) -> None:
    for key in given:
        if key not in known:
            hint = suggestion(str(key), offered) or f" Known keys: {', '.join(offered)}."
            raise InvalidRequest(
                f"Unknown key {quoted(key)}.{hint}", f"/answer{path}{pointer(key)}"
            )


def _listed(value: Any, path: str, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise malformed(f"This should be {what}", path)
    return value


def _number(value: Any, path: str) -> float:
    if not is_finite_number(value):
        unquoted = ", without quotes" * isinstance(value, str)
        raise malformed(f"{quoted(value, 30)} should be a finite number{unquoted}", path)
    return float(value)


def _figure(holder: dict[str, Any], key: str, path: str) -> Figure | None:
    if holder.get(key) is None:
        return None
    return Figure(_number(holder[key], f"{path}/{key}"), f"{path}/{key}")
