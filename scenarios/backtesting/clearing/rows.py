"""The readings in fog on each side of the split, with what followed each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....forecasters.clearing.spells import Spells
from ....sim.forecasts.series import Series
from .task import Question

_HELD_OUT = 0.2  # the paper's share


class Rows(NamedTuple):
    """In the order of their series, and then of time. The last axis of `age` and `outcomes` is the leads,
    and then the time to clear.
    """

    record: np.ndarray
    site: np.ndarray
    sample: np.ndarray
    issued: np.ndarray
    onset: np.ndarray  # of its event
    visibility: np.ndarray
    age: np.ndarray
    outcomes: np.ndarray  # NaN where it is censored

    @classmethod
    def of(cls, series: Sequence[Series], question: Question, leads: Sequence[float]) -> "Rows":
        parts = [_rows(number, one, question, leads) for number, one in enumerate(series)]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, kept: np.ndarray) -> "Rows":
        return Rows(*(array[kept] for array in self))

    def events(self) -> int:
        return np.unique([self.record, self.site, self.onset], axis=1).shape[1]


def _merged(question: Question, leads: Sequence[float]) -> float:
    """Spells that any of the questions would join are one event."""
    return max(question.lasting_at(), *map(question.lasting_at, leads))


def _rows(number: int, series: Series, question: Question, leads: Sequence[float]) -> Rows:
    spells, over = Spells.of(series), question.over
    sample, site = np.nonzero(spells.foggy(over).T[series.lead_in :])
    at = site, (sample := sample + series.lead_in)
    lastings = [*map(question.lasting_at, leads), question.lasting_at()]
    waits = {lasting: spells.waits(over, lasting).at(at) for lasting in set(lastings)}
    onsets = {lasting: spells.onsets(over, lasting)[at] for lasting in waits}
    within = [waits[lasting].within(lead) for lasting, lead in zip(lastings, leads, strict=False)]
    return Rows(
        np.full(len(site), number),
        site,
        sample,
        series.times[sample],
        series.times[onsets[_merged(question, leads)]],
        spells.read[at],
        np.stack([(sample - onsets[lasting]) * series.interval for lasting in lastings], axis=-1),
        np.stack([*within, waits[lastings[-1]].known], axis=-1),
    )


def in_whole_events(series: Sequence[Series], question: Question, leads: Sequence[float]) -> list[Series]:
    """Each without an event that may go on past its end. That is judged from the series alone."""
    kept, merged = [], _merged(question, leads)
    for one in series:
        spells = Spells.of(one)
        is_open = spells.lately_foggy(question.over, merged)[:, -1]
        end = spells.onsets(question.over, merged)[is_open, -1].min(initial=one.samples)
        kept += [one.part(0, end) if end < one.samples else one] * bool(end > one.lead_in)
    return kept


def held_out_at_random(series: Sequence[Series], seed: int) -> list[np.ndarray]:
    rng = np.random.default_rng(seed)
    return [rng.random((one.own, one.samples)) < _HELD_OUT for one in series]
