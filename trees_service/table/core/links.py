"""Links: between margins, which a model adds up, and its outputs."""

from abc import ABC, abstractmethod
from math import log

import numpy as np

from trees_service.table.arrays import Outputs
from trees_service.table.contract.stored import LARGEST, LinkName


class Link(ABC):
    name: LinkName

    @abstractmethod
    def outputs(self, margins: Outputs) -> Outputs: ...

    @abstractmethod
    def margins(self, outputs: Outputs, floor: float) -> Outputs:
        """The inverse. `floor` is added before any logarithm, which would be endless at 0."""


class _Identity(Link):
    name: LinkName = "identity"

    def outputs(self, margins: Outputs) -> Outputs:
        return margins

    def margins(self, outputs: Outputs, floor: float) -> Outputs:
        return outputs


class _NonNegative(_Identity):
    name: LinkName = "nonNegative"

    def outputs(self, margins: Outputs) -> Outputs:
        amounts: Outputs = margins.clip(0)
        return amounts


class _Log(Link):
    name: LinkName = "log"

    def outputs(self, margins: Outputs) -> Outputs:
        amounts: Outputs = np.exp(np.minimum(margins, log(LARGEST)))
        return amounts

    def margins(self, outputs: Outputs, floor: float) -> Outputs:
        logs: Outputs = np.log(outputs.clip(0) + floor)
        return logs


class _Logistic(Link):
    name = "logistic"

    def outputs(self, margins: Outputs) -> Outputs:
        # The clip keeps exp finite; there the result is 0 to within 1e-304.
        probabilities: Outputs = 1 / (1 + np.exp(np.minimum(-margins, 700)))
        return probabilities

    def margins(self, outputs: Outputs, floor: float) -> Outputs:
        return LOG.margins(outputs, floor) - LOG.margins(1 - outputs, floor)


class _Softmax(_Log):
    name = "softmax"

    def outputs(self, margins: Outputs) -> Outputs:
        return normalised(np.exp(margins - margins.max(axis=0)))


IDENTITY, NON_NEGATIVE = _Identity(), _NonNegative()
LOG, LOGISTIC, SOFTMAX = _Log(), _Logistic(), _Softmax()
LINKS: dict[str, Link] = {one.name: one for one in (IDENTITY, NON_NEGATIVE, LOG, LOGISTIC, SOFTMAX)}


def plain_link(classes: int) -> Link:
    """The link for so many classes, or for 0 that of numbers of either sign."""
    return IDENTITY if not classes else LOGISTIC if classes == 2 else SOFTMAX


def normalised(amounts: Outputs) -> Outputs:
    """Scaled so that each row's add up to 1. Added one by one, so a row ignores its neighbours."""
    shares: Outputs = amounts / sum(amounts)
    return shares
