"""All of a table's suspects; and warnings, for the operations that do not measure them."""

from collections.abc import Iterator

from trees_service.table.evaluation.suspects.copies import suspected_copies
from trees_service.table.evaluation.suspects.evidence import Evidence, Suspect
from trees_service.table.evaluation.suspects.groups import suspected_groups
from trees_service.table.evaluation.suspects.leaks import suspected_leaks
from trees_service.table.evaluation.suspects.time_order import suspected_order, suspected_times
from trees_service.table.ingest.binned import BinnedSplit
from trees_service.table.ingest.dataset import Dataset
from trees_service.table.ingest.reading.table import listed

_WORTH_A_WARNING = 0.25  # as a likeness; nothing has measured whether it matters
_WARNINGS = {
    "group": "Rows that share a value of {suspect} are alike, and the other features tell its "
    'values apart. If new rows will have new values, name it as the split\'s "group" (--group).',
    "time": "Rows that are close in {suspect} are alike. If the model is for later rows, name "
    '{time} as the split\'s "time" (--time).',
    "copies": "Many rows have a twin that matches in all or nearly all features. If they are "
    "copies, remove them, or a model will learn them by heart.",
    "leak": "The target is given away by {suspect} alone. A column that is not known when "
    'predicting is a leak: put it in "ignore".',
}


def suspects_in(data: Dataset, binned: BinnedSplit) -> list[Suspect]:
    """Within each kind, the likeliest come first. `binned` is the dataset's first split."""
    evidence, own = Evidence(data, binned), data.dependence
    columns = [one for one in (*data.columns, *data.others) if not own or one.name != own.column]
    times = suspected_times(evidence, columns)
    dated = [suspect.columns[0] for suspect in times]
    groups = suspected_groups(evidence, (one for one in columns if one.name not in dated))
    unsure, groups = [one for one in groups if not one.keys], [one for one in groups if one.keys]
    moments = None
    if own and own.kind == "time":
        times, dated, moments = [], [*dated, own.column], own.keys
    elif not (own or groups or any(suspect.likeness for suspect in times)):
        times = suspected_order(evidence) + times
    if times and times[0].kind == "time" and times[0].keys and times[0].likeness:
        moments = times[0].keys()
    leaks = suspected_leaks(evidence, dated, groups[0].columns if groups else (), moments)
    is_feature = unsure and unsure[0].columns[0] in [column.name for column in data.columns]
    if own or not is_feature or any(suspect.kind == "group" for suspect in times):
        unsure = []
    return [*groups, *unsure, *times, *suspected_copies(evidence), *leaks]


def suspect_warnings(data: Dataset, binned: BinnedSplit) -> Iterator[str]:
    """One for the likeliest suspect of each kind. A request that names a split has chosen."""
    warned = {"group", "time"} if data.dependence else set()
    for kind, columns, likeness, keys in suspects_in(data, binned):
        if kind not in warned and (kind == "leak" or (keys and likeness >= _WORTH_A_WARNING)):
            warned.add(kind)
            names, time = listed(columns, 5), "it" if columns else "a column of times"
            yield _WARNINGS[kind].format(suspect=names or "the table's order", time=time)
