"""Reducing a violation to the storms and fog banks that it needs, and telling whether two are of a kind."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ..compiler import CompiledScenario
from ..compiler.weather import system_entries, system_slots
from ..source import dotted
from .space import Space

_BETWEEN = np.array([0.25, 0.5, 0.75])[:, None]


class Example(NamedTuple):
    seed: int
    scores: np.ndarray
    kept: np.ndarray  # a mask of systems, by entry and copy


# Whether each of some worlds is a violation.
Violates = Callable[[list[Example]], np.ndarray]


def reduce(example: Example, violates: Violates) -> Example:
    """Delta debugging (Zeller and Hildebrandt 2002): afterwards, no one system can be taken away."""

    def with_only(systems: np.ndarray) -> Example:
        return example._replace(kept=np.isin(np.arange(len(example.kept)), systems))

    needed, pieces = np.flatnonzero(example.kept), 8
    while len(needed):
        parts = np.array_split(needed, min(pieces, len(needed)))
        trials = [needed[:0], *parts, *(np.setdiff1d(needed, part) for part in parts)]
        trials = list({tuple(trial): trial for trial in trials if len(trial) < len(needed)}.values())
        if (still := np.flatnonzero(violates([with_only(trial) for trial in trials]))).size:
            needed = min((trials[number] for number in still), key=len)
        elif pieces >= len(needed):
            break
        else:
            pieces *= 2
    return with_only(needed)


class Kinship:
    """Two violations are of a kind if the same entries cause them, and worlds between them violate."""

    def __init__(self, compiled: CompiledScenario, space: Space) -> None:
        weather = compiled.scenario.weather
        self._slots = system_slots(weather)
        self._scores = [space.of_entry(dotted(key)) for key, _ in system_entries(weather)]

    def cause(self, example: Example) -> bytes:
        """It is the same where as many copies of each entry are needed."""
        return self._in_order(example).kept.tobytes()

    def is_new(self, example: Example, known: list[Example], violates: Violates) -> bool:
        ours = self._in_order(example)
        alike = [other for other in map(self._in_order, known) if (other.kept == ours.kept).all()]
        between = [
            ours._replace(scores=scores)
            for other in alike
            for scores in ndtri(ndtr(ours.scores) * _BETWEEN + ndtr(other.scores) * (1 - _BETWEEN))
        ]
        return not between or not (violates(between).reshape(len(alike), -1).mean(axis=1) > 0.5).any()

    def _in_order(self, example: Example) -> Example:
        """With the copies that matter first, since it is chance which ones those are."""
        scores, kept = example.scores.copy(), example.kept.copy()
        for slots, own in zip(self._slots, self._scores, strict=True):
            order = np.argsort(~kept[slots], kind="stable")
            kept[slots] = kept[slots][order]
            if own.size:
                scores[own] = scores[own[order]]
        return Example(example.seed, scores, kept)
