"""A node's impurity and a split's gain, written out for each criterion."""

from collections.abc import Iterable, Iterator, Sequence
from math import isclose

from trees_service.protocol.call import Json
from trees_service.render.arithmetic import (
    MOST_TERMS,
    added,
    bracketed,
    equation,
    to_places,
    weighed,
)
from trees_service.render.blocks import FEW_CLASSES, Sum
from trees_service.render.dataset import ExactDataset, Point
from trees_service.render.exact_tree import branches_of, impurity_of, weight_of
from trees_service.render.wording import amount, counted, distinctly, in_full, number, shortened


class GainWriter:
    """Writes the sums of one node, which has these `stats`, and of some `splits` of it."""

    def __init__(self, dataset: ExactDataset, stats: Json, splits: Sequence[Json]) -> None:
        self._dataset, self._stats = dataset, stats
        sides = [side for split in splits for side in branches_of(split)]
        best = max((split["gain"] for split in splits), default=0)
        self.shown = to_places(map(impurity_of, [stats, *sides]), best)

    def rows(self) -> str:
        """The node's rows in words, with the classes in the order that later counts have."""
        stats, classes = self._stats, shortened(self._dataset.classes, 24)
        text = counted(stats["n"], "row")
        if "weight" in stats:
            text += f" of weight {number(stats['weight'])}"
        counts = (f'{amount(n)} "{classes[place]}"' for place, n in _class_counts(stats))
        return f"{text}, {' + '.join(counts)}" if classes else text

    def impurity(self, points: Sequence[Point]) -> Iterator[Sum]:
        """Of the node itself, whose rows these are. AdaBoost's stump has no use for it."""
        criterion, stats, note = self._dataset.criterion, self._stats, ""
        counts = [count for count in stats["counts"] or () if count]
        if criterion == "stump":
            return
        if criterion == "gini":
            sides = ["1 − " + " − ".join(f"({self._share(count)})²" for count in counts)]
        elif criterion == "error":
            sides = [f"1 − {self._share(max(counts))}"]
        elif criterion == "newton":
            sides, note = [self._similarity(stats)], "G² / (H + λ)"
        elif criterion == "sse":
            sides, note = self._squared_error(points), "the mean squared distance from the mean"
        else:
            sides = [self._entropy(counts)]
        result = self.shown(impurity_of(stats))
        yield Sum(self._dataset.impurity.short, [equation(*sides, result)], note)

    def gain(self, label: str, split: Json) -> Sum:
        criterion, shown = self._dataset.criterion, self.shown
        sides = [side for side in branches_of(split) if side["n"]]
        before, result = shown(impurity_of(self._stats)), shown(split["gain"])
        if criterion == "stump":
            wrong = added([number(side["risk"]) for side in sides])
            return Sum(label, [equation(wrong, number(split["weighted"]))], self._branches(split))
        if criterion == "newton":
            terms = (
                added(list(map(self._similarity, sides))),
                added([shown(side["similarity"]) for side in sides]),
            )
            sums = [equation(*(f"{after} − {before}" for after in terms), result)]
            return Sum(label, sums, self._branches(split))
        after = added([f"{self._share(weight_of(s))} × {shown(s['impurity'])}" for s in sides])
        fall = f"{before} − ({after})"
        sums = [equation(fall, result)]
        if "splitInformation" in split:
            gain, spread = shown(split["informationGain"]), shown(split["splitInformation"])
            if float(spread) < 0.01:  # nearly all the weight goes one way
                gain, spread = number(split["informationGain"]), number(split["splitInformation"])
            sums = [
                equation("gain", fall, gain),
                equation("split information", self._entropy(map(weight_of, sides)), spread),
                equation("ratio", f"{gain} / {spread}", result),
            ]
        return Sum(label, sums, self._branches(split))

    def _share(self, weight: float) -> str:
        total = weight_of(self._stats)
        is_one = "weight" in self._stats and isclose(total, 1)
        return amount(weight) if is_one else f"{amount(weight)}/{amount(total)}"

    def _entropy(self, weights: Iterable[float]) -> str:
        return f"−({added([f'{share} × log₂({share})' for share in map(self._share, weights)])})"

    def _similarity(self, stats: Json) -> str:
        total = bracketed(number(stats["residualSum"], 5))
        return f"{total}² / {with_l2(number(stats['hessianSum'], 5), self._dataset)}"

    def _squared_error(self, points: Sequence[Point]) -> list[str]:
        stats, total = self._stats, amount(weight_of(self._stats))
        short = f"{number(stats['risk'], 5)} / {total}"
        if 2 * len(points) > MOST_TERMS:
            return [short]
        value = to_places([stats["mean"], *(p.y for p in points)], stats["impurity"] ** 0.5 / 100)
        mean = bracketed(value(stats["mean"]))
        squares = [weighed(p.weight, f"({added([value(p.y)])} − {mean})²") for p in points]
        return [f"({added(squares)}) / {total}", short]

    def _branches(self, split: Json) -> str:
        """What the figure of each branch comes from."""
        dataset, sides = self._dataset, branches_of(split)
        names = ["left", "right"]
        if split.get("children"):
            names = shortened([levels[0] for levels in split["levels"]], 24)
        mean = distinctly(side["mean"] for side in sides)

        def summary(side: Json) -> str:
            if not side["counts"]:
                rows = counted(side["n"], "row")
                return rows if "similarity" in side else f"{rows}, mean {mean(side['mean'])}"
            says = f', says "{dataset.label(side["value"])}"' * (dataset.criterion == "stump")
            return " + ".join(amount(count) for _, count in _class_counts(side)) + says

        return "; ".join(
            f"{name}: {summary(side)}" for name, side in zip(names, sides) if side["n"]
        )


def _class_counts(stats: Json) -> list[tuple[int, float]]:
    """By their places. Of many classes, only those that have rows."""
    counts = stats["counts"] or ()
    return [(place, n) for place, n in enumerate(counts) if n or len(counts) <= FEW_CLASSES]


def with_l2(hessians: str, dataset: ExactDataset) -> str:
    """The divisor H + λ, of a sum that is already written."""
    return bracketed(added([hessians, *[in_full(dataset.request.l2)] * bool(dataset.request.l2)]))
