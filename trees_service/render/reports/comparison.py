"""The report on `compare`."""

from collections.abc import Iterator

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Cell, Paragraph, Report, Row, Section, Table, picture
from trees_service.render.pictures import scores as drawn
from trees_service.render.reports import diagnostics, table_summary
from trees_service.render.reports.metrics import (
    MEANS_NOTE,
    METRICS,
    IntervalColumn,
    ScoreColumns,
    deciding_metric,
    plain_metric,
    score_notes,
)
from trees_service.render.reports.registry import register
from trees_service.render.wording import (
    UNDEFINED,
    clipped,
    counted,
    listed,
    number,
    percent,
    spelled,
)

_MOST_BARS = 4  # that fit across a page; with more models, only the chosen one has them


@register
def compare(request: Json, reply: Json) -> Report:
    data, models, answers = reply["data"], reply["models"], reply["answers"]
    index = [model["name"] for model in models].index(reply["chosen"]["name"])
    rows, plain = [*models, {**reply["baseline"], "name": "baseline"}], plain_metric(reply)
    whose = quoted(models[index]["name"])
    whose = whose if len(set(reply["chosen"]["byFold"])) == 1 else "Each fold's choice"
    first_fold = ", in the first fold" * ("folds" in data)
    details: dict[str, list[Block]] = {
        "Checks": list(_checks(reply)),
        f"{whose} on the test rows": list(_chosen_on_test_rows(reply)),
        "All metrics on the test rows": list(_all_metrics(data, rows, index)),
        "Importance": list(_importance(reply, models[index])),
        "Shared errors": list(_shared_errors(reply["errors"], "effectiveRows" in data)),
        f"Boosting, round by round{first_fold}": [
            picture(drawn.rounds, model, plain.title, plain.is_percentage)
            for model in models
            if len(model.get("rounds", ())) > 1
        ],
        f"Models{first_fold}": [_settings(models, reply["settings"]["models"])],
    }
    # The caveats that change the answer come first.
    grave = len({(c["kind"], c["test"]) for c in reply["checks"] if c["changesAnswer"]})
    grave += "outliers" in reply
    return Report(
        f"Models for {quoted(data['target'])}",
        [
            *table_summary.task_note(data),
            Paragraph(answers["learnable"], "lead"),
            Paragraph(answers["use"]),
            Paragraph(answers["expect"]),
            *(
                Paragraph(caveat, "warning" if place < grave else "plain")
                for place, caveat in enumerate(answers["caveats"])
            ),
            *table_summary.training_notes(reply),
            *table_summary.warnings(data),
            Section("", list(_scores(reply, rows, index))),
            Section("", list(_leanings(models[index]))),
            Section("", list(_out_of_fold(reply))),
            table_summary.data_section(data),
            *(Section(title, blocks, in_text=False) for title, blocks in details.items() if blocks),
        ],
    )


def _scores(reply: Json, models: list[Json], chosen: int) -> Iterator[Block]:
    """The last of `models` is the baseline."""
    metric, plain = deciding_metric(reply), plain_metric(reply)
    intervals = IntervalColumn([(model["metrics"], metric.key) for model in models])
    scores = ScoreColumns(metric, models, "scores" if metric is plain else "metricScores")

    def standing(test: Json | None) -> str:
        if test is None or not test["better"]:
            return "" if test is None else "within noise" if test["withinNoise"] else "worse"
        # The verdict allows for several models having had a try; one model's own test does not.
        return "better" if reply["beatsBaseline"] else "perhaps better"

    rows: list[Row] = [
        [
            model["name"],
            *scores.cells(model),
            intervals.cell(model["metrics"], metric.key, scores.format),
            standing(model.get("versusBaseline")),
        ]
        for model in models
    ]
    head = [metric.title, *scores.head, intervals.head, "vs baseline"]
    title = f"Test {metric.title}, with {intervals.head}s"
    yield picture(drawn.intervals, models, chosen, metric.key, title, metric.is_percentage)
    yield Table(head, rows, words=(0, len(head) - 1), strong=chosen, from_end=True)
    if metric is not plain:
        scores = ScoreColumns(plain, models)
        rows = [[model["name"], *scores.cells(model)] for model in models]
        yield Table([plain.title, *scores.head], rows, strong=chosen, from_end=True)
    yield from score_notes(models)
    yield from intervals.notes
    guess = models[-1]["prediction"]
    if table_summary.classifies(reply["data"]):
        always = f"the classes' shares, and so {quoted(spelled(guess))}"
    else:
        centre = {"mae": "median", "pinballLoss": "quantile"}.get(metric.key, "mean")
        always = f"the training {centre}, {scores.format(guess)}"
        if (exposure := table_summary.column_with("exposure", reply["data"])) is not None:
            always = f"the training {centre} rate, {number(guess)}, times {quoted(exposure)}"
    lower = "" if metric.higher_is_better else f" A lower {metric.title} is better."
    yield Paragraph(f"The baseline always predicts {always}.{lower}", "note")
    if len(set(choices := reply["chosen"]["byFold"])) > 1:
        counts = [f"{quoted(name)} in {choices.count(name)}" for name in dict.fromkeys(choices)]
        yield Paragraph(f"Each fold chose without its test rows: {listed(counts)}.", "note")


def _leanings(model: Json) -> Iterator[Block]:
    if top := [entry for entry in model["importance"][:3] if entry["share"]]:
        shares = listed([f"{clipped(e['feature'], 40)} ({percent(e['share'])})" for e in top])
        yield Paragraph(f"{quoted(model['name'])} leans most on {shares}.")


def _out_of_fold(reply: Json) -> Iterator[Block]:
    if "outOfFold" in reply:
        folds = reply["outOfFold"]["folds"]
        tested = f"{len(folds) - folds.count(None):,} of the {counted(len(folds), 'row')}"
        yield Paragraph(
            f'The JSON reply has a test prediction for {tested}, in "outOfFold".', "note"
        )


def _checks(reply: Json) -> Iterator[Block]:
    ways = {
        "group": "kept together",
        "time": "later rows tested",
        "copies": "twins kept together",
        "leak": "left out",
    }
    checks, plain = reply["checks"], plain_metric(reply)
    shown = plain.format([reply["chosen"]["test"], *(check["test"] for check in checks)])

    def beats(flag: bool | None) -> str:
        return UNDEFINED if flag is None else "yes" if flag else "no"

    rows = [["", "as asked", shown(reply["chosen"]["test"]), beats(reply["beatsBaseline"]), ""]]
    for check in checks:
        outcome = "changes the answer" if check["changesAnswer"] else "does not change the answer"
        outcome = f"skipped: {check['skipped']}" if check["skipped"] else outcome
        figures = shown(check["test"]), beats(check["beatsBaseline"])
        unnamed = "(the table's order)" if check["kind"] == "time" else ""
        rows.append([check["column"] or unnamed, ways[check["kind"]], *figures, outcome])
    if checks:
        yield Table(
            ["column", "how", plain.title, "beats the baseline", "result"], rows, (0, 1, 3, 4)
        )


def _chosen_on_test_rows(reply: Json) -> Iterator[Block]:
    chosen, labels = reply["chosen"], diagnostics.labels_of(reply["data"])
    yield from diagnostics.pictures(chosen, labels)
    if len(labels) == 2:
        table = diagnostics.thresholds_table(chosen["thresholds"])
        yield Section("What each threshold would give", [table], folded=True)
    elif labels:
        table = diagnostics.confusion_table(chosen["metrics"]["confusionMatrix"], labels)
        yield Section("The confusion matrix as a table", [table], folded=True)


def _all_metrics(data: Json, models: list[Json], chosen: int) -> Iterator[Block]:
    metrics = [metric for key, metric in METRICS.items() if key in models[0]["metrics"]]
    columns = [[model["name"] for model in models]]
    for metric in metrics:
        scores = [model["metrics"][metric.key] for model in models]
        columns.append(list(map(metric.format(scores), scores)))
    yield Table(["model", *(m.title for m in metrics)], list(zip(*columns)), strong=chosen)
    if "classes" in data:
        yield Paragraph(MEANS_NOTE, "note")
    undefined = {item: None for model in models for item in model["metrics"]["undefined"].items()}
    for key, reason in undefined:
        title = METRICS[key].title if key in METRICS else key
        yield Paragraph(f"{UNDEFINED} under {title}: {reason}", "note")


def _shared_errors(errors: Json, has_weights: bool) -> Iterator[Block]:
    pairs = errors["pairs"]
    if not pairs:
        return
    if has_weights:
        yield Paragraph("Here every row counts alike, whatever its weight.", "note")
    names = [" and ".join(pair["models"]) for pair in pairs]
    if "wrongCounts" not in errors:
        rows = [[name, number(pair["correlation"], 3)] for name, pair in zip(names, pairs)]
        yield Paragraph("Models whose errors are alike gain little from being combined.")
        yield Table(["pair", "correlation of errors"], rows)
        return
    counts = errors["wrongCounts"]
    lost = round((1 - errors["ceiling"]) * sum(counts))
    why = (
        f" That leaves {lost:,} wrong, not {counts[-1]:,}, because rows that get the same answers "
        "must get the same class, whether or not some model is right about each."
    )
    yield Paragraph(
        f"All {len(errors['models'])} base models are wrong on {counted(counts[-1], 'test row')}. "
        "The best rule from their predicted classes to a class, picked in hindsight, would score "
        f"{percent(errors['ceiling'])}.{why * (lost != counts[-1])} A stack sees their "
        "probabilities, so it can pass that ceiling."
    )
    yield Table(
        ["models wrong", "test rows"],
        [[str(wrong), Cell(f"{n:,}", bar=n / max(counts))] for wrong, n in enumerate(counts)],
    )
    yield Table(
        ["pair", "disagree", "both wrong"],
        [[name, f"{p['differ']:,}", f"{p['bothWrong']:,}"] for name, p in zip(names, pairs)],
    )


def _importance(reply: Json, chosen: Json) -> Iterator[Block]:
    ordered = [chosen, *(model for model in reply["models"] if model is not chosen)]
    shares = [{entry["feature"]: entry["share"] for entry in m["importance"]} for m in ordered]
    most = max(share for column in shares for share in column.values())
    if not most:
        return

    def cell(column: dict[str, float], feature: str) -> Cell:
        has_bar = column is shares[0] or len(shares) <= _MOST_BARS
        return Cell(percent(column[feature]), bar=column[feature] / most if has_bar else None)

    rows: list[Row] = [
        [
            entry["feature"],
            f"{number(entry['loss'], 2)} ± {number(entry['spread'], 2)}",
            *(cell(column, entry["feature"]) for column in shares),
        ]
        for entry in chosen["importance"][: table_summary.TOP_FEATURES]
    ]
    yield Paragraph(
        f"What {quoted(chosen['name'])} loses in {deciding_metric(reply).title} on the test rows "
        "when a column is shuffled, and each model's losses as shares. Columns that can stand in "
        "for one another are shuffled together, and joined by +."
    )
    head = ["feature", "loss", *(model["name"] for model in ordered)]
    yield Table(head, rows, total=len(shares[0]))


def _settings(models: list[Json], specs: list[Json]) -> Table:
    rows = []
    for model, spec in zip(models, specs):
        text = table_summary.settings_text(spec)
        if "rounds" in model and "rounds" not in spec:
            text += f"; stopped after {counted(len(model['rounds']), 'round')}"
        if "weights" in model:
            text += f"; weights {listed([number(weight, 3) for weight in model['weights']])}"
        rows.append([model["name"], model["kind"], f"{model['cost']:,}", text])
    cost = table_summary.cost_title(model["kind"] for model in models)
    return Table(["model", "kind", cost, "settings"], rows, words=(0, 1, 3))
