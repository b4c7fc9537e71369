"""The report on `compare`."""

from collections.abc import Iterator

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Cell, Paragraph, Report, Row, Section, Table, picture
from trees_service.render.pictures import scores as drawn
from trees_service.render.reports import experiments
from trees_service.render.reports.by_name import reports
from trees_service.render.wording import (
    UNDEFINED,
    clipped,
    counted,
    listed,
    number,
    percent,
    spelled,
)

_METRICS = {"precision": "precision", "recall": "recall", "auc": "AUC", "mae": "MAE", "r2": "R²"}
_MOST_IN_MATRIX = 12


@reports
def compare(request: Json, reply: Json) -> Report:
    data, models = reply["data"], reply["models"]
    index = [model["name"] for model in models].index(reply["chosen"]["name"])
    judged = [*models, {**reply["baseline"], "name": "baseline"}]
    details: dict[str, list[Block]] = {
        "On the test rows": list(_test_rows(data, judged, index)),
        "Shared errors": list(_shared_errors(reply["errors"])),
        "Importance": list(_importance(models, models[index])),
        "Boosting, round by round": [
            picture(
                drawn.rounds, model, experiments.metric_name(data), experiments.classifies(data)
            )
            for model in models
            if len(model.get("rounds", ())) > 1
        ],
        "Models": [_settings(models, reply["settings"]["models"])],
    }
    return Report(
        f"Models for {quoted(data['target'])}",
        [
            *experiments.task_note(request, data),
            Paragraph(reply["verdict"], "lead"),
            *experiments.warnings(data),
            Section("", list(_scores(data, judged, index, reply["beatsBaseline"]))),
            Section("", list(_about_chosen(models[index]))),
            experiments.data_section(data),
            *(Section(title, blocks, in_text=False) for title, blocks in details.items() if blocks),
        ],
    )


def _scores(data: Json, judged: list[Json], chosen: int, any_wins: bool) -> Iterator[Block]:
    scores, classifies = experiments.Scores(data, judged), experiments.classifies(data)
    metric = experiments.metric_name(data)

    def standing(test: Json | None) -> str:
        if test is None:
            return ""
        if test["withinNoise"]:
            return "within noise"
        if (test["difference"] > 0) != classifies:
            return "worse"
        # The verdict allows for several models having had a try; one model's own test does not.
        return "better" if any_wins else "perhaps better"

    rows: list[Row] = [
        [
            model["name"],
            *scores.cells(model),
            " to ".join(map(scores.format, model["interval"] or ())) or UNDEFINED,
            standing(model.get("versusBaseline")),
        ]
        for model in judged
    ]
    head = [metric, *scores.head, "95% interval", "vs baseline"]
    yield picture(drawn.intervals, judged, chosen, metric, classifies)
    yield Table(head, rows, words=(0, len(head) - 1), strong=chosen)
    yield from scores.notes()
    guess = judged[-1]["prediction"]
    always = quoted(spelled(guess)) if classifies else f"the training mean, {scores.format(guess)}"
    lower = "" if classifies else " A lower RMSE is better."
    yield Paragraph(f"The baseline always predicts {always}.{lower}", "note")


def _metric(key: str, value: float | None) -> str:
    if key in ("precision", "recall"):
        return percent(value)
    return number(value) if value is None or key == "mae" or value < -10 else f"{value:.3f}"


def _metrics(model: Json) -> dict[str, str]:
    metrics = model["metrics"]
    return {title: _metric(key, metrics[key]) for key, title in _METRICS.items() if key in metrics}


def _about_chosen(model: Json) -> Iterator[Block]:
    figures = listed([f"{title} {value}" for title, value in _metrics(model).items()])
    means = ", as means over the classes" * ("confusionMatrix" in model["metrics"])
    yield Paragraph(f"{quoted(model['name'])} on the test rows{means}: {figures}.")
    top = [entry for entry in model["importance"][:3] if entry["share"]]
    if top:
        shares = listed([f"{clipped(e['feature'], 40)} ({percent(e['share'])})" for e in top])
        yield Paragraph(f"It leans most on {shares}.")


def _test_rows(data: Json, judged: list[Json], chosen: int) -> Iterator[Block]:
    head, rows = (
        ["model", *_metrics(judged[0])],
        [[m["name"], *_metrics(m).values()] for m in judged],
    )
    if "classes" in data:
        yield _confusion_table(data["classes"], judged[chosen])
    elif experiments.classifies(data):
        labels = [spelled(data["positive"]), spelled(data["negative"])]
        yield picture(drawn.confusion, judged[chosen], labels)
        head += ["true +", "false +", "false −", "true −"]
        for row, model in zip(rows, judged):
            counts = model["metrics"]["confusion"]
            keys = "truePositive", "falsePositive", "falseNegative", "trueNegative"
            row += [f"{counts[key]:,}" for key in keys]
    yield Table(head, rows, strong=chosen)
    if "classes" in data:
        yield Paragraph("Precision, recall and AUC are means over the classes.", "note")
    undefined = {item: None for model in judged for item in model["metrics"]["undefined"].items()}
    for key, reason in undefined:
        yield Paragraph(f"{UNDEFINED} under {_METRICS[key]}: {reason}", "note")


def _confusion_table(classes: list[object], model: Json) -> Table:
    """Every count; or of many classes, the commonest mistakes."""
    names = [clipped(spelled(label), 24) for label in classes]
    matrix, whose = model["metrics"]["confusionMatrix"], quoted(model["name"])
    if len(names) <= _MOST_IN_MATRIX:
        rows: list[Row] = [
            [f"is {name}", *(Cell(f"{n:,}", shade=n / (sum(counts) or 1)) for n in counts)]
            for name, counts in zip(names, matrix)
        ]
        head = ["", *(f"says {name}" for name in names)]
        return Table(head, rows, caption=f"Confusion counts of {whose}")
    mistakes = [
        (count, truth, guess)
        for truth, counts in enumerate(matrix)
        for guess, count in enumerate(counts)
        if count and truth != guess
    ]
    mistakes.sort(key=lambda mistake: -mistake[0])
    rows = [[names[truth], names[guess], f"{count:,}"] for count, truth, guess in mistakes[:15]]
    caption = f"The commonest mistakes of {whose}" if mistakes else f"{whose} makes no mistake"
    return Table(["is", "says", "test rows"], rows, (0, 1), len(mistakes), caption=caption)


def _shared_errors(errors: Json) -> Iterator[Block]:
    pairs = errors["pairs"]
    if not pairs:
        return
    names = [" and ".join(pair["models"]) for pair in pairs]
    if "wrongCounts" not in errors:
        rows = [[name, number(pair["correlation"], 3)] for name, pair in zip(names, pairs)]
        yield Paragraph("Models whose errors are alike gain little from being combined.")
        yield Table(["pair", "correlation of errors"], rows)
        return
    counts = errors["wrongCounts"]
    yield Paragraph(
        f"All {len(errors['models'])} base models are wrong on {counted(counts[-1], 'test row')}. "
        f"No rule over their answers could score above {percent(errors['ceiling'])}."
    )
    yield Table(
        ["models wrong", "test rows"],
        [[str(wrong), Cell(f"{n:,}", bar=n / max(counts))] for wrong, n in enumerate(counts)],
    )
    yield Table(
        ["pair", "disagree", "both wrong"],
        [[name, f"{p['differ']:,}", f"{p['bothWrong']:,}"] for name, p in zip(names, pairs)],
    )


def _importance(models: list[Json], chosen: Json) -> Iterator[Block]:
    ordered = [chosen, *(model for model in models if model is not chosen)]
    shares = [{entry["feature"]: entry["share"] for entry in m["importance"]} for m in ordered]
    most = max(share for column in shares for share in column.values())
    if not most:
        return
    rows: list[Row] = [
        [
            feature,
            *(Cell(percent(column[feature]), bar=column[feature] / most) for column in shares),
        ]
        for feature in list(shares[0])[: experiments.TOP_FEATURES]
    ]
    yield Paragraph("Each feature's share of the gain of all splits, on the training rows.")
    yield Table(["feature", *(model["name"] for model in ordered)], rows, total=len(shares[0]))


def _settings(models: list[Json], specs: list[Json]) -> Table:
    rows = []
    for model, spec in zip(models, specs):
        text = experiments.settings_text(spec)
        if "rounds" in model and "rounds" not in spec:
            text += f"; stopped after {len(model['rounds']):,} rounds"
        if "weights" in model:
            text += f"; weights {listed([number(weight, 3) for weight in model['weights']])}"
        rows.append([model["name"], model["kind"], f"{model['cost']:,}", text])
    return Table(["model", "kind", "splits", "settings"], rows, words=(0, 1, 3))
