"""What the reports on tables share: how the table was read, and with what settings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Paragraph, Section, Table
from trees_service.render.wording import counted, listed, spelled

_PLURALS = {"number": "numbers", "date": "dates", "text": "text"}
NOUNS = {"boosting": "boosted model", "linear": "linear model"}  # for the kinds that are none
TOP_FEATURES = 15  # in a table that ranks them


def classifies(data: Json) -> bool:
    return bool(data["task"] == "classification")


def settings_text(settings: Json) -> str:
    """A model's settings, apart from what names it."""

    def shown(value: object) -> str:
        if isinstance(value, list):
            return " + ".join(map(shown, value))
        if isinstance(value, dict):
            return f"{value['kind']} ({settings_text(value)})".removesuffix(" ()")
        return spelled(value)

    return ", ".join(f"{k} {shown(v)}" for k, v in settings.items() if k not in ("name", "kind"))


def task_note(data: Json) -> list[Paragraph]:
    """Goes first, because all that follows is of no use if the guess was wrong."""
    return [Paragraph(data["taskGuess"])] if "taskGuess" in data else []


def warnings(data: Json) -> list[Paragraph]:
    return [Paragraph(warning, "warning") for warning in data["warnings"]]


def column_with(role: str, data: Json) -> str | None:
    return next((column["name"] for column in data["columns"] if column["role"] == role), None)


def settings_note(subject: str, settings: Json) -> Paragraph:
    return Paragraph(f"{subject}: {settings_text(settings) or 'the defaults'}.", "note")


def cost_title(kinds: Iterable[str]) -> str:
    """What the `cost` of these kinds of model counts."""
    units = {"coefficients" if kind == "linear" else "splits" for kind in kinds}
    return " or ".join(sorted(units, reverse=True))


def training_notes(reply: Json) -> list[Paragraph]:
    """What changes the meaning of every figure: the weights, the exposure and the constraints."""
    data, texts = reply["data"], []
    if (weights := column_with("weights", data)) is not None:
        texts.append(f"Rows are weighted by {quoted(weights)}.")
    if (exposure := column_with("exposure", data)) is not None:
        rate = f"{quoted(data['target'])} per unit of {quoted(exposure)}"
        texts.append(f"The target is modelled as a rate: {rate}.")
    directions = reply["settings"].get("monotone", {})
    for direction, verb in (1, "falls"), (-1, "rises"):
        if names := [quoted(name) for name, given in directions.items() if given == direction]:
            what = (
                f"probability of {quoted(spelled(data['positive']))}"
                if "positive" in data
                else "prediction"
            )
            texts.append(f"The {what} never {verb} with {listed(names, 8)}.")
    return [Paragraph(" ".join(texts))] if texts else []


def data_section(data: Json) -> Section:
    target = f"Target {quoted(data['target'])}: {data['task']}"
    if "classes" in data:
        names = listed([quoted(spelled(label), 30) for label in data["classes"]], 12)
        target += f" into {len(data['classes'])} classes: {names}"
    elif classifies(data):
        positive, negative = (quoted(spelled(data[key])) for key in ("positive", "negative"))
        target += f"; the positive class is {positive}, against {negative}"
    features = data["features"]
    rows = ", ".join(f"{count:,} {part}" for part, count in data["rows"].items())
    if "folds" in data:
        rows = (
            f"{data['rows']['test']:,} tested in {data['folds']} folds, "
            f"the first of which trains on {data['rows']['train']:,}"
        )
    elif data.get("outOfFold"):
        rows = f"{data['rows']['train']:,} to train and choose on, {data['rows']['test']:,} test"
    if data["droppedRows"]:
        rows += f"; {data['droppedRows']:,} dropped for having no target"
    if data.get("weightlessRows"):
        roles = {"weights": "a weight", "exposure": "an exposure"}
        what = " or ".join(noun for role, noun in roles.items() if column_with(role, data))
        rows += f"; {data['weightlessRows']:,} dropped for {what} of zero"
    lines = [f"{target}.", f"Rows: {rows}. Features: {len(features):,}."]
    if "effectiveRows" in data:
        worth = counted(round(data["effectiveRows"]), "row")
        lines.append(f"With these weights, the table is worth about {worth} of equal weight.")

    by_reason = defaultdict(list)
    for column in data["leftOut"]:
        by_reason[column["reason"]].append(quoted(column["name"]))
    if by_reason:
        groups = [f"{listed(names, 8)} ({reason})" for reason, names in by_reason.items()]
        lines.append(f"Left out: {listed(groups, 8)}.")
    pooled = [
        f"{entry['pooled']:,} of {entry['levels'] + entry['pooled']:,} in {quoted(entry['name'])}"
        for entry in features
        if entry.get("pooled")
    ]
    if pooled:
        lines.append(f"Rare levels pooled as one: {listed(pooled, 8)}.")

    lines += [*data["notes"], *_guesses(data["columns"])]

    gaps = {entry["name"]: f"{entry['missing']:,}" for entry in features}
    reasons = {entry["name"]: entry["reason"] for entry in data["leftOut"]}
    columns = [
        [
            column["name"],
            " ".join([column["kind"] or "", *_spelling(column)]),
            reasons.get(column["name"], column["role"]),
            gaps.get(column["name"], ""),
        ]
        for column in data["columns"]
    ]
    table = Table(["column", "read as", "use", "missing cells"], columns, words=(0, 1, 2))
    blocks: list[Block] = [Paragraph(line) for line in lines]
    blocks.append(Section(counted(len(columns), "column"), [table], folded=True, in_text=False))
    return Section("Data", blocks)


def _guesses(columns: list[Json]) -> Iterator[str]:
    used = [column for column in columns if column["role"] != "unused"]
    kinds: dict[str, list[str]] = defaultdict(list)
    for column in used:
        if column["role"] == "feature" or _spelling(column):
            kind = " ".join([_PLURALS[column["kind"]], *_spelling(column)])
            kinds[kind].append(quoted(column["name"], 30))
    yield f"Read as {'; '.join(f'{kind}: {listed(names, 6)}' for kind, names in kinds.items())}."
    words = [
        f"{quoted(word, 20)} in {quoted(column['name'], 30)} ({count:,})"
        for column in used
        for word, count in column.get("missingWords", {}).items()
    ]
    if words:
        yield f"Taken as missing: {listed(words, 6)}."
    if words or len(kinds) > 1:
        yield 'To overrule any of that, use "types" (--types COLUMN=text).'


def _spelling(column: Json) -> list[str]:
    return [
        *([f"in {quoted(column['unit'])}"] if "unit" in column else []),
        *(["with a decimal comma"] if column.get("decimal") == "," else []),
        *([f"in {column['dateOrder']} order"] if "dateOrder" in column else []),
    ]
